//! The steps of building a ResourceManager that the engine has no work for, and their order among the engine's own.

use strum::IntoStaticStr;

use super::{Fact, Part, Record};
use crate::config::AmsProcessor;
use crate::model::{EventType, IteratorType, Service, ServiceState};
use crate::rm::ResourceManager;

#[derive(Clone, Debug, IntoStaticStr)]
pub enum StartUpStep {
    /// `RMContext` is made, still empty.
    #[strum(serialize = "create context")]
    Context,
    #[strum(serialize = "create")]
    Created(Service),
    /// Recovery is off, so the store that is made keeps nothing.
    #[strum(serialize = "create")]
    NullStoreCreated,
    /// The last of the active services has been added to their list.
    #[strum(serialize = "addService")]
    Listed,
    /// A processor becomes the head of the chain, which is built from its end.
    #[strum(serialize = "addProcessor")]
    ProcessorAdded(AmsProcessor),
    /// The placement processor sets up its dispatcher and its algorithm.
    #[strum(serialize = "init placement")]
    PlacementReady { order: IteratorType, rounds: i32, has_own_algorithm: bool },
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Context,
    Create(Service),
    Register(EventType),
    List,
    Init(Service),
    /// `setDecommissionedNMs`.
    Exclude,
    Chain,
}

/// `ResourceManager.serviceInit` first makes its own parts. It initialises the active services in the midst of that,
/// and its other parts last.
#[rustfmt::skip]
const SERVICE_INIT: &[Stage] = {
    use Service::*;
    use Stage::*;
    &[
        Context, Create(Dispatcher), Create(Admin), Create(Active),
        Create(Tokens), Create(ContainerAllocationExpirer), Create(AmLivelinessMonitor), Create(AmFinishingMonitor),
        Create(Store), Init(Store),
        Create(NodesList), Register(EventType::NodesList),
        Create(Scheduler), Create(SchedulerDispatcher), Register(EventType::Scheduler),
        Register(EventType::App), Register(EventType::Attempt), Register(EventType::Node),
        Create(NmLivelinessMonitor), Create(ResourceTrackerService), Create(ApplicationMasterService),
        Init(AppManager), Register(EventType::AppManager),
        Create(ClientRmService), Create(Launcher), Register(EventType::Launcher), List,
        Init(Tokens), Init(ContainerAllocationExpirer), Init(AmLivelinessMonitor), Init(AmFinishingMonitor),
        Init(NodesList), Exclude, Init(Scheduler), Init(SchedulerDispatcher), Init(NmLivelinessMonitor),
        Init(ResourceTrackerService), Init(ApplicationMasterService), Chain, Init(ClientRmService), Init(Launcher),
        Init(Active), Init(Dispatcher), Init(Admin), Init(ResourceManager),
    ]
};

fn stage_of(record: &Record) -> Option<Stage> {
    match record.fact {
        Fact::Service(service, ServiceState::Inited) => Some(Stage::Init(service)),
        Fact::HandlerRegistered { event_type, .. } => Some(Stage::Register(event_type)),
        Fact::Transition { arc, .. } if (arc.from, arc.on) == ("NEW", "DECOMMISSION") => Some(Stage::Exclude),
        _ => None,
    }
}

/// Replaces the records of an initialisation, if there is one, with all its steps in Hadoop's order.
pub(super) fn complete(rm: &ResourceManager, records: &mut Vec<Record>) {
    let Some(first) = records.iter().position(|record| stage_of(record).is_some()) else { return };
    let time = records[first].time;
    let mut reported: Vec<_> = records.extract_if(first.., |record| stage_of(record).is_some()).collect();
    let added = |part, step| Record { time, ..Record::new(part, Fact::StartUp(step)) };
    let mut steps = Vec::new();
    for &stage in SERVICE_INIT {
        match stage {
            Stage::Context => steps.push(added(Part::ResourceManager, StartUpStep::Context)),
            Stage::Create(Service::Store) if !rm.settings.recovery => {
                steps.push(added(Part::Store, StartUpStep::NullStoreCreated))
            }
            Stage::Create(service) => steps.push(added(Part::of_service(service), StartUpStep::Created(service))),
            Stage::List => steps.push(added(Part::ResourceManager, StartUpStep::Listed)),
            Stage::Chain => steps.extend(chain(rm).into_iter().map(|step| added(Part::MasterService, step))),
            Stage::Init(_) | Stage::Register(_) | Stage::Exclude => {
                steps.extend(reported.extract_if(.., |record| stage_of(record) == Some(stage)));
            }
        }
    }
    debug_assert!(reported.is_empty(), "{reported:?} has no stage");
    records.splice(first..first, steps);
}

/// `initializeProcessingChain`.
fn chain(rm: &ResourceManager) -> Vec<StartUpStep> {
    let settings = &rm.settings.am_service;
    let mut steps = Vec::new();
    for processor in settings.chain.iter().rev() {
        steps.push(StartUpStep::ProcessorAdded(processor.clone()));
        if *processor == AmsProcessor::PlacementProcessor {
            steps.push(StartUpStep::PlacementReady {
                order: settings.batch_order,
                rounds: settings.placement_rounds,
                has_own_algorithm: settings.algorithm.is_some(),
            });
        }
    }
    steps
}

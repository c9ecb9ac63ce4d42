//! The records of the steps within the ResourceManager's services.

use super::{Fact, Part, Record, Weight, events};
use crate::model::{
    AllocateStep, AttemptId, CheckStage, DrainStep, MoveStep, Note, PlacementStep, PlanStep, PreemptionStep, Service,
    ServiceState, UpdateStep,
};
use crate::sim::World;

/// `serving` is the service that is answering a call just now, if any is.
pub(super) fn note(world: &World, note: &Note, serving: Option<Part>) -> Record {
    match *note {
        Note::Service(service, state) => {
            let is_up = (service, state) == (Service::ResourceManager, ServiceState::Started);
            let weight = if is_up { Weight::Key } else { Weight::Detail };
            Record::new(Part::of_service(service), Fact::Service(service, state)).weighing(weight)
        }
        Note::HandlerRegistered { event_type, by } => {
            Record::new(Part::MainQueue, Fact::HandlerRegistered { event_type, by }).sent_by(Part::of_service(by))
        }
        Note::Processor { attempt, ref name } => Record::new(Part::MasterService, Fact::Processor(name.clone()))
            .of_attempt(attempt)
            .weighing(Weight::Routine),
        Note::Issued(attempt, token) => {
            Record::new(Part::Tokens, Fact::TokenIssued(attempt, token)).sent_by(serving).of_attempt(attempt)
        }
        Note::Expired(monitor, subject) => Record::new(Part::MainQueue, Fact::Expired(monitor, subject))
            .sent_by(Part::Monitors)
            .about(subject)
            .weighing(Weight::Trouble),
        Note::ReportDropped(container) => Record::new(Part::MainQueue, Fact::ReportDropped(container))
            .of_container(container)
            .weighing(Weight::Trouble),
        Note::Normalized { app, asked, granted } => {
            let fact = Fact::Normalized { app, asked, granted, minimum: world.rm.settings.resources.min };
            Record::new(Part::Scheduler, fact).sent_by(serving).of_app(app)
        }
        Note::Placement(app, ref step) => {
            let record = Record::new(Part::PlacementQueue, Fact::Placement(app, step.clone())).of_app(app);
            match *step {
                PlacementStep::Verdict { node, .. } | PlacementStep::TemporaryTags { node, .. } => record.on_node(node),
                PlacementStep::Batched { .. } => record.sent_by(serving).weighing(Weight::Key),
                _ => record,
            }
        }
        Note::Move(app, ref step) => {
            let (to, weight) = match step {
                MoveStep::Checked { .. } | MoveStep::Audited { .. } => (Part::ClientService, Weight::Detail),
                MoveStep::PreValidated => (Part::Scheduler, Weight::Detail),
                MoveStep::Stored { .. } => (Part::Store, Weight::Detail),
                MoveStep::Moved { .. } => (Part::Scheduler, Weight::Key),
                MoveStep::RolledBack { .. } => (Part::Store, Weight::Trouble),
            };
            Record::new(to, Fact::Move(app, step.clone())).sent_by(Part::AppManager).of_app(app).weighing(weight)
        }
        Note::AppCheck(ref check) => {
            let to = if check.stage == CheckStage::MoveRequest { Part::ClientService } else { Part::Scheduler };
            Record::new(to, Fact::AppCheck(check.clone())).of_app(check.app)
        }
        Note::Allocate(attempt, step) => allocate_step(attempt, step),
        Note::Dispatcher(app, step) => {
            Record::new(Part::PlacementQueue, Fact::PlacementDispatcher(app, step)).of_app(app)
        }
        Note::Transfer(app, ref step) => Record::new(Part::Scheduler, Fact::Transfer(app, step.clone())).of_app(app),
        Note::Proposed { app, node, size, is_reservation, is_queued } => {
            Record::new(Part::Scheduler, Fact::Proposed { app, node, size, is_reservation, is_queued })
                .of_app(app)
                .on_node(node)
                .weighing(Weight::Routine)
        }
        Note::Committing { app, node, size, is_reservation, backlog } => {
            let fact = Fact::Committing { app, node, size, is_reservation, backlog };
            Record::new(Part::Scheduler, fact).of_app(app).on_node(node)
        }
        Note::Drain(node, step) => {
            let is_late = matches!(step, DrainStep::Timeout | DrainStep::TimeoutWhileSilent);
            let weight = if is_late { Weight::Trouble } else { Weight::Key };
            Record::new(Part::NodesList, Fact::Drain(node, step)).on_node(node).weighing(weight)
        }
        Note::LifetimeSet(app, seconds) => {
            Record::new(Part::Monitors, Fact::LifetimeSet(app, seconds)).sent_by(Part::AppMachine).of_app(app)
        }
        Note::Plan(ref step) => {
            let weight = if matches!(step, PlanStep::Dropped { .. }) { Weight::Trouble } else { Weight::Key };
            Record::new(Part::Scheduler, Fact::Plan(step.clone())).weighing(weight)
        }
        Note::Admitted(app) => {
            let scheduler = &world.rm.scheduler;
            let admitted = &scheduler.cluster.apps[&app];
            let fact = Fact::Admitted { app, user: admitted.user, queue: scheduler.policy().path_of(admitted.queue) };
            Record::new(Part::Scheduler, fact).of_app(app)
        }
        Note::Update(container, step) => {
            let weight = match step {
                UpdateStep::Refused(_) | UpdateStep::RolledBack { .. } => Weight::Trouble,
                UpdateStep::Applied(_) => Weight::Key,
                _ => Weight::Detail,
            };
            Record::new(Part::Scheduler, Fact::Update(container, step)).of_container(container).weighing(weight)
        }
        Note::Recovery(step) => Record::new(Part::Store, Fact::Recovery(step)).weighing(Weight::Key),
        Note::Preemption(ref step) => preemption(step),
        _ => events::reaction(note, None).expect("the tracer takes dispatches and decisions itself"),
    }
}

/// The call and its reply say what these steps come to.
fn allocate_step(attempt: AttemptId, step: AllocateStep) -> Record {
    let to = if matches!(step, AllocateStep::AsksRecorded(_)) { Part::Scheduler } else { Part::MasterService };
    Record::new(to, Fact::AllocateStep(attempt, step)).of_attempt(attempt).weighing(Weight::Routine)
}

fn preemption(step: &PreemptionStep) -> Record {
    let record = Record::new(Part::Scheduler, Fact::Preemption(step.clone()));
    match *step {
        PreemptionStep::Starved { app, .. } => record.of_app(app).weighing(Weight::Key),
        PreemptionStep::NothingToTake { app, .. } => record.of_app(app),
        PreemptionStep::IdealShares(_) | PreemptionStep::OverIdeal(_) => record,
        PreemptionStep::Chosen(ref victim) => {
            record.of_container(victim.container).on_node(victim.node).weighing(Weight::Key)
        }
        PreemptionStep::Observed(ref victim) => record.of_container(victim.container).on_node(victim.node),
        PreemptionStep::Spared(container) => record.of_container(container).weighing(Weight::Key),
        PreemptionStep::Missed(container) | PreemptionStep::Killed(container) => {
            record.of_container(container).weighing(Weight::Trouble)
        }
    }
}

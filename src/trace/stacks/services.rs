//! How the ResourceManager's services are made, initialised, started and stopped, and how it recovers.

use super::transitions::APP_RECOVERED;
use super::{Names, Stack, Thread, Walk, Work};
use crate::config::AmsProcessor;
use crate::model::{RecoveryStep, Service, ServiceState, Subject};
use crate::trace::StartUpStep;

pub(super) const MAIN: Names = &["ResourceManager.main"];

/// From a service with parts to the method of one of those parts.
const INIT_PARTS: Names = &["CompositeService.serviceInit", "AbstractService.init"];
const START_PARTS: Names = &["CompositeService.serviceStart", "AbstractService.start"];
const STOP_PARTS: Names = &["CompositeService.serviceStop", "AbstractService.stop"];

fn init() -> Stack {
    Stack::on(Thread::Main, MAIN).then(&["AbstractService.init", "ResourceManager.serviceInit"])
}

fn init_active() -> Stack {
    init().then(&[
        "ResourceManager.createAndInitActiveServices",
        "AbstractService.init",
        "ResourceManager$RMActiveServices.serviceInit",
    ])
}

fn start() -> Stack {
    Stack::on(Thread::Main, MAIN).then(&["AbstractService.start", "ResourceManager.serviceStart"])
}

fn start_active() -> Stack {
    start().then(&[
        "ResourceManager.transitionToActive",
        "ResourceManager.startActiveServices",
        "AbstractService.start",
        "ResourceManager$RMActiveServices.serviceStart",
    ])
}

fn stop() -> Stack {
    let names = &["AbstractService.stop", "ResourceManager.serviceStop"];
    Stack::on(Thread::Shutdown, names)
}

fn stop_active() -> Stack {
    stop().then(&[
        "ResourceManager.transitionToStandby",
        "ResourceManager.stopActiveServices",
        "AbstractService.stop",
        "ResourceManager$RMActiveServices.serviceStop",
    ])
}

pub(super) fn registration() -> Stack {
    init_active().then(&["AsyncDispatcher.register"])
}

impl Walk<'_> {
    pub(super) fn start_up(&self, step: &StartUpStep) -> Stack {
        let chain = || {
            let names = &["ApplicationMasterService.serviceInit", "ApplicationMasterService.initializeProcessingChain"];
            init_active().then(INIT_PARTS).then(names)
        };
        let handler = || {
            chain().then(&["ApplicationMasterService.addPlacementConstraintHandler", "AMSProcessingChain.addProcessor"])
        };
        match *step {
            StartUpStep::Context => init().then(&["RMContextImpl.<init>"]),
            StartUpStep::Created(service) => self.creation(service),
            StartUpStep::NullStoreCreated => init_active().then(&["RMStateStore.<init>"]),
            StartUpStep::Listed => init_active().then(&["CompositeService.addService"]),
            StartUpStep::ProcessorAdded(AmsProcessor::Default) => {
                chain().then(&["AMSProcessingChain.init", "DefaultAMSProcessor.init"])
            }
            StartUpStep::ProcessorAdded(AmsProcessor::DisabledPlacement | AmsProcessor::SchedulerPlacement) => {
                handler().then(&["AbstractPlacementProcessor.init"])
            }
            StartUpStep::ProcessorAdded(AmsProcessor::PlacementProcessor) => {
                handler().then(&["PlacementConstraintProcessor.init", "AbstractPlacementProcessor.init"])
            }
            StartUpStep::ProcessorAdded(_) => chain().then(&["AMSProcessingChain.addProcessor"]),
            StartUpStep::PlacementReady { has_own_algorithm, .. } => handler()
                .then(&["PlacementConstraintProcessor.init", "PlacementDispatcher.init"])
                .then(if has_own_algorithm { &[] } else { &["DefaultPlacementAlgorithm.init"] }),
        }
    }

    fn creation(&self, service: Service) -> Stack {
        init_active().then(match service {
            Service::ResourceManager => return init(),
            Service::Dispatcher => {
                return init().then(&["ResourceManager.setupDispatcher", "ResourceManager.createDispatcher"]);
            }
            Service::Admin => return init().then(&["ResourceManager.createAdminService"]),
            Service::Active => return init().then(&["ResourceManager.createAndInitActiveServices"]),
            Service::Tokens => &["ResourceManager.createRMSecretManagerService", "AMRMTokenSecretManager.<init>"],
            Service::ContainerAllocationExpirer => &["ContainerAllocationExpirer.<init>"],
            Service::AmLivelinessMonitor | Service::AmFinishingMonitor => {
                &["ResourceManager.createAMLivelinessMonitor"]
            }
            Service::AppLifetimeMonitor => &[],
            Service::Store => &["RMStateStoreFactory.getStore"],
            Service::NodesList => &["NodesListManager.<init>"],
            Service::Scheduler => &["ResourceManager.createScheduler"],
            Service::SchedulerDispatcher => &["ResourceManager.createSchedulerEventDispatcher"],
            Service::NmLivelinessMonitor => &["ResourceManager.createNMLivelinessMonitor"],
            Service::ResourceTrackerService => &["ResourceManager.createResourceTrackerService"],
            Service::ApplicationMasterService => {
                &["ResourceManager.createApplicationMasterService", "AMSProcessingChain.<init>"]
            }
            Service::AppManager => &["ResourceManager.createRMAppManager"],
            Service::ClientRmService => &["ResourceManager.createClientRMService"],
            Service::Launcher => &["ResourceManager.createAMLauncher"],
        })
    }

    /// `RMActiveServices` sees to the state store apart from its other parts. `RMAppManager` is no service in Hadoop, so
    /// it has no method for any of this.
    pub(super) fn service(&self, service: Service, state: ServiceState) -> Stack {
        let (whole, active, parts, index) = match state {
            ServiceState::NotInited | ServiceState::Inited => (init(), init_active(), INIT_PARTS, 0),
            ServiceState::Started => (start(), start_active(), START_PARTS, 1),
            ServiceState::Stopped => (stop(), stop_active(), STOP_PARTS, 2),
        };
        let own = self.lifecycle(service)[index];
        match service {
            Service::ResourceManager => whole,
            Service::Dispatcher | Service::Admin => whole.then(parts).then(own),
            Service::Active => active,
            Service::Store => active.then(&parts[1..]).then(own),
            Service::AppManager if state == ServiceState::Inited => self.creation(service),
            Service::AppManager => active.then(&parts[..1]),
            _ => active.then(parts).then(own),
        }
    }

    /// A service's own `serviceInit`, `serviceStart` and `serviceStop`, where it has them.
    #[rustfmt::skip]
    fn lifecycle(&self, service: Service) -> [Names; 3] {
        const START_MONITOR: Names = &["AbstractLivelinessMonitor.serviceStart"];
        const STOP_MONITOR: Names = &["AbstractLivelinessMonitor.serviceStop"];
        match service {
            Service::ResourceManager | Service::Active | Service::AppManager | Service::AppLifetimeMonitor => [&[], &[], &[]],
            Service::Dispatcher => [&["AsyncDispatcher.serviceInit"], &["AsyncDispatcher.serviceStart"], &["AsyncDispatcher.serviceStop"]],
            Service::Admin => [&["AdminService.serviceInit"], &["AdminService.serviceStart"], &["AdminService.serviceStop"]],
            Service::Store => [&["RMStateStore.serviceInit"], &["RMStateStore.serviceStart"], &["RMStateStore.serviceStop"]],
            Service::Tokens => [&["RMSecretManagerService.serviceInit"], &["RMSecretManagerService.serviceStart"], &["RMSecretManagerService.serviceStop"]],
            Service::ContainerAllocationExpirer => [&["ContainerAllocationExpirer.serviceInit"], START_MONITOR, STOP_MONITOR],
            Service::AmLivelinessMonitor | Service::AmFinishingMonitor => [&["AMLivelinessMonitor.serviceInit"], START_MONITOR, STOP_MONITOR],
            Service::NmLivelinessMonitor => [&["NMLivelinessMonitor.serviceInit"], START_MONITOR, STOP_MONITOR],
            Service::NodesList => [&["NodesListManager.serviceInit"], &[], &["NodesListManager.serviceStop"]],
            Service::Scheduler => [self.scheduler.service_init, self.scheduler.service_start, self.scheduler.service_stop],
            Service::SchedulerDispatcher => [&[], &["EventDispatcher.serviceStart"], &["EventDispatcher.serviceStop"]],
            Service::ResourceTrackerService => [&["ResourceTrackerService.serviceInit"], &["ResourceTrackerService.serviceStart"], &["ResourceTrackerService.serviceStop"]],
            Service::ApplicationMasterService => [&["ApplicationMasterService.serviceInit"], &["ApplicationMasterService.serviceStart"], &["ApplicationMasterService.serviceStop"]],
            Service::ClientRmService => [&["ClientRMService.serviceInit"], &["ClientRMService.serviceStart"], &["ClientRMService.serviceStop"]],
            Service::Launcher => [&["ApplicationMasterLauncher.serviceInit"], &["ApplicationMasterLauncher.serviceStart"], &["ApplicationMasterLauncher.serviceStop"]],
        }
    }

    pub(super) fn recovery(&self, step: RecoveryStep) -> Stack {
        match step {
            RecoveryStep::NothingStored => start_active(),
            RecoveryStep::Loaded { .. } => start_active().then(&["ResourceManager.recover"]),
            RecoveryStep::Orphan(_) => {
                self.recovering_containers().then(&["AbstractYarnScheduler.killOrphanContainerOnNode"])
            }
        }
    }

    /// An application or an attempt is handed RECOVER directly, and then calls the scheduler directly too.
    pub(super) fn recover(&mut self, subject: Subject, machine: impl Fn(Stack) -> Stack) -> Stack {
        if let Subject::App(_) = subject {
            let names = &["ResourceManager.recover", "RMAppManager.recover", "RMAppManager.recoverApplication"];
            let stack = machine(start_active().then(names));
            self.begin(Work::Other, stack.clone().then(self.scheduler.handle));
            return stack;
        }
        let stack = machine(self.base.clone().back_to(APP_RECOVERED).then(&["RMAppImpl.recoverAppAttempts"]));
        self.begin(Work::AddAttempt, stack.clone().then(self.scheduler.handle).then(self.scheduler.add_attempt));
        stack
    }
}

//! Which services the ResourceManager is made of, their start, and the liveness monitors' rounds. Models
//! `ResourceManager.serviceInit` and `RMActiveServices`.
//!
//! Transcript: `tests/transcripts/rm/liveness.txt`.

use std::sync::Arc;

use super::{Extensions, Reply, ResourceManager, StartCall, YarnException};
use crate::config::Problems;
use crate::kernel::CompositeService;
use crate::model::{
    Event, EventType, LogStatement, Millis, Note, RmAppAttemptEvent, RmContainerState, RmNodeEvent, SchedulerEvent,
    Service, Subject,
};

/// The services, in Hadoop's order. The active services are the services that a standby ResourceManager would not run.
pub static SERVICES: CompositeService = CompositeService {
    service: Service::ResourceManager,
    handles: &[],
    parts: &[
        CompositeService::leaf(Service::Dispatcher, &[]),
        CompositeService::leaf(Service::Admin, &[]),
        CompositeService {
            service: Service::Active,
            handles: &[EventType::App, EventType::Attempt, EventType::Node],
            parts: &[
                CompositeService::leaf(Service::Store, &[]),
                CompositeService::leaf(Service::Tokens, &[]),
                CompositeService::leaf(Service::ContainerAllocationExpirer, &[]),
                CompositeService::leaf(Service::AmLivelinessMonitor, &[]),
                CompositeService::leaf(Service::AmFinishingMonitor, &[]),
                CompositeService::leaf(Service::NodesList, &[EventType::NodesList]),
                CompositeService::leaf(Service::Scheduler, &[]),
                CompositeService::leaf(Service::SchedulerDispatcher, &[EventType::Scheduler]),
                CompositeService::leaf(Service::NmLivelinessMonitor, &[]),
                CompositeService::leaf(Service::ResourceTrackerService, &[]),
                CompositeService::leaf(Service::ApplicationMasterService, &[]),
                CompositeService::leaf(Service::AppManager, &[EventType::AppManager]),
                CompositeService::leaf(Service::ClientRmService, &[]),
                CompositeService::leaf(Service::Launcher, &[EventType::Launcher]),
            ],
        },
    ],
};

impl ResourceManager {
    /// Stops what is running, forgets it, and starts afresh at time zero.
    pub(super) fn start(&mut self, call: &StartCall) -> Result<Reply, YarnException> {
        self.replace(call.clone().into(), 0)?;
        SERVICES.start(&mut self.kernel);
        Ok(Reply::None)
    }

    /// Stops this ResourceManager and puts an initialised ResourceManager in its place. Returns the old
    /// ResourceManager.
    pub(super) fn replace(&mut self, files: Arc<StartCall>, now: Millis) -> Result<Self, YarnException> {
        if self.is_started() {
            SERVICES.stop(&mut self.kernel);
        }
        let refuse = |problems: Problems| YarnException::new("YarnRuntimeException", problems.to_string());
        let settings = files.settings().map_err(refuse)?;
        self.registered.check(&settings).map_err(refuse)?;
        let profiles = files.profiles(&settings).map_err(refuse)?.into();
        let mut kernel = std::mem::take(&mut self.kernel).renewed();
        kernel.now = now;
        let registered = self.registered.clone();
        let extensions = Extensions::clone(&self.registered);
        let old =
            std::mem::replace(self, Self { registered, extensions, profiles, ..Self::new(settings, files, kernel) });
        SERVICES.init(&mut self.kernel);
        Ok(old)
    }

    /// One round of every monitor.
    pub(super) fn check_liveness(&mut self) -> Reply {
        let kernel = &mut self.kernel;
        let now = kernel.now;
        let settings = &self.settings;
        let mut expire = |monitor, subject, event, is_increase| {
            let interval = match subject {
                Subject::Container(_) => settings.container_allocation_expiry,
                Subject::Node(_) => settings.node_expiry,
                Subject::App(_) | Subject::Attempt(_) => settings.am_expiry,
            };
            kernel.note(|| Note::Expired(monitor, subject));
            kernel.log(|_| LogStatement::Expired { subject, interval, is_increase });
            kernel.post(event);
        };
        for id in self.scheduler.cluster.allocation_expirer.take_expired(now) {
            let event = Event::Scheduler(SchedulerEvent::ContainerExpired(id));
            let is_increase = self
                .scheduler
                .cluster
                .container(id)
                .is_some_and(|it| it.state == RmContainerState::Running && it.version > 0);
            expire(Service::ContainerAllocationExpirer, Subject::Container(id), event, is_increase);
        }
        let monitors = [
            (Service::AmLivelinessMonitor, &mut self.am_liveliness_monitor),
            (Service::AmFinishingMonitor, &mut self.am_finishing_monitor),
        ];
        for (service, monitor) in monitors {
            for id in monitor.take_expired(now) {
                expire(service, Subject::Attempt(id), Event::Attempt(id, RmAppAttemptEvent::Expire), false);
            }
        }
        for id in self.nm_liveliness_monitor.take_expired(now) {
            expire(Service::NmLivelinessMonitor, Subject::Node(id), Event::Node(id, RmNodeEvent::Expire), false);
        }
        Reply::None
    }
}

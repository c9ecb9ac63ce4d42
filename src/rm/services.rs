//! Which services the ResourceManager is made of, their start, and the liveness monitors' rounds. Models
//! `ResourceManager.serviceInit` and `RMActiveServices`.
//!
//! Transcript: `tests/transcripts/rm/liveness.txt`.

use std::sync::Arc;

use super::{Extensions, Reply, ResourceManager, StartCall, YarnException};
use crate::config::Problems;
use crate::kernel::CompositeService;
use crate::model::{
    Diagnostics, Event, EventType, LogStatement, Millis, Note, RmAppAttemptEvent, RmContainerState, RmNodeEvent,
    SchedulerEvent, Service, Subject,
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
        if self.settings.recovery {
            self.follow_plans(false);
        }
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
        self.initialize_new_plans();
        Ok(old)
    }

    /// One round of every monitor.
    pub(super) fn check_liveness(&mut self) -> Reply {
        let now = self.kernel.now;
        for id in self.scheduler.cluster.allocation_expirer.take_expired(now) {
            let event = Event::Scheduler(SchedulerEvent::ContainerExpired(id));
            self.expire(Service::ContainerAllocationExpirer, Subject::Container(id), event);
        }
        for id in self.am_liveliness_monitor.take_expired(now) {
            self.expire(
                Service::AmLivelinessMonitor,
                Subject::Attempt(id),
                Event::Attempt(id, RmAppAttemptEvent::Expire),
            );
        }
        for id in self.am_finishing_monitor.take_expired(now) {
            self.expire(
                Service::AmFinishingMonitor,
                Subject::Attempt(id),
                Event::Attempt(id, RmAppAttemptEvent::Expire),
            );
        }
        for id in self.app_lifetime_monitor.take_expired(now) {
            if self.apps.contains_key(&id) {
                self.kernel.note(|| Note::Expired(Service::AppLifetimeMonitor, Subject::App(id)));
                self.apps.get_mut(&id).into_iter().for_each(|app| app.has_expired = true);
                self.kill_for(id, Diagnostics::LifetimeExceeded, "the end of its lifetime");
            }
        }
        for id in self.nm_liveliness_monitor.take_expired(now) {
            self.expire(Service::NmLivelinessMonitor, Subject::Node(id), Event::Node(id, RmNodeEvent::Expire));
        }
        Reply::None
    }

    fn expire(&mut self, monitor: Service, subject: Subject, event: Event) {
        let (interval, container) = match subject {
            Subject::Container(id) => (self.settings.container_allocation_expiry, self.scheduler.cluster.container(id)),
            Subject::Node(_) => (self.settings.node_expiry, None),
            Subject::App(_) | Subject::Attempt(_) => (self.settings.am_expiry, None),
        };
        let is_increase = container.is_some_and(|it| it.state == RmContainerState::Running && it.version > 0);
        self.kernel.note(|| Note::Expired(monitor, subject));
        self.kernel.log(|_| LogStatement::Expired { subject, interval, is_increase });
        self.kernel.post(event);
    }
}

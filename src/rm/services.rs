//! Which services the ResourceManager is made of, starting them, and the liveness monitors' rounds.

use std::sync::Arc;

use super::{Extensions, Refusal, Reply, ResourceManager, StartCall};
use crate::config::Problems;
use crate::kernel::Composite;
use crate::model::{AttemptEvent, Event, Family, Millis, NodeEvent, Note, SchedulerEvent, Service, Subject};

/// In Hadoop's order. The active services are those that a standby ResourceManager would not run.
pub static SERVICES: Composite = Composite {
    service: Service::ResourceManager,
    handles: &[],
    parts: &[
        Composite::leaf(Service::Dispatcher, &[]),
        Composite::leaf(Service::Admin, &[]),
        Composite {
            service: Service::Active,
            handles: &[Family::App, Family::Attempt, Family::Node],
            parts: &[
                Composite::leaf(Service::Store, &[]),
                Composite::leaf(Service::Tokens, &[]),
                Composite::leaf(Service::UnlaunchedMonitor, &[]),
                Composite::leaf(Service::MasterMonitor, &[]),
                Composite::leaf(Service::FinishingMonitor, &[]),
                Composite::leaf(Service::NodesList, &[Family::NodesList]),
                Composite::leaf(Service::Scheduler, &[]),
                Composite::leaf(Service::SchedulerDispatcher, &[Family::Scheduler]),
                Composite::leaf(Service::NodeMonitor, &[]),
                Composite::leaf(Service::Tracker, &[]),
                Composite::leaf(Service::Masters, &[]),
                Composite::leaf(Service::AppManager, &[Family::AppManager]),
                Composite::leaf(Service::Clients, &[]),
                Composite::leaf(Service::Launcher, &[Family::Launcher]),
            ],
        },
    ],
};

impl ResourceManager {
    /// Stops what is running, forgets it, and starts afresh at time zero.
    pub(super) fn start(&mut self, call: &StartCall) -> Result<Reply, Refusal> {
        self.replace(call.clone().into(), 0)?;
        SERVICES.start(&mut self.kernel);
        Ok(Reply::None)
    }

    /// Stops this ResourceManager and puts an initialised one in its place; returns the old one.
    pub(super) fn replace(&mut self, files: Arc<StartCall>, now: Millis) -> Result<Self, Refusal> {
        if self.is_started() {
            SERVICES.stop(&mut self.kernel);
        }
        let refuse = |problems: Problems| Refusal::new("YarnRuntimeException", problems.to_string());
        let settings = files.settings().map_err(refuse)?;
        self.registered.check(&settings).map_err(refuse)?;
        let profiles = files.profiles(&settings).map_err(refuse)?.into();
        let mut kernel = std::mem::take(&mut self.kernel).renewed();
        kernel.now = now;
        let (registered, extensions) = (self.registered.clone(), Extensions::clone(&self.registered));
        let old =
            std::mem::replace(self, Self { registered, extensions, profiles, ..Self::new(settings, files, kernel) });
        SERVICES.init(&mut self.kernel);
        Ok(old)
    }

    /// One round of every monitor.
    pub(super) fn check_liveness(&mut self) -> Reply {
        let kernel = &mut self.kernel;
        let now = kernel.now;
        let mut expire = |monitor, subject, event| {
            kernel.note(|| Note::Expired(monitor, subject));
            kernel.post(event);
        };
        for id in self.scheduler.cluster.unlaunched.take_expired(now) {
            let event = Event::Scheduler(SchedulerEvent::ContainerExpired(id));
            expire(Service::UnlaunchedMonitor, Subject::Container(id), event);
        }
        let monitors = [
            (Service::MasterMonitor, &mut self.master_monitor),
            (Service::FinishingMonitor, &mut self.finishing_monitor),
        ];
        for (service, monitor) in monitors {
            for id in monitor.take_expired(now) {
                expire(service, Subject::Attempt(id), Event::Attempt(id, AttemptEvent::Expire));
            }
        }
        for id in self.node_monitor.take_expired(now) {
            expire(Service::NodeMonitor, Subject::Node(id), Event::Node(id, NodeEvent::Expire));
        }
        Reply::None
    }
}

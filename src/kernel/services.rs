//! The init, start, stop lifecycle. Models `AbstractService` and `CompositeService`.

use strum::EnumCount;

use super::Kernel;
use crate::model::{EventType, Note, Service, ServiceState};

/// A service, the event types that it handles, and the services that it is made of.
#[derive(Debug)]
pub struct CompositeService {
    pub service: Service,
    pub handles: &'static [EventType],
    pub parts: &'static [CompositeService],
}

#[derive(Clone, Debug, Default)]
pub struct ServiceStates([ServiceState; Service::COUNT]);

impl ServiceStates {
    pub fn get(&self, service: Service) -> ServiceState {
        self.0[service as usize]
    }
}

impl CompositeService {
    pub const fn leaf(service: Service, handles: &'static [EventType]) -> Self {
        Self { service, handles, parts: &[] }
    }

    /// Initialises the parts in order, each registering its handlers, and then the whole.
    pub fn init(&self, kernel: &mut Kernel) {
        for part in self.parts.iter() {
            part.init(kernel);
        }
        self.enter(ServiceState::Inited, kernel);
        for &event_type in self.handles.iter() {
            kernel.register(event_type, self.service);
        }
    }

    pub fn start(&self, kernel: &mut Kernel) {
        for part in self.parts.iter() {
            part.start(kernel);
        }
        self.enter(ServiceState::Started, kernel);
    }

    /// Stops the parts last to first, so that nothing outlives what it depends on.
    pub fn stop(&self, kernel: &mut Kernel) {
        for part in self.parts.iter().rev() {
            part.stop(kernel);
        }
        self.enter(ServiceState::Stopped, kernel);
    }

    fn enter(&self, state: ServiceState, kernel: &mut Kernel) {
        kernel.services.0[self.service as usize] = state;
        kernel.note(|| Note::Service(self.service, state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_start_in_order_and_stop_in_reverse() {
        use Service::{Admin, Dispatcher, ResourceManager};
        const PARTS: &[CompositeService] =
            &[CompositeService::leaf(Dispatcher, &[]), CompositeService::leaf(Admin, &[])];
        let whole = CompositeService { service: ResourceManager, handles: &[], parts: PARTS };
        let mut kernel = Kernel::default();
        kernel.watch(true);
        whole.start(&mut kernel);
        whole.stop(&mut kernel);
        let order: Vec<_> = kernel
            .take_notes()
            .iter()
            .filter_map(|note| if let Note::Service(s, _) = note { Some(*s) } else { None })
            .collect();
        assert_eq!(order, [Dispatcher, Admin, ResourceManager, Admin, Dispatcher, ResourceManager]);
        assert_eq!(kernel.services.get(Admin), ServiceState::Stopped);
    }
}

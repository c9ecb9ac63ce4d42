//! The event queues, and who listens to them. Models `AsyncDispatcher` and `EventDispatcher`.

use std::collections::VecDeque;

use strum::EnumCount;

use crate::model::{Event, EventQueue, EventType, Service};

#[derive(Clone, Debug, Default)]
pub struct AsyncDispatcher {
    queues: [VecDeque<Event>; EventQueue::ALL.len()],
    handlers: [Vec<Service>; EventType::COUNT],
}

impl AsyncDispatcher {
    pub(super) fn register(&mut self, event_type: EventType, by: Service) {
        self.handlers[event_type as usize].push(by);
    }

    /// The handlers of an event type, in the order in which they registered.
    pub fn handlers(&self, event_type: EventType) -> &[Service] {
        &self.handlers[event_type as usize]
    }

    pub fn push(&mut self, queue: EventQueue, event: Event) {
        self.queues[queue as usize].push_back(event);
    }

    /// The first queue that has any event. Hadoop gives each queue a thread. This is one of the orders in which those
    /// threads can run, and the oracle pins the same order.
    pub fn next_queue(&self) -> Option<EventQueue> {
        EventQueue::ALL.into_iter().find(|&queue| !self.queues[queue as usize].is_empty())
    }

    pub fn pop(&mut self, queue: EventQueue) -> Option<Event> {
        self.queues[queue as usize].pop_front()
    }

    pub fn first(&self, queue: EventQueue) -> Option<&Event> {
        self.queues[queue as usize].front()
    }

    /// The events on a queue, oldest first.
    pub fn waiting(&self, queue: EventQueue) -> impl Iterator<Item = &Event> {
        self.queues[queue as usize].iter()
    }

    pub fn is_idle(&self) -> bool {
        self.queues.iter().all(VecDeque::is_empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{AppId, RmAppEvent, RmStateStoreEvent, SchedulerEvent};

    #[test]
    fn the_main_queue_is_served_first_and_the_schedulers_last() {
        let mut dispatcher = AsyncDispatcher::default();
        dispatcher.push(EventQueue::Scheduler, Event::Scheduler(SchedulerEvent::AppRemoved(AppId(1))));
        dispatcher.push(EventQueue::Store, Event::Store(RmStateStoreEvent::StoreApp(AppId(2))));
        dispatcher.push(EventQueue::Main, Event::App(AppId(3), RmAppEvent::Start));
        dispatcher.push(EventQueue::Main, Event::App(AppId(3), RmAppEvent::AppAccepted));
        let order: Vec<_> =
            std::iter::from_fn(|| dispatcher.pop(dispatcher.next_queue()?)).map(|event| event.name()).collect();
        assert_eq!(order, ["START", "APP_ACCEPTED", "STORE_APP", "APP_REMOVED"]);
    }

    #[test]
    fn a_family_keeps_all_its_handlers_in_order() {
        let mut dispatcher = AsyncDispatcher::default();
        dispatcher.register(EventType::Scheduler, Service::SchedulerDispatcher);
        dispatcher.register(EventType::Scheduler, Service::ApplicationMasterService);
        assert_eq!(
            dispatcher.handlers(EventType::Scheduler),
            [Service::SchedulerDispatcher, Service::ApplicationMasterService]
        );
    }
}

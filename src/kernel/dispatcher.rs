//! The event queues and who listens to them. Models `AsyncDispatcher` and `EventDispatcher`.

use strum::EnumCount;

use crate::model::{Event, EventQueue, EventType, Service};

#[derive(Clone, Debug, Default)]
pub struct AsyncDispatcher {
    queues: [Events; EventQueue::ALL.len()],
    /// A bit for each that has any event.
    busy_queues: u8,
    handlers: [Vec<Service>; EventType::COUNT],
}

/// It starts again from the top whenever it is empty, so that its first few places stay in the processor's cache.
#[derive(Clone, Debug, Default)]
struct Events {
    events: Vec<Option<Event>>,
    taken: usize,
}

impl AsyncDispatcher {
    pub(super) fn register(&mut self, event_type: EventType, by: Service) {
        self.handlers[event_type as usize].push(by);
    }

    /// The handlers of a family, in the order in which they registered.
    pub fn handlers(&self, event_type: EventType) -> &[Service] {
        &self.handlers[event_type as usize]
    }

    pub fn push(&mut self, queue: EventQueue, event: Event) {
        self.queues[queue as usize].events.push(Some(event));
        self.busy_queues |= 1 << queue as u8;
    }

    /// The first queue that has any event. Hadoop gives each queue a thread; this is one of the orders in which
    /// those can run, and the one that the oracle pins.
    pub fn next_queue(&self) -> Option<EventQueue> {
        (self.busy_queues != 0)
            .then(|| EventQueue::ALL[self.busy_queues.trailing_zeros() as usize % EventQueue::ALL.len()])
    }

    pub fn pop(&mut self, queue: EventQueue) -> Option<Event> {
        let Events { events, taken } = &mut self.queues[queue as usize];
        if *taken + 1 < events.len() {
            *taken += 1;
            return events[*taken - 1].take();
        }
        self.busy_queues &= !(1 << queue as u8);
        let last = events.pop()?;
        if std::mem::take(taken) > 0 {
            events.clear();
        }
        last
    }

    pub fn first(&self, queue: EventQueue) -> Option<&Event> {
        let Events { events, taken } = &self.queues[queue as usize];
        events.get(*taken)?.as_ref()
    }

    /// Oldest first.
    pub fn waiting(&self, queue: EventQueue) -> impl Iterator<Item = &Event> {
        let Events { events, taken } = &self.queues[queue as usize];
        events[*taken..].iter().flatten()
    }

    pub fn is_idle(&self) -> bool {
        self.busy_queues == 0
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

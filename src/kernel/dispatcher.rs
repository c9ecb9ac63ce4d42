//! The event queues and who listens to them. Models `AsyncDispatcher` and `EventDispatcher`.

use std::collections::VecDeque;

use strum::EnumCount;

use crate::model::{Event, Family, Lane, Service};

#[derive(Clone, Debug, Default)]
pub struct Dispatcher {
    lanes: [VecDeque<Event>; Lane::ALL.len()],
    handlers: [Vec<Service>; Family::COUNT],
}

impl Dispatcher {
    pub(super) fn register(&mut self, family: Family, by: Service) {
        self.handlers[family as usize].push(by);
    }

    /// The handlers of a family, in the order in which they registered.
    pub fn handlers(&self, family: Family) -> &[Service] {
        &self.handlers[family as usize]
    }

    #[inline]
    pub fn push(&mut self, lane: Lane, event: Event) {
        self.lanes[lane as usize].push_back(event);
    }

    /// The oldest event of the first queue that has any. Hadoop gives each queue a thread; this is one of
    /// the orders in which those can run, and the one that the oracle pins.
    #[inline]
    pub fn pop(&mut self) -> Option<(Lane, Event)> {
        let lane = Lane::ALL.into_iter().find(|&lane| !self.waiting(lane).is_empty())?;
        let waiting = &mut self.lanes[lane as usize];
        let event = waiting.pop_front()?;
        if waiting.is_empty() {
            // This rewinds the ring, so that its first few places stay in the processor's cache.
            waiting.clear();
        }
        Some((lane, event))
    }

    pub fn waiting(&self, lane: Lane) -> &VecDeque<Event> {
        &self.lanes[lane as usize]
    }

    pub fn is_idle(&self) -> bool {
        self.lanes.iter().all(VecDeque::is_empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{AppEvent, AppId, SchedulerEvent, StoreEvent};

    #[test]
    fn the_main_queue_is_served_first_and_the_schedulers_last() {
        let mut dispatcher = Dispatcher::default();
        dispatcher.push(Lane::Scheduler, Event::Scheduler(SchedulerEvent::AppRemoved(AppId(1))));
        dispatcher.push(Lane::Store, Event::Store(StoreEvent::StoreApp(AppId(2))));
        dispatcher.push(Lane::Main, Event::App(AppId(3), AppEvent::Start));
        dispatcher.push(Lane::Main, Event::App(AppId(3), AppEvent::AppAccepted));
        let order: Vec<_> = std::iter::from_fn(|| dispatcher.pop()).map(|(_, event)| event.name()).collect();
        assert_eq!(order, ["START", "APP_ACCEPTED", "STORE_APP", "APP_REMOVED"]);
    }

    #[test]
    fn a_family_keeps_all_its_handlers_in_order() {
        let mut dispatcher = Dispatcher::default();
        dispatcher.register(Family::Scheduler, Service::SchedulerDispatcher);
        dispatcher.register(Family::Scheduler, Service::Masters);
        assert_eq!(dispatcher.handlers(Family::Scheduler), [Service::SchedulerDispatcher, Service::Masters]);
    }
}

//! The event queues and who listens to them. Models `AsyncDispatcher` and `EventDispatcher`.

use strum::EnumCount;

use crate::model::{Event, Family, Lane, Service};

#[derive(Clone, Debug, Default)]
pub struct Dispatcher {
    lanes: [Queue; Lane::ALL.len()],
    /// A bit for each that has any event.
    busy_lanes: u8,
    handlers: [Vec<Service>; Family::COUNT],
}

/// It starts again from the top whenever it is empty, so that its first few places stay in the processor's cache.
#[derive(Clone, Debug, Default)]
struct Queue {
    events: Vec<Option<Event>>,
    taken: usize,
}

impl Dispatcher {
    pub(super) fn register(&mut self, family: Family, by: Service) {
        self.handlers[family as usize].push(by);
    }

    /// The handlers of a family, in the order in which they registered.
    pub fn handlers(&self, family: Family) -> &[Service] {
        &self.handlers[family as usize]
    }

    #[inline(always)]
    pub fn push(&mut self, lane: Lane, event: Event) {
        self.lanes[lane as usize].events.push(Some(event));
        self.busy_lanes |= 1 << lane as u8;
    }

    /// The first queue that has any event. Hadoop gives each queue a thread; this is one of the orders in which
    /// those can run, and the one that the oracle pins.
    #[inline(always)]
    pub fn next_lane(&self) -> Option<Lane> {
        (self.busy_lanes != 0).then(|| Lane::ALL[self.busy_lanes.trailing_zeros() as usize % Lane::ALL.len()])
    }

    #[inline(always)]
    pub fn pop(&mut self, lane: Lane) -> Option<Event> {
        let Queue { events, taken } = &mut self.lanes[lane as usize];
        if *taken + 1 < events.len() {
            *taken += 1;
            return events[*taken - 1].take();
        }
        self.busy_lanes &= !(1 << lane as u8);
        let last = events.pop()?;
        if std::mem::take(taken) > 0 {
            events.clear();
        }
        last
    }

    #[inline]
    pub fn first(&self, lane: Lane) -> Option<&Event> {
        let Queue { events, taken } = &self.lanes[lane as usize];
        events.get(*taken)?.as_ref()
    }

    /// Oldest first.
    pub fn waiting(&self, lane: Lane) -> impl Iterator<Item = &Event> {
        let Queue { events, taken } = &self.lanes[lane as usize];
        events[*taken..].iter().flatten()
    }

    pub fn is_idle(&self) -> bool {
        self.busy_lanes == 0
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
        let order: Vec<_> =
            std::iter::from_fn(|| dispatcher.pop(dispatcher.next_lane()?)).map(|event| event.name()).collect();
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

//! Who held what for how long, to the millisecond, following the scheduler's journal. This module models nothing in
//! Hadoop.

use std::iter::Sum;
use std::ops::AddAssign;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Amount, World};
use crate::kernel::JournalEntry;
use crate::model::{AppId, ByAnyContainer, ContainerId, Millis, Resource, Text};

pub(super) const MAX_SPANS: usize = 50_000;

/// Resources, times the milliseconds for which they were held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    memory: i128,
    vcores: i128,
}

impl Work {
    pub(super) fn of(amount: Amount, time: Millis) -> Self {
        let time = i128::from(time);
        Self { memory: i128::from(amount.memory) * time, vcores: i128::from(amount.vcores) * time }
    }

    pub fn mb_seconds(self) -> f64 {
        self.memory as f64 / 1000.0
    }

    pub fn vcore_seconds(self) -> f64 {
        self.vcores as f64 / 1000.0
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.memory += more.memory;
        self.vcores += more.vcores;
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total += part;
        }
        total
    }
}

/// A container from its allocation to its end. A resize or a restart ends one span and begins another.
#[derive(Clone, Debug, PartialEq)]
pub struct ContainerSpan {
    pub id: ContainerId,
    pub node: Text,
    pub size: Amount,
    pub start: Millis,
    /// `None` while the container is alive.
    pub end: Option<Millis>,
    pub is_am: bool,
    pub was_preempted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct AppUsage {
    held: Resource,
    /// The time up to which `work` is counted.
    counted: Millis,
    work: Work,
    /// An index into `queues`, once the application has held anything.
    queue: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    pub spans: Vec<ContainerSpan>,
    pub spans_left_out: u64,
    pub capacity: Work,
    /// The cluster's size, and the time up to which `capacity` is counted.
    offered: (Amount, Millis),
    held: Resource,
    /// Each live container's size, and its span unless that was left out.
    alive: ByAnyContainer<(Resource, Option<usize>)>,
    /// By application number.
    apps: Vec<AppUsage>,
    queues: IndexMap<Text, Work, FxBuildHasher>,
    entries: Vec<JournalEntry>,
}

impl Usage {
    pub fn follow(&mut self, world: &mut World) {
        let size = world.rm.scheduler.cluster.size().into();
        if size != self.offered.0 {
            self.count_capacity(world.now);
            self.offered.0 = size;
        }
        world.rm.kernel.journal.read_into(&mut self.entries);
        for index in 0..self.entries.len() {
            match self.entries[index] {
                JournalEntry::Changed(id) => self.update_container(id, world),
                JournalEntry::Placed { .. } => {}
                JournalEntry::Preempted(id) => self.close(id, world.now, true),
                JournalEntry::Moved(app) => self.update_queue(app, world),
                JournalEntry::Reset => {
                    let alive: Vec<_> = self.alive.iter().map(|(&id, _)| id).collect();
                    for id in alive {
                        self.close(id, world.now, false);
                    }
                }
            }
        }
        self.entries.clear();
    }

    fn update_container(&mut self, id: ContainerId, world: &World) {
        let container = world.rm.scheduler.cluster.container(id).filter(|container| !container.size.is_zero());
        if let (Some(container), Some(&(size, span))) = (container, self.alive.get(&id))
            && container.size == size
        {
            if let Some(span) = span {
                self.spans[span].is_am = container.is_am;
            }
            return;
        }
        self.close(id, world.now, false);
        let Some(container) = container else { return };
        if self.app_usage(id.app(), world.now).queue.is_none() {
            self.update_queue(id.app(), world);
        }
        self.app_usage(id.app(), world.now).held += container.size;
        self.held += container.size;
        let has_room = self.spans.len() < MAX_SPANS;
        self.alive.insert(id, (container.size, has_room.then_some(self.spans.len())));
        self.spans_left_out += u64::from(!has_room);
        self.spans.extend(has_room.then(|| ContainerSpan {
            id,
            node: world.rm.kernel.names.place(container.node).clone(),
            size: container.size.into(),
            start: world.now,
            end: None,
            is_am: container.is_am,
            was_preempted: false,
        }));
    }

    fn close(&mut self, id: ContainerId, now: Millis, was_preempted: bool) {
        let Some((size, span)) = self.alive.remove(&id) else { return };
        self.app_usage(id.app(), now).held -= size;
        self.held -= size;
        if let Some(span) = span.map(|span| &mut self.spans[span]) {
            span.end = Some(now);
            span.was_preempted = was_preempted;
        }
    }

    fn update_queue(&mut self, app: AppId, world: &World) {
        let Some(known) = world.rm.apps.get(&app) else { return };
        let entry = self.queues.entry(known.queue.clone());
        let queue = Some(entry.index());
        entry.or_default();
        self.app_usage(app, world.now).queue = queue;
    }

    /// An application's usage, counted up to `now`.
    fn app_usage(&mut self, app: AppId, now: Millis) -> &mut AppUsage {
        let index = app.0 as usize;
        if self.apps.len() <= index {
            self.apps.resize(index + 1, AppUsage::default());
        }
        let usage = &mut self.apps[index];
        if usage.counted != now {
            let work = Work::of(usage.held.into(), now - usage.counted);
            usage.counted = now;
            usage.work += work;
            if let Some(queue) = usage.queue {
                self.queues[queue] += work;
            }
        }
        usage
    }

    fn count_capacity(&mut self, now: Millis) {
        self.capacity += Work::of(self.offered.0, now - self.offered.1);
        self.offered.1 = now;
    }

    pub fn count_up_to(&mut self, now: Millis) {
        self.count_capacity(now);
        for app in 0..self.apps.len() as u32 {
            self.app_usage(AppId(app), now);
        }
    }

    pub fn held(&self) -> Amount {
        self.held.into()
    }

    pub fn of_app(&self, app: AppId) -> Work {
        self.apps.get(app.0 as usize).map(|usage| usage.work).unwrap_or_default()
    }

    pub fn by_queue(&self) -> impl Iterator<Item = (&Text, Work)> {
        self.queues.iter().map(|(path, &work)| (path, work))
    }
}

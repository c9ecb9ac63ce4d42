//! The figures that the causes of many applications share, each worked out once. Otherwise explaining ten
//! thousand applications would take ten thousand passes over them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::model::{AppId, Label, Resource, Text, Victim};
use crate::scheduler::{Inquiry, PreemptionRound, QueueDetail, QueueView};
use crate::sim::{Job, RefusedAction, World};

/// A dry run copies the scheduler's state, which beyond so many containers and nodes takes longer than a frame.
const MAX_DRY_RUNS: usize = 20_000;

pub struct SharedFigures<'a> {
    pub world: &'a World,
    queues: RefCell<FxHashMap<Label, Rc<FxHashMap<Text, QueueView>>>>,
    active_queues: OnceCell<usize>,
    ams: OnceCell<FxHashMap<Text, Vec<(AppId, Resource)>>>,
    holders: RefCell<FxHashMap<(Holding, usize), Holders>>,
    victims: OnceCell<FxHashMap<AppId, Vec<Victim>>>,
    refusals: OnceCell<FxHashMap<Text, Vec<RefusedAction>>>,
    scheduler_size: OnceCell<usize>,
    preemption: OnceCell<Option<PreemptionRound>>,
}

/// Which containers are counted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holding {
    Reserved,
    /// On the nodes of one label, or on all.
    Live(Option<Label>),
}

/// The applications that hold the most of one type, largest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Holders {
    pub largest: Vec<(AppId, Resource)>,
    /// How many others there are, and what they hold together.
    pub others: (usize, Resource),
}

/// How many holders are named before the rest are counted.
const NAMED_HOLDERS: usize = 3;

impl<'a> SharedFigures<'a> {
    pub fn new(world: &'a World) -> Self {
        let (queues, active_queues, ams, holders, victims, refusals, scheduler_size, preemption) = Default::default();
        Self { world, queues, active_queues, ams, holders, victims, refusals, scheduler_size, preemption }
    }

    pub fn queues(&self, label: Label) -> Rc<FxHashMap<Text, QueueView>> {
        let scheduler = &self.world.rm.scheduler;
        let by_path = || {
            let views = scheduler.policy().queues_in(&scheduler.cluster, label);
            Rc::new(views.into_iter().map(|view| (view.path.clone(), view)).collect())
        };
        self.queues.borrow_mut().entry(label).or_insert_with(by_path).clone()
    }

    pub fn queue(&self, path: &str, label: Label) -> Option<QueueView> {
        self.queues(label).get(path).cloned()
    }

    /// How many of Fair's leaves have an application that may run.
    pub fn active_queues(&self) -> usize {
        let is_active =
            |view: &&QueueView| view.is_leaf && matches!(view.detail, QueueDetail::Fair { runnable_apps: 1.., .. });
        *self.active_queues.get_or_init(|| self.queues(Label::NONE).values().filter(is_active).count())
    }

    /// The masters in a leaf that have a container, each with its size.
    pub fn ams_in(&self, queue: &str) -> &[(AppId, Resource)] {
        let by_queue = self.ams.get_or_init(|| {
            let mut by_queue = FxHashMap::<_, Vec<_>>::default();
            for app in self.world.rm.scheduler.cluster.apps.values() {
                let is_placed = !app.attempt.is_waiting_for_am_container && !app.attempt.stopped;
                if let (true, Some(size), Some(record)) = (is_placed, app.am_resource, self.world.rm.apps.get(&app.id))
                {
                    by_queue.entry(record.queue.clone()).or_default().push((app.id, size));
                }
            }
            by_queue
        });
        by_queue.get(queue).map_or(&[], Vec::as_slice)
    }

    /// `index` is that of the resource type by which they are ranked.
    pub fn holders(&self, holding: Holding, index: usize) -> Holders {
        self.holders.borrow_mut().entry((holding, index)).or_insert_with(|| self.count_holders(holding, index)).clone()
    }

    fn count_holders(&self, holding: Holding, index: usize) -> Holders {
        let cluster = &self.world.rm.scheduler.cluster;
        let mut by_app = BTreeMap::<_, Resource>::new();
        for app in cluster.apps.values() {
            let held = match holding {
                Holding::Reserved => app.attempt.reserved_size(),
                Holding::Live(None) => app.attempt.used,
                Holding::Live(Some(label)) => {
                    app.attempt.live.values().filter(|it| cluster.label_of(it.node) == label).map(|it| it.size).sum()
                }
            };
            by_app.extend((held.0[index] > 0).then_some((app.id, held)));
        }
        let mut largest: Vec<_> = by_app.into_iter().collect();
        largest.sort_by_key(|(_, size)| -size.0[index]);
        let rest = largest.split_off(if largest.len() > NAMED_HOLDERS + 1 { NAMED_HOLDERS } else { largest.len() });
        Holders { largest, others: (rest.len(), rest.iter().map(|&(_, size)| size).sum()) }
    }

    /// The application's containers that preemption has chosen, oldest choice first.
    pub fn victims_of(&self, app: AppId) -> &[Victim] {
        let by_app = self.victims.get_or_init(|| {
            let scheduler = &self.world.rm.scheduler;
            let mut by_app = FxHashMap::<_, Vec<_>>::default();
            for victim in scheduler.policy().victims(&scheduler.cluster) {
                by_app.entry(victim.container.app()).or_default().push(victim);
            }
            by_app
        });
        by_app.get(&app).map_or(&[], Vec::as_slice)
    }

    /// Oldest first.
    pub fn refusals_of(&self, job: &Job) -> &[RefusedAction] {
        let by_name = self.refusals.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for refusal in &self.world.refusals {
                if let Some(name) = &refusal.app {
                    by_name.entry(name.clone()).or_default().push(refusal.clone());
                }
            }
            by_name
        });
        by_name.get(&*job.name).map_or(&[], Vec::as_slice)
    }

    /// How many nodes and containers a dry run copies; `None` if they are too many for one.
    pub fn dry_run_cost(&self) -> Option<usize> {
        let nodes = self.world.rm.scheduler.cluster.nodes.values();
        Some(*self.scheduler_size.get_or_init(|| nodes.map(|node| 1 + node.containers.len()).sum()))
            .filter(|&it| it <= MAX_DRY_RUNS)
    }

    /// What preemption does if nothing else changes; `None` if the cluster is too large to find out.
    pub fn preemption(&self) -> Option<&PreemptionRound> {
        let rm = &self.world.rm;
        let dry_run =
            || Inquiry::new(&rm.scheduler, &rm.kernel).dry_run_preemption(rm.settings.scheduler.preemption_delay());
        self.preemption.get_or_init(|| self.dry_run_cost().map(|_| dry_run())).as_ref()
    }
}

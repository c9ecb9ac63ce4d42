//! The scheduler's figures, recounted from its containers.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::{Change, SchedulerSettings};
use crate::kernel::JournalEntry;
use crate::model::{AppId, AttemptId, ContainerId, Label, Millis, NodeId, Place, Resource, RmContainerState, Text};
use crate::scenario::{ActionKind, is_within};
use crate::scheduler::{Cluster, ContainerInfo, QueueView, SchedulerApplication};
use crate::sim::World;

pub type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($otherwise:tt)*) => {
        if !$holds {
            return Err(format!($($otherwise)*));
        }
    };
}
pub(super) use require;

/// Follows one run, step by step.
#[derive(Clone, Default)]
pub struct InvariantChecker {
    /// The live containers as of the last step, in order.
    live: Vec<ContainerId>,
    /// Those that were live at some time since the last restart.
    seen_since_restart: BTreeSet<ContainerId>,
    allocations: u64,
    /// Containers that had ended for the scheduler but not for their nodes, as of the last step.
    lingering: Vec<(NodeId, Label, ContainerInfo)>,
    /// What Hadoop's quirks have added to a leaf's use of a partition.
    errors: Vec<(Text, Label, Resource)>,
    /// Which of them this run has met.
    pub quirks: BTreeSet<&'static str>,
    /// Attempts whose second charge is among those.
    charged_twice: Vec<AttemptId>,
    entries: Vec<JournalEntry>,
    /// The live containers that were on a node with another label than they had asked for, as of the last step.
    borrowing: Vec<ContainerId>,
    /// When each application lost such a container to preemption.
    pub preempted_borrowers: BTreeMap<AppId, Vec<Millis>>,
}

impl InvariantChecker {
    pub fn check(&mut self, world: &mut World) -> Verdict {
        self.entries.clear();
        world.rm.kernel.journal.read_into(&mut self.entries);
        if self.entries.iter().any(|entry| matches!(entry, JournalEntry::Reset)) {
            *self = Self { allocations: self.allocations, quirks: std::mem::take(&mut self.quirks), ..Self::default() };
        }
        let cluster = &world.rm.scheduler.cluster;
        check_nodes(cluster)?;
        cluster.apps.values().try_for_each(|app| check_app(app, cluster))?;
        self.follow_containers(cluster)?;
        self.follow_lingering(world);
        self.follow_borrowers(world);
        cluster.labels.iter().try_for_each(|(label, _)| self.check_queues(world, label))
    }

    fn follow_containers(&mut self, cluster: &Cluster) -> Verdict {
        let mut live: Vec<_> =
            cluster.apps.values().flat_map(|app| app.attempt.live.values().map(|it| it.id)).collect();
        live.sort_unstable();
        for id in self.live.iter().filter(|id| live.binary_search(id).is_err()) {
            let is_in_journal =
                |entry: &_| matches!(entry, JournalEntry::Changed(it) | JournalEntry::Preempted(it) if it == id);
            require!(self.entries.iter().any(is_in_journal), "container {id} vanished without an end");
        }
        let mut allocated = 0;
        for &id in live.iter().filter(|id| self.live.binary_search(id).is_err()) {
            require!(self.seen_since_restart.insert(id), "container {id} came back after its end");
            let container = cluster.container(id).expect("it is live");
            if container.state == RmContainerState::Allocated {
                let free = cluster.nodes[&container.node].free();
                require!(free.memory() >= 0 || container.size.memory() == 0, "container {id} overfills its node");
                allocated += 1;
            }
        }
        let counted = cluster.allocations - std::mem::replace(&mut self.allocations, cluster.allocations);
        require!(counted == allocated, "{allocated} new containers were counted as {counted}");
        self.live = live;
        Ok(())
    }

    fn follow_borrowers(&mut self, world: &World) {
        for entry in &self.entries {
            if let JournalEntry::Preempted(id) = entry
                && self.borrowing.contains(id)
            {
                self.preempted_borrowers.entry(id.app()).or_default().push(world.now);
            }
        }
        let cluster = &world.rm.scheduler.cluster;
        let live = cluster.apps.values().flat_map(|app| app.attempt.live.values());
        let borrowers = live.filter(|it| it.label == Label::NONE && cluster.label_of(it.node) != Label::NONE);
        self.borrowing = borrowers.map(|container| container.id).collect();
    }

    /// Two quirks mistake a lingering container for a live one: FIFO takes it off once more when its node leaves, and
    /// Capacity moves its charge when its node gets another label.
    fn follow_lingering(&mut self, world: &World) {
        let cluster = &world.rm.scheduler.cluster;
        for &(node, label, slot) in self.lingering.iter().filter(|it| cluster.apps.contains_key(&it.2.id.app())) {
            let mut add = |label, size| self.errors.push((queue_of(world, slot.id.app()), label, size));
            match (&cluster.settings.scheduler, cluster.nodes.get(&node)) {
                (SchedulerSettings::Fifo, None) => {
                    add(Label::NONE, -slot.size);
                    self.quirks.insert("SubtractedTwice");
                }
                (SchedulerSettings::Capacity(_), Some(node)) if node.label != label => {
                    add(label, -slot.size);
                    add(node.label, slot.size);
                    self.quirks.insert("ChargeRelabelled");
                }
                _ => {}
            }
        }
        let slots =
            cluster.nodes.values().flat_map(|node| node.containers.iter().map(|&slot| (node.id, node.label, slot)));
        self.lingering = slots.filter(|(.., slot)| cluster.container(slot.id).is_none()).collect();
    }

    fn check_queues(&mut self, world: &World, label: Label) -> Verdict {
        let cluster = &world.rm.scheduler.cluster;
        let policy = world.rm.scheduler.policy();
        let is_capacity = policy.supports_node_labels();
        if !is_capacity && label != Label::NONE {
            return Ok(());
        }
        let is_fair = matches!(cluster.settings.scheduler, SchedulerSettings::Fair(_));
        let queues = policy.queues_in(cluster, label);
        let apps: Vec<_> = cluster.apps.values().map(|app| (app, queue_of(world, app.id))).collect();
        // Children first, since a leaf may bring an error to light that its parents share.
        for queue @ QueueView { path, .. } in queues.iter().rev() {
            let members = || apps.iter().filter(|(_, leaf)| is_within(leaf, path)).map(|&(app, _)| app);
            let used_by = |app: &SchedulerApplication| match &app.attempt {
                attempt if is_capacity => {
                    let containers = attempt.live.values().chain(&attempt.reserved);
                    containers.filter(|it| cluster.label_of(it.node) == label).map(|it| it.size).sum()
                }
                // Between two attempts, Fair charges nobody for the containers that are kept.
                attempt if is_fair && attempt.stopped => Resource::ZERO,
                attempt => attempt.used,
            };
            let errors = self.errors.iter().filter(|(leaf, it, _)| *it == label && is_within(leaf, path));
            let used = members().map(used_by).chain(errors.map(|&(.., size)| size)).sum();
            let is_excused = queue.used != used && is_fair && queue.is_leaf && self.excuse(queue, used, members());
            require!(queue.used == used || is_excused, "queue {path} uses {:?}, recounted {used:?}", queue.used);
            if is_capacity {
                let pending = members().map(|app| app.attempt.scheduling_info.pending_in[label]).sum();
                let is_left = queue.pending != pending && pending.fits_in(queue.pending) && leaves_pending(world);
                self.quirks.extend(is_left.then_some("LeftPending"));
                require!(
                    queue.pending == pending || is_left,
                    "queue {path} wants {:?}, recounted {pending:?}",
                    queue.pending
                );
            }
            // A move leaves Capacity's reservations behind in the old queue's figure, so only root's is right.
            let reserved = members().map(|app| cluster.reserved_in(&app.attempt, label)).sum();
            if is_capacity && queue.reserved != reserved {
                let has_moves = world.plan.scenario.actions.iter().any(|it| matches!(it.kind, ActionKind::Move { .. }));
                require!(
                    has_moves && &**path != "root",
                    "{path} reserves {:?}, recounted {reserved:?}",
                    queue.reserved
                );
                self.quirks.insert("ReservationLeftBehind");
            }
        }
        Ok(())
    }

    /// Fair charges a held attempt for what it has inherited, and again when it may run. Returns whether that, once for
    /// each of some attempts that have been given nothing themselves, is exactly what the leaf has too much.
    fn excuse<'a>(
        &mut self,
        leaf: &QueueView,
        recounted: Resource,
        apps: impl Iterator<Item = &'a SchedulerApplication>,
    ) -> bool {
        let has_only_inherited = |app: &&SchedulerApplication| {
            let attempt = &app.attempt;
            !attempt.live.is_empty()
                && !self.charged_twice.contains(&attempt.id)
                && (attempt.recovered || attempt.live.values().all(|it| it.id.attempt != attempt.id))
        };
        let (suspects, excess): (Vec<_>, _) = (apps.filter(has_only_inherited).collect(), leaf.used - recounted);
        let subset =
            |bits: u32| (0..).zip(&suspects).filter(move |(bit, _)| bits >> bit & 1 == 1).map(|(_, it)| &it.attempt);
        let found = (1..1 << suspects.len()).find(|&bits| subset(bits).map(|it| it.used).sum::<Resource>() == excess);
        let Some(bits) = found else { return false };
        self.charged_twice.extend(subset(bits).map(|attempt| attempt.id));
        self.errors.push((leaf.path.clone(), Label::NONE, excess));
        self.quirks.insert("ChargedTwice");
        true
    }
}

/// Before 3.5, a scheduling request that has been met still counts as pending for its queues.
fn leaves_pending(world: &World) -> bool {
    let mut stages = world.plan.scenario.app_specs().flat_map(|app| &app.stages);
    !world.rm.settings.hadoop.has(Change::SchedulingRequestsCountDown)
        && stages.any(|stage| !stage.tags.is_empty() || stage.constraint.is_some())
}

/// By the ResourceManager's record, which thus has to agree with the scheduler's. Of a plan's leaves it keeps none.
fn queue_of(world: &World, app: AppId) -> Text {
    let (scheduler, recorded) = (&world.rm.scheduler, &world.rm.apps[&app].queue);
    let plan = world.rm.reservation_system.plans.keys().find(|plan| is_within(recorded, plan));
    let actual = scheduler.policy().path_of(scheduler.cluster.apps[&app].queue);
    match world.rm.settings.scheduler {
        SchedulerSettings::Fifo => "default".into(),
        _ if plan.is_some_and(|plan| is_within(&actual, plan)) => actual,
        _ => recorded.clone(),
    }
}

fn check_nodes(cluster: &Cluster) -> Verdict {
    for node in cluster.nodes.values() {
        let used = node.containers.iter().map(|slot| slot.size).sum();
        require!(node.used == used, "a node uses {:?}, recounted {used:?}", node.used);
        for (index, &ContainerInfo { id, size, launched, .. }) in node.containers.iter().enumerate() {
            require!(node.containers.ids().take(index).all(|other| other != id), "container {id} is on its node twice");
            match cluster.container(id) {
                Some(it) => require!((it.node, it.size) == (node.id, size), "container {id} differs from its slot"),
                // Nobody will ever report the end of one that was not launched.
                None => require!(launched || size == Resource::ZERO, "container {id} is lost, and keeps its room"),
            }
        }
        require!(node.reserved.is_none() || cluster.reservation(node.id).is_some(), "a node is reserved for nobody");
    }
    let size = cluster.nodes.values().map(|node| node.size).sum();
    require!(cluster.size() == size, "the cluster has {:?}, recounted {size:?}", cluster.size());
    cluster.labels.iter().try_for_each(|(label, partition)| {
        let size = cluster.nodes.values().filter(|node| node.label == label).map(|node| node.size).sum();
        require!(partition.size == size, "a partition has {:?}, recounted {size:?}", partition.size);
        Ok(())
    })
}

fn check_app(SchedulerApplication { id, attempt, .. }: &SchedulerApplication, cluster: &Cluster) -> Verdict {
    let used = attempt.live.values().map(|container| container.size).sum();
    require!(attempt.used == used, "application {id} uses {:?}, recounted {used:?}", attempt.used);
    let totals = attempt.scheduling_info.open().filter_map(|(_, wants)| wants.at(Place::ANY));
    let recorded = attempt.scheduling_info.pending;
    let pending = totals.map(|total| total.size.times(total.count)).sum();
    require!(recorded == pending, "application {id} wants {recorded:?}, recounted {pending:?}");
    for container in attempt.live.values() {
        let is_placed = cluster.nodes.get(&container.node).is_some_and(|node| node.containers.contains(container.id));
        require!(is_placed, "container {} is on no node", container.id);
    }
    attempt.reserved.iter().try_for_each(|container| {
        let held = cluster.nodes.get(&container.node).and_then(|node| node.reserved);
        require!(held == Some(container.id), "reservation {} is on no node", container.id);
        Ok(())
    })
}

//! A ResourceManager on which submissions are tried, to see where they land.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::recording::node;
use crate::config::{Acl, Groups, Problems, SchedulerSettings, Settings, rooted_path};
use crate::model::{AppId, QueueState, Resource, ResourceCalculator, RmAppState, Text};
use crate::rm::{ApplicationSubmissionContext, Call};
use crate::scenario::{Memory, NodeSpec, Plan, Scenario};
use crate::sim::World;

/// No more leaves than this are tried, nor more users in one.
pub const MAX_LEAVES: usize = 64;
const MAX_USERS: usize = 6;

#[derive(Clone)]
pub struct Destination {
    pub queue: Text,
    /// Whether the master got its container, with room for a task beside it.
    pub runs: bool,
    /// The largest container that the queue allows, and can hold two of.
    pub largest: Resource,
}

pub struct Probe {
    pub world: World,
    /// The running leaves that the configuration declares.
    pub leaves: Vec<Text>,
    /// By user, queue and label.
    tried: IndexMap<(String, String, Option<String>), Option<Destination>>,
}

fn member_of(group: &str) -> String {
    format!("{group}-member")
}

/// Who may submit to a queue or to any above it.
pub fn acls<'a>(settings: &'a Settings, path: &str) -> Vec<&'a Acl> {
    let lineage = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]).rev();
    match &settings.scheduler {
        SchedulerSettings::Fifo => Vec::new(),
        SchedulerSettings::Capacity(capacity) => lineage
            .filter_map(|path| capacity.queue(path))
            .flat_map(|it| [&it.submitters, &it.administrators])
            .collect(),
        SchedulerSettings::Fair(fair) => {
            lineage.map(|path| fair.queue(path)).flat_map(|it| [&it.submitters, &it.administrators]).collect()
        }
    }
}

pub fn may_submit(settings: &Settings, path: &str, user: &str, groups: &Groups) -> bool {
    // Fair checks its queues' lists even while `yarn.acl.enable` is off.
    let is_checked = settings.admins.is_some() || matches!(settings.scheduler, SchedulerSettings::Fair(_));
    !is_checked || is_meant_for(settings, path, user, groups)
}

/// Whether the lists of a queue, or of any above it, have the user, be they checked or not.
pub fn is_meant_for(settings: &Settings, path: &str, user: &str, groups: &Groups) -> bool {
    acls(settings, path).iter().any(|acl| acl.allows(user, groups))
}

/// The users that ACLs or placement rules may let into a leaf, each with the group that it needs for that.
pub fn likely_users(settings: &Settings, leaf: &str) -> Vec<(String, Option<String>)> {
    let (name, mut found) = (leaf.rsplit('.').next().unwrap_or(leaf), Vec::new());
    for acl in acls(settings, leaf) {
        if let Acl::Only { users, groups } = acl {
            found.extend(users.first().map(|user| (user.clone(), None)));
            found.extend(groups.first().map(|group| (member_of(group), Some(group.clone()))));
        }
    }
    found.truncate(MAX_USERS - 2);
    found.extend([(name.into(), None), (member_of(name), Some(name.into()))]);
    found
}

/// One node for each label, as large as all that have it: the queues get the same shares, at little cost.
fn pooled(nodes: &[NodeSpec]) -> Vec<NodeSpec> {
    let mut pools = IndexMap::new();
    for spec in nodes.iter().filter(|spec| spec.count > 0) {
        let pool = pools.entry(&spec.label).or_insert_with(|| NodeSpec { label: spec.label.clone(), ..node("", 0, 0) });
        let add = |sum: u32, each: u32| sum.saturating_add(each.saturating_mul(spec.count)).min(1_000_000);
        pool.memory = Memory((pool.memory.0 + spec.memory.0 * i64::from(spec.count)).min(1 << 30));
        pool.vcores = add(pool.vcores, spec.vcores);
        for (name, &amount) in &spec.resources {
            let sum = pool.resources.entry(name.clone()).or_default();
            *sum = add(*sum, amount);
        }
    }
    pools.into_values().collect()
}

impl Probe {
    pub fn new(scenario: &Scenario, settings: &Settings) -> Result<Self, Problems> {
        let leaves: Vec<_> = match &settings.scheduler {
            SchedulerSettings::Fifo => Vec::new(),
            SchedulerSettings::Capacity(capacity) => {
                let open = capacity.queues.iter().filter(|it| it.leaf.is_some() && it.state == QueueState::Running);
                open.map(|queue| queue.path.clone()).collect()
            }
            SchedulerSettings::Fair(fair) => {
                fair.queues.iter().filter(|it| it.is_leaf).map(|it| it.path.clone()).collect()
            }
        };
        let mut probe = Scenario::parse("", "version = 1")?;
        probe.config = scenario.config.clone();
        probe.groups = scenario.groups.clone();
        probe.nodes = pooled(&scenario.nodes);
        probe.labels = scenario.labels.clone();
        let named: IndexSet<_> = scenario.apps.iter().map(|app| rooted_path(&app.queue)).collect();
        let queues = leaves.iter().take(MAX_LEAVES).map(|leaf| &**leaf).chain(named.iter().map(String::as_str));
        for (user, group) in queues.flat_map(|queue| likely_users(settings, queue)) {
            if let Some(group) = group {
                probe.groups.entry(user).or_insert(vec![group]);
            }
        }
        let mut world = World::new(Arc::new(Plan::new(probe)?));
        world.run(0, |_| {});
        world.rm.drain_events();
        Ok(Self { world, leaves, tried: IndexMap::new() })
    }

    /// `None` if the submission is refused.
    pub fn destination(&mut self, user: &str, queue: &str, label: &Option<String>) -> Option<Destination> {
        let world = &self.world;
        let probe = || {
            let (mut manager, app) = (world.rm.clone(), AppId(1));
            let mut call = |call: Call| {
                let answer = manager.call(&call);
                manager.drain_events();
                answer.ok()
            };
            let am = Some(Resource::new(world.plan.settings.resources.min.0[0].max(1), 1));
            let (user, queue, label) = (user.into(), queue.into(), label.clone());
            call(Call::Submit(Box::new(ApplicationSubmissionContext {
                app,
                user,
                queue,
                am,
                label: label.clone(),
                ..ApplicationSubmissionContext::default()
            })))?;
            call(Call::UpdateShares);
            for node in world.nodes.iter() {
                let (launched, finished, resized) = Default::default();
                call(Call::Heartbeat { node: node.id, launched, finished, resized, healthy: true });
            }
            let queue = manager.apps.get(&app).filter(|app| app.state == RmAppState::Accepted)?.queue.clone();
            let (scheduler, least) = (&manager.scheduler, world.plan.settings.resources.min);
            let mut largest = scheduler.maximum_resource_capability(&queue, &manager.kernel);
            // A queue that has only labelled nodes shows no maximum here.
            let views = scheduler.policy().queues(&scheduler.cluster);
            if let Some(view) = views.iter().find(|view| view.path == queue && view.max.memory() > 0 && label.is_none())
            {
                let step = least.memory().max(1);
                largest.0[0] = largest.memory().min(view.max.memory() / 2 / step * step);
                if scheduler.cluster.settings.scheduler.calculator() == ResourceCalculator::Dominant {
                    largest.0[1] = largest.vcores().min(view.max.vcores() / 2);
                }
            }
            let runs = scheduler.cluster.allocations > 0 && largest.memory() > 0 && largest.vcores() > 0;
            Some(Destination { queue, runs, largest })
        };
        self.tried.entry((user.into(), queue.into(), label.clone())).or_insert_with(probe).clone()
    }

    /// Whether a submission runs in a queue that the configuration declares or provides for, rather than in a queue
    /// that Fair makes up.
    pub fn runs_where_sent(&mut self, user: &str, queue: &str, label: &Option<String>) -> bool {
        let destination = self.destination(user, queue, label).filter(|destination| destination.runs);
        let is_provided = |path: &Text| match &self.world.plan.settings.scheduler {
            SchedulerSettings::Fair(fair) => {
                self.leaves.is_empty()
                    || self.leaves.contains(path)
                    || path.rsplit_once('.').is_some_and(|(parent, _)| parent != "root" && fair.declares(parent))
            }
            _ => true,
        };
        destination.is_some_and(|destination| is_provided(&destination.queue))
    }
}

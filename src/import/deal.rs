//! Finds each application a queue in which it runs, by trying it on a ResourceManager.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::config::{Acl, Groups, Problems, SchedulerSettings, Settings};
use crate::model::{AppId, AppState, QueueState, Resource, Text, units};
use crate::rm::{Call, Submission};
use crate::scenario::{AppSpec, Duration, Memory, Plan, Scenario, Span, StageSpec};
use crate::sim::World;

/// The trial cluster has at most so many groups of nodes, and so many nodes in each.
const TRIAL_NODES: usize = 20;
/// No more leaves than this are tried, nor more users in one.
const MAX_LEAVES: usize = 64;
const MAX_USERS: usize = 6;
const SAMPLE_APPS: usize = 6;

/// Where a submission ends up.
#[derive(Clone)]
struct Landing {
    queue: Text,
    has_master: bool,
    largest: Resource,
}

pub struct Dealer {
    world: World,
    /// The leaves that the configuration declares.
    leaves: Vec<Text>,
    /// By user, queue and label.
    tried: IndexMap<(String, String, Option<String>), Option<Landing>>,
    turn: usize,
}

fn member_of(group: &str) -> String {
    format!("{group}-member")
}

/// Who may submit to a queue or to any above it.
fn acls<'a>(settings: &'a Settings, path: &str) -> Vec<&'a Acl> {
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

/// The users that ACLs or placement rules may let into a leaf, each with the group that it needs for that.
fn likely_users(settings: &Settings, leaf: &str) -> Vec<(String, Option<String>)> {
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

impl Dealer {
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
        let mut trial = Scenario { apps: Vec::new(), actions: Vec::new(), ..scenario.clone() };
        // One group of each label comes first, so that every label is among the few that stay.
        let mut labels = Vec::new();
        trial.nodes.sort_by_cached_key(|spec| {
            labels.contains(&spec.label) || {
                labels.push(spec.label.clone());
                false
            }
        });
        trial.nodes.truncate(TRIAL_NODES);
        trial.nodes.iter_mut().for_each(|spec| (spec.count, spec.first) = (spec.count.min(TRIAL_NODES as u32), None));
        for (user, group) in leaves.iter().take(MAX_LEAVES).flat_map(|leaf| likely_users(settings, leaf)) {
            group.into_iter().for_each(|group| _ = trial.groups.entry(user.clone()).or_insert(vec![group]));
        }
        let mut world = World::new(Arc::new(Plan::new(trial)?));
        world.run(0, |_| {});
        world.rm.settle();
        Ok(Self { world, leaves, tried: IndexMap::new(), turn: 0 })
    }

    /// `None` if the submission is refused.
    fn landing(&mut self, user: &str, queue: &str, label: &Option<String>) -> Option<Landing> {
        let world = &self.world;
        let trial = || {
            let (mut manager, app) = (world.rm.clone(), AppId(1));
            let mut call = |call: Call| {
                let answer = manager.call(&call);
                manager.settle();
                answer.ok()
            };
            let am = Some(Resource::new(world.plan.settings.resources.min.0[0].max(1), 1));
            let (user, queue, label) = (user.into(), queue.into(), label.clone());
            call(Call::Submit(Box::new(Submission { app, user, queue, am, label, ..Submission::default() })))?;
            call(Call::UpdateShares);
            for node in world.nodes.iter() {
                let (launched, finished, resized) = Default::default();
                call(Call::Heartbeat { node: node.id, launched, finished, resized, healthy: true });
            }
            let queue = manager.apps.get(&app).filter(|app| app.state == AppState::Accepted)?.queue.clone();
            let largest = manager.scheduler.max_allocation(&queue, &manager.kernel);
            Some(Landing { queue, has_master: manager.scheduler.cluster.allocations > 0, largest })
        };
        self.tried.entry((user.into(), queue.into(), label.clone())).or_insert_with(trial).clone()
    }

    pub fn accepts(&mut self, app: &AppSpec) -> bool {
        self.landing(&app.user, &app.queue, &app.label).is_some()
    }

    /// Whether it runs in a queue that the configuration declares or provides for, not in one made up beside those.
    fn is_at_home(&mut self, user: &str, queue: &str, label: &Option<String>) -> bool {
        let landing = self.landing(user, queue, label).filter(|landing| landing.has_master);
        let is_provided = |path: &Text| match &self.world.plan.settings.scheduler {
            SchedulerSettings::Fair(fair) => {
                self.leaves.is_empty()
                    || self.leaves.contains(path)
                    || path.rsplit_once('.').is_some_and(|(parent, _)| parent != "root" && fair.declares(parent))
            }
            _ => true,
        };
        landing.is_some_and(|landing| is_provided(&landing.queue))
    }

    /// The next leaf in turn that runs the application, with the user that it must belong to for that.
    fn next_home(&mut self, app: &AppSpec) -> Option<(String, String)> {
        let plan = self.world.plan.clone();
        let mut queues: Vec<_> = self.leaves.iter().take(MAX_LEAVES).map(|leaf| leaf.to_string()).collect();
        // Without a leaf, a parent may still create one.
        if queues.is_empty() {
            let parents = self.world.rm.scheduler.policy().queues(&self.world.rm.scheduler.cluster);
            queues.extend(parents.iter().rev().take(MAX_LEAVES).map(|parent| format!("{}.{}", parent.path, app.user)));
        }
        for _ in 0..queues.len() {
            let queue = &queues[self.turn % queues.len()];
            self.turn += 1;
            let mut users = std::iter::once(app.user.clone())
                .chain(likely_users(&plan.settings, queue).into_iter().map(|(user, _)| user));
            if let Some(user) = users.find(|user| self.is_at_home(user, queue, &app.label)) {
                return Some((queue.clone(), user));
            }
        }
        None
    }

    /// Moves applications that would not run. Recorded ones stay wherever they are accepted, since a wait may be
    /// just what their owner has come to see.
    pub fn deal(&mut self, scenario: &mut Scenario, notes: &mut Vec<String>, are_recorded: bool) {
        let (mut moves, mut groups, mut shrunk) = (IndexMap::new(), Groups::new(), 0);
        let mut homes = IndexMap::new();
        for app in scenario.app_specs_mut() {
            let is_recorded = are_recorded || app.recorded.is_some();
            let stays =
                if is_recorded { self.accepts(app) } else { self.is_at_home(&app.user, &app.queue, &app.label) };
            // A recorded queue's applications stay together.
            let home = match (stays, is_recorded) {
                (true, _) => None,
                (_, true) => {
                    homes.entry((app.queue.clone(), app.label.clone())).or_insert_with(|| self.next_home(app)).clone()
                }
                _ => self.next_home(app),
            };
            if let Some((queue, user)) = home {
                let user = if self.is_at_home(&app.user, &queue, &app.label) { app.user.clone() } else { user };
                let owner = if user == app.user { String::new() } else { format!(" as user {user}") };
                groups.extend(self.world.plan.scenario.groups.get(&user).map(|own| (user.clone(), own.clone())));
                let old = std::mem::replace(&mut app.queue, queue);
                *moves.entry(format!("from `{old}` to {}{owner}", app.queue)).or_insert(0) += u64::from(app.count);
                app.user = user;
            }
            let landing = self.landing(&app.user, &app.queue, &app.label);
            shrunk += u32::from(landing.is_some_and(|landing| self.shrink(app, landing.largest)));
        }
        scenario.groups.extend(groups);
        let moved =
            moves.iter().take(8).map(|(route, &count)| format!("{count} {route}")).collect::<Vec<_>>().join(", ");
        if !moved.is_empty() {
            let more = if moves.len() > 8 { ", and more" } else { "" };
            notes.push(format!("Moved applications whose queue is gone or would not run them: {moved}{more}."));
        }
        if shrunk > 0 {
            notes.push(format!(
                "Made the containers of {} smaller, to fit the largest allowed.",
                units::counted(shrunk, "application")
            ));
        }
    }

    /// Returns whether any container was too large.
    fn shrink(&self, app: &mut AppSpec, largest: Resource) -> bool {
        let nodes = self.world.plan.nodes.iter().map(|node| node.size).reduce(Resource::max_each);
        let (most, mut changed) = (nodes.map_or(largest, |node| node.min_each(largest)), false);
        let mut limit = |memory: &mut Option<Memory>, vcores: &mut u32, room: i64| {
            let fitted = (
                memory.map(|memory| Memory(memory.0.min(room.max(1)))),
                i64::from(*vcores).min(most.vcores().max(1)) as u32,
            );
            let fitted = (fitted.0.or((room < 1024).then_some(Memory(room.max(1)))), fitted.1);
            changed |= fitted != (*memory, *vcores);
            (*memory, *vcores) = fitted;
        };
        // Spark adds its overhead to what is written.
        let is_spark = app.framework == Some(crate::scenario::Framework::Spark);
        let room = if is_spark { (most.0[0] - 384).min(most.0[0] * 10 / 11) } else { most.0[0] };
        limit(&mut app.am.memory, app.am.vcores.as_mut().unwrap_or(&mut 1), room);
        if let Some(executors) = &mut app.executors {
            let mut memory = Some(executors.memory);
            limit(&mut memory, &mut executors.cores, room);
            executors.memory = memory.unwrap_or(executors.memory);
        }
        app.stages.iter_mut().filter(|_| !is_spark).for_each(|stage| limit(&mut stage.memory, &mut stage.vcores, room));
        changed
    }

    /// One small job for each of the first few leaves that run any.
    pub fn sample_apps(&mut self) -> Vec<AppSpec> {
        let stage = StageSpec { count: 8, duration: Duration(Some(30_000)), ..StageSpec::default() };
        let sample = |index: usize| {
            let queue = self.leaves.get(index).map_or("default".into(), |leaf| leaf.to_string());
            let (name, at) = (format!("sample{}", index + 1), Span(index as u64 * 5000));
            AppSpec { name, user: "alice".into(), queue, at, stages: vec![stage.clone()], ..AppSpec::default() }
        };
        (0..self.leaves.len().clamp(1, SAMPLE_APPS)).map(sample).collect()
    }
}

//! Finds each application a queue in which it runs, and containers that fit there.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::{Destination, MAX_LEAVES, Probe, acls, likely_users, may_submit};
use super::{Note, QueueMention, Redirection};
use crate::config::{Acl, Groups, Problems, Settings, rooted_path};
use crate::model::{Resource, Text};
use crate::scenario::{ActionKind, AppSpec, Duration, Framework, Memory, Scenario, Span, StageSpec, spark_heap_within};

const SAMPLE_APPS: usize = 6;

pub struct QueueAssigner {
    probe: Probe,
    /// The declared leaves by every name that finds one; `None` where a name would find two.
    by_name: FxHashMap<String, Option<Text>>,
    /// Whether each other queue that recorded applications name accepts the first of them.
    undeclared: FxHashMap<String, bool>,
    /// The queues without children that are no leaves either, and may make one.
    creators: Vec<Text>,
    largest_node: Resource,
    next_leaf: usize,
    /// The applications that no queue would run.
    without_queue: Vec<String>,
    /// The applications that went each way.
    moves: IndexMap<Redirection, Vec<String>>,
    /// The scenario's groups, and the groups that ACLs call for.
    groups: Groups,
}

impl QueueAssigner {
    pub fn new(scenario: &Scenario, settings: &Settings) -> Result<Self, Problems> {
        let (probe, mut by_name) = (Probe::new(scenario, settings)?, FxHashMap::<_, Option<Text>>::default());
        for path in &probe.leaves {
            let short = path.rsplit('.').next().unwrap_or_default();
            by_name.entry(short.into()).and_modify(|found| *found = None).or_insert(Some(path.clone()));
            by_name.insert(path.to_string(), Some(path.clone()));
        }
        let scheduler = &probe.world.rm.scheduler;
        let views = scheduler.policy().queues(&scheduler.cluster);
        let parents: FxHashSet<_> = views.iter().filter_map(|view| Some(view.path.rsplit_once('.')?.0)).collect();
        let creators = views
            .iter()
            .filter(|view| !view.is_leaf && !parents.contains(&*view.path))
            .map(|view| view.path.clone())
            .collect();
        let sizes = scenario.nodes.iter().map(|spec| Resource::new(spec.memory.0, spec.vcores.into()));
        let largest_node = sizes.reduce(Resource::componentwise_max).unwrap_or(settings.resources.max);
        let (undeclared, moves, groups) = (FxHashMap::default(), IndexMap::new(), scenario.groups.clone());
        Ok(Self {
            probe,
            by_name,
            undeclared,
            creators,
            largest_node,
            next_leaf: 0,
            without_queue: Vec::new(),
            moves,
            groups,
        })
    }

    /// Whether the application's queue exists, or would be created. A trace has too many applications to try each.
    pub fn has_queue_for(&mut self, app: &AppSpec) -> bool {
        // The queue is asked for as whoever its lists let in, since the application's user may yet join a group.
        let try_it = || {
            let users = likely_users(&self.probe.world.plan.settings, &rooted_path(&app.queue))
                .into_iter()
                .map(|(user, _)| user);
            let is_where_sent = |it: Destination| *it.queue == rooted_path(&app.queue);
            self.probe.destination(&app.user, &app.queue, &None).is_some()
                || users
                    .into_iter()
                    .any(|user| self.probe.destination(&user, &app.queue, &None).is_some_and(is_where_sent))
        };
        self.by_name.get(&app.queue).is_some_and(Option::is_some)
            || *self.undeclared.entry(app.queue.clone()).or_insert_with(try_it)
    }

    /// The next leaf in turn that runs the application, with the user that it must belong to for that.
    fn next_queue(&mut self, app: &AppSpec) -> Option<(String, String)> {
        let plan = self.probe.world.plan.clone();
        let mut queues: Vec<_> = self.probe.leaves.iter().take(MAX_LEAVES).map(|leaf| leaf.to_string()).collect();
        let creators = self.creators.iter().take(MAX_LEAVES);
        queues.extend(creators.map(|parent| format!("{parent}.{}", app.user)));
        for _ in 0..queues.len() {
            let queue = &queues[self.next_leaf % queues.len()];
            self.next_leaf += 1;
            let mut users = std::iter::once(app.user.clone())
                .chain(likely_users(&plan.settings, queue).into_iter().map(|(user, _)| user));
            if let Some(user) = users.find(|user| self.probe.runs_where_sent(user, queue, &app.label)) {
                return Some((queue.clone(), user));
            }
        }
        None
    }

    fn send(&mut self, app: &mut AppSpec, (queue, user): (String, String)) {
        let as_user = (user != app.user).then(|| user.clone());
        let way = Redirection { from: app.queue.clone(), to: queue.clone(), as_user, is_by_rule: false };
        self.groups.extend(self.probe.world.plan.scenario.groups.get(&user).map(|own| (user.clone(), own.clone())));
        self.moves.entry(way).or_default().push(app.name.clone());
        app.queue = queue;
        app.user = user;
    }

    /// The lists of who may submit to the application's queue, nearest first, if its user is on none.
    fn lists_against(&self, app: &AppSpec) -> Vec<Acl> {
        let settings = &self.probe.world.plan.settings;
        let path =
            self.by_name.get(&app.queue).cloned().flatten().map_or(rooted_path(&app.queue), |leaf| leaf.to_string());
        let is_barred = !may_submit(settings, &path, &app.user, &self.groups);
        acls(settings, &path).into_iter().filter(|_| is_barred).cloned().collect()
    }

    /// For a job whose user is unknown, one that the queue's own list names.
    fn listed_user(&self, job: &AppSpec) -> Option<String> {
        let lists = self.lists_against(job);
        let Some(Acl::Only { users, .. }) = lists.first() else { return None };
        users.first().filter(|_| job.user == AppSpec::default().user).cloned()
    }

    /// A recording does not say which groups let its users in. Returns whether this user has to join one.
    fn admit(&mut self, app: &AppSpec) -> bool {
        let first_group = |acl| if let Acl::Only { groups, .. } = acl { groups.first().cloned() } else { None };
        let group = self.lists_against(app).into_iter().find_map(first_group);
        group.map(|group| self.groups.entry(app.user.clone()).or_default().push(group)).is_some()
    }

    /// Moves applications that would not run. Recorded applications stay wherever their queue exists, since a wait may
    /// be just what their owner has come to see. Returns a note on each kind of change.
    pub fn assign(&mut self, scenario: &mut Scenario, are_recorded: bool) -> Vec<Note> {
        let mut notes = Vec::new();
        let (mut destinations, mut shrunk, mut admitted) = (FxHashMap::default(), Vec::new(), false);
        for app in scenario.app_specs_mut().filter(|app| !app.as_submitted) {
            let mut largest = self.probe.world.plan.settings.resources.max;
            if are_recorded || app.recorded.is_some() {
                // A recorded queue's applications stay together.
                if !self.has_queue_for(app) {
                    let home = destinations.entry(app.queue.clone()).or_insert_with(|| self.next_queue(app)).clone();
                    home.into_iter().for_each(|(queue, _)| self.send(app, (queue, app.user.clone())));
                }
                admitted |= self.admit(app);
            } else {
                self.assign_queues(app);
                largest = self
                    .probe
                    .destination(&app.user, &app.queue, &app.label)
                    .filter(|it| it.runs)
                    .map_or(largest, |it| it.largest);
            }
            if shrink(app, largest.componentwise_min(self.largest_node)) {
                shrunk.push(app.name.clone());
            }
        }
        // A command does not say who typed it, and the question is hardly ever whether she may.
        for job in scenario.apps.iter_mut().filter(|app| app.as_submitted) {
            if let Some(user) = self.listed_user(job) {
                notes.push(Note::UserAssumed { job: job.name.clone(), user: user.clone() });
                job.user = user;
            }
            admitted |= self.admit(job);
        }
        for generator in &mut scenario.generate {
            let name = generator.name.clone();
            for queue in generator.queues_mut() {
                let mut app = AppSpec { name: name.clone(), queue: queue.clone(), ..AppSpec::default() };
                if !self.has_queue_for(&app) {
                    self.assign_queues(&mut app);
                    *queue = app.queue;
                }
            }
        }
        scenario.groups = self.groups.clone();
        if !self.moves.is_empty() {
            notes.push(Note::Redirected(self.moves.clone().into_iter().collect()));
        }
        if admitted {
            notes.push(Note::GroupsJoined);
        }
        if !shrunk.is_empty() {
            notes.push(Note::Shrunk(shrunk));
        }
        notes
    }

    /// Notes on what assigning queues could not put right.
    pub fn remarks(&self, scenario: &Scenario) -> Vec<Note> {
        let without_queue = (!self.without_queue.is_empty()).then(|| Note::WithoutQueue(self.without_queue.clone()));
        without_queue.into_iter().chain(self.missing_queues(scenario)).collect()
    }

    /// A move or an expectation stays even if its queue is gone, since only its owner knows which queue she means now.
    fn missing_queues(&self, scenario: &Scenario) -> Option<Note> {
        let moves = scenario.actions.iter().filter_map(|action| match &action.kind {
            ActionKind::Move { app, queue, .. } => {
                Some((queue, QueueMention::Move { app: app.clone(), queue: queue.clone() }))
            }
            _ => None,
        });
        let expected = scenario.expect.iter().filter_map(|it| it.queue.as_ref());
        let expected = expected.map(|queue| (queue, QueueMention::Expectation(queue.clone())));
        let queues = self.probe.world.queues();
        let exists = |name: &str| queues.iter().any(|it| *it.path == *name || it.path.ends_with(&format!(".{name}")));
        let missing: Vec<_> = moves.chain(expected).filter(|(queue, _)| !exists(queue)).map(|(_, what)| what).collect();

        (!missing.is_empty()).then(|| Note::MissingQueues(missing))
    }

    fn assign_queues(&mut self, app: &mut AppSpec) {
        if !self.probe.runs_where_sent(&app.user, &app.queue, &app.label) {
            match self.next_queue(app) {
                Some(home) => self.send(app, home),
                None => self.without_queue.push(app.name.clone()),
            }
        } else if let Some(Destination { queue, .. }) = self.probe.destination(&app.user, &app.queue, &app.label)
            && *queue != *app.queue
            && !queue.ends_with(&format!(".{}", app.queue))
        {
            let way = Redirection { from: app.queue.clone(), to: queue.to_string(), as_user: None, is_by_rule: true };
            self.moves.entry(way).or_default().push(app.name.clone());
        }
    }

    /// One small job for each of the first few leaves that run any.
    pub fn sample_apps(&self) -> Vec<AppSpec> {
        let sample = |index: usize| {
            let queue = self.probe.leaves.get(index).map_or("default".into(), |leaf| leaf.to_string());
            let (name, at) = (format!("sample{}", index + 1), Span(index as u64 * 5000));
            AppSpec { name, user: "alice".into(), queue, at, stages: vec![sample_stage()], ..AppSpec::default() }
        };
        (0..self.probe.leaves.len().clamp(1, SAMPLE_APPS)).map(sample).collect()
    }
}

fn sample_stage() -> StageSpec {
    StageSpec { count: 8, duration: Duration(Some(30_000)), ..StageSpec::default() }
}

/// Whether an earlier import has made it up, and nobody has changed its work since.
pub fn is_sample(app: &AppSpec) -> bool {
    app.name.starts_with("sample") && app.stages == [sample_stage()]
}

/// Returns whether any container was larger than `most`.
fn shrink(app: &mut AppSpec, most: Resource) -> bool {
    // Spark adds its overhead to what is written.
    let is_spark = app.framework == Some(Framework::Spark);
    let room = |overhead| if is_spark { spark_heap_within(most.memory(), overhead) } else { most.memory() }.max(1);
    let (cores, mut changed) = (most.vcores().clamp(1, u32::MAX.into()) as u32, false);
    let mut limit = |memory: &mut Option<Memory>, usual: i64, room: i64, vcores: &mut u32| {
        let is_large = memory.map_or(usual, |memory| memory.0) > room;
        changed |= is_large || *vcores > cores;
        if is_large {
            *memory = Some(Memory(room));
        }
        *vcores = cores.min(*vcores);
    };
    let usual = app.usual_am_memory().0;
    limit(&mut app.am.memory, usual, room(app.am.overhead), app.am.vcores.as_mut().unwrap_or(&mut 1));
    if let Some(executors) = &mut app.executors {
        let mut memory = Some(executors.memory);
        limit(&mut memory, 1024, room(executors.overhead), &mut executors.cores);
        executors.memory = memory.unwrap_or(executors.memory);
    }
    for stage in &mut app.stages {
        // Spark's tasks have no memory of their own.
        limit(&mut stage.memory, if is_spark { 0 } else { 1024 }, room(None), &mut stage.vcores);
    }
    changed
}

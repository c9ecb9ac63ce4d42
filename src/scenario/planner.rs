//! Works out the parts of a [`Plan`](super::Plan), and gathers what is wrong with them.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hosts::Hosts;
use super::spark::with_spark_overhead;
use super::{
    ActionKind, AppSpec, Arrivals, ExecutorPlan, Extras, FieldProblem, Framework, Grain, JobPlan, MAX_APPS, MAX_NODES,
    MAX_TASKS, Memory, MemoryUse, NodePlan, NodeSpec, PathProblem, ReservationSpec, Scenario, StagePlan, StageSpec,
    dependencies, parse_values,
};
use crate::config::{Cause, Problem, Settings, check_label_name};
use crate::model::{Millis, ReservationDefinition, ReservationId, ReservationRequest, Resource, Text};

/// A task takes about a kilobyte while it runs.
const MAX_TASKS_AT_ONCE: i64 = 1_000_000;
/// Each copy of a node or an application has its own names.
const MAX_NAME_MEGABYTES: u64 = 64;
/// Enough to go on with, and few enough that locating them all stays quick.
const MAX_PROBLEMS: usize = 20;
const MAX_KNOBS: usize = 50;
const MAX_RESERVATIONS: usize = 1000;
const MAX_RESERVED_STAGES: usize = 20;
/// In all the actions that decommission or recommission.
const MAX_SELECTED_HOSTS: usize = 10 * MAX_NODES;

pub(super) struct Planner<'a> {
    scenario: &'a Scenario,
    settings: &'a Settings,
    node_numbers: BTreeSet<u32>,
    node_names: FxHashSet<Text>,
    app_names: FxHashSet<String>,
    name_bytes: u64,
    reservations: FxHashMap<&'a str, ReservationId>,
    /// The hosts that stages name, with the field that does so.
    named_hosts: Vec<(String, String)>,
    pub problems: Vec<Problem>,
}

impl<'a> Planner<'a> {
    pub fn new(scenario: &'a Scenario, settings: &'a Settings) -> Self {
        let (node_numbers, node_names, app_names, name_bytes) = Default::default();
        Self {
            scenario,
            settings,
            node_numbers,
            node_names,
            app_names,
            name_bytes,
            reservations: scenario.reservations().map(|(id, spec)| (spec.name.as_str(), id)).collect(),
            named_hosts: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Reports a problem with `field` of the table at `path` unless all is `well`, which it returns.
    fn require(&mut self, well: bool, path: &str, field: &str, otherwise: impl Into<Cause>) -> bool {
        if !well && self.problems.len() < MAX_PROBLEMS {
            self.problems.push(self.scenario.source.problem(&format!("{path}.{field}"), otherwise));
        }
        well
    }

    fn size(&mut self, path: &str, memory: Memory, vcores: u32, extras: &Extras) -> Resource {
        self.require(memory.0 > 0, path, "memory", FieldProblem::NotPositive);
        self.require((1..=1_000_000).contains(&vcores), path, "vcores", FieldProblem::VcoresOutOfRange);
        let mut size = Resource::new(memory.0, vcores.into());
        for (name, &amount) in extras {
            match self.settings.resources.index_of(name).filter(|&index| index >= 2) {
                Some(index) => size.0[index] = amount.into(),
                None => {
                    self.require(false, path, "resources", FieldProblem::UnknownResourceType(name.clone()));
                }
            }
        }
        size
    }

    pub fn check_label(&mut self, path: &str, field: &str, label: Option<&String>) {
        if let Some(Err(why)) = label.map(|label| check_label_name(label)) {
            self.require(false, path, field, why);
        }
    }

    /// An empty label asks for nodes without a label, whatever would be inherited.
    fn check_wanted_label(&mut self, path: &str, label: Option<&String>) {
        self.check_label(path, "label", label.filter(|label| !label.is_empty()));
    }

    fn has_room_for_names(&mut self, path: &str, count: u32, bytes_of_each: usize) -> bool {
        self.name_bytes += u64::from(count) * bytes_of_each as u64;
        let why = FieldProblem::NamesTooLong { megabytes: MAX_NAME_MEGABYTES };
        self.require(self.name_bytes <= MAX_NAME_MEGABYTES << 20, path, "count", why)
    }

    pub fn nodes(&mut self, path: &str, spec: &NodeSpec) -> Vec<NodePlan> {
        let size = self.size(path, spec.memory, spec.vcores, &spec.resources);
        self.check_label(path, "label", spec.label.as_ref());
        let is_path = spec.rack.starts_with('/') && !spec.rack.ends_with('/') && !spec.rack.contains("//");
        self.require(is_path, path, "rack", FieldProblem::NotARack(spec.rack.clone()));
        let fits = self.node_numbers.len().saturating_add(spec.count as usize) <= MAX_NODES;
        let first = spec.first.unwrap_or_else(|| self.node_numbers.last().map_or(1, |last| last + 1));
        if !self.require(fits, path, "count", FieldProblem::TooManyNodes)
            || !self.require(first <= 1 << 30, path, "first", FieldProblem::TooLarge)
            || !self.has_room_for_names(path, spec.count, spec.rack.len() + spec.label.as_ref().map_or(0, String::len))
        {
            return Vec::new();
        }
        let (numbers, rack) = (first..first + spec.count, Text::from(spec.rack.as_str()));
        if let Some(taken) = numbers.clone().find(|&number| !self.node_numbers.insert(number)) {
            self.require(false, path, "first", FieldProblem::NodeExists(format!("n{taken}")));
            return Vec::new();
        }
        if let Some(name) = spec.names.iter().find(|name| !is_host_name(name)) {
            self.require(false, path, "names", FieldProblem::NotAHost(name.clone()));
        }
        let label = spec.label.as_deref().map(Text::from);
        let node = |number| {
            let name = spec.name_at(number - first, number).into();
            NodePlan { number, name, rack: rack.clone(), label: label.clone(), size }
        };
        let nodes: Vec<_> = numbers.map(node).collect();
        if let Some(taken) = nodes.iter().find(|node| !self.node_names.insert(node.name.clone())) {
            self.require(false, path, "names", FieldProblem::NodeExists(taken.name.to_string()));
        }
        nodes
    }

    pub fn submissions(&mut self) -> Vec<(Millis, Text, Arc<JobPlan>)> {
        let mut submissions = Vec::new();
        for (index, spec) in self.scenario.apps.iter().enumerate() {
            let Some(job) = self.job(&format!("apps[{index}]"), spec, &spec.name) else { continue };
            let copies = (0..).zip(spec.names());
            submissions.extend(copies.map(|(copy, name)| (spec.at.0 + copy * spec.every.0, name.into(), job.clone())));
        }
        for (index, generator) in self.scenario.generate.iter().enumerate() {
            let (path, known_problems) = (format!("generate[{index}]"), self.problems.len());
            for app in generator.apps(self.scenario.seed) {
                let app = app.map_err(|(field, why)| self.require(false, &path, &field, why));
                // What is wrong with one generated application is likely wrong with all.
                match app
                    .ok()
                    .and_then(|spec| self.job(&path, &spec, &generator.name))
                    .filter(|_| self.problems.len() == known_problems)
                {
                    Some(job) => submissions.push((job.spec.at.0, job.spec.name.as_str().into(), job)),
                    None => break,
                }
            }
        }
        submissions.sort_by_key(|&(at, ..)| at);
        submissions
    }

    pub fn arrivals(&mut self, index: usize, kind: &ActionKind) -> Arrivals {
        let path = format!("actions[{index}].{}", <&str>::from(kind));
        let mut arrivals = Arrivals::default();
        match kind {
            ActionKind::AddNodes(spec) => arrivals.nodes = self.nodes(&path, spec),
            ActionKind::Submit(spec) => arrivals.job = self.job(&path, spec, &spec.name),
            ActionKind::Reserve(spec) => arrivals.reservation = self.reservation(&path, spec),
            ActionKind::DeleteReservation { name } => _ = self.reservation_named(&path, "name", name),
            ActionKind::ResizeNode { memory, vcores, .. } => {
                self.size(&path, *memory, *vcores, &Extras::new());
            }
            ActionKind::LabelNode { label, .. } => self.check_label(&path, "label", label.as_ref()),
            ActionKind::ResizeContainer { memory, vcores, .. } => {
                self.size(&path, *memory, vcores.unwrap_or(1), &Extras::new());
            }
            ActionKind::Allocate(call) => {
                let is_sane = call.ask.iter().all(|ask| ask.count <= MAX_TASKS && ask.vcores <= 1_000_000);
                self.require(is_sane, &path, "ask", FieldProblem::AskTooLarge);
            }
            ActionKind::Kill { user, .. } | ActionKind::Move { user, .. } | ActionKind::SetPriority { user, .. } => {
                self.require(
                    user.as_ref().is_none_or(|user| !user.trim().is_empty()),
                    &path,
                    "user",
                    FieldProblem::Empty,
                );
            }
            _ => {}
        }
        arrivals
    }

    fn reservation_named(&mut self, path: &str, field: &str, name: &str) -> Option<ReservationId> {
        let id = self.reservations.get(name).copied();
        self.require(id.is_some(), path, field, FieldProblem::NoSuchReservation(name.into()));
        id
    }

    /// What Hadoop checks of a reservation is left to the run.
    fn reservation(&mut self, path: &str, spec: &ReservationSpec) -> Option<ReservationDefinition> {
        let reservation = self.reservation_named(path, "name", &spec.name)?;
        let why = FieldProblem::TooManyReservations { limit: MAX_RESERVATIONS };
        self.require(reservation.0 as usize <= MAX_RESERVATIONS, path, "name", why).then_some(())?;
        let namesakes = self.scenario.reservations().filter(|(_, other)| other.name == spec.name).count();
        self.require(namesakes == 1, path, "name", FieldProblem::ReservationExists(spec.name.clone()));
        self.require(!spec.user.trim().is_empty(), path, "user", FieldProblem::Empty);
        self.require(spec.arrival < spec.deadline, path, "deadline", FieldProblem::DeadlineBeforeArrival);
        let why = FieldProblem::TooManyStages { limit: MAX_RESERVED_STAGES };
        self.require(spec.stages.len() <= MAX_RESERVED_STAGES, path, "stages", why).then_some(())?;
        let mut stages = Vec::new();
        for (index, stage) in spec.stages.iter().enumerate() {
            let path = &format!("{path}.stages[{index}]");
            self.require(stage.count.max(stage.gang) <= MAX_TASKS, path, "count", FieldProblem::TooManyTasks);
            self.require(stage.duration.0 > 0, path, "duration", FieldProblem::NotPositive);
            let size = self.size(path, stage.memory, stage.vcores, &stage.resources);
            let (count, gang) = (stage.count as i32, stage.gang as i32);
            stages.push(ReservationRequest { size, count, gang, duration: stage.duration.0 });
        }
        Some(ReservationDefinition {
            reservation,
            user: spec.user.clone(),
            queue: spec.queue.clone(),
            arrival: spec.arrival.0,
            deadline: spec.deadline.0,
            stages,
            interpreter: spec.interpreter,
        })
    }

    /// Spells out the racks and ranges of the actions that decommission or recommission.
    pub fn select_hosts(&mut self, first_nodes: &[NodePlan], arrivals: &mut [Arrivals]) {
        let added: Vec<_> = arrivals.iter().flat_map(|arrivals| &arrivals.nodes).cloned().collect();
        let hosts = LazyCell::new(|| Hosts::new(first_nodes.iter().chain(&added)));
        let mut selected = 0;
        for (index, (action, arrivals)) in self.scenario.actions.iter().zip(arrivals).enumerate() {
            let (ActionKind::Decommission { nodes, .. } | ActionKind::Recommission { nodes }) = &action.kind else {
                continue;
            };
            let path = format!("actions[{index}].{}", <&str>::from(&action.kind));
            self.require(!nodes.is_empty(), &path, "nodes", FieldProblem::EmptyList);
            for name in nodes {
                let found = hosts.select(name);
                self.require(!found.is_empty(), &path, "nodes", FieldProblem::NoSuchNode(name.clone()));
                selected += found.len();
                if !self.require(selected <= MAX_SELECTED_HOSTS, &path, "nodes", FieldProblem::TooLarge) {
                    return;
                }
                arrivals.hosts.extend_from_slice(found);
            }
        }
    }

    fn job(&mut self, path: &str, spec: &AppSpec, base_name: &str) -> Option<Arc<JobPlan>> {
        for (field, text) in [("name", &spec.name), ("user", &spec.user), ("queue", &spec.queue)] {
            self.require(!text.trim().is_empty(), path, field, FieldProblem::Empty);
        }
        self.check_wanted_label(path, spec.label.as_ref());
        let fits = self.app_names.len().saturating_add(spec.count as usize) <= MAX_APPS;
        self.require(fits, path, "count", FieldProblem::TooManyApps).then_some(())?;
        let name_bytes =
            spec.name.len() + spec.user.len() + spec.queue.len() + spec.label.as_ref().map_or(0, String::len);
        self.has_room_for_names(path, spec.count, name_bytes).then_some(())?;
        if let Some(taken) = spec.names().find(|name| !self.app_names.insert(name.clone())) {
            self.require(false, path, "name", FieldProblem::AppExists(taken));
        }
        for (tag, expression) in &spec.constraints {
            self.check_constraint(path, &format!("constraints.{tag}"), expression);
        }
        let (am, am_path) = (&spec.am, format!("{path}.am"));
        let am_size = self.size(&am_path, spec.am_container_memory(), am.vcores.unwrap_or(1), &am.resources);
        let heartbeat = am.heartbeat.map_or(1000, |span| span.0);
        self.require(heartbeat >= 10, &am_path, "heartbeat", FieldProblem::HeartbeatTooShort);
        self.require(am.max_attempts != Some(0), &am_path, "max_attempts", FieldProblem::BelowOne);
        self.require(!am.by_hand || spec.stages.is_empty(), path, "stages", FieldProblem::StagesByHand);
        let is_sane = spec.duration_factors.iter().flatten().all(|factor| (0.0..=1e7).contains(factor));
        self.require(is_sane, path, "duration_factors", FieldProblem::FactorOutOfRange);
        if let Some(part) = spec.slow_start {
            self.require((0.0..=1.0).contains(&part), path, "slow_start", FieldProblem::NotAFraction);
            let has_plain_reduces = spec.stages.get(1).is_none_or(|reduces| !reduces.is_scheduling_request());
            let is_mapreduce = spec.framework == Some(Framework::Mapreduce) && has_plain_reduces;
            self.require(is_mapreduce, path, "slow_start", FieldProblem::OnlyForMapReduce);
        }
        let is_whole = spec.lifetime.is_none_or(|span| span.0 > 0 && span.0.is_multiple_of(1000));
        self.require(is_whole, path, "lifetime", FieldProblem::NotWholeSeconds);
        let reservation = spec.reservation.as_ref().and_then(|name| self.reservation_named(path, "reservation", name));
        let executors = self.executors(path, spec);
        let stages =
            (0..).zip(&spec.stages).map(|(index, stage)| self.stage(path, index, stage, spec, executors)).collect();
        Some(Arc::new(JobPlan {
            spec: spec.clone(),
            base_name: base_name.into(),
            am: (!am.unmanaged).then_some(am_size),
            heartbeat,
            reservation,
            stages,
            executors,
        }))
    }

    fn executors(&mut self, path: &str, app: &AppSpec) -> Option<ExecutorPlan> {
        if app.framework != Some(Framework::Spark) {
            self.require(app.executors.is_none(), path, "executors", FieldProblem::ExecutorsWithoutSpark);
            self.require(app.deploy_mode.is_none(), path, "deploy_mode", FieldProblem::OnlyForSpark);
            self.require(app.am.overhead.is_none(), path, "am.overhead", FieldProblem::OnlyForSpark);
            return None;
        }
        let (spec, path) = (app.executors.clone().unwrap_or_default(), format!("{path}.executors"));
        let max = spec.max.unwrap_or(MAX_TASKS).min(MAX_TASKS);
        self.require(spec.memory.0 > 0, &path, "memory", FieldProblem::NotPositive);
        self.require((1..=1_000_000).contains(&spec.cores), &path, "cores", FieldProblem::VcoresOutOfRange);
        self.require(max >= spec.min.max(1), &path, "max", FieldProblem::MaxBelowMin);
        let initial = spec.initial.unwrap_or(0).max(spec.min);
        self.require(spec.initial.is_none_or(|initial| initial <= max), &path, "initial", FieldProblem::InitialOverMax);
        let memory = with_spark_overhead(spec.memory, spec.overhead);
        let size = self.size(&path, Memory(memory.0.max(1)), spec.cores.clamp(1, 1_000_000), &spec.resources);
        Some(ExecutorPlan {
            size,
            uses: spec.uses,
            cores: spec.cores,
            min: spec.min,
            initial,
            max,
            idle_timeout: spec.idle_timeout.0,
        })
    }

    fn stage(
        &mut self,
        path: &str,
        index: i32,
        spec: &StageSpec,
        app: &AppSpec,
        executors: Option<ExecutorPlan>,
    ) -> StagePlan {
        let path = &format!("{path}.stages[{index}]");
        let default_memory = if app.framework == Some(Framework::DistributedShell) { 10 } else { 1024 };
        let size = self.size(path, spec.memory.unwrap_or(Memory(default_memory)), spec.vcores, &spec.resources);
        self.require(spec.count <= MAX_TASKS, path, "count", FieldProblem::TooManyTasks);
        let wanted = i64::from(spec.count) * i64::from(if app.every.0 == 0 { app.count } else { 1 });
        if wanted > MAX_TASKS_AT_ONCE {
            let memory = self.scenario.nodes.iter().map(|nodes| nodes.memory.0 as f64 * f64::from(nodes.count));
            let room = memory.sum::<f64>() / size.memory().max(self.settings.resources.min.memory()) as f64;
            let why = FieldProblem::TooManyTasksAtOnce { limit: MAX_TASKS_AT_ONCE };
            self.require(room <= MAX_TASKS_AT_ONCE as f64, path, "count", why);
        }
        self.check_wanted_label(path, spec.label.as_ref());
        let is_constrained = spec.is_scheduling_request();
        let why = FieldProblem::LabelWithConstraint;
        self.require(spec.label.is_none() || !is_constrained, path, "label", why);
        let why = FieldProblem::LabelOfSparkTask;
        self.require(spec.label.is_none() || executors.is_none(), path, "label", why);
        self.require(spec.hosts.is_empty() || !is_constrained, path, "hosts", FieldProblem::HostsWithConstraint);
        self.require(!spec.strict || !spec.hosts.is_empty(), path, "strict", FieldProblem::StrictWithoutHosts);
        if let Some(expression) = &spec.constraint {
            self.check_constraint(path, "constraint", expression);
        }
        if let Some(executors) = executors {
            let given = [
                ("memory", spec.memory.is_some()),
                ("resources", !spec.resources.is_empty()),
                ("uses", spec.uses != MemoryUse::default()),
                ("hosts", !spec.hosts.is_empty()),
                ("tags", !spec.tags.is_empty()),
                ("constraint", spec.constraint.is_some()),
            ];
            for (field, is_given) in given {
                self.require(!is_given, path, field, FieldProblem::SizeOfSparkTask);
            }
            self.require(spec.vcores <= executors.cores, path, "vcores", FieldProblem::MoreCoresThanExecutor);
        }
        self.named_hosts.extend(spec.hosts.iter().map(|host| (path.clone(), host.clone())));
        let priority = match app.framework {
            // Maps, then reduces.
            Some(Framework::Mapreduce) => [20, 10][usize::from(index > 0)],
            _ => index + 1,
        };
        StagePlan { spec: spec.clone(), size, priority }
    }

    fn check_constraint(&mut self, path: &str, field: &str, expression: &str) {
        if let Err(error) = crate::placement::parse(expression) {
            self.require(false, path, field, FieldProblem::Constraint(error));
        }
    }

    pub fn check_references(&mut self) {
        for (path, host) in std::mem::take(&mut self.named_hosts) {
            self.require(self.node_names.contains(&*host), &path, "hosts", FieldProblem::NoSuchNode(host.clone()));
        }
        for (index, action) in self.scenario.actions.iter().enumerate() {
            let path = format!("actions[{index}].{}", <&str>::from(&action.kind));
            if let Some(app) = action.kind.app() {
                self.require(self.app_names.contains(app), &path, "app", FieldProblem::NoSuchApp(app.to_owned()));
            }
            if let Some(node) = action.kind.node() {
                self.require(self.node_names.contains(node), &path, "node", FieldProblem::NoSuchNode(node.into()));
            }
        }
    }

    pub fn check_dependencies(&mut self, submissions: &[(Millis, Text, Arc<JobPlan>)]) {
        let names = LazyCell::new(|| submissions.iter().map(|(_, name, _)| &**name).collect::<FxHashSet<_>>());
        for (path, why) in dependencies::problems(self.scenario, |name| names.contains(name)) {
            self.require(false, &path, "after", why);
        }
    }

    /// A knob whose application or nodes have gone is only warned of, so that no knob stands in the way of an edit.
    pub fn check_knobs(&mut self) {
        let mut paths = FxHashSet::default();
        self.require(
            self.scenario.knobs.len() <= MAX_KNOBS,
            "knobs[0]",
            "path",
            FieldProblem::TooManyKnobs { limit: MAX_KNOBS },
        );
        for (index, knob) in self.scenario.knobs.iter().enumerate().take(MAX_KNOBS) {
            let path = format!("knobs[{index}]");
            self.require(!knob.path.trim().is_empty(), &path, "path", FieldProblem::Empty);
            self.require(paths.insert(&knob.path), &path, "path", PathProblem::Twice);
            if let Some(Err(why)) = knob.values.as_ref().map(|values| parse_values(values, Grain::Fine)) {
                self.require(false, &path, "values", why);
            }
        }
    }

    pub fn check_expectations(&mut self) {
        for (index, expectation) in self.scenario.expect.iter().enumerate() {
            let path = format!("expect[{index}]");
            self.require(expectation.has_condition(), &path, "starts_within", FieldProblem::NoCondition);
            let Some(app) = &expectation.app else { continue };
            let is_known = self.app_names.iter().any(|name| expectation.selects_name(name))
                || self.scenario.generate.iter().any(|generator| generator.name == *app);
            self.require(is_known, &path, "app", FieldProblem::NoSuchApp(app.to_owned()));
        }
    }
}

/// Such a name cannot be taken for a rack or for `*`, and can stand in a list and before a port.
pub fn is_host_name(name: &str) -> bool {
    (1..=253).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter))
}

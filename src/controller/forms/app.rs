//! Submitting an application, and editing one.

use std::sync::Arc;

use super::input::{at_least_one, memory, span, whole, write_pairs};
use super::{Control, Field, Form, FormOutcome, Input, Section, Sheet};
use crate::model::{queue_path, units};
use crate::scenario::{
    AclSpec, ActionKind, AmSpec, AppSpec, DeployMode, Duration, ExecutorSpec, JobPlan, Memory, SLOW_START_KEY, Span,
    StageSpec, USUAL_SLOW_START, app_path,
};
use crate::scheduler::QueueView;
use crate::sim::World;

const MAX_STAGES: usize = 50;

const FRAMEWORKS: &[(&str, &str)] =
    &[("", "Plain"), ("distributed-shell", "DistributedShell"), ("mapreduce", "MapReduce"), ("spark", "Spark")];
const MISTAKES: &[(&str, &str)] = &[
    ("", "None"),
    ("keeps-satisfied-requests", "Keeps satisfied requests"),
    ("keeps-surplus-containers", "Keeps surplus containers"),
    ("skips-unregister", "Exits without unregistering"),
];

pub enum AppForm {
    New,
    Edit(Arc<JobPlan>),
}

impl AppForm {
    fn model(&self, world: &World) -> AppSpec {
        if let Self::Edit(plan) = self {
            return plan.spec.clone();
        }
        let is_free = |name: &String| world.jobs.iter().all(|job| *job.name != **name && job.plan.spec.name != *name);
        let name = (world.jobs.len() + 1..).map(|number| format!("job{number}")).find(is_free).unwrap_or_default();
        let queue = world.queues().into_iter().find(|queue| takes_submissions(world, queue));
        let queue = queue.map_or("default".into(), |queue| queue.path.to_string());
        AppSpec { name, user: "alice".into(), queue, stages: vec![new_stage()], ..AppSpec::default() }
    }
}

/// A plan's leaves are reached through the plan.
fn takes_submissions(world: &World, queue: &QueueView) -> bool {
    let is_plan = |path: &str| world.rm.reservation_system.plans.contains_key(path);
    is_plan(&queue.path) || (queue.is_leaf && !queue_path::parent(&queue.path).is_some_and(is_plan))
}

fn new_stage() -> StageSpec {
    StageSpec { count: 4, duration: Duration(Some(20_000)), ..StageSpec::default() }
}

fn stage_count(input: &Input, spec: &AppSpec) -> usize {
    if input.is_checked("am.by_hand") { 0 } else { input.get("stages").parse().unwrap_or(spec.stages.len()) }
}

fn is_spark(input: &Input) -> bool {
    input.get("framework") == "spark"
}

fn shown(memory: Memory) -> String {
    units::memory(memory.0)
}

fn timed(span: Span) -> String {
    units::duration(span.0)
}

impl Form for AppForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let mut spec = self.model(world);
        let chosen = world.plan.scenario.reservations().find(|(_, it)| it.name == input.get("reservation"));
        if let Some((id, reservation)) = chosen.filter(|_| input.is_changed("reservation")) {
            let start = world.rm.reservation_system.start_of(id).unwrap_or(reservation.arrival.0);
            spec.at = Span(start.saturating_sub(if input.is_now() { world.now } else { 0 }));
            spec.queue.clone_from(&reservation.queue);
        }
        let framework = spec.framework.map(|framework| framework.to_string()).unwrap_or_default();
        let queues = world.queues();
        let open = queues.iter().filter(|queue| takes_submissions(world, queue));
        let leaves: Vec<_> = open.map(|queue| (&*queue.path, &*queue.path)).collect();
        let mut first = vec![Field::text("name", "Name", &spec.name), Field::text("user", "User", &spec.user)];
        first.extend(Field::pick_or_type("queue", "Queue", &spec.queue, &leaves, input));
        first.push(Field::select("framework", "Framework", &framework, FRAMEWORKS));
        let reservations = world.plan.scenario.reservations().map(|(_, it)| (it.name.as_str(), it.name.as_str()));
        let reservations: Vec<_> = [("", "None")].into_iter().chain(reservations).collect();
        if reservations.len() > 1 {
            let own = spec.reservation.as_deref().unwrap_or_default();
            first.push(
                Field::select("reservation", "Reservation", own, &reservations)
                    .hint("The application is submitted when that begins."),
            );
        }
        if input.get("framework") == "mapreduce" {
            let part = if matches!(self, Self::New) { Some(USUAL_SLOW_START) } else { spec.slow_start };
            let hint = "The part of the maps, from 0 to 1, after which stage 2’s reduces are asked for.";
            first.push(
                Field::optional("slow_start", "Slow start", part, "after all maps").hint(hint).keyed(SLOW_START_KEY),
            );
        }
        let mut sections = vec![Section::open("", first)];
        if is_spark(input) {
            sections.push(executors_section(&spec));
        }
        let stages = stage_count(input, &spec);
        for index in 0..stages {
            let stage = spec.stages.get(index).cloned().unwrap_or_else(new_stage);
            sections.extend(stage_sections(index, &stage, input, world));
        }
        if !input.is_checked("am.by_hand") {
            let set = |label, count: usize| {
                Field::new("stages", label, Control::Set(count.to_string())).starting(spec.stages.len())
            };
            let add = (stages < MAX_STAGES).then(|| set("Add a stage", stages + 1));
            let remove = (stages > 1).then(|| set("Remove the last stage", stages - 1));
            sections.push(Section::open("", add.into_iter().chain(remove).collect()));
        }
        sections.extend([master_section(&spec), submission_section(&spec)]);
        if matches!(self, Self::Edit(_)) {
            return Sheet::new(format!("Edit {}", spec.name), "Apply and run again", sections);
        }
        // Before the run has begun, the user is still setting it up.
        sections.push(Section::when(world.now > 0));
        Sheet::new("Submit an application", "Submit", sections)
    }

    fn path_of(&self, field: &Field, _: &World) -> Option<String> {
        let Self::Edit(plan) = self else { return None };
        // Paths count stages from 1.
        let name = match field.id.strip_prefix("stages[").and_then(|rest| rest.split_once(']')) {
            Some((index, rest)) => format!("stages.{}{rest}", index.parse::<usize>().ok()? + 1),
            None => field.id.clone(),
        };
        let has_values = matches!(field.control, Control::Text { .. } | Control::Check) && name != "name";
        has_values.then(|| app_path(&plan.spec.name, &name))
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let old = self.model(world);
        let stages = (0..stage_count(input, &old)).map(|index| read_stage(index, input, &old)).collect();
        let spec = AppSpec {
            name: input.get("name").trim().into(),
            user: input.get("user").trim().into(),
            queue: input.picked_or_typed("queue"),
            at: input.required("at", span),
            after: input
                .get("after")
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(Into::into)
                .collect(),
            count: input.required("count", at_least_one),
            every: input.required("every", span),
            priority: input.optional("priority", whole),
            lifetime: input.optional("lifetime", span),
            reservation: input.text("reservation"),
            label: input.text("label"),
            framework: input.get("framework").parse().ok(),
            am: read_master(input, old.am.clone()),
            executors: is_spark(input).then(|| read_executors(input, old.executors.clone().unwrap_or_default())),
            deploy_mode: input.get("deploy_mode").parse().ok(),
            slow_start: input
                .optional("slow_start", |text| text.parse().map_err(|_| "write a number from 0 to 1".into())),
            acls: AclSpec { view: input.text("acls.view"), modify: input.text("acls.modify") },
            constraints: input.pairs("constraints", ';').into_iter().collect(),
            stages,
            ..old.clone()
        };
        let mut scenario = world.plan.scenario.draft();
        let title = format!("{} {}.", if matches!(self, Self::New) { "Added" } else { "Changed" }, spec.name);
        match self {
            Self::New if input.is_now() && spec.after.is_empty() => {
                return Some(FormOutcome::Now(ActionKind::Submit(Box::new(spec))));
            }
            Self::New => scenario.apps.push(spec),
            Self::Edit(_) => scenario.replace_app(&old.name, Some(spec)),
        }
        Some(FormOutcome::set_up(scenario, title))
    }
}

fn stage_sections(index: usize, stage: &StageSpec, input: &Input, world: &World) -> Vec<Section> {
    let id = |name: &str| format!("stages[{index}].{name}");
    let title = format!("Stage {}", index + 1);
    let mut fields = vec![
        Field::text(id("count"), "Tasks", stage.count),
        Field::text(id("vcores"), "Vcores each", stage.vcores),
        Field::text(id("duration"), "Duration", stage.duration).hint("30s, 5m or forever"),
    ];
    if is_spark(input) {
        return vec![Section::open(title, fields)];
    }
    let default_memory = if input.get("framework") == "distributed-shell" { "10 MB" } else { "1 GB" };
    fields.insert(1, Field::optional(id("memory"), "Memory each", stage.memory.map(shown), default_memory));
    if let Some(name) = world.plan.settings.resources.names.get(2) {
        let amounts = Some(write_pairs(&stage.resources, ", "));
        fields.push(Field::optional(id("resources"), "Other resources", amounts, &format!("{name}=1")));
    }
    let placement = vec![
        Field::optional(id("hosts"), "Preferred nodes", Some(stage.hosts.join(", ")), "n1, n2"),
        Field::check(id("strict"), "Only on those nodes", stage.strict),
        Field::optional(id("label"), "Node label", stage.label.as_ref(), "the application’s"),
        Field::optional(id("tags"), "Tags", Some(stage.tags.join(", ")), "hbase"),
        Field::optional(id("constraint"), "Constraint", stage.constraint.as_ref(), "notin,node,hbase")
            .hint("Tags and constraints need a placement handler; choose one in Settings.")
            .wide(),
    ];
    vec![Section::open(title, fields), Section::folded(format!("Where stage {} runs", index + 1), placement)]
}

fn read_stage(index: usize, input: &mut Input, old: &AppSpec) -> StageSpec {
    let id = |name: &str| format!("stages[{index}].{name}");
    StageSpec {
        count: input.required(&id("count"), at_least_one),
        memory: input.optional(&id("memory"), memory),
        vcores: input.required(&id("vcores"), whole),
        resources: input.extras(&id("resources")),
        uses: old.stages.get(index).filter(|_| !is_spark(input)).map(|stage| stage.uses).unwrap_or_default(),
        duration: Duration(input.required(&id("duration"), |text| Duration::parse(text).map(|duration| duration.0))),
        label: input.text(&id("label")),
        hosts: input.list(&id("hosts")),
        strict: input.is_checked(&id("strict")),
        tags: input.list(&id("tags")),
        constraint: input.text(&id("constraint")),
    }
}

fn executors_section(spec: &AppSpec) -> Section {
    const MODES: &[(&str, &str)] = &[("", "Cluster"), ("client", "Client")];
    let executors = spec.executors.clone().unwrap_or_default();
    Section::open(
        "Executors",
        vec![
            Field::text("executors.memory", "Heap", shown(executors.memory)),
            Field::optional("executors.overhead", "Overhead", executors.overhead.map(shown), "10%, at least 384 MB"),
            Field::text("executors.cores", "Cores", executors.cores),
            Field::text("executors.min", "At least", executors.min),
            Field::optional("executors.max", "At most", executors.max, "no limit"),
            Field::text("executors.idle_timeout", "Release when idle for", timed(executors.idle_timeout)),
            Field::select(
                "deploy_mode",
                "Deploy mode",
                if spec.deploy_mode == Some(DeployMode::Client) { "client" } else { "" },
                MODES,
            ),
        ],
    )
}

fn read_executors(input: &mut Input, old: ExecutorSpec) -> ExecutorSpec {
    ExecutorSpec {
        memory: input.required("executors.memory", memory),
        cores: input.required("executors.cores", whole),
        min: input.required("executors.min", whole),
        max: input.optional("executors.max", whole),
        idle_timeout: input.required("executors.idle_timeout", span),
        overhead: input.optional("executors.overhead", memory),
        ..old
    }
}

fn master_section(spec: &AppSpec) -> Section {
    let am = &spec.am;
    let mistake = am.mistake.map(|mistake| mistake.to_string()).unwrap_or_default();
    Section::folded(
        "Its master",
        vec![
            Field::optional("am.memory", "Master’s memory", am.memory.map(shown), "the framework’s"),
            Field::optional("am.vcores", "Master’s vcores", am.vcores, "1"),
            Field::optional("am.heartbeat", "Calls allocate every", am.heartbeat.map(timed), "1s"),
            Field::optional("am.max_attempts", "Attempts", am.max_attempts, "the cluster’s limit"),
            Field::select("am.mistake", "Classic mistake", &mistake, MISTAKES),
            Field::check("am.keep_containers", "Keep containers across attempts", am.keep_containers),
            Field::check("am.heeds_preemption", "Heeds the warning of preemption", am.heeds_preemption),
            Field::check("am.unmanaged", "Unmanaged", am.unmanaged).hint("It runs outside the cluster."),
            Field::check("am.by_hand", "Driven by hand", am.by_hand).hint("You write each allocate call."),
            Field::optional(
                "constraints",
                "Constraints given at registration",
                Some(write_pairs(&spec.constraints, "; ")),
                "hbase=notin,node,hbase; …",
            )
            .wide(),
        ],
    )
}

fn read_master(input: &mut Input, old: AmSpec) -> AmSpec {
    AmSpec {
        memory: input.optional("am.memory", memory),
        overhead: old.overhead.filter(|_| is_spark(input)),
        vcores: input.optional("am.vcores", whole),
        heartbeat: input.optional("am.heartbeat", span),
        max_attempts: input.optional("am.max_attempts", whole),
        keep_containers: input.is_checked("am.keep_containers"),
        heeds_preemption: input.is_checked("am.heeds_preemption"),
        unmanaged: input.is_checked("am.unmanaged"),
        by_hand: input.is_checked("am.by_hand"),
        mistake: input.get("am.mistake").parse().ok(),
        ..old
    }
}

fn submission_section(spec: &AppSpec) -> Section {
    Section::folded(
        "Timing, copies, priority and access",
        vec![
            Field::text("at", "Submit after", timed(spec.at)),
            Field::optional("after", "Once these have succeeded", Some(spec.after.join(", ")), "ingest, clean"),
            Field::text("count", "Copies", spec.count),
            Field::text("every", "One every", timed(spec.every)),
            Field::optional("priority", "Priority", spec.priority, "the queue’s"),
            Field::optional("lifetime", "Lifetime", spec.lifetime.map(timed), "the queue’s"),
            Field::optional("label", "Label", spec.label.as_ref(), "the queue’s"),
            Field::optional("acls.view", "Who may view it", spec.acls.view.as_ref(), "its owner"),
            Field::optional("acls.modify", "Who may kill or move it", spec.acls.modify.as_ref(), "its owner"),
        ],
    )
}

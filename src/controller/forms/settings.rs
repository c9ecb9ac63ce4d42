//! The settings of the whole cluster, the choice of scheduler included.

use super::input::{whole, write_pairs};
use super::{Control, Field, Form, FormOutcome, Input, Section, Sheet};
use crate::config::{
    ASYNCHRONOUS, CAPACITY, Change, MONITOR_SWITCH, MULTI_NODE, Origin, PLACEMENT_HANDLER, PROCESSORS,
    RESERVATION_SYSTEM, SCHEDULER_CLASS, SchedulerSettings,
};
use crate::scenario::{Scalar, TimeOfDay};
use crate::sim::World;
use crate::text::strings;

pub struct SettingsForm;

const CALCULATORS: &[(&str, &str)] = &[
    ("org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator", "Memory only"),
    ("org.apache.hadoop.yarn.util.resource.DominantResourceCalculator", "The dominant resource"),
];
const HANDLERS: &[(&str, &str)] =
    &[("disabled", "Disabled"), ("scheduler", "The scheduler"), ("placement-processor", "The placement processor")];

const RELEASES: &[(&str, &str)] =
    &[("", "3.5, scheduling on heartbeats"), ("3.5", "3.5"), ("3.4", "3.4"), ("3.3", "3.3")];

impl Form for SettingsForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let (scenario, scheduler) = (&world.plan.scenario, &world.plan.settings.scheduler);
        let setting = |key: &str, label, otherwise| Field::setting(world, key, label, otherwise);
        let schedulers = [("capacity", "Capacity"), ("fair", "Fair"), ("fifo", "FIFO")];
        let mut first = vec![
            Field::select("scheduler", "Scheduler", &scheduler.name().to_ascii_lowercase(), &schedulers)
                .keyed(SCHEDULER_CLASS),
            Field::select("hadoop", "Hadoop", &scenario.hadoop.map(String::from).unwrap_or_default(), RELEASES),
            Field::optional("clock", "Time of day at the start", scenario.clock, "none"),
        ];
        if input.is_changed("scheduler") {
            first.push(Field::prose("The queues and their shares carry over; limits that only one scheduler has do not, and will be listed."));
        } else {
            first.extend(scheduler_fields(world, scheduler));
        }
        let containers = vec![
            setting("yarn.scheduler.minimum-allocation-mb", "Smallest, in MB", "1024"),
            setting("yarn.scheduler.maximum-allocation-mb", "Largest, in MB", "8192"),
            setting("yarn.scheduler.maximum-allocation-vcores", "Most vcores", "4"),
            setting("yarn.resource-types", "Other resource types", "yarn.io/gpu"),
        ];
        let masters = vec![
            Field::choice(world, PLACEMENT_HANDLER, "Placement handler", HANDLERS),
            Field::choice(
                world,
                "yarn.resourcemanager.placement-constraints.algorithm.iterator",
                "Order within a batch",
                &[("SERIAL", "As they come"), ("POPULAR_TAGS", "Popular tags first")],
            ),
            setting("yarn.resourcemanager.am.max-attempts", "Attempts", "2"),
            setting(PROCESSORS, "Processors", "class names")
                .hint("A processor of your own needs the Rust API, and cannot be replayed on Hadoop 3.5.0.")
                .wide(),
        ];
        let timing = match scheduler {
            SchedulerSettings::Capacity(_) => vec![
                Field::check(ASYNCHRONOUS, "Asynchronous", scheduler.is_asynchronous()).keyed(ASYNCHRONOUS),
                Field::switch(world, MULTI_NODE, "Multi-node placement"),
                Field::switch(world, RESERVATION_SYSTEM, "Reservation system").hint("For queues that are reservable."),
            ],
            SchedulerSettings::Fair(_) => {
                vec![Field::switch(world, "yarn.scheduler.fair.continuous-scheduling-enabled", "Continuous scheduling")]
            }
            SchedulerSettings::Fifo => Vec::new(),
        };
        let am_expiry = if world.plan.settings.hadoop.has(Change::LongerAmExpiry) { "900000" } else { "600000" };
        let failures = vec![
            Field::switch(world, "yarn.resourcemanager.recovery.enabled", "Recover after a restart"),
            setting("yarn.nm.liveness-monitor.expiry-interval-ms", "Give up on a node after (ms)", "600000"),
            setting("yarn.am.liveness-monitor.expiry-interval-ms", "Give up on a master after (ms)", am_expiry),
        ];
        let groups = write_pairs(scenario.groups.iter().map(|(user, groups)| (user, groups.join(","))), "; ");
        let access = vec![
            Field::switch(world, "yarn.acl.enable", "Check ACLs"),
            setting("yarn.admin.acl", "Administrators", "*"),
            setting("yarn.cluster.max-application-priority", "Highest priority", "0"),
            Field::optional("groups", "Users’ groups", Some(groups), "alice=dev,ops; bob=dev").wide(),
        ];
        let others = vec![
            Field::text("seed", "Seed", scenario.seed).hint("It decides when in each second a node heartbeats."),
            Field::new(
                "keys",
                "Any other keys, one a line",
                Control::Area { placeholder: "yarn.scheduler.capacity.node-locality-delay=0".into() },
            )
            .hint("Applied over everything else. An empty value unsets a key.")
            .wide(),
        ];
        let mut sections = vec![
            Section::open("", first),
            Section::folded("Container sizes", containers),
            Section::folded("When and where to schedule", timing),
            Section::folded("Masters and placement", masters),
            Section::folded("Failures and recovery", failures),
            Section::folded("Users and access", access),
            Section::folded("Seed and other keys", others),
        ];
        sections.retain(|section| !section.fields.is_empty());
        Sheet::new("Settings", "Apply and run again", sections)
    }

    fn path_of(&self, field: &Field, _: &World) -> Option<String> {
        // Another scheduler needs its queues carried over.
        field.key.clone().filter(|key| key != SCHEDULER_CLASS).or_else(|| (field.id == "seed").then(|| "seed".into()))
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let mut scenario = world.plan.scenario.draft();
        let mut overrides = input.overrides();
        let scheduler = overrides.shift_remove(SCHEDULER_CLASS);
        let assumed =
            scheduler.map_or(Vec::new(), |scheduler| strings(scenario.switch_scheduler(&scheduler.0, &world.queues())));
        overrides.extend(input.pairs("keys", '\n').into_iter().map(|(key, value)| (key, Scalar(value))));
        scenario.override_keys_from(overrides, &Origin::default());
        scenario.clock = input.optional("clock", TimeOfDay::parse);
        scenario.hadoop = input.get("hadoop").parse().ok();
        // A file may give a larger one than can be typed.
        if input.is_changed("seed") {
            scenario.seed = input.required::<u32>("seed", whole).into();
        }
        let groups = input.pairs("groups", ';').into_iter();
        scenario.groups =
            groups.map(|(user, groups)| (user, groups.split(',').map(|group| group.trim().into()).collect())).collect();
        Some(FormOutcome::SetUp(Box::new(scenario), "Changed the settings.".into(), assumed))
    }
}

fn scheduler_fields(world: &World, scheduler: &SchedulerSettings) -> Vec<Field> {
    let capacity = |name: &str| format!("{CAPACITY}{name}");
    let setting = |key: &str, label, otherwise| Field::setting(world, key, label, otherwise);
    match scheduler {
        SchedulerSettings::Fifo => Vec::new(),
        SchedulerSettings::Capacity(_) => vec![
            Field::choice(world, &capacity("resource-calculator"), "What counts", CALCULATORS),
            setting(&capacity("maximum-am-resource-percent"), "Masters’ share of a queue", "0.1"),
            setting(&capacity("node-locality-delay"), "Heartbeats to wait for a node", "40"),
            setting(&capacity("maximum-applications"), "Most applications", "10000"),
            Field::switch(world, MONITOR_SWITCH, "Preemption"),
            setting(&capacity("queue-mappings"), "Queue mappings", "u:alice:etl,g:dev:ml").wide(),
        ],
        SchedulerSettings::Fair(_) => vec![
            Field::choice(world, "fair.defaultQueueSchedulingPolicy", "Default policy", super::queue::FAIR_POLICIES),
            setting("fair.queueMaxAMShareDefault", "Masters’ share of a queue", "0.5"),
            setting("fair.userMaxAppsDefault", "Running apps for each user", "no limit"),
            Field::switch(world, "yarn.scheduler.fair.assignmultiple", "Several containers a heartbeat"),
            Field::switch(world, "yarn.scheduler.fair.preemption", "Preemption"),
            Field {
                control: Control::Area { placeholder: "<rule name=\"specified\"/>".into() },
                ..setting("fair.queuePlacementPolicy", "Placement rules", "").wide()
            },
        ],
    }
}

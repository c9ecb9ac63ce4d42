//! Adding a knob, and the choice of a path that the sweep shares.

use indexmap::IndexSet;

use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::config::{CAPACITY, MONITOR_SWITCH, SchedulerSettings};
use crate::scenario::{Grain, Knob, Scenario, app_path, parse_values};
use crate::sim::World;

const MAX_QUEUES: usize = 50;
const MAX_APPS: usize = 20;
pub const VALUES_HINT: &str = "A list such as 1,2,4, or a range such as 0.1..0.5 or 10..90:20.";

/// With the path, if that has been chosen.
pub struct KnobForm(pub Option<String>);

/// The paths that are most often worth varying, the scenario's own knobs first.
pub fn suggested_paths(world: &World) -> Vec<String> {
    let scenario = &world.plan.scenario;
    let (prefix, global, of_queues): (_, &[_], &[_]) = match world.plan.settings.scheduler {
        SchedulerSettings::Fifo => ("", &[], &[]),
        SchedulerSettings::Capacity(_) => (
            CAPACITY,
            &["maximum-am-resource-percent", "node-locality-delay"],
            &["capacity", "maximum-capacity", "user-limit-factor"],
        ),
        SchedulerSettings::Fair(_) => ("fair.", &["queueMaxAMShareDefault"], &["weight", "maxRunningApps"]),
    };
    let mut paths: IndexSet<_> = scenario.knobs.iter().map(|knob| knob.path.clone()).collect();
    paths.extend(global.iter().map(|name| format!("{prefix}{name}")));
    paths.extend((prefix == CAPACITY).then(|| MONITOR_SWITCH.into()));
    paths.extend(
        scenario.nodes.iter().take(1).flat_map(|_| ["nodes.count", "nodes.memory", "nodes.vcores"].map(String::from)),
    );
    for queue in world.queues().into_iter().filter(|queue| queue.is_leaf).take(MAX_QUEUES) {
        paths.extend(of_queues.iter().map(|name| format!("{prefix}{}.{name}", queue.path)));
    }
    for app in scenario.apps.iter().take(MAX_APPS) {
        let fields = if app.executors.is_some() {
            ["executors.max", "executors.memory"]
        } else {
            ["stages.count", "stages.memory"]
        };
        paths.extend(
            fields.into_iter().filter(|_| !app.stages.is_empty()).chain(["at"]).map(|field| app_path(&app.name, field)),
        );
    }
    paths.insert("yarn.scheduler.minimum-allocation-mb".into());
    paths.into_iter().collect()
}

/// What has been typed into a field of values, which is refused if it gives none.
pub fn values_in(input: &mut Input, id: &str, grain: Grain) -> String {
    let text = input.get(id).to_owned();
    if let Err(why) = parse_values(&text, grain) {
        input.refuse(id, &why.to_string());
    }
    text
}

impl Form for KnobForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let paths = suggested_paths(world);
        let options: Vec<_> = paths.iter().map(|path| (path.as_str(), path.as_str())).collect();
        let taken = world.plan.knobs();
        let first = paths.iter().find(|path| taken.iter().all(|knob| knob.path != **path)).unwrap_or(&paths[0]);
        let picked = Field::pick_or_type("path", "Setting", self.0.as_ref().unwrap_or(first), &options, input);
        let values = world.plan.suggested_values(input.choice("path")).unwrap_or_default();
        let others = [
            Field::text("values", "Values", values).hint(VALUES_HINT),
            Field::optional("label", "Label", None::<&str>, "the setting’s name"),
        ];
        Sheet::new(
            "Add a knob",
            "Add",
            vec![Section::open("", picked.into_iter().map(Field::wide).chain(others).collect())],
        )
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let knob =
            Knob { path: input.picked_or_typed("path"), values: input.text("values"), label: input.text("label") };
        let field = if world.plan.value_at(&knob.path).is_ok() { "values" } else { "path" };
        world.plan.values_of(&knob).inspect_err(|why| input.refuse(field, &why.to_string())).ok()?;
        let mut scenario = Scenario { knobs: world.plan.knobs(), ..world.plan.scenario.draft() };
        scenario.put_knob_first(knob);
        Some(FormOutcome::Question(Box::new(scenario)))
    }
}

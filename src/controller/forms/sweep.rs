//! Choosing a setting to sweep.

use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::config::{CAPACITY, SchedulerSettings};
use crate::controller::page::RUN_LIMITS;
use crate::sim::World;
use crate::whatif::Sweep;

const MAX_QUEUES: usize = 50;

pub struct SweepForm;

/// Keys that are worth sweeping, each with a range.
fn suggestions(world: &World) -> Vec<(String, &'static str)> {
    let (prefix, global, of_queues): (_, &[_], &[_]) = match world.plan.settings.scheduler {
        SchedulerSettings::Fifo => ("", &[], &[]),
        SchedulerSettings::Capacity(_) => (
            CAPACITY,
            &[("maximum-am-resource-percent", "0.1..0.5"), ("node-locality-delay", "0..40")],
            &[("capacity", "10..90"), ("maximum-capacity", "60..100"), ("user-limit-factor", "1..5")],
        ),
        SchedulerSettings::Fair(_) => {
            ("fair.", &[("queueMaxAMShareDefault", "0.1..0.9")], &[("weight", "1..5"), ("maxRunningApps", "1..5")])
        }
    };
    let leaves = world.queues().into_iter().filter(|queue| queue.is_leaf).take(MAX_QUEUES);
    let of_queues = leaves.flat_map(|queue| {
        of_queues.iter().map(move |&(name, range)| (format!("{prefix}{}.{name}", queue.path), range))
    });
    let global = global.iter().map(|&(name, range)| (format!("{prefix}{name}"), range));
    global.chain(of_queues).chain([("yarn.scheduler.minimum-allocation-mb".into(), "512,1024,2048,4096")]).collect()
}

impl Form for SweepForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let suggestions = suggestions(world);
        let keys: Vec<_> = suggestions.iter().map(|(key, _)| (key.as_str(), key.as_str())).collect();
        let range = suggestions.iter().find(|(key, _)| key == input.get("key")).map_or("", |(_, range)| range);
        let mut fields: Vec<_> =
            Field::pick_or_type("key", "Setting", keys[0].0, &keys, input).into_iter().map(Field::wide).collect();
        fields.push(
            Field::text("values", "Values", range)
                .hint("A list such as 1,2,4, or a range such as 0.1..0.5 or 10..90:20.")
                .wide(),
        );
        Sheet::new("Sweep a setting", "Sweep", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let (key, values) = (
            input.picked_or_typed("key"),
            input.required("values", |text| Sweep::parse_values(text).map_err(|why| why.to_string())),
        );
        let sweep = Sweep::new(world.plan.scenario.draft(), &key, values, RUN_LIMITS);
        Some(FormOutcome::Sweep(Box::new(
            sweep.inspect_err(|problems| input.refuse("key", &problems.to_string())).ok()?,
        )))
    }
}

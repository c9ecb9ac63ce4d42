//! Choosing one path to sweep, or two.

use super::knob::{VALUES_HINT, suggested_paths, values_in};
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::controller::page::Exploration;
use crate::link::Search;
use crate::scenario::{Grain, Knob};
use crate::sim::World;

/// A knob has more values than a table has room for, so about this many of them are offered.
const SUGGESTED_VALUES: usize = 5;

pub struct SweepForm;

fn few_values(path: &str, world: &World) -> String {
    let knob = world.plan.scenario.knobs.iter().find(|knob| knob.path == path).cloned();
    let all = world.plan.values_of(&knob.unwrap_or(Knob::at(path))).unwrap_or_default();
    let places = (0..SUGGESTED_VALUES).map(|step| step * all.len().saturating_sub(1) / (SUGGESTED_VALUES - 1));
    let mut few: Vec<_> = places.filter_map(|place| all.get(place).cloned()).collect();
    few.dedup();
    few.join(if few.concat().contains(',') { ";" } else { "," })
}

impl Form for SweepForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let paths = suggested_paths(world);
        let options: Vec<_> = paths.iter().map(|path| (path.as_str(), path.as_str())).collect();
        let mut first = Field::pick_or_type("key", "Setting", &paths[0], &options, input);
        first.push(Field::text("values", "Values", few_values(input.choice("key"), world)).hint(VALUES_HINT));
        let options = [&[("", "None")], &options[..]].concat();
        let mut second = Field::pick_or_type("second", "Second setting", "", &options, input);
        if !input.get("second").is_empty() {
            second.push(Field::text("second-values", "Its values", few_values(input.choice("second"), world)));
        }
        let [first, second] = [first, second].map(|fields| fields.into_iter().map(Field::wide).collect());
        Sheet::new("Sweep a setting", "Sweep", vec![Section::open("", first), Section::open("For a heat map", second)])
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let count = if input.get("second").is_empty() { 1 } else { 2 };
        let fields = [("key", "values"), ("second", "second-values")].into_iter().take(count);
        let axes = fields.map(|(path, values)| (input.picked_or_typed(path), values_in(input, values, Grain::Coarse)));
        let search = Search { axes: axes.collect(), ..Search::default() };
        if let (false, Err(problems)) = (input.has_errors(), Exploration::new(&search, &world.plan.scenario)) {
            input.refuse("key", &problems.to_string());
        }
        Some(FormOutcome::Search(search))
    }
}

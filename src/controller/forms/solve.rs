//! Choosing which knobs the solver may turn, and what it is to make smallest.

use super::input::at_least_one;
use super::knob::values_in;
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::controller::page::{DEFAULT_BUDGET, Exploration, RUN_LIMITS};
use crate::link::Search;
use crate::scenario::{Grain, Knob, queue_of};
use crate::sim::World;
use crate::text::knob_label;

const MAX_GOALS: usize = 10;

pub struct SolveForm;

fn label(knob: &Knob) -> String {
    knob.label.clone().unwrap_or_else(|| knob_label(&knob.path))
}

fn counts_nodes(knob: &Knob) -> bool {
    knob.path.starts_with("nodes.") && knob.path.ends_with(".count")
}

/// Most questions are about the number of nodes. Capacities are sought together, since each takes from the others.
fn is_varied_at_first(knobs: &[Knob], place: usize) -> bool {
    match knobs.iter().position(counts_nodes) {
        Some(nodes) => place == nodes,
        None => place == 0 || (place == 1 && knobs[..2].iter().all(|knob| queue_of(&knob.path).is_some())),
    }
}

/// The knobs that are ticked, each with its place.
fn chosen(input: &Input, world: &World) -> Vec<(usize, Knob)> {
    world.plan.knobs().into_iter().enumerate().filter(|(place, _)| input.is_checked(&format!("vary{place}"))).collect()
}

impl Form for SolveForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let (plan, knobs) = (&world.plan, world.plan.knobs());
        if plan.scenario.expect.is_empty() || knobs.is_empty() {
            let missing = if knobs.is_empty() { "knob" } else { "goal" };
            let text = format!(
                "The solver turns knobs until every goal is met. There is no {missing} yet: press “Add a {missing}”."
            );
            return Sheet {
                title: "Solve".into(),
                sections: vec![Section::open("", vec![Field::prose(text)])],
                submit: None,
            };
        }
        let goals = plan.scenario.expect.iter().take(MAX_GOALS).map(|goal| Field::prose(goal.check(world).expected()));
        let mut varied = Vec::new();
        for (place, knob) in knobs.iter().enumerate() {
            let is_chosen = is_varied_at_first(&knobs, place);
            varied.push(Field { label: label(knob), ..Field::check(format!("vary{place}"), "", is_chosen) }.wide());
            if !input.is_checked(&format!("vary{place}")) {
                continue;
            }
            let values = knob.values.clone().or_else(|| plan.suggested_values(&knob.path)).unwrap_or_default();
            varied.push(
                Field {
                    label: format!("Values for {}", label(knob)),
                    ..Field::text(format!("values{place}"), "", values)
                }
                .wide(),
            );
        }
        let chosen = chosen(input, world);
        let of_paths = chosen.iter().flat_map(|(_, knob)| {
            ["smallest", "largest"]
                .map(|end| (format!("{end} {}", knob.path), format!("The {end} value of {}", label(knob))))
        });
        let others = [
            ("", "The least change"),
            ("smallest length_ms", "The earliest end"),
            ("smallest wait_ms", "The shortest mean wait"),
        ];
        let of_paths: Vec<_> = of_paths.collect();
        let objectives: Vec<_> =
            of_paths.iter().map(|(value, label)| (value.as_str(), label.as_str())).chain(others).collect();
        let fewest_nodes = chosen.iter().find(|(_, knob)| counts_nodes(knob));
        let fewest_nodes = fewest_nodes.map(|(_, knob)| format!("smallest {}", knob.path));
        let search = vec![
            Field::select("objective", "Of those that meet them, take", &fewest_nodes.unwrap_or_default(), &objectives)
                .wide(),
            Field::text("budget", "At most so many runs", DEFAULT_BUDGET)
                .hint(format!("An answer must hold with each of {} seeds.", RUN_LIMITS.seeds))
                .wide(),
        ];
        let sections = vec![
            Section::open("Meet these goals", goals.collect()),
            Section::open("By turning", varied),
            Section::open("", search),
        ];
        Sheet::new("Solve", "Solve", sections)
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let knobs = chosen(input, world).into_iter();
        let axes =
            knobs.map(|(place, knob)| (knob.path, values_in(input, &format!("values{place}"), Grain::Fine))).collect();
        let budget = input.required("budget", at_least_one);
        let search = Search { axes, objective: Some(input.get("objective").into()), budget: Some(budget) };
        if let (false, Err(problems)) = (input.has_errors(), Exploration::new(&search, &world.plan.scenario)) {
            input.refuse(if budget < RUN_LIMITS.seeds { "budget" } else { "vary0" }, &problems.to_string());
        }
        Some(FormOutcome::Search(search))
    }
}

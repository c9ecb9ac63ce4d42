//! Choosing which knobs the solver may turn, and what it is to make smallest.

use super::input::at_least_one;
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::controller::page::RUN_LIMITS;
use crate::scenario::{Grain, Knob, parse_values, queue_of};
use crate::sim::World;
use crate::text::knob_label;
use crate::whatif::{Axis, Objective, Solver};

const DEFAULT_BUDGET: u32 = 1000;
const MAX_GOALS: usize = 10;

pub struct SolveForm;

fn label(knob: &Knob) -> String {
    knob.label.clone().unwrap_or_else(|| knob_label(&knob.path))
}

/// The knobs that are ticked, each with its place.
fn chosen(input: &Input, world: &World) -> Vec<(usize, Knob)> {
    world.plan.knobs().into_iter().enumerate().filter(|(place, _)| input.is_checked(&format!("vary{place}"))).collect()
}

impl Form for SolveForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let (plan, knobs) = (&world.plan, world.plan.knobs());
        if plan.scenario.expect.is_empty() || knobs.is_empty() {
            let text = "The solver turns knobs until every goal is met. Add a goal and a knob first, under What if.";
            return Sheet {
                title: "Solve".into(),
                sections: vec![Section::open("", vec![Field::prose(text)])],
                submit: None,
            };
        }
        let goals = plan.scenario.expect.iter().take(MAX_GOALS).map(|goal| Field::prose(goal.check(world).expected()));
        let mut varied = Vec::new();
        for (place, knob) in knobs.iter().enumerate() {
            // Capacities are sought together, since each takes from the others.
            let is_chosen = place == 0 || [&knobs[0], knob].iter().all(|it| place == 1 && queue_of(&it.path).is_some());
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
        let fewest_nodes =
            chosen.iter().find(|(_, knob)| knob.path.starts_with("nodes.") && knob.path.ends_with(".count"));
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
        let axes = chosen(input, world).into_iter().map(|(place, knob)| Axis {
            path: knob.path,
            values: input.required(&format!("values{place}"), |text| {
                parse_values(text, Grain::Fine).map_err(|why| why.to_string())
            }),
        });
        let axes: Vec<_> = axes.collect();
        let objective = match input.get("objective").split_once(' ') {
            Some((end, what)) => Objective::parse(what, &axes, end == "largest").unwrap_or(Objective::LeastChange),
            None => Objective::LeastChange,
        };
        let budget = input.required("budget", at_least_one) as usize;
        let solver = Solver::new(world.plan.scenario.draft(), axes, objective, RUN_LIMITS, budget);
        let field = if budget < RUN_LIMITS.seeds as usize { "budget" } else { "vary0" };
        Some(FormOutcome::Solve(Box::new(
            solver.inspect_err(|problems| input.refuse(field, &problems.to_string())).ok()?,
        )))
    }
}

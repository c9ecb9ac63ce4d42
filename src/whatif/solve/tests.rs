use std::sync::Arc;

use super::*;
use crate::scenario::{Grain, parse_values};
use crate::sim::World;
use crate::text::strings;

const EFFORT: RunLimits = RunLimits { seeds: 3, until: 3_600_000 };
const MASTERS: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";

const WAVES: &str = r#"version = 1
nodes = [{ count = 9 }]
apps = [{ name = "etl", stages = [{ count = 24, memory = "2 GB", duration = "30s" }] }]
expect = [{ ends_within = "80s" }]
"#;

/// A higher limit lets more masters in, until they leave their own tasks no room.
const MASTERS_OR_TASKS: &str = r#"version = 1
nodes = [{ count = 2 }]
apps = [{ count = 8, am = { memory = "2 GB" }, stages = [{ memory = "2 GB", duration = "20s" }] }]
expect = [{ ends_within = "80s" }]
config.set = { "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments" = 8 }
"#;

fn axis(text: &str) -> Axis {
    let (path, values) = text.split_once('=').unwrap();
    Axis { path: path.into(), values: parse_values(values, Grain::Fine).unwrap() }
}

fn scenario(text: &str) -> Scenario {
    Scenario::parse("test.toml", text).unwrap()
}

fn solve(text: &str, axes: &[Axis], objective: Objective, budget: usize) -> Solution {
    let mut solver = Solver::new(scenario(text), axes.into(), objective, EFFORT, budget).unwrap();
    loop {
        if let Some(solution) = solver.next_round() {
            assert!(solution.runs <= budget);
            return solution;
        }
        solver.tasks().into_iter().for_each(|task| assert!(task.resume(&|| true)));
    }
}

/// Every combination that holds with every seed, with its mean length, by plain runs.
fn by_trying_all(text: &str, axes: &[Axis]) -> Vec<(Vec<String>, u64)> {
    let grid = Grid::new(scenario(text), axes.into(), usize::MAX).unwrap();
    let length = |values: &Overrides, seed| {
        let plan = Plan::new(Scenario { seed, ..grid.scenario.varied(values).ok()?.scenario }).ok()?;
        let mut world = World::new(Arc::new(plan));
        world.run(EFFORT.until, |_| {});
        Verdict::all(&world).iter().all(|verdict| verdict.met).then_some(world.now)
    };
    let holding = (0..grid.size()).map(|number| grid.values(number)).filter_map(|values| {
        let lengths: Option<u64> = (1..=3).map(|seed| length(&values, seed)).sum();
        Some((values.into_values().map(|value| value.0).collect(), lengths?))
    });
    holding.collect()
}

fn values(trial: &Trial) -> Vec<String> {
    trial.set.values().map(|value| value.0.clone()).collect()
}

#[test]
fn the_fewest_nodes_are_those_that_trying_every_count_finds() {
    let axes = [axis("nodes.count=1..30")];
    let (solution, all) = (solve(WAVES, &axes, Objective::Smallest(0), 1000), by_trying_all(WAVES, &axes));
    assert_eq!((values(&solution.answer), solution.exhaustive), (all[0].0.clone(), true));
    assert_eq!([values(&solution.answer), values(&solution.nearest_failing.unwrap())], [["4"], ["3"]]);
    assert!(solution.runs < 30 && solution.failing_beyond.is_none(), "{} runs", solution.runs);
}

#[test]
fn more_is_not_taken_to_be_better() {
    let axes = [axis(&format!("{MASTERS}=0.1..1:0.05"))];
    let all = by_trying_all(MASTERS_OR_TASKS, &axes);
    assert!(all.first().unwrap().0 != ["0.1"] && all.last().unwrap().0 != ["1"], "{all:?}");
    let smallest = solve(MASTERS_OR_TASKS, &axes, Objective::Smallest(0), 1000);
    assert_eq!(values(&smallest.answer), all[0].0);
    assert!(smallest.sections().last().unwrap().0.starts_with("More is not always better"));
    assert_eq!(values(&solve(MASTERS_OR_TASKS, &axes, Objective::Largest(0), 1000).answer), all.last().unwrap().0);
    let quickest = solve(MASTERS_OR_TASKS, &axes, Objective::SmallestFigure(Scope::Cluster, Measure::Length), 1000);
    assert_eq!(values(&quickest.answer), all.iter().min_by_key(|(_, length)| length).unwrap().0);
}

#[test]
fn two_paths_agree_with_trying_every_pair() {
    let axes = [axis("nodes.count=1..6"), axis("nodes.memory=16 GB,4 GB,8 GB")];
    let all = by_trying_all(WAVES, &axes);
    let solution = solve(WAVES, &axes, Objective::Smallest(0), 1000);
    assert_eq!(values(&solution.answer), all[0].0);
    let nearest = solve(WAVES, &axes, Objective::LeastChange, 1000);
    assert_eq!(values(&nearest.answer), ["6", "8 GB"]);
}

#[test]
fn a_value_that_holds_by_the_luck_of_one_seed_is_no_answer() {
    let axes = [axis("nodes.count=1..12")];
    let first_seed_only = (10..40).find_map(|tenths| {
        let text = WAVES.replace("ends_within = \"80s\"", &format!("starts_within = \"{}ms\"", tenths * 100 - 150));
        let solution = solve(&text, &axes, Objective::Smallest(0), 1000);
        assert_eq!(
            Some(values(&solution.answer)).filter(|_| solution.found),
            by_trying_all(&text, &axes).first().map(|it| it.0.clone())
        );
        solution.nearest_failing.filter(|it| it.tallies[0].seeds_met > 0)
    });
    assert!(first_seed_only.unwrap().tallies[0].line().text.ends_with("of 3 seeds"));
}

#[test]
fn a_search_says_when_it_has_found_nothing_or_was_cut_short() {
    let none = solve(WAVES, &[axis("nodes.count=1,2,3,lots")], Objective::Smallest(0), 1000);
    assert_eq!((none.found, none.exhaustive, values(&none.nearest_failing.unwrap())), (false, true, vec!["3".into()]));
    let hasty = solve(WAVES, &[axis("nodes.count=1..100")], Objective::Smallest(0), 10);
    assert!(
        hasty.found && !hasty.exhaustive && hasty.extent().contains("11 of 100 values could still be better"),
        "{}",
        hasty.extent()
    );
    let lost =
        solve(WAVES, &[axis("nodes.count=5,6")], Objective::SmallestFigure(Scope::App("ml".into()), Measure::End), 20);
    assert!(!lost.found && strings(lost.caveats)[0].contains("is the name right"));
}

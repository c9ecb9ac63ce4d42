//! Node labels, weights and created queues in whole runs.

use std::time::Duration;

use yarn_playground::{Problems, Scenario, Simulation, Summary};

const LABELS: &str = include_str!("../examples/labels.toml");
const WEIGHTS: &str = include_str!("../examples/weights.toml");
const CREATED: &str = include_str!("../examples/auto-queues.toml");

fn run(scenario: &str, seconds: u64) -> Result<Summary, Problems> {
    Ok(Simulation::new(Scenario::parse("test.toml", scenario)?)?.run_until(Duration::from_secs(seconds)))
}

/// How many tasks each application runs at that time.
fn running(scenario: &str, seconds: u64) -> Vec<u32> {
    run(scenario, seconds).unwrap().apps.iter().map(|app| app.running).collect()
}

#[test]
fn only_a_label_that_is_not_exclusive_is_borrowed() {
    // Each node takes four tasks, and the master's one fewer.
    assert_eq!(running(LABELS, 18)[0], 11);
    assert_eq!(running(&LABELS.replace("exclusive = false", "exclusive = true"), 18)[0], 7);
}

#[test]
fn a_node_whose_label_is_taken_away_serves_everybody() {
    let action = "[[actions]]\nat = \"1s\"\nlabel_node = { node = \"n3\" }\n";
    assert_eq!(running(&format!("{LABELS}{action}"), 18)[0], 15);
}

#[test]
fn a_stage_may_have_another_label_than_its_master() {
    let unlabelled_master =
        LABELS.replace("label = \"gpu\"\nstages = [{ count = 6,", "stages = [{ label = \"gpu\", count = 6,");
    let alone = |scenario: &str| running(&scenario.replace("count = 30", "count = 1"), 35)[1];
    assert_eq!([alone(LABELS), alone(&unlabelled_master)], [3, 4]);
}

#[test]
fn a_bad_label_is_refused_at_its_place() {
    let problems = run(&LABELS.replace("label = \"spare\"", "label = \"my spare\""), 1).unwrap_err().to_string();
    assert!(problems.starts_with("test.toml:29: nodes[2].label: `my spare` is not a label"), "{problems}");
}

#[test]
fn weights_divide_the_cluster_in_either_queue_mode() {
    let mode = "[config.set]\n\"yarn.scheduler.capacity.legacy-queue-mode.enabled\" = false\n";
    for scenario in [WEIGHTS, &WEIGHTS.replace("[config.set]\n", mode)] {
        // Of 32 containers, each queue has one for its master.
        assert_eq!(running(scenario, 28), [23, 7]);
        assert_eq!(running(scenario, 70), [11, 3, 15]);
    }
}

#[test]
fn a_mapping_rule_creates_queues_up_to_the_parents_limit() {
    let summary = run(CREATED, 3600).unwrap();
    let ends: Vec<_> = summary.apps.iter().map(|app| format!("{} {}", app.queue, app.status)).collect();
    let expected = ["alice SUCCEEDED", "bob SUCCEEDED", "carol SUCCEEDED", "dave FAILED"];
    assert_eq!(ends, expected.map(|end| format!("root.people.{end}")));
}

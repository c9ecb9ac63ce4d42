//! Preemption and restarts in whole runs: what the tapes of the bare ResourceManager cannot show.

use std::time::Duration;

use yarn_playground::{Problems, Scenario, Simulation, Stop, Summary};

const CAPACITY: &str = include_str!("../examples/preemption.toml");
const FAIR: &str = include_str!("../examples/fair-preemption.toml");

fn run(scenario: &str) -> Result<Summary, Problems> {
    Ok(Simulation::new(Scenario::parse("test.toml", scenario)?)?.run_until(Duration::from_secs(3600)))
}

fn with_key(scenario: &str, line: &str) -> String {
    scenario.replace("[config.set]\n", &format!("[config.set]\n{line}\n"))
}

#[test]
fn preempted_tasks_run_again_and_their_work_is_counted_as_lost() {
    for scenario in [CAPACITY, FAIR] {
        let summary = run(scenario).unwrap();
        let [hog, newcomer] = &summary.apps[..] else { panic!("two applications") };
        assert_eq!([hog.status, newcomer.status], ["SUCCEEDED"; 2]);
        assert_eq!([hog.preempted, newcomer.preempted], [7, 0]);
        // Two masters, 15 and 6 tasks, and the seven that ran twice.
        assert_eq!(summary.containers, 30);
        assert_eq!(hog.lost_mb_seconds / 2048, hog.lost_vcore_seconds);
        assert!(hog.lost_vcore_seconds > 7 * 15, "each was held for more than 15 seconds");
    }
}

#[test]
fn a_run_that_waits_for_preemption_has_not_stalled() {
    let slow_fair = FAIR.replace("Timeout>5<", "Timeout>300<");
    let slow_capacity =
        with_key(CAPACITY, r#""yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill" = 300000"#);
    for scenario in [slow_fair, slow_capacity] {
        let summary = run(&scenario.replace(r#""90s""#, r#""forever""#)).unwrap();
        assert_eq!((summary.stopped, summary.apps[1].status), (Stop::Stalled, "SUCCEEDED"));
        assert!(summary.apps[1].started_ms > Some(310_000));
    }
}

#[test]
fn a_kill_without_warning_still_comes() {
    let summary = run(&FAIR.replace("= 5000", "= 0")).unwrap();
    assert_eq!((summary.stopped, summary.apps[0].preempted), (Stop::Ended, 7));
}

#[test]
fn settings_that_hadoop_does_not_start_with_are_refused() {
    let monitor = "yarn.resourcemanager.monitor.capacity.preemption.";
    let cases = [
        (FAIR, "yarn.resourcemanager.scheduler.monitor.enable".into(), "true", "only with the Capacity scheduler"),
        (CAPACITY, format!("{monitor}monitoring_interval"), "0", "`0` is not a number of milliseconds above 0"),
        (CAPACITY, format!("{monitor}max_ignored_over_capacity"), "'10%'", "`10%` is not a number"),
        (CAPACITY, format!("{monitor}intra-queue-preemption.preemption-order-policy"), "'fifo'", "`fifo` is not"),
    ];
    for (scenario, key, value, cause) in cases {
        let refusal = run(&with_key(scenario, &format!("'{key}' = {value}"))).unwrap_err().to_string();
        assert!(refusal.contains(&key) && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn containers_from_before_a_restart_are_counted_once() {
    // The master, ten tasks, and two that it asked for again before it heard of their forerunners.
    assert_eq!(run(include_str!("../examples/restart.toml")).unwrap().containers, 13);
}

//! Runs that once never ended, cut down from the seeds that found them.

use super::CheckedRun;
use super::excuses::{self, Excuse};
use crate::scenario::Scenario;
use crate::sim::{Stop, Summary};
use crate::text::{Worded, Words};
use crate::why::{self, Cause, Reason};

const RECOVERY: &str = "\"yarn.resourcemanager.recovery.enabled\" = true";

fn outcome(actions: &str, set: &str) -> Summary {
    let app = r#"am = { max_attempts = 2 }, stages = [{ count = 2, duration = "3s" }]"#;
    let text = format!("version = 1\nnodes = [{{}}]\napps = [{{ {app} }}]\nactions = [{actions}]\n[config.set]\n{set}");
    let mut run = CheckedRun::new(Scenario::parse("finding.toml", &text).unwrap());
    run.finish().unwrap_or_else(|why| panic!("{why}\n{text}"));
    run.world.summary(Stop::Ended)
}

#[test]
fn a_task_that_ends_around_a_restart_is_not_waited_for() {
    for at in (3000..9000).step_by(200) {
        let summary = outcome(&format!("{{ at = \"{at}ms\", restart = {{}} }}"), RECOVERY);
        assert_eq!(summary.apps[0].status, "SUCCEEDED", "restart at {at} ms");
    }
}

#[test]
fn a_second_attempt_outlasts_a_fair_queue_that_has_shrunk_to_nothing() {
    let actions = r#"{ at = "3s", remove_node = { node = "n1" } }, { at = "5s", add_nodes = {} }"#;
    assert_eq!(outcome(actions, r#""fair.root.default.maxResources" = "80%""#).apps[0].status, "SUCCEEDED");
}

#[test]
fn a_restart_that_is_refused_ends_the_applications() {
    let broken = r#"refresh_queues = { set = { "yarn.scheduler.capacity.root.default.capacity" = 70 } }"#;
    let summary = outcome(&format!("{{ at = \"2s\", {broken} }}, {{ at = \"2500ms\", restart = {{}} }}"), RECOVERY);
    assert!(summary.apps[0].diagnostics.as_ref().unwrap().contains("could not restart"), "{summary:?}");
    assert_eq!(summary.apps[0].state, "FORGOTTEN");
    assert!(summary.containers > 0);
}

#[test]
fn an_earlier_master_on_a_silent_node_is_not_taken_for_a_task() {
    let text = r#"
        version = 1
        nodes = [{}]
        apps = [{ am = { keep_containers = true }, stages = [{ count = 2, duration = "3s" }] }]
        actions = [
            { at = "3s", hang = { app = "app" } },
            { at = "3s", silence = { node = "n1" } },
            { at = "15s", recover = { node = "n1" } },
        ]
        config.set = { "yarn.am.liveness-monitor.expiry-interval-ms" = 3000 }
    "#;
    assert_eq!(CheckedRun::new(Scenario::parse("finding.toml", text).unwrap()).finish(), Ok(()));
}

fn finished(text: &str) -> CheckedRun {
    let mut run = CheckedRun::new(Scenario::parse("finding.toml", &format!("version = 1\n{text}")).unwrap());
    run.finish().unwrap_or_else(|why| panic!("{why}\n{text}"));
    run
}

/// The first open job's excuse, and what its user is told.
fn stuck(text: &str) -> Option<(Excuse, Worded<Cause>)> {
    let run = finished(text);
    let job = run.world.jobs.iter().find(|job| !job.has_ended())?;
    Some((excuses::of(&run, job)?, Words::new(&run.world).cause(why::of_job(&run.world, job).remove(0))))
}

#[test]
fn a_user_whom_the_queue_has_forgotten_is_told_so() {
    let text = r#"
        nodes = [{}]
        apps = [{ name = "runs", stages = [{ duration = "1s" }] }, { name = "held" }]
        actions = [
            { at = "1ms", silence = { node = "n1" } },
            { at = "1s", kill = { app = "held" } },
            { at = "2s", recover = { node = "n1" } },
        ]
        config.set = { "yarn.scheduler.capacity.root.default.max-parallel-apps" = 1 }
    "#;
    let (excuse, cause) = stuck(text).unwrap();
    assert_eq!((excuse, cause.reason), (Excuse::UserForgotten, Reason::UserLimit));
    assert!(cause.text.starts_with("root.default has dropped its record of"), "{}", cause.text);
}

#[test]
fn a_master_that_hadoop_does_not_tell_of_an_end_is_explained() {
    let causes = (12_000..15_000).step_by(250).filter_map(|at| {
        stuck(&format!(
            r#"
            nodes = [{{}}]
            apps = [{{ stages = [{{ count = 20, duration = "1s" }}] }}]
            actions = [
                {{ at = "2s", silence = {{ node = "n1" }} }},
                {{ at = "2s", add_nodes = {{ memory = 4096 }} }},
                {{ at = "{at}ms", recover = {{ node = "n1" }} }},
            ]
            config.set = {{ "yarn.nm.liveness-monitor.expiry-interval-ms" = 3000 }}
            "#
        ))
    });
    let causes: Vec<_> = causes.map(|(excuse, cause)| (excuse, cause.reason)).collect();
    assert!(!causes.is_empty() && causes.iter().all(|&it| it == (Excuse::ReportDropped, Reason::LostReport)));
}

#[test]
fn an_inherited_task_that_ends_before_the_master_hears_of_it_is_not_waited_for() {
    for duration in (4500..8000).step_by(500) {
        let run = finished(&format!(
            r#"
            nodes = [{{}}]
            apps = [{{ am = {{ keep_containers = true }}, stages = [{{ count = 4, duration = "{duration}ms" }}] }}]
            actions = [{{ at = "6s", crash = {{ app = "app" }} }}, {{ at = "9200ms", restart = {{}} }}]
            config.set = {{ {RECOVERY} }}
            "#
        ));
        assert_eq!(run.world.summary(Stop::Ended).apps[0].status, "SUCCEEDED", "tasks of {duration} ms");
    }
}

#[test]
fn the_temporary_container_of_a_decrease_goes_with_its_attempt() {
    let actions = r#"
        { at = "4s", resize_container = { container = "1.1.2", memory = 1024 } },
        { at = "5s", crash = { app = "app" } }"#;
    assert_eq!(outcome(actions, r#""fair.root.default.weight" = 1"#).apps[0].status, "SUCCEEDED");
}

#[test]
fn a_count_of_running_applications_that_a_move_has_spoilt_is_shown_up() {
    let text = r#"
        nodes = [{}]
        apps = [{ name = "late", queue = "b", at = "15s" }, { name = "moved", queue = "b", stages = [{ duration = "3s" }] }]
        actions = [{ at = "3s", move = { app = "moved", queue = "root.default" } }]
        [config.set]
        "yarn.scheduler.capacity.root.queues" = "default,p"
        "yarn.scheduler.capacity.root.default.capacity" = 50
        "yarn.scheduler.capacity.root.p.capacity" = 50
        "yarn.scheduler.capacity.root.p.max-parallel-apps" = 1
        "yarn.scheduler.capacity.root.p.queues" = "b"
        "yarn.scheduler.capacity.root.p.b.capacity" = 100
    "#;
    let (excuse, cause) = stuck(text).unwrap();
    assert_eq!((excuse, cause.reason), (Excuse::Miscounted, Reason::MaxRunningApps));
    assert!(cause.text.contains("of root.p, but the true number is 0"), "{}", cause.text);
}

#[test]
fn a_scheduling_request_whose_container_was_lost_unseen_is_explained() {
    let causes = (2000..4000).step_by(250).filter_map(|at| {
        stuck(&format!(
            r#"
            nodes = [{{ memory = 1024 }}]
            apps = [{{ am = {{ heartbeat = "2s" }}, stages = [{{ duration = "1s", tags = ["t"] }}] }}]
            actions = [
                {{ at = "1500ms", add_nodes = {{}} }},
                {{ at = "{at}ms", remove_node = {{ node = "n2" }} }},
                {{ at = "9s", add_nodes = {{}} }},
            ]
            config.set = {{ "yarn.resourcemanager.placement-constraints.handler" = "scheduler" }}
            "#
        ))
    });
    let causes: Vec<_> = causes.map(|(excuse, cause)| (excuse, cause.reason)).collect();
    assert!(!causes.is_empty() && causes.iter().all(|&it| it == (Excuse::RequestDropped, Reason::LostRequest)));
}

#[test]
fn a_task_that_insists_on_a_host_takes_what_fifo_gives_it() {
    let text = r#"
        nodes = [{ count = 3 }]
        apps = [{ stages = [{ count = 12, duration = "1s", hosts = ["n1"], strict = true }] }]
        [config.set]
        "yarn.resourcemanager.scheduler.class" = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"
    "#;
    assert_eq!(finished(text).world.summary(Stop::Ended).apps[0].status, "SUCCEEDED");
}

#[test]
fn a_reservation_on_a_node_that_is_then_blacklisted_stands_for_ever() {
    let text = r#"
        nodes = [{}, { memory = 4096 }]
        apps = [{ stages = [{ count = 2, memory = "5 GB", duration = "20s" }] }]
        actions = [{ at = "4s", allocate = { app = "app", blacklist = ["n1"] } }, { at = "12s", add_nodes = {} }]
        [config.set]
        "yarn.scheduler.capacity.reservations-continue-look-all-nodes" = false
        "yarn.scheduler.capacity.root.default.user-limit-factor" = 2
    "#;
    let (excuse, cause) = stuck(text).unwrap();
    assert_eq!((excuse, cause.reason), (Excuse::ReservedOnBlacklisted, Reason::NodeReserved));
    assert!(finished(text).world.has_stalled());
}

//! Runs that once never ended, cut down from the seeds that found them.

use super::Audit;
use crate::scenario::Scenario;
use crate::sim::{Stop, Summary};

const RECOVERY: &str = "\"yarn.resourcemanager.recovery.enabled\" = true";

fn outcome(actions: &str, set: &str) -> Summary {
    let app = r#"am = { max_attempts = 2 }, stages = [{ count = 2, duration = "3s" }]"#;
    let text = format!("version = 1\nnodes = [{{}}]\napps = [{{ {app} }}]\nactions = [{actions}]\n[config.set]\n{set}");
    let mut audit = Audit::new(Scenario::parse("finding.toml", &text).unwrap());
    audit.finish().unwrap_or_else(|why| panic!("{why}\n{text}"));
    audit.world.summary(Stop::Ended)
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
    assert_eq!(Audit::new(Scenario::parse("finding.toml", text).unwrap()).finish(), Ok(()));
}

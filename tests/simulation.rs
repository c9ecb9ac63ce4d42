//! The public Rust API.

use std::time::Duration;

use yarn_playground::{Scenario, Simulation, Stop};

/// The limit on masters lets only the first application start.
fn two_apps(am_percent: f32) -> Simulation {
    let text = format!(
        r#"
        version = 1
        nodes = [{{ count = 1, memory = "8 GB" }}]
        apps = [{{ name = "etl", count = 2, stages = [{{ count = 1, duration = "60s" }}] }}]
        config.set = {{ "yarn.scheduler.capacity.maximum-am-resource-percent" = {am_percent} }}
        "#
    );
    Simulation::new(Scenario::parse("two.toml", &text).unwrap()).unwrap()
}

#[test]
fn stepping_ends_where_running_does() {
    let mut stepped = two_apps(0.1);
    let mut events = Vec::new();
    loop {
        let step = stepped.step();
        if step.is_empty() {
            break;
        }
        events.extend(step);
    }
    let summary = two_apps(0.1).run_until(Duration::from_secs(3600));
    assert_eq!(summary.stopped, Stop::Ended);
    assert_eq!(serde_json::to_value(stepped.summary()).unwrap(), serde_json::to_value(&summary).unwrap());
    assert!(events.is_sorted_by_key(|event| event.time_ms));
    assert_eq!(events.iter().filter(|event| event.fact == "allocated").count() as u64, summary.containers);
    let first = events.iter().find(|event| event.name == "submitApplication").unwrap();
    assert_eq!(first.app.as_deref(), Some("etl-1"));
}

#[test]
fn reasons_name_the_limit_and_its_setting() {
    let mut simulation = two_apps(0.1);
    simulation.run_until(Duration::from_secs(30));
    let reasons = simulation.reasons("etl-2").unwrap();
    assert_eq!(reasons[0].code, "am-limit");
    assert!(
        reasons[0].settings.iter().any(|(key, value)| key.ends_with("maximum-am-resource-percent") && value == "0.1")
    );
    assert_eq!(simulation.reasons("etl-1"), Some(Vec::new()));
    assert_eq!(simulation.reasons("nobody"), None);
}

#[test]
fn a_comparison_shows_who_gains() {
    let figures = two_apps(0.1).compare(&two_apps(0.5), 3, Duration::from_secs(3600)).unwrap();
    let wait = figures.iter().find(|it| (it.scope, &*it.name, it.measure) == ("app", "etl-2", "wait_ms")).unwrap();
    assert!(wait.baseline.unwrap() > 60_000.0 && wait.other.unwrap() < 5_000.0, "{wait:?}");
    assert!(wait.is_significant);
}

mod configuration;
mod export;
mod losses;
mod pasted;
mod printouts;
mod recordings;
mod releases;
mod repairs;
mod sharing;

use std::sync::Arc;

use super::{File, Imported, import};
use crate::scenario::{Configuration, FileSpec, Plan, Scenario};
use crate::sim::{Metrics, Stop, World};

/// `C.` stands for Capacity's prefix.
fn long(text: &str) -> String {
    text.replace("C.", crate::config::CAPACITY)
}

/// A `<configuration>` of `key=value` pairs that `;` separates, with the first on line 2.
fn xml(pairs: &str) -> String {
    let property = |pair: &str| {
        let (key, value) = pair.trim_start().split_once('=').unwrap();
        format!("  <property><name>{}</name><value>{value}</value></property>\n", long(key))
    };
    format!("<configuration>\n{}</configuration>\n", pairs.split(';').map(property).collect::<String>())
}

const TWO_QUEUES: &str = "C.root.queues=web,batch; C.root.web.capacity=30; C.root.batch.capacity=70";

/// Named `f1`, `f2` and so on, so that no name can give a kind away.
fn files(texts: &[&str]) -> Vec<File> {
    (1..).zip(texts).map(|(number, text)| (format!("f{number}"), long(text))).collect()
}

fn load(texts: &[&str]) -> Imported {
    load_onto(texts, None)
}

/// Also checks that the scenario survives being saved.
fn load_onto(texts: &[&str], current: Option<&Scenario>) -> Imported {
    let imported = import(&files(texts), current).unwrap_or_else(|rejected| panic!("{}", rejected.problems));
    assert_eq!(Scenario::parse("saved.toml", &imported.scenario.to_toml()).unwrap(), imported.scenario);
    imported
}

fn refusal(texts: &[&str]) -> String {
    import(&files(texts), None).unwrap_err().problems.to_string().replace(crate::config::CAPACITY, "C.")
}

fn on_screen() -> Scenario {
    let text = r#"
        version = 1
        config.set = { "C.root.queues" = "etl,ml", "C.root.etl.capacity" = 60, "C.root.ml.capacity" = 40 }
        nodes = [{ count = 3, memory = "16 GB" }]
        apps = [
            { name = "a", user = "ann", queue = "etl", stages = [{ count = 2, memory = 2048, duration = "5s" }] },
            { name = "b", user = "bob", queue = "ml", stages = [{ count = 2, duration = "5s" }] },
        ]"#;
    Scenario::parse("screen.toml", &long(text)).unwrap()
}

fn key(scenario: &Scenario, key: &str) -> Option<String> {
    Configuration::of(scenario).unwrap().get(&long(key))
}

fn run(scenario: &Scenario) -> (World, Metrics) {
    let (mut world, mut metrics) = (World::new(Arc::new(Plan::new(scenario.clone()).unwrap())), Metrics::default());
    world.run(3_600_000, |world| metrics.observe(world));
    metrics.catch_up(&world);
    (world, metrics)
}

/// The queue of each application, all of which must succeed.
fn queues_used(scenario: &Scenario) -> Vec<String> {
    let apps = run(scenario).0.summary(Stop::Ended).apps;
    assert!(apps.iter().all(|app| app.status == "SUCCEEDED"), "{apps:?}");
    apps.iter().map(|app| app.queue.to_string()).collect()
}

/// Each group's count, rack, megabytes and vcores.
fn nodes(scenario: &Scenario) -> Vec<(u32, &str, i64, u32)> {
    scenario.nodes.iter().map(|spec| (spec.count, spec.rack.as_str(), spec.memory.0, spec.vcores)).collect()
}

use std::collections::BTreeMap;
use std::sync::Arc;

use super::series::MAX_POINTS;
use super::usage::MAX_SPANS;
use super::*;
use crate::scenario::{Plan, Scenario};

const HOUR: Millis = 3_600_000;

fn world(text: &str) -> World {
    World::new(Arc::new(Plan::new(Scenario::parse("test.toml", text).unwrap()).unwrap()))
}

fn measure(text: &str) -> Metrics {
    let mut world = world(text);
    let mut metrics = Metrics::default();
    world.run(100 * HOUR, |world| metrics.observe(world));
    metrics.catch_up(&world);
    metrics
}

#[test]
fn work_is_what_the_scheduler_holds_after_every_step_of_every_example() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let mut world = world(&std::fs::read_to_string(&path).unwrap());
        let mut metrics = Metrics::default();
        let (mut by_app, mut by_queue) = (BTreeMap::<AppId, Work>::new(), BTreeMap::<Text, Work>::new());
        let (mut holders, mut then) = (Vec::<(AppId, Text, Amount)>::new(), 0);
        let mut count = |world: &World| {
            for (app, queue, held) in holders.drain(..) {
                *by_app.entry(app).or_default() += Work::of(held, world.now - then);
                *by_queue.entry(queue).or_default() += Work::of(held, world.now - then);
            }
            let apps = world.rm.scheduler.cluster.apps.values().filter(|app| !app.attempt.live.is_empty());
            holders.extend(apps.map(|app| (app.id, world.rm.apps[&app.id].queue.clone(), app.attempt.used.into())));
            then = world.now;
        };
        world.run(HOUR / 4, |world| {
            metrics.observe(world);
            count(world);
        });
        count(&world);
        metrics.catch_up(&world);
        assert!(metrics.work().mb_seconds() > 0.0, "{path:?}");
        for app in metrics.apps() {
            assert_eq!(app.work, by_app.get(&app.id).copied().unwrap_or_default(), "{path:?}: {}", app.name);
        }
        for (queue, work) in metrics.work_by_queue() {
            assert_eq!(work, by_queue.get(queue).copied().unwrap_or_default(), "{path:?}: {queue}");
        }
    }
}

#[test]
fn a_small_run_shows_each_container_and_the_queues_demand() {
    let metrics = measure(
        r#"version = 1
        nodes = [{ memory = "5 GB" }]
        apps = [{ name = "etl", stages = [{ count = 3, memory = "2 GB", duration = "10s" }] }]"#,
    );
    let spans: Vec<_> = metrics.spans().iter().map(|span| (&*span.node, span.size.memory, span.is_am)).collect();
    assert_eq!(spans[..4], [("n1", 1024, true), ("n1", 2048, false), ("n1", 2048, false), ("n1", 2048, false)]);
    assert!(metrics.spans()[3].start >= metrics.spans()[1].end.unwrap(), "the third task waits for room");
    let queue = metrics.queues().find(|queue| &*queue.path == "root.default").unwrap();
    let full = queue.points.iter().find(|point| point.used.memory == 5120).unwrap();
    assert_eq!((full.pending.memory, full.guaranteed.memory, full.max.memory), (2048, 5120, 5120));
    assert_eq!(metrics.cluster().last().unwrap().used, Amount::default());
    assert_eq!(metrics.omissions(), None);
}

#[test]
fn a_long_run_is_thinned_and_capped_but_counted_in_full() {
    let metrics = measure(
        r#"version = 1
        nodes = [{ memory = "400 GB", vcores = 400 }]
        apps = [{ stages = [{ count = 50100, duration = "1s" }] }]
        config.set = { "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments" = 200, "yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments" = 200 }"#,
    );
    assert!(metrics.resolution() > 100 && metrics.cluster().len() as u64 <= MAX_POINTS);
    assert_eq!(metrics.spans().len(), MAX_SPANS);
    assert!(metrics.omissions().unwrap().starts_with("Only the first 50000 of 50"));
    let shown = metrics.spans().iter().map(|span| Work::of(span.size, span.end.unwrap_or(metrics.now) - span.start));
    assert!(metrics.work().mb_seconds() >= shown.sum::<Work>().mb_seconds() + 100.0 * 1024.0);
}

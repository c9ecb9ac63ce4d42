//! After "Nothing could change any more", running on changes nothing.

use std::sync::Arc;

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::{SEEDS, random_faults, report, seeds};
use crate::config::CAPACITY;
use crate::model::Millis;
use crate::scenario::samples::{self, Dice};
use crate::scenario::{Duration, Plan, Scenario, Span};
use crate::sim::{Stop, World};

const HOUR: Millis = 3_600_000;

/// The keys that make something happen after a long wait, each with values that are longer than the usual ones.
fn slow_timers(dice: &mut Dice) -> String {
    let monitor = "yarn.resourcemanager.monitor.capacity.preemption.";
    let options: [(&str, &[&str]); 15] = [
        ("yarn.nm.liveness-monitor.expiry-interval-ms", &["50000", "600000"]),
        ("yarn.am.liveness-monitor.expiry-interval-ms", &["80000", "600000"]),
        ("yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", &["65000", "600000"]),
        ("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", &["0", "90000"]),
        ("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", &["500", "3000"]),
        (&format!("{monitor}monitoring_interval"), &["3000", "70000"]),
        (&format!("{monitor}max_wait_before_kill"), &["15000", "120000"]),
        (&format!("{monitor}natural_termination_factor"), &["0.2"]),
        (&format!("{monitor}preemption-to-balance-queue-after-satisfied.enabled"), &["true"]),
        (&format!("{monitor}select_based_on_reserved_containers"), &["true"]),
        (&format!("{CAPACITY}rack-locality-additional-delay"), &["100"]),
        ("yarn.scheduler.fair.waitTimeBeforeKill", &["15000", "120000"]),
        ("yarn.scheduler.fair.update-interval-ms", &["2000", "70000"]),
        ("yarn.scheduler.fair.locality.threshold.node", &["1"]),
        ("yarn.scheduler.fair.locality.threshold.rack", &["1"]),
    ];
    options.iter().map(|(key, values)| dice.maybe(2, key, values)).collect()
}

/// The faults of `random_faults`, but nothing comes to the rescue, many tasks never end, and the timers are slow.
fn draw(seed: u64) -> Scenario {
    let mut scenario = random_faults::draw(seed);
    let dice = &mut samples::Dice(Pcg32::seed_from_u64(seed ^ 0x57A1));
    scenario.actions.retain(|action| action.at.0 < random_faults::FAULTS_END);
    for app in &mut scenario.apps {
        app.am.heartbeat = dice.one_in(8).then(|| Span(dice.pick(&[20_000, 81_000])));
        for stage in app.stages.iter_mut().filter(|_| dice.one_in(2)) {
            stage.duration = Duration(None);
        }
    }
    let keys = format!("version = 1\n[config.set]\n{}", slow_timers(dice));
    scenario.override_keys(Scenario::parse("timers.toml", &keys).unwrap().config.set);
    scenario
}

/// The applications, their attempts and containers, and the nodes. Reservations are left out: Capacity lets a starving
/// request reserve more nodes than it needs at ever longer intervals, which takes days on a large cluster.
fn outcome(world: &World) -> String {
    let summary = world.summary(Stop::Stalled);
    let attempts = world.rm.apps.values().flat_map(|app| &app.attempts).map(|attempt| attempt.state);
    let live = world.rm.scheduler.cluster.apps.values().flat_map(|app| app.attempt.live.values());
    let containers: Vec<_> = live.map(|container| (container.id, container.state, container.size)).collect();
    let nodes: Vec<_> = world.rm.nodes.values().map(|node| node.state).collect();
    let attempts: Vec<_> = attempts.collect();
    format!("{:?}", (summary.containers, summary.apps, summary.refusals, attempts, containers, nodes))
}

/// Runs until the verdict, and then on; returns whether there was that verdict.
fn check(world: &mut World) -> Result<bool, String> {
    if world.run(2 * HOUR, |_| {}) != Stop::Stalled {
        return Ok(false);
    }
    let before = outcome(world);
    let mut later = world.clone();
    let until = world.now + HOUR / 2;
    while later.next_time() <= until {
        later.step_batch(until);
    }
    let after = outcome(&later);
    if after == before { Ok(true) } else { Err(format!("it has stalled at\n  {before}\nand goes on to\n  {after}")) }
}

fn world_of(scenario: Scenario) -> World {
    World::new(Arc::new(Plan::new(scenario).unwrap_or_else(|problems| panic!("{problems}"))))
}

#[test]
fn nothing_changes_after_a_run_has_stalled() {
    let mut failures = Vec::new();
    let mut stalled = 0;
    for seed in seeds() {
        let mut world = world_of(draw(seed));
        match check(&mut world) {
            Ok(has_stalled) => stalled += usize::from(has_stalled),
            Err(why) => failures.push(report("nothing_changes_after", seed, &world, &why)),
        }
    }
    println!("{stalled} runs stalled");
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    assert!(seeds() != SEEDS || stalled * 2 > SEEDS.count(), "only {stalled} runs stalled");
}

/// The one node with room is offered once a second, so a delay of as many offers as there are nodes is a long one.
#[test]
fn a_run_has_not_stalled_while_a_request_counts_off_a_delay() {
    let delays = [
        r#""yarn.scheduler.capacity.node-locality-delay" = 100"#,
        r#""yarn.scheduler.fair.locality.threshold.node" = 1, "yarn.scheduler.fair.locality.threshold.rack" = 1,
            "fair.queueMaxAMShareDefault" = -1"#,
    ];
    for keys in delays {
        let text = format!(
            r#"version = 1
            nodes = [{{ count = 100, memory = 1024 }}, {{ memory = 1024 }}]
            config.set = {{ {} }}
            [[apps]]
            name = "fills"
            am.unmanaged = true
            stages = [{{ count = 100, duration = "forever" }}]
            [[apps]]
            name = "prefers"
            at = "30s"
            am.unmanaged = true
            stages = [{{ hosts = ["n1"], duration = "forever" }}]"#,
            keys.replace('\n', "")
        );
        let mut world = world_of(Scenario::parse("delay.toml", &text).unwrap());
        assert_eq!(check(&mut world), Ok(true), "{keys}");
        assert_eq!(world.containers_allocated(), 101, "{keys}");
    }
}

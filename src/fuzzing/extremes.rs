//! Zero, negative, huge and non-numeric values, in each place that takes a number.

use std::panic::catch_unwind;
use std::sync::Arc;

use crate::config::{CAPACITY, queue_settings, site_keys};
use crate::model::Millis;
use crate::scenario::{Plan, Scenario};
use crate::sim::{RunState, World};

const VALUES: [&str; 5] = ["0", "-1", "1", "2147483647", "9223372036854775807"];
const WEEK: Millis = 7 * 24 * 3_600_000;
/// A week of one node's heartbeats takes ten times as many.
const MOST_STEPS: u64 = 180_000;

/// The scenario's refusal, if it has one. Otherwise it must come to a stop, without going through its idle days.
fn refusal(text: &str) -> Option<String> {
    let plan = match Scenario::parse("odd.toml", text).and_then(Plan::new) {
        Ok(plan) => plan,
        Err(problems) => return Some(problems.to_string()),
    };
    let (mut world, mut run_state) = (World::new(Arc::new(plan)), RunState::default());
    let mut stop = None;
    while stop.is_none() && run_state.steps < MOST_STEPS {
        stop = world.batch_towards(WEEK, &mut run_state, |_| {});
    }
    assert!(stop.is_some(), "still running at {} ms", world.now);
    for cause in world.jobs.iter().take(5).flat_map(|job| crate::why::of_job(&world, job)) {
        crate::text::Words::new(&world).cause(cause);
    }
    None
}

/// Each is a name for the failure, and a scenario.
fn check(cases: impl Iterator<Item = (String, String)>) {
    let is_sound = |text: &str| catch_unwind(|| refusal(text)).is_ok_and(|why| why.is_none_or(is_located));
    let failed: Vec<_> = cases.filter(|(_, text)| !is_sound(text)).map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

/// A key that the file does not have is named without a line.
fn is_located(refusal: String) -> bool {
    refusal.starts_with("odd.toml:") || refusal.starts_with("yarn.")
}

#[test]
fn an_expiry_that_no_master_could_outlast_is_refused() {
    let key = "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms";
    let with = |ms| refusal(&format!("version = 1\nnodes = [{{}}]\napps = [{{}}]\nconfig.set = {{ '{key}' = {ms} }}"));
    let why = "masters would expire after 999 ms, and a node takes 1000 ms to report one as started";
    assert_eq!(with(999), Some(format!("odd.toml:4: {key}: {why}")));
    assert_eq!(with(1000), None);
}

#[test]
fn every_numeric_setting_is_refused_with_its_place_or_runs_to_a_stop() {
    let fair_elements = "weight maxRunningApps maxAMShare minSharePreemptionTimeout fairSharePreemptionTimeout \
        fairSharePreemptionThreshold";
    let monitor = "yarn.resourcemanager.monitor.capacity.preemption.";
    let preempting = format!(
        "'yarn.resourcemanager.scheduler.monitor.enable' = true\n'{monitor}intra-queue-preemption.enabled' = true"
    );
    let keys = site_keys().iter().map(|key| key.name.clone());
    let keys = keys.chain(queue_settings().iter().map(|key| format!("{CAPACITY}root.default.{}", key.name)));
    let keys = keys.chain(fair_elements.split_whitespace().map(|name| format!("fair.root.default.{name}")));
    let scenario = |key: &str, value: &str| {
        let is_fair = key.contains("fair.") && !key.starts_with(CAPACITY) || key.contains("increment");
        let base =
            if is_fair { "'fair.root.b.weight' = 1\n'yarn.scheduler.fair.preemption' = true" } else { &preempting };
        let apps = "apps = [{ count = 2, stages = [{ count = 3, memory = 3000, duration = '2d' }] }]";
        format!("version = 1\nnodes = [{{ count = 2 }}]\n{apps}\n[config.set]\n{base}\n'{key}' = '{value}'")
    };
    let is_numeric = |key: &String| {
        let plan = Scenario::parse("odd.toml", &scenario(key, "ten")).and_then(Plan::new);
        plan.is_err_and(|why| why.to_string().contains(&format!("{key}: `ten`")))
    };
    let keys: Vec<_> = keys.filter(is_numeric).collect();
    assert!(keys.len() > 50, "{keys:#?}");
    check(keys.iter().flat_map(|key| VALUES.map(|value| (format!("{key} = {value}"), scenario(key, value)))));
}

#[test]
fn every_number_in_a_scenario_is_refused_with_its_place_or_runs_to_a_stop() {
    let text = "
        version = 1
        seed = 1
        clock = '22:30'
        knobs = [{ path = 'nodes.1.count', values = '1..9:2' }]
        expect = [{ ends_by = '06:00:10' }]
        nodes = [{ count = 2, first = 1, memory = 8192, vcores = 8 }]
        [[apps]]
        name = 'a'
        at = '1ms'
        count = 1
        every = '1ms'
        priority = 1
        am = { memory = 1024, vcores = 1, heartbeat = '1000ms', max_attempts = 2, linger = '1ms' }
        stages = [{ count = 2, memory = 1024, vcores = 1, duration = '100000000ms' }]
        [[apps]]
        name = 'b'
        after = ['a']
        framework = 'spark'
        executors = { memory = 1024, cores = 1, min = 1, max = 2, idle_timeout = '1ms' }
        stages = [{ count = 2, duration = '9000ms' }]
        [[actions]]
        at = '9000ms'
        after_calls = 1
        set_priority = { app = 'a', priority = 1 }
        [[actions]]
        at = '9s'
        resize_node = { node = 'n1', memory = 4096, vcores = 4 }
        [[actions]]
        at = '9s'
        resize_container = { container = '1.1.2', memory = 2048, vcores = 1 }
        [[actions]]
        at = '9s'
        allocate = { app = 'a', ask = [{ count = 1, memory = 1024, vcores = 1, priority = 7 }] }";
    check_every_number(text);
}

#[test]
fn every_number_of_draining_lifetimes_passes_and_plans_is_refused_or_runs_to_a_stop() {
    let text = "
        version = 1
        nodes = [{ count = 3 }]
        apps = [
            { name = 'a', queue = 'root.plan', lifetime = '90s', stages = [{ duration = '5m' }] },
            { name = 'b', queue = 'root.plan', reservation = 'r', at = '11s', stages = [{ duration = '5m' }] },
        ]
        [[actions]]
        [actions.reserve]
        name = 'r'
        queue = 'root.plan'
        arrival = '10s'
        deadline = '70s'
        stages = [{ count = 4, gang = 2, memory = 1024, vcores = 1, duration = '30s' }]
        [[actions]]
        at = '20s'
        decommission = { nodes = ['n1..n2'], timeout = '30s' }
        [[actions]]
        at = '25s'
        decommission = { node = 'n3' }
        [config.set]
        'yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs' = '60'
        'yarn.resourcemanager.decommissioning-nodes-watcher.poll-interval-secs' = '20'
        'yarn.resourcemanager.application-timeouts.monitor.interval-ms' = '3000'
        'yarn.resourcemanager.reservation-system.enable' = true
        'yarn.resourcemanager.reservation-system.planfollower.time-step' = '1000'
        'yarn.resourcemanager.reservation-system.smoothness-factor' = '10'
        'yarn.scheduler.capacity.schedule-asynchronously.enable' = true
        'yarn.scheduler.capacity.schedule-asynchronously.maximum-pending-backlogs' = '100'
        'yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms' = '5'
        'yarn.scheduler.capacity.root.queues' = 'plan'
        'yarn.scheduler.capacity.root.plan.capacity' = '100'
        'yarn.scheduler.capacity.root.plan.reservable' = true
        'yarn.scheduler.capacity.root.plan.reservation-window' = '86400000'
        'yarn.scheduler.capacity.root.plan.reservation-enforcement-window' = '3600000'
        'yarn.scheduler.capacity.root.plan.average-capacity' = '100'
        'yarn.scheduler.capacity.root.plan.instantaneous-max-capacity' = '100'
        'yarn.scheduler.capacity.root.plan.maximum-application-lifetime' = '600'
        'yarn.scheduler.capacity.root.plan.default-application-lifetime' = '300'";
    check_every_number(text);
}

/// Replaces each run of digits in a sound scenario with each extreme.
fn check_every_number(text: &str) {
    assert_eq!(refusal(text), None);
    let pieces: Vec<_> = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let numbers = (0..pieces.len()).filter(|&index| pieces[index][0].is_ascii_digit());
    check(numbers.flat_map(|index| {
        let [before, after] =
            [&pieces[..index], &pieces[index + 1..]].map(|it| String::from_utf8(it.concat()).unwrap());
        let line = before.lines().last().unwrap_or_default().trim().to_owned();
        VALUES.iter().chain(&["ten"]).map(move |value| (format!("{line}{value}"), format!("{before}{value}{after}")))
    }));
}

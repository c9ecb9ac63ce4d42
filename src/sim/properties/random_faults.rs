//! A sample scenario made short, with faults of every kind, and after them room for all.

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use crate::config::CAPACITY;
use crate::model::Millis;
use crate::scenario::samples::{self, Dice, LEAVES};
use crate::scenario::{Duration, Mistake, Scenario, Span};

/// Every node has recovered by then.
pub const FAULTS_END: Millis = 16_000;
/// What is still waiting then gets nodes so large that no share of the cluster can hold it back.
const ROOM_COMES: Millis = 26_000;

const MONITOR: &str = "yarn.resourcemanager.monitor.capacity.preemption.";

struct ScenarioFacts {
    apps: u32,
    nodes: u32,
    has_label: bool,
    is_fair: bool,
    is_capacity: bool,
}

fn settings(dice: &mut Dice) -> String {
    let options: [(u32, &str, &[&str]); 15] = [
        (1, "yarn.nm.liveness-monitor.expiry-interval-ms", &["3000", "6000"]),
        (1, "yarn.am.liveness-monitor.expiry-interval-ms", &["3000", "6000"]),
        (1, "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", &["3000", "6000"]),
        (1, "yarn.resourcemanager.am.max-attempts", &["2", "4"]),
        (1, "yarn.resourcemanager.recovery.enabled", &["true", "true", "true", "false"]),
        (6, "yarn.resourcemanager.work-preserving-recovery.enabled", &["false"]),
        (1, "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", &["0", "2000"]),
        (2, "yarn.cluster.max-application-priority", &["5"]),
        (1, &format!("{MONITOR}monitoring_interval"), &["1000"]),
        (1, &format!("{MONITOR}max_wait_before_kill"), &["1000"]),
        (1, &format!("{MONITOR}total_preemption_per_round"), &["1"]),
        (1, &format!("{MONITOR}natural_termination_factor"), &["1"]),
        (2, &format!("{MONITOR}intra-queue-preemption.enabled"), &["true"]),
        (3, "yarn.scheduler.fair.preemption", &["true"]),
        (1, "yarn.scheduler.fair.waitTimeBeforeKill", &["1000"]),
    ];
    options.iter().map(|(odds, key, values)| dice.maybe(*odds, key, values)).collect()
}

/// Who may use how much, as `[config.set]` lines.
fn shares(dice: &mut Dice, is_fair: bool) -> String {
    if is_fair {
        return dice.maybe(1, "fair.root.a.weight", &["0.5", "4"])
            + &dice.maybe(2, "fair.root.p.maxRunningApps", &["1", "3"])
            + &dice.maybe(2, "fair.root.p.b.minResources", &["4096 mb, 2 vcores"])
            + &dice.maybe(1, "fair.defaultMinSharePreemptionTimeout", &["1"])
            + &dice.maybe(1, "fair.defaultFairSharePreemptionTimeout", &["1", "3"]);
    }
    let [b, c] = dice.pick(&[["50", "50"], ["20", "50"], ["1w", "1w"], ["2w", "3w"]]);
    let state = dice.pick(&["RUNNING", "RUNNING", "RUNNING", "STOPPED"]);
    let keys = [("p.b.capacity", b), ("p.c.capacity", c), ("p.c.state", state)];
    keys.iter().map(|(key, value)| format!("\"{CAPACITY}root.{key}\" = \"{value}\"\n")).collect()
}

/// What follows `at` in one action; `index` makes the name of a new application unique.
fn fault(dice: &mut Dice, facts: &ScenarioFacts, index: u32) -> String {
    let app = format!("app = \"j{}\"", dice.below(facts.apps));
    let node = format!("node = \"n{}\"", 1 + dice.below(facts.nodes));
    let container = format!("\"{}.1.{}\"", 1 + dice.below(facts.apps), 2 + dice.below(2));
    let memory = dice.pick(&[1024, 2048, 4096, 8192]);
    let queue = dice.pick(&LEAVES);
    match dice.below(28) {
        0 => format!("submit = {{ name = \"late{index}\", queue = \"{queue}\", stages = [{{ duration = \"1s\" }}] }}"),
        1 => format!("kill = {{ {app} }}"),
        2..5 => {
            let fault = dice.one_in(5);
            let old = dice.one_in(5);
            format!("move = {{ {app}, queue = \"{queue}\", fault = {fault}, hadoop_2_6 = {old} }}")
        }
        5 => format!("set_priority = {{ {app}, priority = {} }}", dice.below(7)),
        6 | 7 => format!("crash = {{ {app} }}"),
        8 => format!("hang = {{ {app} }}"),
        9 => format!("fail_launch = {{ {app} }}"),
        // Each has its own priority: Hadoop overfills a node if the size of an ask that it has reserved for shrinks.
        10 => format!("allocate = {{ {app}, ask = [{{ count = 2, memory = {memory}, priority = 7{index} }}] }}"),
        11 => format!("allocate = {{ {app}, release = [{container}], blacklist = [\"n1\"] }}"),
        12 => format!("finish = {{ {app} }}"),
        13 => format!("query_container = {{ container = {container} }}"),
        14 => format!("stop_container = {{ container = {container} }}"),
        15 | 16 => format!("resize_container = {{ container = {container}, memory = {memory} }}"),
        17 => "add_nodes = { rack = \"/r1\" }".into(),
        18 => format!("remove_node = {{ {node} }}"),
        19 => format!("resize_node = {{ {node}, memory = {memory}, vcores = 4 }}"),
        20 | 21 if facts.has_label => format!("label_node = {{ {node}{} }}", dice.pick(&["", ", label = \"x\""])),
        20 => format!("heartbeat = {{ {node} }}"),
        21 | 22 => format!("unhealthy = {{ {node} }}"),
        23 => format!("silence = {{ {node} }}"),
        24 => format!("recover = {{ {node} }}"),
        25 => format!("[actions.refresh_queues.set]\n{}", shares(dice, facts.is_fair)),
        _ => "restart = {}".into(),
    }
}

fn actions(dice: &mut Dice, facts: &ScenarioFacts) -> String {
    let action = |at: Millis, kind: &str| format!("[[actions]]\nat = \"{at}ms\"\n{kind}\n");
    let mut text = String::new();
    let mut at = 0;
    for index in 0..dice.below(9) {
        // Faults that come close together meet in states that last only a moment.
        at = if dice.one_in(3) { at + dice.below(300) } else { dice.below(FAULTS_END as u32 - 3000) };
        text += &action(at.into(), &fault(dice, facts, index));
    }
    text.extend((1..=facts.nodes).map(|node| action(FAULTS_END, &format!("recover = {{ node = \"n{node}\" }}"))));
    let room = "add_nodes = { count = 1, memory = \"256 GB\", vcores = 256";
    text += &action(ROOM_COMES, &format!("{room} }}"));
    if facts.has_label {
        text += &action(ROOM_COMES, &format!("{room}, label = \"x\" }}"));
    }
    if facts.is_fair {
        let lifted = LEAVES.map(|leaf| format!("\"fair.{leaf}.maxResources\" = \"100%\"")).join("\n");
        text += &action(ROOM_COMES, &format!("[actions.refresh_queues.set]\n{lifted}"));
    } else if facts.is_capacity && text.contains("move =") {
        // A move leaves the counts for this limit wrong, and what it holds back then waits for a refresh.
        let lifted =
            ["user.ann"].iter().chain(&LEAVES).map(|who| format!("\"{CAPACITY}{who}.max-parallel-apps\" = 99\n"));
        text += &action(ROOM_COMES, &format!("[actions.refresh_queues.set]\n{}", lifted.collect::<String>()));
    }
    text
}

pub fn draw(seed: u64) -> Scenario {
    let parse = |text: &str| Scenario::parse("faults.toml", text).unwrap_or_else(|why| panic!("{why}\n{text}"));
    let mut scenario = parse(&samples::case(seed).text);
    let dice = &mut Dice(Pcg32::seed_from_u64(!seed));
    if scenario.nodes.is_empty() {
        scenario.nodes = parse("version = 1\n[[nodes]]").nodes;
    }
    for app in &mut scenario.apps {
        app.at = Span(app.at.0 / 3);
        app.am.keep_containers = dice.one_in(2);
        app.am.unmanaged = dice.one_in(12);
        let mistakes = [Mistake::KeepsSatisfiedRequests, Mistake::KeepsSurplusContainers, Mistake::SkipsUnregister];
        app.am.mistake = dice.one_in(10).then(|| dice.pick(&mistakes));
        for stage in app.stages.iter_mut() {
            stage.duration = Duration(Some(dice.pick(&[500, 2000, 4000, 7000])));
        }
    }
    let keys = || scenario.config.set.keys();
    let is_fair = keys().any(|key| key.starts_with("fair."));
    let is_capacity = keys().any(|it| it.starts_with(CAPACITY));
    let apps = scenario.apps.len() as u32;
    let nodes = scenario.nodes.len() as u32;
    let facts = ScenarioFacts { apps, nodes, has_label: !scenario.labels.is_empty(), is_fair, is_capacity };
    let mut keys = settings(dice);
    if is_capacity {
        keys += &dice.maybe(3, "yarn.resourcemanager.scheduler.monitor.enable", &["true"]);
    }
    if is_fair || (is_capacity && dice.one_in(2)) {
        // Shares that do not add up are for a refresh to refuse.
        keys += &shares(dice, is_fair).replace("\"20\"", "\"50\"");
    }
    let added = parse(&format!("version = 1\n[config.set]\n{keys}{}", actions(dice, &facts)));
    scenario.override_keys(added.config.set);
    scenario.actions = added.actions;
    super::random_mechanisms::add(&mut scenario, seed);
    scenario
}

//! A world that skips must be, field for field, the world that does not.

use std::fmt::Write;
use std::sync::Arc;

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

use crate::model::Millis;
use crate::scenario::{Plan, Scenario};
use crate::sim::timers::Timers;
use crate::sim::{Metrics, Stop, World};
use crate::why::Waits;

const MINUTE: Millis = 60_000;

fn world(name: &str, text: &str) -> World {
    let plan = Scenario::parse(name, text).and_then(Plan::new).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
    World::new(Arc::new(plan))
}

struct Run {
    world: World,
    metrics: Metrics,
    steps: u64,
}

impl Run {
    fn new(mut world: World, skips: bool) -> Self {
        if !skips {
            world.idle_detector.next_check = Millis::MAX;
            world.sleep.begins = Millis::MAX;
        }
        Self { world, metrics: Metrics::default(), steps: 0 }
    }

    fn until(&mut self, time: Millis) -> Stop {
        let stop = self.world.run(time, |world| {
            assert!(world.now <= time);
            self.metrics.observe(world);
            self.steps += 1;
        });
        self.metrics.catch_up(&self.world);
        stop
    }

    /// Has the run watched for a moment, as a reader of the page does between two seeks.
    fn glance(&mut self) {
        self.world.watch(true);
        self.until(self.world.now + 300);
        self.world.watch(false);
    }

    /// The whole state, the timers in their order, the measurements, and all that a watcher would hear next.
    fn description(&self) -> String {
        let mut world = self.world.clone();
        let mut timers = std::mem::replace(&mut world.timers, Timers::new(1));
        let horizon = world.now + 4 * world.plan.settings.node_heartbeat;
        let soon = std::iter::from_fn(|| Some((Some(timers.next_time()).filter(|&it| it <= horizon)?, timers.pop()?)));
        let soon: Vec<_> = soon.collect();
        let later: Vec<_> = timers.besides_nodes().collect();
        world.idle_detector = Default::default();
        world.sleep = Default::default();
        let mut text = format!("{world:?} {soon:?} {later:?} {:?}", self.metrics);
        world = self.world.clone();
        world.watch(true);
        world.run(world.now + 1500, |_| {});
        write!(text, "{:?}", world.take_entries()).unwrap();
        text
    }
}

/// Compares at each of the `times`; returns the steps taken with skipping and without.
fn compare(name: &str, text: &str, times: impl IntoIterator<Item = Millis>) -> (u64, u64) {
    let world = world(name, text);
    let mut skipping = Run::new(world.clone(), true);
    let mut sending = Run::new(world, false);
    for time in times {
        if time % 3 == 1 && time > sending.world.now + 300 {
            skipping.glance();
            sending.glance();
        }
        let stop = sending.until(time);
        assert_eq!((skipping.until(time), skipping.world.now), (stop, sending.world.now), "{name} by {time}\n{text}");
        let skipped = skipping.description();
        let sent = sending.description();
        if let Some(at) = skipped.bytes().zip(sent.bytes()).position(|(a, b)| a != b) {
            let around =
                |all: &str| String::from_utf8_lossy(&all.as_bytes()[at.saturating_sub(400)..at + 1]).into_owned();
            panic!("{name} by {time}\n{text}\nskipped: {}\n\nsent: {}", around(&skipped), around(&sent));
        }
        assert_eq!(skipped.len(), sent.len(), "{name} by {time}\n{text}");
        if stop != Stop::Time {
            break;
        }
    }
    (skipping.steps, sending.steps)
}

/// Each one's name and text.
fn examples_and_incidents() -> impl Iterator<Item = (String, String)> {
    let folders = ["examples", "incidents"].map(|folder| format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
    let paths = folders.into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|it| it.unwrap().path());
    let scenarios = paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    scenarios.map(|path| (path.to_string_lossy().into_owned(), std::fs::read_to_string(&path).unwrap()))
}

#[test]
fn skipping_changes_nothing_in_any_example_or_incident() {
    for (name, text) in examples_and_incidents() {
        compare(&name, &text, [19_000, 47_123, 3 * MINUTE, 70 * MINUTE]);
    }
}

#[test]
fn nor_does_watching() {
    for (name, text) in examples_and_incidents() {
        let [mut watched, mut unwatched] = [(); 2].map(|()| Run::new(world(&name, &text), false));
        for time in [19_000, 47_123, 3 * MINUTE] {
            watched.world.watch(true);
            let stop = watched.until(time);
            watched.world.take_entries();
            watched.world.watch(false);
            assert_eq!(unwatched.until(time), stop, "{name} by {time}");
            assert!(watched.description() == unwatched.description(), "{name} by {time}");
            if stop != Stop::Time {
                break;
            }
        }
    }
}

/// A later call soon covers up a missed one here, so the drawn scenarios compare too seldom to notice.
#[test]
fn skipping_changes_nothing_just_after_a_resize_or_a_release() {
    let work = "[[nodes]]
        count = 6
        [[apps]]
        am = { heartbeat = '2s' }
        stages = [{ count = 2, duration = '1m' }]
        [[apps]]
        name = 'spark'
        framework = 'spark'
        executors = { idle_timeout = '2s' }
        stages = [{ count = 6, duration = '3s' }, { duration = '1m' }]
        [[actions]]
        at = '7s'
        resize_container = { container = '1.1.2', memory = '3 GB' }";
    for scheduler in [FIFO, CAPACITY] {
        compare("rare.toml", &format!("version = 1\n{scheduler}\n{work}"), (9000..18_000).step_by(300));
    }
}

#[test]
fn skipping_changes_nothing_with_prompt_heartbeats_early_reduces_and_memory_kills() {
    let work = "[[nodes]]
        count = 3
        [[apps]]
        framework = 'mapreduce'
        slow_start = 0.1
        stages = [{ count = 9, memory = '5 GB', duration = '100s' }, { count = 9, memory = '2 GB', duration = '7s' }]
        [[apps]]
        name = 'greedy'
        am.uses.virtual = '3 GB'
        [[apps]]
        name = 'leaky'
        at = '20s'
        stages = [{ count = 2, duration = '1m', uses.physical = '1.5 GB' }]
        [[actions]]
        at = '150s'
        silence = { node = 'n2' }";
    for scheduler in [FIFO, CAPACITY, FAIR] {
        let text = format!("version = 1\nout_of_band_heartbeats = true\n{scheduler}\n{work}");
        compare("frameworks.toml", &text, (1..40).map(|step| step * step * 1301));
    }
    for seed in 0..12 {
        let text = format!("out_of_band_heartbeats = true\n{}", crate::scenario::samples::case(seed).text);
        compare("drawn.toml", &text, [13_000, 27_001, 61_000, 30 * MINUTE]);
    }
}

#[test]
fn skipping_changes_nothing_with_threads_draining_lifetimes_and_plans() {
    let is_wanted = |text: &String| {
        ["asynchronously", "continuous", "multi-node", "decommission", "reservable"]
            .iter()
            .any(|word| text.contains(word))
    };
    let drawn = (0..).map(|seed| crate::sim::properties::random_faults::draw(seed).to_toml());
    for text in drawn.filter(is_wanted).take(30) {
        compare("drawn.toml", &text, [13_000, 27_001, 61_000, 5 * MINUTE]);
    }
}

#[test]
fn passes_that_can_change_nothing_are_not_made() {
    let steps = |length: &str| {
        let stages = format!("[{{ count = 20, duration = '{length}' }}]");
        let text = format!("version = 1\nhadoop = '3.5'\nnodes = [{{ count = 2 }}]\napps = [{{ stages = {stages} }}]");
        let mut run = Run::new(world("passes.toml", &text), true);
        assert_eq!(run.until(600 * MINUTE), Stop::Ended);
        run.steps
    };
    let (short, long) = (steps("2m"), steps("4h"));
    assert!(long < short * 2 && short < 5000, "{short} and {long} steps");
}

#[test]
fn sleeping_nodes_change_no_history_of_waits() {
    for (name, text) in examples_and_incidents() {
        let [sleeping, awake] = [0, Millis::MAX].map(|begins| {
            let mut world = world(&name, &text);
            let mut waits = Waits::default();
            world.sleep.begins = begins;
            world.run(MINUTE / 2, |world| waits.observe(world));
            world.jobs.iter().flat_map(|job| job.app).flat_map(|app| waits.intervals(app, MINUTE)).collect::<Vec<_>>()
        });
        assert_eq!(sleeping, awake, "{name}");
    }
}

#[test]
fn nodes_without_news_cost_nothing_while_others_are_busy() {
    for scheduler in [FIFO, CAPACITY, FAIR] {
        let steps = |nodes: u32| {
            let apps = "[[apps]]\nat = '5s'\ncount = 40\nevery = '1s'\nstages = [{ count = 2, duration = '3s' }]";
            let text = format!("version = 1\n{scheduler}\n[[nodes]]\ncount = {nodes}\n{apps}");
            let mut run = Run::new(world("busy.toml", &text), true);
            run.until(4000);
            run.steps = 0;
            assert_eq!(run.until(10 * MINUTE), Stop::Ended);
            run.steps
        };
        let few = steps(50);
        let many = steps(500);
        assert!(many < few * 3 / 2, "{few} and {many} steps with {scheduler}");
    }
}

#[test]
fn a_wait_costs_the_same_however_long_it_is_even_with_nodes_reserved() {
    for scheduler in [FIFO, CAPACITY, FAIR] {
        let steps = |duration: &str| {
            let stages = format!("[{{ count = 12, memory = \"3 GB\", duration = \"{duration}\" }}]");
            let text = format!("version = 1\n{scheduler}\n[[nodes]]\ncount = 4\n[[apps]]\nstages = {stages}");
            let mut run = Run::new(world("wait.toml", &text), true);
            assert_eq!(run.until(1 << 40), Stop::Ended);
            run.steps
        };
        let hour = steps("1h");
        let year = steps("365d");
        assert!(year < hour + 100 && hour < 3000, "{hour} and {year} steps with {scheduler}");
    }
}

#[test]
fn a_timer_of_one_millisecond_is_skipped_too() {
    let timers = [
        (FAIR, "'yarn.scheduler.fair.update-interval-ms' = 1"),
        (
            CAPACITY,
            "'yarn.resourcemanager.scheduler.monitor.enable' = true
            'yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval' = 1",
        ),
    ];
    for (scheduler, timer) in timers {
        let later = "[[apps]]\nname = 'later'\nat = '55s'";
        let text = format!("version = 1\n{scheduler}{timer}\n[[nodes]]\n[[apps]]\nam = {{ linger = '1h' }}\n{later}");
        let (skipping, sending) = compare("timer.toml", &text, [50_000]);
        assert!(skipping * 2 < sending, "{skipping} of {sending} steps with {timer}");
    }
}

#[test]
fn no_timer_keeps_idle_time_from_being_skipped() {
    let expiry = "'yarn.am.liveness-monitor.expiry-interval-ms'";
    let cases = [
        // With this many seeds, one node's heartbeats fall on the timer's firings.
        (format!("{CAPACITY}{expiry} = 45\n'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms' = 60"), 1, 0..40),
        (format!("{CAPACITY}{expiry} = 21"), 0, 0..1),
        (format!("{FAIR}'yarn.scheduler.fair.update-interval-ms' = 25001"), 1, 0..1),
    ];
    for (config, nodes, seeds) in cases {
        for seed in seeds {
            let nodes = "[[nodes]]\n".repeat(nodes);
            let text = format!("version = 1\nseed = {seed}\n{config}\n{nodes}[[apps]]\nat = '1h'");
            let (skipping, sending) = compare("timer.toml", &text, [if seed == 0 { 100_000 } else { 5000 }]);
            assert!(skipping * 2 < sending, "{skipping} of {sending} steps with {text}");
        }
    }
}

const FIFO: &str = r#"
[config.set]
"yarn.resourcemanager.scheduler.class" = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"
"#;

const CAPACITY: &str = r#"
[config.set]
"yarn.scheduler.capacity.root.queues" = "default,b"
"yarn.scheduler.capacity.root.default.capacity" = 60
"yarn.scheduler.capacity.root.default.user-limit-factor" = 2
"yarn.scheduler.capacity.root.b.capacity" = 40
"yarn.scheduler.capacity.root.b.priority" = 1
"yarn.scheduler.capacity.maximum-am-resource-percent" = 0.5
"#;

const FAIR: &str = r#"
[[config.files]]
name = "fair-scheduler.xml"
text = """<allocations>
  <queue name="default"/>
  <queue name="b">
    <minResources>6144 mb, 2 vcores</minResources>
    <minSharePreemptionTimeout>70</minSharePreemptionTimeout>
    <fairSharePreemptionTimeout>40</fairSharePreemptionTimeout>
  </queue>
</allocations>"""
[config.set]
"#;

/// Each is set in one scenario of three.
const SETTINGS: &[&str] = &[
    r#""yarn.resourcemanager.nodemanagers.heartbeat-interval-ms" = 1500"#,
    r#""yarn.nm.liveness-monitor.expiry-interval-ms" = 50000"#,
    r#""yarn.am.liveness-monitor.expiry-interval-ms" = 80000"#,
    r#""yarn.resourcemanager.rm.container-allocation.expiry-interval-ms" = 65000"#,
    r#""yarn.resourcemanager.recovery.enabled" = true"#,
    r#""yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms" = 45000"#,
];
/// Each is set in one busy scenario of two, as are the scheduler's own.
const BUSY_SETTINGS: &[&str] = &[
    r#""yarn.nm.liveness-monitor.expiry-interval-ms" = 9000"#,
    r#""yarn.am.liveness-monitor.expiry-interval-ms" = 15000"#,
    r#""yarn.resourcemanager.recovery.enabled" = true"#,
    r#""yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms" = 3000"#,
    r#""yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill" = 3000"#,
    r#""yarn.scheduler.fair.waitTimeBeforeKill" = 3000"#,
];
const CAPACITY_SETTINGS: &[&str] = &[
    r#""yarn.resourcemanager.scheduler.monitor.enable" = true"#,
    r#""yarn.scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.enabled" = true"#,
    r#""yarn.scheduler.capacity.root.ordering-policy" = "priority-utilization""#,
    r#""yarn.scheduler.capacity.root.default.ordering-policy" = "fair""#,
    r#""yarn.scheduler.capacity.root.default.minimum-user-limit-percent" = 30"#,
    r#""yarn.scheduler.capacity.reservations-continue-look-all-nodes" = false"#,
    r#""yarn.node-labels.enabled" = true"#,
];
const FAIR_SETTINGS: &[&str] = &[
    r#""yarn.scheduler.fair.preemption" = true"#,
    r#""yarn.scheduler.fair.preemption.cluster-utilization-threshold" = 0.3"#,
    r#""yarn.scheduler.fair.update-interval-ms" = 2000"#,
    "\"yarn.scheduler.fair.locality.threshold.node\" = 1\n\"yarn.scheduler.fair.locality.threshold.rack\" = 1",
];

const LABELS: &str = r#"
"yarn.scheduler.capacity.root.default.accessible-node-labels" = "spare"
"yarn.scheduler.capacity.root.b.accessible-node-labels" = "gpu,spare"
"yarn.scheduler.capacity.root.b.accessible-node-labels.gpu.capacity" = 100
"yarn.scheduler.capacity.root.b.accessible-node-labels.spare.capacity" = 100
[labels]
spare = { exclusive = false }
[[nodes]]
first = 101
count = 2
label = "gpu"
[[nodes]]
first = 103
count = 2
label = "spare"
[[apps]]
name = "labelled"
queue = "b"
at = "20s"
label = "gpu"
stages = [{ count = 9, memory = "3 GB", duration = "12s" }]
"#;

/// Busy scenarios have their times on multiples of this, so that many fall together.
const TICK: u32 = 50;

struct Dice(Pcg32);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn app(&mut self, number: u32, queues: &[&str]) -> String {
        let queue = self.pick(queues);
        let user = self.pick(&["ann", "bo"]);
        let at = self.below(200_000);
        let am = self.pick(&[
            "",
            "",
            "heartbeat = \"3s\"",
            "heartbeat = \"700ms\", linger = \"50s\"",
            "unmanaged = true",
            "by_hand = true",
            "keep_containers = true, max_attempts = 3",
            "mistake = \"keeps-surplus-containers\"",
        ]);
        let count = 1 + self.below(14);
        let gigabytes = 1 + self.below(6);
        let seconds = 5 + self.below(150);
        let stage = format!("count = {count}, duration = \"{seconds}s\"");
        let work = if am.starts_with("by_hand") {
            String::new()
        } else if self.below(5) == 0 {
            format!(
                "framework = \"spark\"\nexecutors = {{ idle_timeout = \"25s\" }}\nstages = [{{ {stage} }}, {{ duration = \"90s\" }}]"
            )
        } else {
            let place = self.pick(&["", "", ", hosts = [\"n1\"]", ", hosts = [\"n2\"], strict = true"]);
            format!("stages = [{{ {stage}, memory = \"{gigabytes} GB\"{place} }}]")
        };
        format!(
            "[[apps]]\nname = \"a{number}\"\nqueue = \"{queue}\"\nuser = \"{user}\"\nat = \"{at}ms\"\nam = {{ {am} }}\n{work}\n"
        )
    }

    fn action(&mut self) -> String {
        let kind = match self.below(8) {
            0 => "restart = {}".into(),
            1..4 => format!("{} = {{ app = \"a{}\" }}", self.pick(&["kill", "crash", "hang"]), self.below(2)),
            _ => {
                let kind = self.pick(&["silence", "recover", "unhealthy", "remove_node", "heartbeat"]);
                format!("{kind} = {{ node = \"n{}\" }}", 1 + self.below(2))
            }
        };
        format!("[[actions]]\nat = \"{}ms\"\n{kind}\n", self.below(500_000))
    }

    fn scheduler(&mut self) -> (&'static str, &'static [&'static str], &'static [&'static str]) {
        match self.below(7) {
            0 => (FIFO, &[], &["default"]),
            1..4 => (CAPACITY, CAPACITY_SETTINGS, &["default", "b"]),
            _ => (FAIR, FAIR_SETTINGS, &["default", "b", "dynamic"]),
        }
    }

    /// A few nodes, and long stretches in which nothing happens.
    fn quiet_scenario(&mut self, seed: u64) -> String {
        let (base, settings, queues) = self.scheduler();
        let mut text = format!("version = 1\nseed = {seed}\n{base}");
        text.extend(SETTINGS.iter().chain(settings).filter(|_| self.below(3) == 0).map(|line| format!("{line}\n")));
        text.extend((1..3).map(|rack| format!("[[nodes]]\ncount = {}\nrack = \"/r{rack}\"\n", 1 + self.below(3))));
        text.extend((0..2 + self.below(3)).map(|number| self.app(number, queues)));
        text.extend((0..self.below(4)).map(|_| self.action()));
        text
    }

    fn busy_app(&mut self, number: u32, queues: &[&str]) -> String {
        let queue = self.pick(queues);
        let user = self.pick(&["ann", "bo", "cy"]);
        let at = TICK * self.below(1 + 200 * number);
        let am = self.pick(&["", "", "", "heartbeat = '250ms'", "heartbeat = '2s'", "keep_containers = true"]);
        let stage = format!("count = {}, duration = '{}ms'", 1 + self.below(40), TICK * (20 + self.below(600)));
        let size = format!("memory = '{} GB'", 1 + self.below(5));
        let work = match self.below(4) {
            0 => format!(
                "framework = 'spark'\nexecutors = {{ idle_timeout = '4s' }}\nstages = [{{ {stage} }}, {{ duration = '9s' }}]"
            ),
            1 => format!("framework = 'mapreduce'\nstages = [{{ {stage}, {size} }}, {{ duration = '5s' }}]"),
            _ => format!("stages = [{{ {stage}, {size} }}]"),
        };
        format!(
            "[[apps]]\nname = 'a{number}'\nqueue = '{queue}'\nuser = '{user}'\nat = '{at}ms'\nam = {{ {am} }}\n{work}\n"
        )
    }

    fn busy_action(&mut self) -> String {
        let app = format!("app = 'a{}'", self.below(3));
        let node = format!("node = 'n{}'", 1 + self.below(6));
        let container = format!("container = '{}.1.{}'", 1 + self.below(3), 2 + self.below(4));
        let kind = match self.below(12) {
            0 => "restart = {}".into(),
            1 => format!("add_nodes = {{ count = {} }}", 1 + self.below(3)),
            2 => format!("resize_node = {{ {node}, memory = '{} GB', vcores = 8 }}", 2 + self.below(14)),
            3 => format!("allocate = {{ {app}, blacklist = ['n{}', '/r2'] }}", 1 + self.below(6)),
            4 => format!("stop_container = {{ {container} }}"),
            5 => format!("resize_container = {{ {container}, memory = '{} GB' }}", 1 + self.below(5)),
            6 | 7 => format!("{} = {{ {app} }}", self.pick(&["kill", "crash", "hang", "fail_launch"])),
            _ => format!(
                "{} = {{ {node} }}",
                self.pick(&["silence", "recover", "unhealthy", "remove_node", "heartbeat"])
            ),
        };
        format!("[[actions]]\nat = '{}ms'\nafter_calls = {}\n{kind}\n", TICK * self.below(1600), self.below(3))
    }

    /// More nodes, of which some have news at almost any time. Short intervals put many calls into one instant.
    fn busy_scenario(&mut self, seed: u64) -> String {
        let (base, settings, queues) = self.scheduler();
        let heartbeat = [1000, 1000, 1000, 500, 250, TICK][self.below(6) as usize];
        let base = base.replace("Timeout>70<", "Timeout>7<").replace("Timeout>40<", "Timeout>4<");
        let mut text = format!("version = 1\nseed = {seed}\n{base}");
        text += &format!("'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms' = {heartbeat}\n");
        text.extend(
            BUSY_SETTINGS.iter().chain(settings).filter(|_| self.below(2) == 0).map(|line| format!("{line}\n")),
        );
        if text.contains("yarn.node-labels.enabled") {
            text += LABELS;
        }
        let most_nodes = 2 + heartbeat / 100;
        for (rack, first) in [(1, 1), (2, 201)] {
            text += &format!("[[nodes]]\nfirst = {first}\ncount = {}\nrack = '/r{rack}'\n", 6 + self.below(most_nodes));
        }
        text.extend((0..3 + self.below(6)).map(|number| self.busy_app(number, queues)));
        text.extend((0..self.below(7)).map(|_| self.busy_action()));
        text
    }
}

/// Set `IDLE_SEEDS` for a longer search.
fn seeds(by_default: u64) -> std::ops::Range<u64> {
    0..std::env::var("IDLE_SEEDS").map_or(by_default, |seeds| seeds.parse().unwrap())
}

#[test]
fn skipping_changes_nothing_in_quiet_drawn_scenarios() {
    let mut skipping = 0;
    let mut sending = 0;
    for seed in seeds(20) {
        let mut dice = Dice(Pcg32::seed_from_u64(seed));
        let text = dice.quiet_scenario(seed);
        let times = [0, 3, 6, 25].map(|minutes| minutes * MINUTE + Millis::from(dice.below(180_000)));
        let steps = compare(&format!("seed-{seed}.toml"), &text, times);
        skipping += steps.0;
        sending += steps.1;
    }
    assert!(skipping * 2 < sending, "{skipping} steps of {sending} were still taken");
}

#[test]
fn skipping_changes_nothing_in_busy_drawn_scenarios() {
    let mut skipping = 0;
    let mut sending = 0;
    for seed in seeds(20) {
        let mut dice = Dice(Pcg32::seed_from_u64(seed));
        let text = dice.busy_scenario(seed);
        let times = [0, 20, 40, 60, 100].map(|seconds| seconds * 1000 + Millis::from(dice.below(20_000)));
        let steps = compare(&format!("seed-{seed}.toml"), &text, times);
        skipping += steps.0;
        sending += steps.1;
    }
    assert!(skipping * 3 < sending * 2, "{skipping} steps of {sending} were still taken");
}

//! Small scenarios in which something is likely to wait.

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

use crate::model::Millis;

pub const LEAVES: [&str; 3] = ["root.a", "root.p.b", "root.p.c"];
pub const USERS: [&str; 2] = ["ann", "bob"];

pub struct Case {
    pub text: String,
    pub moment: Millis,
}

pub struct Dice(pub Pcg32);

impl Dice {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// A line of `[config.set]`, one time in `odds`.
    pub fn maybe(&mut self, odds: u32, key: &str, values: &[&str]) -> String {
        if self.one_in(odds) { format!("\"{key}\" = \"{}\"\n", self.pick(values)) } else { String::new() }
    }
}

fn capacity(dice: &mut Dice, has_label: bool) -> String {
    let mut set = String::new();
    let mut key =
        |odds, key: &str, values: &[&str]| set += &dice.maybe(odds, &format!("yarn.scheduler.capacity.{key}"), values);
    for (name, value) in [("queues", "a,p"), ("p.queues", "b,c"), ("a.capacity", "40"), ("p.capacity", "60")] {
        key(1, &format!("root.{name}"), &[value]);
    }
    key(1, "root.p.b.capacity", &["50"]);
    key(1, "root.p.c.capacity", &["50"]);
    key(1, "maximum-am-resource-percent", &["0.1", "0.3", "0.6", "1"]);
    key(4, "resource-calculator", &["org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"]);
    key(4, "root.p.maximum-capacity", &["60", "75"]);
    key(10, "user.ann.max-parallel-apps", &["1"]);
    key(8, "reservations-continue-look-all-nodes", &["false"]);
    for leaf in LEAVES {
        key(3, &format!("{leaf}.maximum-capacity"), &["50", "70"]);
        key(2, &format!("{leaf}.user-limit-factor"), &["0.5", "2", "10"]);
        key(4, &format!("{leaf}.minimum-user-limit-percent"), &["25", "50"]);
        key(8, &format!("{leaf}.max-parallel-apps"), &["1", "2"]);
        key(20, &format!("{leaf}.maximum-applications"), &["1"]);
        key(5, &format!("{leaf}.ordering-policy"), &["fair"]);
    }
    if has_label {
        key(2, "root.a.accessible-node-labels.x.capacity", &["100"]);
    }
    set + &dice.maybe(5, "yarn.resourcemanager.scheduler.monitor.enable", &["true"])
        + &dice.maybe(
            1,
            "yarn.resourcemanager.placement-constraints.handler",
            &["scheduler", "scheduler", "placement-processor", "disabled"],
        )
}

fn fair(dice: &mut Dice) -> String {
    let mut set = dice.maybe(4, "fair.root.p.maxResources", &["50%"])
        + &dice.maybe(8, "fair.user.ann.maxRunningApps", &["1"])
        + &dice.maybe(8, "fair.root.p.maxRunningApps", &["1", "2"])
        + &dice.maybe(4, "fair.defaultQueueSchedulingPolicy", &["drf"])
        + &dice.maybe(3, "yarn.scheduler.fair.assignmultiple", &["true"])
        + &dice.maybe(4, "yarn.scheduler.fair.preemption", &["true"])
        + &dice.maybe(2, "fair.defaultFairSharePreemptionTimeout", &["5"]);
    for leaf in LEAVES {
        set += &dice.maybe(1, &format!("fair.{leaf}.weight"), &["1", "1", "3"]);
        set +=
            &dice.maybe(3, &format!("fair.{leaf}.maxResources"), &["4096 mb, 8 vcores", "16384 mb, 3 vcores", "40%"]);
        set += &dice.maybe(3, &format!("fair.{leaf}.maxAMShare"), &["0.1", "0.3", "-1"]);
        set += &dice.maybe(6, &format!("fair.{leaf}.maxRunningApps"), &["1", "2"]);
    }
    set
}

fn app(dice: &mut Dice, number: u32, nodes: u32, has_label: bool) -> String {
    let (user, queue, at) = (dice.pick(&USERS), dice.pick(&LEAVES), dice.below(15));
    let mut text = format!("[[apps]]\nname = \"j{number}\"\nuser = \"{user}\"\nqueue = \"{queue}\"\nat = \"{at}s\"\n");
    text += &format!("am = {{ memory = {} }}\n", dice.pick(&[512, 1024, 1024, 2048, 3000]));
    if has_label && dice.one_in(3) {
        text += "label = \"x\"\n";
    }
    let is_spark = dice.one_in(12);
    if is_spark {
        text += &format!("framework = \"spark\"\nexecutors = {{ max = {} }}\n", 1 + dice.below(4));
    }
    for _ in 0..=u32::from(dice.one_in(4)) {
        let duration = dice.pick(&["forever", "forever", "10s", "40s"]);
        text += &format!("[[apps.stages]]\ncount = {}\nduration = \"{duration}\"\n", 1 + dice.below(6));
        if is_spark {
            continue;
        }
        let memory = if dice.one_in(25) { 9000 } else { dice.pick(&[700, 1024, 1024, 2048, 3072, 5000]) };
        text += &format!("memory = {memory}\nvcores = {}\n", dice.pick(&[1, 1, 1, 3]));
        match dice.below(12) {
            0 => text += "tags = [\"t\"]\nconstraint = \"notin,node,t\"\n",
            1 | 2 if nodes > 0 => text += &format!("hosts = [\"n1\"]\nstrict = {}\n", dice.one_in(2)),
            _ => {}
        }
    }
    text
}

pub fn case(seed: u64) -> Case {
    let dice = &mut Dice(Pcg32::seed_from_u64(seed));
    let (scheduler, nodes) = (dice.below(12), if dice.one_in(40) { 0 } else { 1 + dice.below(3) });
    let has_label = scheduler < 7 && dice.one_in(4);
    let mut text = format!("version = 1\nseed = {seed}\n[config.set]\n");
    text += &match scheduler {
        0..7 => capacity(dice, has_label),
        7..11 => fair(dice),
        _ => format!(
            "\"{}\" = \"{}\"\n",
            crate::config::SCHEDULER_CLASS,
            crate::scenario::Configuration::scheduler_class("fifo")
        ),
    };
    text += &dice.maybe(4, "yarn.scheduler.minimum-allocation-mb", &["512"]);
    for node in 0..nodes {
        let (memory, vcores) = (dice.pick(&[4096, 6500, 8192, 16384]), dice.pick(&[4, 8]));
        text += &format!("[[nodes]]\nrack = \"/r{}\"\nmemory = {memory}\nvcores = {vcores}\n", node % 2);
    }
    if has_label {
        text += &format!("[[nodes]]\nlabel = \"x\"\n[labels]\nx = {{ exclusive = {} }}\n", dice.one_in(2));
    }
    for number in 0..2 + dice.below(4) {
        text += &app(dice, number, nodes, has_label);
    }
    let action = match dice.below(16) {
        0 if nodes > 0 => "unhealthy = { node = \"n1\" }".into(),
        1 if nodes > 0 => "silence = { node = \"n1\" }".into(),
        2 => "hang = { app = \"j0\" }".into(),
        3 => "crash = { app = \"j0\" }".into(),
        4 | 5 => format!("move = {{ app = \"j1\", queue = \"{}\" }}", dice.pick(&LEAVES)),
        _ => String::new(),
    };
    if !action.is_empty() {
        text += &format!("[[actions]]\nat = \"{}s\"\n{action}\n", 15 + dice.below(5));
    }
    Case { text, moment: dice.pick(&[12_000, 25_000, 40_000, 70_000]) }
}

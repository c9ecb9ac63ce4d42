//! When containers are taken back: the keys of Fair's preemption, and of the monitor that does it for Capacity.

use std::collections::BTreeMap;

use super::SchedulerSettings;
use super::reader::Reader;
use crate::model::Millis;

const FAIR: &str = "yarn.scheduler.fair.";

#[derive(Clone, Debug)]
pub struct FairPreemption {
    /// Nothing is preempted unless more than this part of the cluster's memory or vcores is in use.
    pub utilization: f32,
    /// From being chosen to being killed.
    pub warning: Millis,
    /// How much longer a starved application is then left alone.
    pub pause: Millis,
    takes_masters: bool,
    takes_masters_in: BTreeMap<String, bool>,
}

/// How long a Fair queue puts up with being short. What it leaves open comes from its parent; a timeout that
/// nobody sets never ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub min_share_timeout: Option<Millis>,
    pub fair_share_timeout: Option<Millis>,
    pub fair_share_threshold: Option<f32>,
}

impl Tolerance {
    pub fn or(self, inherited: Self) -> Self {
        Self {
            min_share_timeout: self.min_share_timeout.or(inherited.min_share_timeout),
            fair_share_timeout: self.fair_share_timeout.or(inherited.fair_share_timeout),
            fair_share_threshold: self.fair_share_threshold.or(inherited.fair_share_threshold),
        }
    }

    /// The part of its fair share below which an application starves.
    pub fn fair_share_part(&self) -> f32 {
        self.fair_share_threshold.unwrap_or(0.5).clamp(0.0, 1.0)
    }

    /// `None` if it has no timeout.
    pub fn longest(&self) -> Option<Millis> {
        self.min_share_timeout.max(self.fair_share_timeout)
    }
}

impl FairPreemption {
    /// `None` while it is switched off. `tolerances` are those of the allocation file.
    pub(super) fn read(reader: &mut Reader, mut tolerances: impl Iterator<Item = Tolerance>) -> Option<Self> {
        let key = |name: &str| format!("{FAIR}{name}");
        let (switch, per_queue) = (key("preemption"), key("am.preemption."));
        if reader.flag(&switch) != Some(true) {
            let others = ["preemption.", "waitTimeBefore", "am.preemption"].map(key);
            warn_of_idle_keys(reader, &others, &switch);
            return None;
        }
        if tolerances.all(|tolerance| tolerance.longest().is_none()) {
            let why = "nothing is ever preempted, since the allocation file sets no timeout; \
                       add <defaultFairSharePreemptionTimeout> or <defaultMinSharePreemptionTimeout>";
            reader.warn(&switch, why);
        }
        let keys = reader.keys_under(&per_queue).into_iter();
        let by_queue = keys.map(|key| (key[per_queue.len()..].to_owned(), reader.flag(key).unwrap_or(true)));
        Some(Self {
            takes_masters_in: by_queue.collect(),
            takes_masters: reader.flag(&key("am.preemption")).unwrap_or(true),
            utilization: reader.float(&key("preemption.cluster-utilization-threshold")).unwrap_or(0.8),
            warning: reader.millis(&key("waitTimeBeforeKill")).unwrap_or(15_000),
            pause: reader.long(&key("waitTimeBeforeNextStarvationCheck")).map_or(10_000, |ms| ms.max(0) as Millis),
        })
    }

    pub fn takes_masters_in(&self, path: &str) -> bool {
        self.takes_masters_in.get(path).copied().unwrap_or(self.takes_masters)
    }
}

impl SchedulerSettings {
    /// The time between the rounds of Capacity's monitor.
    pub fn monitor_interval(&self) -> Option<Millis> {
        None
    }

    /// How long it can take, while nothing else changes, for preemption to kill a container.
    pub fn preemption_delay(&self) -> Millis {
        match self {
            Self::Fair(fair) => fair.preemption.as_ref().map_or(0, |preemption| {
                let tolerances = fair.queues.iter().map(|queue| queue.tolerance).chain([fair.default_tolerance]);
                let timeout = tolerances.filter_map(|tolerance| tolerance.longest()).max().unwrap_or(0);
                let parts = [timeout, preemption.warning, preemption.pause, preemption.warning, fair.update_interval];
                parts.into_iter().fold(0, Millis::saturating_add)
            }),
            Self::Capacity(_) | Self::Fifo => 0,
        }
    }
}

fn warn_of_idle_keys(reader: &mut Reader, prefixes: &[String], switch: &str) {
    for key in prefixes.iter().flat_map(|prefix| reader.keys_under(prefix)).collect::<Vec<_>>() {
        reader.text(key);
        reader.warn(key, format!("this has no effect unless {switch} is true"));
    }
}

//! Candidates for when the nodes are full: take room back, keep others from taking it all, or waste less of it.

use super::Direction::{Lower, Raise, Set};
use super::Proposal;
use super::candidates::FixCandidates;
use crate::config::{MONITOR_SWITCH, SchedulerSettings};
use crate::model::queue_path::upwards;
use crate::model::{Resource, ResourceCalculator};
use crate::scheduler::QueueDetail;
use crate::why::diagnosis::BlockedRequest;
use crate::why::settings::{
    AM_PERCENT, CALCULATOR, FAIR_PREEMPTION, INCREMENT, MIN_MEMORY, USER_FACTOR, USER_PERCENT, global,
};

/// The default of both the smallest container and Fair's increment, in megabytes.
const DEFAULT_STEP: i64 = 1024;

fn pair(key: impl Into<String>, value: impl ToString) -> (String, String) {
    (key.into(), value.to_string())
}

fn monitor(setting: &str) -> String {
    format!("yarn.resourcemanager.monitor.capacity.preemption.{setting}")
}

impl FixCandidates<'_> {
    pub(super) fn make_room(&mut self, blocked: &BlockedRequest) {
        self.round_less();
        let apps = self.world.rm.scheduler.cluster.apps.values().filter(|app| Some(app.id) != self.job.app);
        let largest =
            apps.max_by_key(|app| (app.attempt.used.memory(), app.id)).filter(|app| !app.attempt.live.is_empty());
        if let Some(rival) = largest.and_then(|app| self.world.rm.apps.get(&app.id)) {
            match self.world.rm.settings.scheduler {
                SchedulerSettings::Capacity(_) => self.preempt_under_capacity(&rival.queue),
                SchedulerSettings::Fair(_) => self.preempt_under_fair(&rival.queue),
                SchedulerSettings::Fifo => return,
            }
            self.restrain(&rival.queue, blocked);
            self.admit_fewer(blocked);
        }
        let cluster = &self.world.rm.scheduler.cluster;
        let lacks_only_vcores = cluster.nodes.values().any(|node| node.free().memory() >= blocked.need.memory());
        if lacks_only_vcores && self.keys.capacity().is_some_and(|it| it.calculator == ResourceCalculator::Dominant) {
            let class = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator";
            self.set(Proposal::IgnoreVcores, [pair(CALCULATOR, class)]);
        }
    }

    /// Smaller steps, if any request is rounded up.
    pub(super) fn round_less(&mut self) {
        let (settings, cluster) = (&self.world.rm.settings, &self.world.rm.scheduler.cluster);
        let (key, step) = match &settings.scheduler {
            SchedulerSettings::Fair(fair) => (INCREMENT, fair.increment.memory()),
            _ => (MIN_MEMORY, settings.resources.min.memory()),
        };
        let jobs = cluster.apps.keys().filter_map(|&id| self.world.job_of(id));
        let asked: Vec<_> = jobs.flat_map(crate::why::surprises::sizes).map(|(_, size)| size.memory()).collect();
        // Hadoop's default comes first, then ever finer steps.
        let finer = |step: i64| {
            let sizes = [1, 2, 4, 8, 32].map(|part| step.min(DEFAULT_STEP) / part);
            sizes.into_iter().filter(move |&size| size > 0 && size < step)
        };
        if step > 0 && asked.iter().any(|memory| memory % step != 0) {
            self.vary(Lower, key, "", finer(step));
        }
        if asked.iter().any(|&memory| memory < settings.resources.min.memory()) {
            self.vary(Lower, MIN_MEMORY, "", finer(settings.resources.min.memory()));
        }
    }

    fn is_on(&self, key: &str) -> bool {
        self.keys.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn preempt_under_capacity(&mut self, rival: &str) {
        let (queue, switch) = (self.queue.clone(), pair(MONITOR_SWITCH, true));
        if *queue == *rival {
            let percent = self.keys.user_percent(&queue).value.parse().unwrap_or(100.0);
            let within = [switch, pair(monitor("intra-queue-preemption.enabled"), true)];
            let divided = (percent > 50.0).then(|| pair(self.keys.of(&queue, USER_PERCENT), 50));
            self.set(Proposal::PreemptBetweenUsers(queue.clone()), within.clone().into_iter().chain(divided));
            let evenly = pair(self.keys.of(&queue, "ordering-policy"), "fair");
            self.set(Proposal::FairOrdering { queue: queue.clone(), with_preemption: false }, [evenly.clone()]);
            self.set(Proposal::FairOrdering { queue, with_preemption: true }, within.into_iter().chain([evenly]));
            return;
        } else if !self.is_on(MONITOR_SWITCH) {
            self.set(Proposal::EnablePreemption, [switch]);
            return;
        }
        let brakes =
            upwards(rival).map(|path| self.keys.of(path, "disable_preemption")).chain([monitor("observe_only")]);
        let brakes: Vec<_> = brakes.filter(|key| self.is_on(key)).map(|key| pair(key, false)).collect();
        self.set(Proposal::PreemptFrom(rival.into()), brakes);
        let eager =
            [("max_ignored_over_capacity", 0), ("natural_termination_factor", 1), ("total_preemption_per_round", 1)];
        self.set(Proposal::PreemptAtOnce, eager.map(|(key, value)| pair(monitor(key), value)));
        self.set(Proposal::PreemptForReservations, [pair(monitor("select_based_on_reserved_containers"), true)]);
        self.raise_weights(rival);
    }

    /// A weight, unlike a percentage, can grow without a decision on which sibling gives way. Those that count against
    /// the rival's are the weights below the queue where their paths part.
    fn raise_weights(&mut self, rival: &str) {
        let queue = self.queue.clone();
        for path in upwards(&queue).take_while(|path| !crate::scenario::is_within(rival, path)) {
            let key = self.keys.of(path, "capacity");
            let weight = self.keys.get(&key).and_then(|value| value.trim().strip_suffix('w')?.parse::<f64>().ok());
            let raised = weight
                .into_iter()
                .flat_map(|weight| [4.0, 16.0, 64.0].map(|factor| format!("{}w", weight.max(0.5) * factor)));
            self.vary(Raise, &key, path, raised);
        }
    }

    fn preempt_under_fair(&mut self, rival: &str) {
        let queue = self.queue.clone();
        let keys = upwards(&queue).map(|path| self.keys.of(path, "fairSharePreemptionTimeout"));
        let has_timeout =
            keys.chain(["fair.defaultFairSharePreemptionTimeout".into()]).any(|key| self.keys.get(&key).is_some());
        let timeout = pair(self.keys.of(&queue, "fairSharePreemptionTimeout"), 10);
        if !self.is_on(FAIR_PREEMPTION) || !has_timeout {
            let keys = [pair(FAIR_PREEMPTION, true)].into_iter().chain((!has_timeout).then_some(timeout));
            self.set(Proposal::EnablePreemptionFor(queue), keys);
            return;
        }
        let brakes = upwards(rival).map(|path| self.keys.of(path, "allowPreemptionFrom"));
        let brakes: Vec<_> = brakes.filter(|key| self.keys.get(key).is_some()).map(|key| pair(key, true)).collect();
        self.set(Proposal::PreemptFrom(rival.into()), brakes);
        let eager = [
            timeout,
            pair(self.keys.of(&queue, "fairSharePreemptionThreshold"), 1),
            pair(format!("{FAIR_PREEMPTION}.cluster-utilization-threshold"), 0),
        ];
        self.set(Proposal::PreemptAtOnceFor(queue.clone()), eager);
        // The weight that counts against the rival's is that of the queue where their paths part.
        let parting = upwards(&queue).take_while(|path| !crate::scenario::is_within(rival, path)).last();
        if let Some(path) = parting {
            let weight: f64 =
                self.keys.get(&self.keys.of(path, "weight")).and_then(|it| it.parse().ok()).unwrap_or(1.0);
            self.vary(Raise, &self.keys.of(path, "weight"), path, [2.0, 8.0].map(|factor| weight.max(0.5) * factor));
        }
    }

    /// Caps the queue of the largest holder, or its users if that is the job's own queue, so that room is left.
    fn restrain(&mut self, rival: &str, blocked: &BlockedRequest) {
        let Some(view) = self.keys.view(rival, blocked.label) else { return };
        let first_task = self.job.plan.stages.first().filter(|_| blocked.is_am).map_or(Resource::ZERO, |it| it.size);
        let wanted = blocked.need.times(blocked.count) + first_task;
        let caps = [view.used - wanted, view.used - wanted.times(2), view.used.multiply(0.5)];
        let caps: Vec<_> = caps.into_iter().filter(|cap| cap.memory() > 0).collect();
        let hundredths = |cap: &Resource, whole| (self.ratio(*cap, whole) * 100.0).floor();
        if *self.queue == *rival && !self.keys.is_fair() {
            let factors: Vec<_> =
                caps.iter().map(|cap| hundredths(cap, view.guaranteed) / 100.0).filter(|&it| it < 1.0).collect();
            self.vary(Lower, &self.keys.of(rival, USER_FACTOR), rival, factors);
        } else if *self.queue != *rival && self.keys.is_fair() {
            let percents: Vec<_> =
                caps.iter().map(|cap| hundredths(cap, self.world.rm.scheduler.cluster.size())).collect();
            self.vary(Lower, &self.keys.of(rival, "maxResources"), rival, percents.iter().map(|it| format!("{it}%")));
        } else if *self.queue != *rival
            && let Some(parent) = upwards(rival).nth(1).and_then(|path| self.keys.view(path, blocked.label))
        {
            let percents: Vec<_> =
                caps.iter().map(|cap| hundredths(&cap.componentwise_max(view.guaranteed), parent.max)).collect();
            self.vary(Lower, &self.keys.labelled(rival, blocked.label, "maximum-capacity"), rival, percents);
        }
    }

    /// Masters that fill the queue leave no room for the tasks that they are waiting for.
    fn admit_fewer(&mut self, blocked: &BlockedRequest) {
        let Some(view) = self.keys.view(&self.queue, blocked.label).filter(|_| !blocked.is_am) else { return };
        let (ams, setting) = match view.detail {
            QueueDetail::CapacityLeaf { am_used, .. } => (am_used, AM_PERCENT),
            QueueDetail::Fair { am_used: Some(used), .. } => (used, "maxAMShare"),
            _ => return,
        };
        if 2 * ams.memory() > view.used.memory() {
            self.vary(Lower, &self.keys.of(&view.path, setting), &view.path, [0.5, 0.25]);
        }
    }

    /// For a job that waits only for its turn.
    pub(super) fn serve_faster(&mut self) {
        if self.keys.is_fair() {
            self.vary(Set, "yarn.scheduler.fair.assignmultiple", "", [true]);
        } else if self.keys.capacity().is_some() {
            self.vary(Raise, &global("per-node-heartbeat.maximum-offswitch-assignments"), "", [10, 100]);
            let queue = self.queue.clone();
            self.set(
                Proposal::FairOrdering { queue: queue.clone(), with_preemption: false },
                [pair(self.keys.of(&queue, "ordering-policy"), "fair")],
            );
        }
    }
}

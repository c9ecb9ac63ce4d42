//! The tree of queues, with weights, limits and ACLs.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{ConversionLoss, Converter};
use crate::config::{Acl, FairPolicy, FairQueue, FairSize};

const TEMPLATE: &str = "auto-queue-creation-v2.leaf-template";

fn written(acl: &Acl) -> String {
    match acl {
        Acl::Everyone => "*".into(),
        Acl::Only { users, groups } => format!("{} {}", users.join(","), groups.join(",")),
    }
}

/// Fair's -1 is no limit.
fn am_share(queue: &FairQueue) -> f32 {
    if queue.max_am_share < 0.0 { 1.0 } else { queue.max_am_share }
}

fn ordering(queue: &FairQueue) -> &'static str {
    if queue.policy == FairPolicy::Fifo { "fifo" } else { "fair" }
}

impl Converter<'_> {
    pub(super) fn queues(&mut self) {
        let (fair, counts_vcores) = (self.fair, self.counts_vcores());
        self.set("maximum-am-resource-percent", am_share(&fair.undeclared));
        if fair.undeclared.max_running_apps != i32::MAX {
            self.set("max-parallel-apps", fair.undeclared.max_running_apps);
        }
        let mut children = IndexMap::<&str, Vec<&str>>::new();
        for (parent, name) in fair.queues.iter().filter_map(|queue| queue.path.rsplit_once('.')) {
            children.entry(parent).or_default().push(name);
        }
        // Each queue's maximum, as a part of the cluster. Parents come before their children.
        let mut maximums = FxHashMap::<&str, f64>::default();
        for queue in &fair.queues {
            let path = &*queue.path;
            if let Some(names) = children.get(path) {
                self.set(&format!("{path}.queues"), names.join(","));
            }
            let above = path.rsplit_once('.').map(|(parent, _)| maximums.get(parent).copied().unwrap_or(1.0));
            if above.is_some() {
                self.set(&format!("{path}.capacity"), format!("{}w", queue.weight));
            }
            maximums.insert(path, self.maximum(queue, above));
            if queue.is_leaf {
                self.leaf(queue)
            } else {
                self.parent(queue)
            }
            self.limits(queue);
            self.acls(queue);
            if counts_vcores && queue.policy == FairPolicy::Fair && self.is_written(queue, "schedulingPolicy") {
                self.lose(format!("fair.{path}.schedulingPolicy"), ConversionLoss::Policy);
            }
        }
    }

    fn is_written(&self, queue: &FairQueue, element: &str) -> bool {
        self.configuration.get(&format!("fair.{}.{element}", queue.path)).is_some()
    }

    /// Returns it as a part of the cluster. Capacity's is a part of the parent's, which is `above`; root has none.
    fn maximum(&mut self, queue: &FairQueue, above: Option<f64>) -> f64 {
        let key = match self.is_written(queue, "maxResources") {
            true => format!("fair.{}.maxResources", queue.path),
            false => "fair.queueMaxResourcesDefault".into(),
        };
        let parent = above.unwrap_or(1.0);
        let (memory, vcores) = match (queue.max, self.cluster) {
            (FairSize::OfCluster(parts), _) => (parts[0], parts[1]),
            (FairSize::Fixed(size), _) if size.memory() >= i32::MAX.into() && size.vcores() >= i32::MAX.into() => {
                return parent;
            }
            (FairSize::Fixed(size), Some(cluster)) => {
                (size.memory() as f64 / cluster.memory() as f64, size.vcores() as f64 / cluster.vcores().max(1) as f64)
            }
            (FairSize::Fixed(_), None) => {
                self.lose_once(key, ConversionLoss::FixedMaximum);
                return parent;
            }
        };
        let percent = if parent > 0.0 { ((memory / parent).min(1.0) * 10_000.0).round() / 100.0 } else { 100.0 };
        if above.is_none() {
            if memory.min(vcores) < 1.0 {
                self.lose_once(key, ConversionLoss::NoCounterpart);
            }
            return 1.0;
        }
        if let (FairSize::Fixed(_), Some(cluster)) = (queue.max, self.cluster) {
            self.lose_once(
                key.clone(),
                ConversionLoss::MaximumBecomesPart {
                    percent: (memory.min(1.0) * 10_000.0).round() / 100.0,
                    cluster_mb: cluster.memory(),
                },
            );
        }
        if vcores < memory.min(1.0) - 0.01 {
            self.lose_once(key, ConversionLoss::MaximumOfVcores);
        }
        if percent < 100.0 {
            self.set(&format!("{}.maximum-capacity", queue.path), percent);
        }
        memory.min(parent)
    }

    /// A default is lost once, however many queues have it.
    fn lose_once(&mut self, key: String, loss: ConversionLoss) {
        if key.starts_with("fair.root") || !self.conversion.lost.contains(&(key.clone(), loss.clone())) {
            self.lose(key, loss);
        }
    }

    fn leaf(&mut self, queue: &FairQueue) {
        let path = &queue.path;
        // Under Fair one user may fill the queue, which Capacity allows only when told to.
        self.set(&format!("{path}.user-limit-factor"), -1);
        self.set(&format!("{path}.ordering-policy"), ordering(queue));
        if self.fair.size_based_weight {
            self.set(&format!("{path}.ordering-policy.fair.enable-size-based-weight"), true);
        }
        if am_share(queue) != am_share(&self.fair.undeclared) {
            self.set(&format!("{path}.maximum-am-resource-percent"), am_share(queue));
        }
    }

    /// Fair can make a queue under any parent.
    fn parent(&mut self, queue: &FairQueue) {
        let (path, new) = (&queue.path, &self.fair.undeclared);
        self.set(&format!("{path}.auto-queue-creation-v2.enabled"), true);
        self.set(&format!("{path}.{TEMPLATE}.ordering-policy"), ordering(new));
        self.set(&format!("{path}.{TEMPLATE}.maximum-am-resource-percent"), am_share(new));
    }

    fn limits(&mut self, queue: &FairQueue) {
        let path = &queue.path;
        if queue.max_running_apps != self.fair.undeclared.max_running_apps {
            self.set(&format!("{path}.max-parallel-apps"), queue.max_running_apps);
        }
        // Capacity does not start on a queue that allows more than the cluster.
        if let Some(most) = queue.max_container.map(|most| most.componentwise_min(self.settings.resources.max)) {
            self.set(&format!("{path}.maximum-allocation-mb"), most.memory());
            self.set(&format!("{path}.maximum-allocation-vcores"), most.vcores());
        }
        if self.fair.preemption.is_some() && !queue.preemptable {
            self.set(&format!("{path}.disable_preemption"), true);
        }
    }

    /// Both schedulers open root to everybody, and the other queues to nobody more, unless they are told otherwise.
    fn acls(&mut self, queue: &FairQueue) {
        let usual = if &*queue.path == "root" { "*" } else { " " };
        for (name, acl) in
            [("acl_submit_applications", &queue.submitters), ("acl_administer_queue", &queue.administrators)]
        {
            if written(acl) != usual {
                self.set(&format!("{}.{name}", queue.path), written(acl));
            }
        }
    }
}

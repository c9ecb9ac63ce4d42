//! Capacity's answers to an [`Inquiry`](crate::scheduler::Inquiry). This module models nothing in Hadoop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::CapacityScheduler;
use super::commit::CommitKind;
use super::cs_queue::CsQueue;
use super::ordering_policy::SchedulableEntity;
use super::queue_capacities::SchedulingMode;
use super::queue_manager::ROOT;
use super::regular_container_allocator::{RequestCheck, ResourceLimits};
use crate::kernel::Kernel;
use crate::model::{AppId, Label, Limit, Resource, SchedulerRequestKey, Text, UserId};
use crate::scheduler::{Cluster, Exclusivity, Finding, PendingAsk, QueueId, SchedulerApplication, SchedulerNode};

/// The leaves that have been asked about. Working out a user's limit changes a queue, so that is done on a copy.
#[derive(Default)]
pub struct LeafCopies {
    leaves: FxHashMap<QueueId, LeafCopy>,
    /// How many runnable applications each user has in each leaf.
    running: Option<FxHashMap<(QueueId, UserId), usize>>,
}

struct LeafCopy {
    queue: CsQueue,
    pending: FxHashMap<AppId, SchedulableEntity>,
    non_runnable: FxHashMap<AppId, SchedulableEntity>,
}

impl CapacityScheduler {
    fn copy<'a>(&self, id: QueueId, copies: &'a mut LeafCopies) -> &'a mut LeafCopy {
        copies.leaves.entry(id).or_insert_with(|| {
            let leaf = self.queues[id].leaf();
            let mut pending: FxHashMap<_, _> = leaf.pending.iter().map(|&entry| (entry.app, entry)).collect();
            let mut non_runnable: FxHashMap<_, _> = leaf.non_runnable.iter().map(|&entry| (entry.app, entry)).collect();
            // A quirk can put an active attempt in a second list too. The attempt is offered nodes all the same.
            for active in &leaf.active {
                for list in [&mut pending, &mut non_runnable] {
                    if list.get(&active.app).is_some_and(|entry| entry.started == active.started) {
                        list.remove(&active.app);
                    }
                }
            }
            LeafCopy { queue: self.queues[id].clone(), pending, non_runnable }
        })
    }

    /// A limit on running applications that binds only because its count has gone wrong.
    fn miscount(&self, limit: &Limit, copies: &mut LeafCopies, cluster: &Cluster) -> Option<Finding> {
        let &Limit::MaxRunningApps { ref queue, user, running: counted, limit } = limit else { return None };
        let all = copies.running.get_or_insert_with(|| {
            let non_runnable = self.queues.iter().flat_map(|queue| &queue.leaf).flat_map(|leaf| &leaf.non_runnable);
            let non_runnable: FxHashSet<_> = non_runnable.map(|entry| entry.app).collect();
            let mut all = FxHashMap::default();
            for app in cluster.apps.values().filter(|app| !app.attempt.stopped && !non_runnable.contains(&app.id)) {
                *all.entry((app.queue, app.user)).or_default() += 1;
            }
            all
        });
        let counts = |&(leaf, owner): &(QueueId, UserId)| match user {
            Some(user) => owner == user,
            None => self.queues.upwards(leaf).any(|above| above.settings.path == *queue),
        };
        let running: usize = all.iter().filter(|(key, _)| counts(key)).map(|(_, count)| count).sum();
        ((running as i64) < limit.into()).then(|| Finding::Miscounted { queue: queue.clone(), user, counted, running })
    }

    /// The application's queue, if that is a plan's leaf which has had no resources yet. `set_entitlement` says why.
    pub fn unsized_plan_leaf(&self, app: &SchedulerApplication) -> Option<Text> {
        let leaf = &self.queues[app.queue];
        let plan = &self.queues[leaf.parent?];
        let [own, plans] = [leaf, plan].map(|queue| queue.partitions[Label::NONE].max);
        (plan.settings.creation.is_reservable && own.is_zero() && !plans.is_zero()).then(|| leaf.settings.path.clone())
    }

    pub fn admission_findings(
        &self,
        app: &SchedulerApplication,
        copies: &mut LeafCopies,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Vec<Finding> {
        let LeafCopy { pending, non_runnable, .. } = self.copy(app.queue, copies);
        let queue = &self.queues[app.queue];
        let Some(&SchedulableEntity { user, am_resource, label, .. }) =
            pending.get(&app.id).or(non_runnable.get(&app.id))
        else {
            return Vec::new();
        };
        let mut findings = Vec::new();
        if !pending.contains_key(&app.id) {
            match self.check_max_parallel_apps(app, kernel) {
                Ok(()) => findings.push(Finding::NotRechecked { for_am_limit: false }),
                Err(limit) => {
                    findings.extend(self.miscount(&limit, copies, cluster).into_iter().chain([Finding::Limit(limit)]))
                }
            }
        }
        let own_limit = queue.user_am_resource_limit_per_partition(user, label, cluster);
        // The user's limit is capped by the queue's, and says nothing new if it is that cap.
        let all = queue.check_am_limit(am_resource, label, cluster).err();
        let is_capped = all.is_some() && cluster.scale.calculator.fits_in(queue.partitions[label].am_limit, own_limit);
        let own = queue.check_user_am_limit(user, label, am_resource, own_limit, cluster).err().filter(|_| !is_capped);
        findings.extend(all.into_iter().chain(own).map(Finding::Limit));
        if findings.is_empty() {
            findings.push(Finding::NotRechecked { for_am_limit: true });
        }
        findings
    }

    pub fn limit_findings(
        &self,
        app: &SchedulerApplication,
        &PendingAsk { size: need, label, .. }: &PendingAsk,
        copies: &mut LeafCopies,
        cluster: &Cluster,
    ) -> Vec<Finding> {
        let mode = SchedulingMode::respecting_exclusivity(label);
        let calculator = cluster.scale.calculator;
        let size = cluster.labels[label].size;
        let reserved = cluster.reserved_in(&app.attempt, Label::NONE);
        let unreservable = self.unreservable(cluster.reserved_in(&app.attempt, label));
        // A heartbeat passes over a queue with no room before it looks at users, but finds too little room only
        // afterwards.
        let mut findings = Vec::new();
        let mut later = Vec::new();
        for queue in self.queues.upwards(app.queue).collect::<Vec<_>>().into_iter().rev() {
            let part = &queue.partitions[label];
            let finding = || match queue.parent {
                None => Finding::Full { used: part.used, reserved: part.reserved, size },
                Some(_) => Finding::Maximum { queue: queue.settings.path.clone(), used: part.used, max: part.max },
            };
            let above = queue.parent.map(|id| if id == ROOT { size } else { self.queues[id].partitions[label].max });
            match queue.can_assign_to_this_queue(mode, size, self.unreservable(reserved), cluster) {
                // Such a maximum only repeats the parent's.
                _ if above.is_some_and(|above| calculator.fits_in(above, part.max)) => {}
                Err(_) => findings.push(finding()),
                Ok(headroom) if !calculator.fits_in(need, headroom + unreservable) => later.push(finding()),
                Ok(_) => {}
            }
        }
        let queue = &mut self.copy(app.queue, copies).queue;
        let users = &queue.leaf().users;
        let unreserving = self.unreserving(reserved);
        let refusal = users.cache.refusal(app.user, mode, reserved).cloned();
        let refusal = refusal.or_else(|| queue.can_assign_to_user(app.user, mode, unreserving, cluster).err());
        findings.extend(refusal.map(Finding::Limit).into_iter().chain(later));
        findings
    }

    pub fn verdict(
        &self,
        app: &SchedulerApplication,
        key: SchedulerRequestKey,
        ask: &PendingAsk,
        node: &SchedulerNode,
        cluster: &Cluster,
    ) -> Result<(), Limit> {
        let ignores_exclusivity =
            ask.label == Label::NONE && cluster.labels[node.label].exclusivity == Some(Exclusivity::NonExclusive);
        let mode = SchedulingMode { label: node.label, ignores_exclusivity };
        let queue = &self.queues[app.queue];
        let settings = &self.settings;
        let ample = ResourceLimits {
            headroom: ask.size,
            unreservable: Resource::ZERO,
            amount_needed_unreserve: Resource::ZERO,
        };
        let check = RequestCheck { app, node, mode, queue, settings, cluster };
        if check.evaluate(key, &ample)?.kind == CommitKind::Reserve {
            return Err(Limit::NoRoom { need: ask.size, free: node.free() });
        }
        let tries_only_first = self.multi_node.is_some() && !queue.settings.sorts_nodes;
        let is_candidate = |other: &&SchedulerNode| other.label == node.label && !other.is_decommissioning;
        if tries_only_first && cluster.nodes.values().find(is_candidate).is_some_and(|first| first.id != node.id) {
            return Err(Limit::NotFirstNode);
        }
        Ok(())
    }
}

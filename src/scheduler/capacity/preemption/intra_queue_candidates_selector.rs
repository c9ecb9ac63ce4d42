//! Preemption within a queue: selecting containers for other applications of the same leaf. Models
//! `IntraQueueCandidatesSelector` and `FifoIntraQueuePreemptionPlugin`.
//!
//! What the leaf keeps is assigned afresh to its applications, in order and within the user limits. Each application
//! that is assigned more than it has is then matched with applications that have more than they are assigned.
//!
//! Transcripts: `tests/transcripts/capacity/preemption_within_queue.txt` and `preemption_for_user_limit.txt`.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;

use super::preemptable_resource_calculator::{PartitionId, TempQueueId};
use super::round::{ResourceToObtain, Round, sort_containers};
use crate::config::IntraQueuePreemption;
use crate::java::{PriorityQueue, tree_set};
use crate::model::{AppId, Beneficiary, Resource, Scale, UserId};
use crate::scheduler::SchedulerApplication;
use crate::scheduler::capacity::ordering_policy::SchedulableEntity;

/// An application's figures on one partition.
#[derive(Clone, Copy)]
pub struct TempAppPerPartition<'a> {
    pub app: &'a SchedulerApplication,
    pub entry: SchedulableEntity,
    pub used: Resource,
    pub am_used: Resource,
    pub pending: Resource,
    /// What has been selected from the application for other queues.
    pub selected: Resource,
}

/// A user's figures on one partition.
#[derive(Default)]
pub struct TempUserPerPartition {
    pub used: Resource,
    pub am_used: Resource,
    /// The user's part if all users of the leaf had work, masters included.
    pub limit: Resource,
    pub ideal_assigned: Resource,
    pub selected: Resource,
    /// Whether applications of equal priority have been promised all that the user is over the limit.
    pub done_preemption_quota: bool,
}

/// What one application is ideally assigned, and what follows from that.
#[derive(Clone, Copy, Default)]
struct AppAssignment {
    ideal_assigned: Resource,
    selected: Resource,
    to_be_preempt_from_other: Resource,
    to_be_preempted: Resource,
    actually_to_be_preempted: Resource,
    beneficiary: Option<AppId>,
}

/// One leaf on one partition.
#[derive(Default)]
pub struct LeafPlan<'a> {
    pub apps: Vec<TempAppPerPartition<'a>>,
    pub users: FxHashMap<UserId, TempUserPerPartition>,
    /// Each application's index in `apps` with its assignment, the weakest claim first.
    assignments: Vec<(usize, AppAssignment)>,
}

impl TempUserPerPartition {
    fn used_deduct_am(&self) -> Resource {
        self.used - self.am_used
    }

    fn limit_deduct_am(&self) -> Resource {
        self.limit - self.am_used
    }
}

impl<'a> Round<'a> {
    /// `selectCandidates`: looks at each leaf that wants more than it has, if the leaf uses at least
    /// `minimum-threshold` of its guarantee.
    pub fn select_intra_queue_candidates(&mut self, settings: &IntraQueuePreemption) -> Result<(), String> {
        let mut plans = FxHashMap::default();
        let underserved = self.partitions.iter().enumerate().flat_map(|(partition, snapshot)| {
            snapshot
                .underserved
                .iter()
                .filter(|&&index| snapshot.queues[index].is_leaf)
                .map(move |&leaf| (PartitionId(partition), leaf))
        });
        let underserved: Vec<_> = underserved.collect();
        for &(partition, leaf) in &underserved {
            if self.used_capacity(partition, leaf) >= settings.threshold {
                plans.extend(
                    self.compute_apps_ideal_allocation(partition, leaf, settings).map(|it| ((partition, leaf), it)),
                );
            }
        }
        for (partition, leaf, size) in self.already_selected()? {
            let scale = self.cluster.scale.of(self.partitions[partition].size);
            // Quirk: `deductPreemptableResourcePerApp` counts each earlier selection off what is to be preempted from
            // every application in the leaf.
            let assignments = plans.get_mut(&(partition, leaf)).into_iter().flat_map(|it| &mut it.assignments);
            for (_, assignment) in
                assignments.filter(|(_, assignment)| scale.less_than(size, assignment.actually_to_be_preempted))
            {
                assignment.actually_to_be_preempted -= size;
            }
        }
        for (partition, leaf) in underserved {
            if !self.is_intra_queue_preemption_disabled(leaf) {
                self.preempt_from_least_starved_apps(partition, leaf, &plans, settings);
            }
        }
        self.finish_selector();
        Ok(())
    }

    /// `computeAppsIdealAllocation`. Applications are served by priority (`TAPriorityComparator`). Under the `fair`
    /// ordering policy with `userlimit_first`, the user with less is served first (`TAFairOrderingComparator`). A round
    /// takes no more than `max-allowable-limit` of the leaf's guarantee.
    fn compute_apps_ideal_allocation(
        &mut self,
        partition: PartitionId,
        leaf: TempQueueId,
        settings: &IntraQueuePreemption,
    ) -> Option<LeafPlan<'a>> {
        let mut plan = self.create_temp_apps(partition, leaf)?;
        let scale = &self.cluster.scale;
        let temp_queue = &self.partitions[partition].queues[leaf];
        let by_use = self.order_by_use(leaf).filter(|_| settings.user_limit_first);
        let order = |a: &usize, b: &usize| {
            let a = &plan.apps[*a];
            let b = &plan.apps[*b];
            let [own, theirs] = [a, b].map(|temp_app| plan.users[&temp_app.app.user].used_deduct_am());
            match by_use {
                None => (Reverse(a.app.priority), a.app.id).cmp(&(Reverse(b.app.priority), b.app.id)),
                Some(order) if a.app.user == b.app.user => a.entry.compare(&b.entry, order),
                Some(_) if own == theirs => a.app.id.cmp(&b.app.id),
                Some(_) if scale.less_than(own, theirs) => Ordering::Less,
                Some(_) => Ordering::Greater,
            }
        };
        let mut heap = PriorityQueue::default();
        for index in 0..plan.apps.len() {
            heap.push(index, order);
        }
        let serving_order: Vec<_> = std::iter::from_fn(|| heap.pop(order)).collect();
        let mut weakest_first = serving_order.clone();
        tree_set::sort(&mut weakest_first, |a, b| order(b, a));
        let ams: Resource = self.ams_in(partition, leaf).map(|(_, size)| size).sum();
        let assignments = self.calculate_ideal_assigned_resource_per_app(
            &mut plan,
            temp_queue.used - temp_queue.actually_to_be_preempted - ams,
            &serving_order,
            settings,
        );
        plan.assignments = weakest_first.into_iter().map(|index| (index, assignments[index])).collect();
        let most = temp_queue.guaranteed.multiply(settings.max_allowable_limit);
        let most = if scale.less_than(temp_queue.actually_to_be_preempted, most) {
            most - temp_queue.actually_to_be_preempted
        } else {
            Resource::ZERO
        };
        let margin = if settings.user_limit_first { self.cluster.min_allocation() } else { Resource::ZERO };
        plan.calculate_to_be_preempted_resource_per_app(scale.min(most, self.total_preemption_allowed), margin, scale);
        plan.validate_out_same_app_priority_from_demand(settings.user_limit_first, scale);
        Some(plan)
    }

    /// `calculateIdealAssignedResourcePerApp`: each application in turn is assigned what it has and wants, as far as
    /// its user's limit and the leaf's `unassigned` resources go.
    fn calculate_ideal_assigned_resource_per_app(
        &self,
        plan: &mut LeafPlan,
        mut unassigned: Resource,
        serving_order: &[usize],
        settings: &IntraQueuePreemption,
    ) -> Vec<AppAssignment> {
        let scale = &self.cluster.scale;
        let mut assignments = vec![AppAssignment::default(); serving_order.len()];
        for &index in serving_order {
            if !scale.above_zero(unassigned) || (settings.conservative && self.lacks_a_type(unassigned)) {
                break;
            }
            let temp_app = &plan.apps[index];
            let assignment = &mut assignments[index];
            let Some(temp_user) = plan.users.get_mut(&temp_app.app.user) else { continue };
            assignment.selected = temp_app.selected;
            temp_user.selected += temp_app.selected;
            if scale.less_than(temp_user.ideal_assigned, temp_user.limit_deduct_am()) {
                let keeps = temp_app.used - temp_app.am_used - temp_app.selected;
                assignment.ideal_assigned = scale.min(
                    unassigned,
                    scale.min(keeps + temp_app.pending, temp_user.limit_deduct_am() - temp_user.ideal_assigned),
                );
                assignment.to_be_preempt_from_other = if scale.less_than(keeps, assignment.ideal_assigned) {
                    assignment.ideal_assigned - keeps
                } else {
                    Resource::ZERO
                };
                temp_user.ideal_assigned += assignment.ideal_assigned;
                unassigned = unassigned.subtract_non_negative(assignment.ideal_assigned);
            }
        }
        assignments
    }

    /// `preemptFromLeastStarvedApp`, for each application that is to give something up. AMs are never taken.
    fn preempt_from_least_starved_apps(
        &mut self,
        partition: PartitionId,
        leaf: TempQueueId,
        plans: &FxHashMap<(PartitionId, TempQueueId), LeafPlan>,
        settings: &IntraQueuePreemption,
    ) {
        let Some(plan) = plans.get(&(partition, leaf)) else { return };
        let mut to_obtain =
            ResourceToObtain { by_partition: vec![None; self.partitions.len()], conservative: settings.conservative };
        to_obtain.by_partition[partition] =
            Some(plan.assignments.iter().map(|(_, assignment)| assignment.actually_to_be_preempted).sum());
        let mut left: FxHashMap<_, _> = plan.users.iter().map(|(&user, temp_user)| (user, temp_user.used)).collect();
        for &(index, AppAssignment { actually_to_be_preempted, beneficiary, .. }) in &plan.assignments {
            let (app, Some(beneficiary)) = (plan.apps[index].app, beneficiary) else { continue };
            let used = left.entry(app.user).or_default();
            for container in
                sort_containers(app).into_iter().filter(|it| !it.is_am && actually_to_be_preempted != Resource::ZERO)
            {
                if self.selected_candidates.contains_key(&container.id) {
                    continue;
                }
                let here = plans.get(&(self.partition_of(container.node), leaf));
                let limit = here.and_then(|it| it.users.get(&app.user)).filter(|_| settings.user_limit_first);
                // Quirk: `skipContainerBasedOnIntraQueuePolicy` spares a container that would leave the user exactly at
                // the limit.
                if limit.is_some_and(|temp_user| !self.cluster.scale.less_than(temp_user.limit, *used - container.size))
                {
                    break;
                } else if self.try_preempt_container_and_deduct_res_to_obtain(
                    container,
                    &mut to_obtain,
                    &Beneficiary::SameQueue(beneficiary),
                    self.settings.max_wait_before_kill,
                ) {
                    *used -= container.size;
                }
            }
        }
    }
}

impl LeafPlan<'_> {
    /// `calculateToBePreemptedResourcePerApp`: what each application could give up, with `margin` to spare, until
    /// `most` is reached.
    fn calculate_to_be_preempted_resource_per_app(&mut self, mut most: Resource, margin: Resource, scale: &Scale) {
        for (index, assignment) in &mut self.assignments {
            let TempAppPerPartition { used, am_used, .. } = self.apps[*index];
            if scale.above_zero(most) && scale.above_zero(used) {
                let spare = [assignment.selected, am_used, margin]
                    .into_iter()
                    .fold(used - assignment.ideal_assigned, Resource::subtract_non_negative);
                assignment.to_be_preempted = scale.min(scale.max(spare, Resource::ZERO), most);
                most = most.subtract_non_negative(assignment.to_be_preempted);
            }
        }
    }

    /// `validateOutSameAppPriorityFromDemand`: covers what the strongest applications lack from what the weakest can
    /// spare. An application yields to its own user only for a higher priority. With `userlimit_first`, it yields to
    /// another user only if its own user is over the limit.
    fn validate_out_same_app_priority_from_demand(&mut self, user_limit_first: bool, scale: &Scale) {
        for starved_index in (0..self.assignments.len()).rev() {
            let starved = self.apps[self.assignments[starved_index].0].app;
            let mut lacks = self.assignments[starved_index].1.to_be_preempt_from_other;
            if !scale.above_zero(lacks) {
                continue;
            }
            for (index, assignment) in &mut self.assignments {
                let app = self.apps[*index].app;
                let Some(temp_user) = self.users.get_mut(&app.user) else { continue };
                let is_over = scale.less_than(temp_user.limit_deduct_am(), temp_user.used_deduct_am());
                let yields = if app.user == starved.user {
                    app.priority < starved.priority
                } else {
                    is_over || !user_limit_first
                };
                if !yields
                    || lacks == Resource::ZERO
                    || !scale.above_zero(assignment.to_be_preempted)
                    || !scale.less_than(assignment.actually_to_be_preempted, assignment.to_be_preempted)
                {
                    continue;
                }
                let mut available = assignment.to_be_preempted - assignment.actually_to_be_preempted;
                if is_over && app.priority == starved.priority {
                    let over = temp_user.used_deduct_am() - temp_user.selected - temp_user.limit_deduct_am();
                    let over = if temp_user.done_preemption_quota { Resource::ZERO } else { over };
                    temp_user.done_preemption_quota |= scale.less_than(over, available);
                    available = scale.min(available, over);
                }
                if scale.above_zero(available) {
                    let given = scale.min(lacks, available);
                    lacks -= given;
                    assignment.actually_to_be_preempted += given;
                    assignment.beneficiary.get_or_insert(starved.id);
                }
            }
        }
    }
}

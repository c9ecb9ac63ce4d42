//! Keeps a reservable queue's leaves in step with its plan. Models `AbstractSchedulerPlanFollower`.

use crate::kernel::Kernel;
use crate::model::{AppId, Diagnostics, Note, PlanStep, Resource, Text};
use crate::rm::ResourceManager;
use crate::scheduler::PlanQueue;

impl ResourceManager {
    /// `run`: one round of the plan follower.
    pub(in crate::rm) fn follow_plans(&mut self, should_replan: bool) {
        for path in self.reservation_system.plans.keys().cloned().collect::<Vec<_>>() {
            self.synchronize_plan(&path, should_replan);
        }
    }

    /// `synchronizePlan`: each reservation that is under way gets a leaf with its part of the plan, and the default leaf
    /// gets the rest. If the plan has shrunk, reservations are dropped, or without `should_replan` scaled down.
    pub(super) fn synchronize_plan(&mut self, path: &Text, should_replan: bool) {
        let Some(step) = self.settings.reservations.as_ref().map(|settings| settings.step) else { return };
        let Some(plan) = self.reservation_system.plans.get_mut(path) else { return };
        let Some(mut queue) = self.scheduler.plan_queue(path) else { return };
        let kernel = &mut self.kernel;
        let now = kernel.now.next_multiple_of(step);
        let (scale, total) = (queue.scale(), queue.resources());
        plan.scale = scale.of(total);
        let current = plan.reservations_at(now).into_iter();
        let mut current: Vec<_> =
            current.map(|it| (it.definition.reservation.to_string(), it.resources.at(now))).collect();
        let reserved = current.iter().fold(Resource::ZERO, |sum, &(_, size)| sum + size);
        let default = queue.default_leaf();
        queue.add_leaf(&default, kernel);

        let is_short = scale.less_than(total, reserved);
        if is_short && should_replan {
            for reservation in plan.replan(kernel.now, step) {
                kernel.note(|| Note::Plan(PlanStep::Dropped { reservation, plan: path.clone() }));
                kernel.mark_activity();
            }
        }
        let mut to_kill = Vec::new();
        for leaf in queue.leaves() {
            if leaf != default && !current.iter().any(|(name, _)| *name == leaf) {
                let left = clean_up_expired_queue(&mut queue, &leaf, plan.settings.move_on_expiry, kernel);
                to_kill.extend(left.into_iter().map(|app| (app, queue.path_of(&leaf))));
            }
        }

        // `sortByDelta`: the leaves that shrink go first, so that there is room for those that grow.
        current.sort_by_key(|(leaf, size)| (*size - queue.resources_of(leaf)).0);
        let default_before = queue.entitlement(&default);
        queue.set_entitlement(&default, 0.0, 1.0);
        let mut assigned = 0.0;
        for (leaf, mut size) in current {
            queue.add_leaf(&leaf, kernel);
            if is_short && !should_replan {
                size = total.multiply(scale.calculator.ratio(size, reserved));
            }
            let capacity = if total.memory() > 0 && total.vcores() > 0 { scale.divide(size, total) } else { 0.0 };
            let before = queue.entitlement(&leaf);
            queue.set_entitlement(&leaf, capacity, 1.0);
            note_entitlement(&queue, &leaf, before, kernel);
            assigned += capacity;
        }
        queue.set_entitlement(&default, 1.0 - assigned, 1.0);
        note_entitlement(&queue, &default, default_before, kernel);
        plan.archive_completed_reservations(now);

        for (app, queue) in to_kill {
            self.kill_for(app, Diagnostics::ReservationExpired(queue), "the end of its reservation");
        }
    }
}

/// `cleanupExpiredQueues`. Returns the applications that stay in the leaf, and must be killed before it can go.
fn clean_up_expired_queue(queue: &mut PlanQueue, leaf: &str, moves: bool, kernel: &mut Kernel) -> Vec<AppId> {
    queue.set_entitlement(leaf, 0.0, 0.0);
    let apps = queue.apps_in(leaf);
    kernel.note(|| Note::Plan(PlanStep::Expired { queue: queue.path_of(leaf), apps: apps.len(), moves }));
    kernel.mark_activity();
    for app in apps.into_iter().filter(|_| moves) {
        queue.move_to_default_leaf(app, kernel);
    }
    let left = queue.apps_in(leaf);
    if left.is_empty() {
        queue.remove_leaf(leaf);
    }
    left
}

fn note_entitlement(queue: &PlanQueue, leaf: &str, before: Option<f32>, kernel: &mut Kernel) {
    if let Some(capacity) = queue.entitlement(leaf).filter(|&capacity| Some(capacity) != before) {
        kernel.note(|| Note::Plan(PlanStep::Entitled { queue: queue.path_of(leaf), capacity }));
        kernel.mark_activity();
    }
}

//! The user limit: how much of a leaf one user may have. Models `UsersManager.computeUserLimit` and
//! `AbstractLeafQueue.canAssignToUser`.
//!
//! Transcripts: `tests/transcripts/capacity/user_limit_factor.txt`, `minimum_user_limit_percent.txt` and
//! `user_weights.txt`.

use super::cs_queue::CsQueue;
use super::queue_capacities::SchedulingMode;
use crate::config::Change;
use crate::model::{Label, Limit, Resource, UserId, UserLimit};
use crate::scheduler::Cluster;

/// The users among whom a limit divides the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserSet {
    /// The users who want containers. Heartbeats go by this limit.
    Active,
    /// Every user of the leaf. Preemption within a queue goes by this limit.
    All,
}

/// Reservations that an application could give up, in order to come back under its user limit.
#[derive(Clone, Copy, Debug)]
pub struct Unreserving {
    /// The partition whose use the reservations are subtracted from.
    pub label: Label,
    pub size: Resource,
}

impl CsQueue {
    /// `computeUserLimit`: the limit for a user of weight 1. The limit is the user's share, capped by a ceiling:
    ///
    /// - The share is an equal part of what the active users have, but at least `minimum-user-limit-percent` of the
    ///   queue. The equal part includes one more minimum allocation, so that a lone user can go on growing.
    /// - The ceiling is the queue's guarantee times `user-limit-factor`. So by default no user gets more than the
    ///   guarantee, however idle the cluster is.
    fn compute_user_limit(&self, among: UserSet, mode: SchedulingMode, cluster: &Cluster) -> UserLimit {
        let scale = cluster.scale_of(mode.label);
        let calculator = scale.calculator;
        let step = cluster.min_allocation();
        let leaf = self.leaf();
        let part = &self.partitions[mode.label];
        let totals = &leaf.users.totals[mode.label];

        // A queue beyond its guarantee divides what it uses, plus one minimum allocation.
        let guaranteed = scale.max(part.guaranteed, step);
        let consumed = calculator.multiply_and_normalize_up(scale.whole, totals.usage_ratio, step);
        let current_capacity = if scale.less_than(consumed, guaranteed) { guaranteed } else { consumed + step };

        let equal_part = match among {
            UserSet::Active => {
                calculator.divide_and_ceil(totals.used_by_active + step, leaf.users.active_users_times_weights())
            }
            UserSet::All => calculator.divide_and_ceil(current_capacity, leaf.users.all_users_times_weights()),
        };
        let minimum_part = calculator.percent_of(current_capacity, leaf.settings.min_user_limit_percent);
        let user_share = scale.max(equal_part, minimum_part);

        // The ceiling is the whole partition while borrowing it, and the queue's maximum with a factor of -1 or without a
        // guarantee to multiply.
        let factor = if mode.ignores_exclusivity { -1.0 } else { leaf.settings.user_limit_factor };
        let max_user_limit = if mode.ignores_exclusivity {
            scale.whole
        } else if (factor == -1.0 || part.guaranteed.is_zero()) && cluster.has(Change::UnlimitedUserLimitFactor) {
            calculator.round_down(part.max, step)
        } else {
            guaranteed.multiply(factor)
        };

        let limit = calculator.round_up(scale.min(user_share, max_user_limit), step);
        UserLimit { user_share, max_user_limit, factor, weight: 1.0, limit }
    }

    /// `getComputedResourceLimitForActiveUsers` and `getComputedResourceLimitForAllUsers`: the limit times the user's
    /// weight.
    pub fn resource_limit_for_user(
        &mut self,
        among: UserSet,
        user: UserId,
        mode: SchedulingMode,
        cluster: &Cluster,
    ) -> Resource {
        let weight = self.leaf().users.get(user).map_or(1.0, |user| user.weight);
        let limit = self.computed_user_limit(among, mode, cluster).limit;
        cluster.scale.calculator.multiply_and_normalize_down(limit, weight, cluster.min_allocation())
    }

    /// `canAssignToUser`: a user passes while using no more than the limit. The new container is not counted, so a user
    /// can end up one container beyond the limit.
    ///
    /// A user above the limit still passes if `unreserving` would bring the user back to the limit. The result is then
    /// how much must be unreserved (`amountNeededUnreserve`), and otherwise zero.
    pub fn can_assign_to_user(
        &mut self,
        user: UserId,
        mode: SchedulingMode,
        unreserving: Option<Unreserving>,
        cluster: &Cluster,
    ) -> Result<Resource, Limit> {
        let Some(record) = self.leaf().users.get(user) else {
            // Quirk: `removeApplicationAttempt` removes the record with the user's last attempt, though its containers or
            // requests may live on. `canAssignToUser` then refuses the user until something makes a new record.
            return Err(Limit::UserForgotten { queue: self.settings.path.clone(), user });
        };
        let used = record.usage[mode.label].used;
        let weight = record.weight;
        let limit = self.resource_limit_for_user(UserSet::Active, user, mode, cluster);
        let is_over_limit = |used| cluster.scale.less_than(limit, used);
        if !is_over_limit(used) {
            return Ok(Resource::ZERO);
        }
        // This label need not be the node's; see `CapacityScheduler::unreserving`.
        if let Some(Unreserving { label, size }) = unreserving
            && !is_over_limit(self.leaf().users.used_by(user, label) - size)
        {
            return Ok(used - limit);
        }
        let limit = Box::new(UserLimit { weight, limit, ..*self.computed_user_limit(UserSet::Active, mode, cluster) });
        Err(Limit::User { queue: self.settings.path.clone(), user, used, limit })
    }

    /// [`Self::compute_user_limit`], through the cache. Models `reComputeUserLimits`.
    pub fn computed_user_limit(&mut self, among: UserSet, mode: SchedulingMode, cluster: &Cluster) -> &UserLimit {
        let limits = &self.leaf().users.cache.limits;
        let index =
            limits.iter().position(|cached| cached.among == among && cached.mode == mode).unwrap_or(limits.len());
        if index == limits.len() {
            let limit = self.compute_user_limit(among, mode, cluster);
            let users = &mut self.leaf_mut().users;
            // Computing a limit also refreshes the count of users by which the user AM limit is divided.
            users.compute_num_active_users_with_only_pending_apps();
            users.cache.limits.push(CachedLimit { among, mode, limit });
        }
        &self.leaf().users.cache.limits[index].limit
    }
}

/// What Hadoop remembers until a user's use or activity changes. This cache is part of the model and no shortcut of
/// ours, because a stale entry shows in Hadoop's answers.
#[derive(Clone, Debug, Default)]
pub struct UserLimitCache {
    /// `preComputedActiveUserLimit` and `preComputedAllUserLimit`.
    limits: Vec<CachedLimit>,
    /// `AbstractLeafQueue.userLimitsCache`.
    refusals: Vec<CachedRefusal>,
}

#[derive(Clone, Debug)]
struct CachedLimit {
    among: UserSet,
    mode: SchedulingMode,
    limit: UserLimit,
}

/// `CachedUserLimit`: a user was found over the limit, even counting on so much `reserved`.
#[derive(Clone, Debug)]
struct CachedRefusal {
    user: UserId,
    mode: SchedulingMode,
    reserved: Resource,
    limit: Limit,
}

impl UserLimitCache {
    pub fn clear(&mut self) {
        self.limits.clear();
        self.refusals.clear();
    }

    /// An earlier refusal that holds for an application with so much `reserved`.
    ///
    /// Quirk: `removeUser` does not clear `userLimitsCache`, so a refusal outlasts the user's record.
    pub fn refusal(&self, user: UserId, mode: SchedulingMode, reserved: Resource) -> Option<&Limit> {
        let holds =
            |cached: &&CachedRefusal| cached.user == user && cached.mode == mode && reserved.fits_in(cached.reserved);
        self.refusals.iter().find(holds).map(|cached| &cached.limit)
    }

    pub fn add_refusal(&mut self, user: UserId, mode: SchedulingMode, reserved: Resource, limit: Limit) {
        self.refusals.push(CachedRefusal { user, mode, reserved, limit });
    }
}

//! Who has been short of a share for long enough to have containers preempted for it.

use std::cmp::Ordering;

use super::{Fair, Member};
use crate::config::Tolerance;
use crate::kernel::IdlePeriod;
use crate::model::{AppId, ByApp, Millis, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

/// What an attempt lacks. Quirk: the figures are only brought up to date while it is looked at, so they can linger.
#[derive(Clone, Debug, Default)]
pub struct Hunger {
    pub of_fair_share: Resource,
    pub of_min_share: Resource,
    last_fed: Millis,
    /// After containers were chosen for it, it is left alone until they have had time to arrive.
    pub next_look: Millis,
    is_queued: bool,
}

impl Hunger {
    pub fn since(started: Millis) -> Self {
        Self { last_fed: started, ..Self::default() }
    }

    pub fn total(&self) -> Resource {
        self.of_fair_share + self.of_min_share
    }
}

/// Quirk: the least starved comes first.
fn by_hunger(members: &ByApp<Member>) -> impl Fn(&AppId, &AppId) -> Ordering {
    let hunger = |app: &AppId| members.get(app).map_or(Resource::ZERO, |member| member.hunger.total());
    move |a, b| if hunger(a).fits_in(hunger(b)) { Ordering::Less } else { Ordering::Greater }
}

fn has_waited(since: Millis, timeout: Option<Millis>, now: Millis) -> bool {
    timeout.is_some_and(|timeout| now - since >= timeout)
}

impl Fair {
    /// Lines up the starved applications, if the cluster is busy enough for preemption.
    pub(super) fn find_starved(&mut self, cluster: &Cluster, now: Millis) {
        let Some(settings) = &self.settings.preemption else { return };
        let is_busy =
            |kind: usize| self.allocated.0[kind] as f32 / cluster.size().0[kind] as f32 > settings.utilization;
        if is_busy(0) || is_busy(1) {
            for index in 0..self.tree.leaves.len() {
                self.find_starved_in(self.tree.leaves[index], cluster, now);
            }
        }
    }

    pub(super) fn next_starved(&mut self) -> Option<AppId> {
        loop {
            let app = self.starved.pop(by_hunger(&self.members))?;
            if self.members.get_mut(&app).is_some_and(|member| std::mem::take(&mut member.hunger.is_queued)) {
                return Some(app);
            }
        }
    }

    /// A queue's own settings, with the gaps filled from above.
    pub(super) fn tolerance(&self, queue: QueueId) -> Tolerance {
        let each = self.tree.upwards(queue).map(|id| self.tree[id].settings.tolerance);
        each.chain([self.settings.default_tolerance]).fold(Tolerance::default(), Tolerance::or)
    }

    /// When a wait for a share, or for containers that were chosen, will next be over.
    pub(super) fn next_starvation(&self, idle: &IdlePeriod) -> Millis {
        let over = |since: Millis, timeout: Option<Millis>| {
            timeout.filter(|_| !idle.renews(since)).map_or(Millis::MAX, |timeout| since.saturating_add(timeout))
        };
        let leaves = self.tree.leaves.iter().filter(|_| self.settings.preemption.is_some());
        idle.first_deadline(leaves.flat_map(|&leaf| {
            let (queue, tolerance) = (&self.tree[leaf], self.tolerance(leaf));
            let hungers = queue.runnable.iter().map(|app| &self.members[app].hunger);
            hungers
                .flat_map(move |hunger| [hunger.next_look, over(hunger.last_fed, tolerance.fair_share_timeout)])
                .chain([over(queue.last_at_min, tolerance.min_share_timeout)])
        }))
    }

    pub(super) fn carry_hunger(&mut self, idle: &IdlePeriod, length: Millis) {
        self.members.values_mut().for_each(|member| idle.advance(&mut member.hunger.last_fed, length));
        for leaf in self.tree.leaves.clone() {
            idle.advance(&mut self.tree[leaf].last_at_min, length);
        }
    }

    fn find_starved_in(&mut self, leaf: QueueId, cluster: &Cluster, now: Millis) {
        let tolerance = self.tolerance(leaf);
        self.line_up(leaf, cluster, |member| now >= member.hunger.next_look);
        let apps: Vec<_> = self.ranks.drain(..).map(|rank| AppId(rank.id as u32)).collect();
        let mut claimed = Resource::ZERO;
        // Quirk: the first application that is not starved ends the search.
        for &app in &apps {
            let lack = self.lack_of_fair_share(app, &tolerance, cluster, now);
            self.member_mut(app).hunger.of_fair_share = lack;
            if lack == Resource::ZERO {
                break;
            }
            claimed += lack;
            self.queue_starved(app);
        }
        let mut unclaimed = self.lack_of_min_share(leaf, &tolerance, now).subtract_non_negative(claimed);
        let scale = self.tree[leaf].scale(cluster);
        for app in apps {
            let member = self.member_mut(app);
            if unclaimed == Resource::ZERO {
                member.hunger.of_min_share = Resource::ZERO;
                continue;
            }
            let wanted =
                (member.demand - cluster.apps[&app].attempt.used).subtract_non_negative(member.hunger.of_fair_share);
            // Quirk: one that wants more than the queue lacks is credited with the difference, not with the lack.
            (member.hunger.of_min_share, unclaimed) = match scale.less_than(unclaimed, wanted) {
                true => (wanted.subtract_non_negative(unclaimed), Resource::ZERO),
                false => (wanted, unclaimed.subtract_non_negative(wanted)),
            };
            self.queue_starved(app);
        }
    }

    fn lack_of_fair_share(&mut self, id: AppId, tolerance: &Tolerance, cluster: &Cluster, now: Millis) -> Resource {
        let (app, member) = (&cluster.apps[&id], &self.members[&id]);
        let due = member.share.multiply(tolerance.fair_share_part()).componentwise_min(member.demand);
        if !self.tree[app.queue].is_below(app.attempt.used, due, cluster) {
            self.member_mut(id).hunger.last_fed = now;
        } else if has_waited(member.hunger.last_fed, tolerance.fair_share_timeout, now) {
            return due.subtract_non_negative(app.attempt.used);
        }
        Resource::ZERO
    }

    fn lack_of_min_share(&mut self, leaf: QueueId, tolerance: &Tolerance, now: Millis) -> Resource {
        let queue = &mut self.tree[leaf];
        let lack = queue.settings.min.componentwise_min(queue.demand).subtract_non_negative(queue.used);
        if lack == Resource::ZERO {
            queue.last_at_min = now;
        }
        if has_waited(queue.last_at_min, tolerance.min_share_timeout, now) { lack } else { Resource::ZERO }
    }

    fn queue_starved(&mut self, app: AppId) {
        if !std::mem::replace(&mut self.member_mut(app).hunger.is_queued, true) {
            self.starved.push(app, by_hunger(&self.members));
        }
    }
}

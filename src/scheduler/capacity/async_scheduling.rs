//! Scheduling in a thread of its own. Models `CapacityScheduler.schedule` and `ResourceCommitterService`.
//!
//! A pass makes one search for each node, and leaves what it finds in a backlog. Nothing is charged until the committer
//! takes a proposal from there, so each search of a pass sees the queues as they were before the pass. The commit
//! refuses the proposals that have gone stale.
//!
//! Transcript: `tests/transcripts/capacity/asynchronous.txt`.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::CapacityScheduler;
use super::candidate_node_set::should_skip_node_schedule;
use super::commit::{CommitKind, ResourceCommitRequest};
use super::queue_capacities::SchedulingMode;
use crate::config::{AsyncSchedulingSettings, Change};
use crate::kernel::Kernel;
use crate::model::{AttemptId, Label, Note, Resource};
use crate::scheduler::cluster::ContainerAllocation;
use crate::scheduler::{Cluster, SchedulerApplication};

#[derive(Clone, Debug)]
pub struct ResourceCommitterService {
    settings: AsyncSchedulingSettings,
    backlogs: VecDeque<ResourceCommitRequest>,
    /// `unconfirmedAllocatedMem` and `unconfirmedAllocatedVcores`: what the backlog would allocate to each attempt.
    unconfirmed: FxHashMap<AttemptId, Resource>,
}

impl ResourceCommitterService {
    pub fn new(settings: AsyncSchedulingSettings) -> Self {
        Self { settings, backlogs: VecDeque::new(), unconfirmed: FxHashMap::default() }
    }

    pub fn backlog(&self) -> usize {
        self.backlogs.len()
    }

    pub fn add_new_commit_request(&mut self, proposal: ResourceCommitRequest) {
        *self.unconfirmed.entry(proposal.attempt).or_default() += allocated_by(&proposal);
        self.backlogs.push_back(proposal);
    }

    fn take(&mut self) -> Option<ResourceCommitRequest> {
        let proposal = self.backlogs.pop_front()?;
        *self.unconfirmed.entry(proposal.attempt).or_default() -= allocated_by(&proposal);
        if self.backlogs.is_empty() {
            self.unconfirmed.clear();
        }
        Some(proposal)
    }
}

fn allocated_by(ResourceCommitRequest { placement, kind, .. }: &ResourceCommitRequest) -> Resource {
    match kind {
        CommitKind::Allocate { .. } | CommitKind::Fulfil(_) => {
            Resource::new(placement.size.memory(), placement.size.vcores())
        }
        CommitKind::Reserve | CommitKind::Renew(_) | CommitKind::Unreserve(_) => Resource::ZERO,
    }
}

/// From the item at `start` round to the same item. Quirk: `schedule` visits that item twice.
fn round_from<T: Copy>(items: &[T], start: usize) -> impl Iterator<Item = T> {
    let start = start.checked_rem(items.len()).unwrap_or(0);
    items.iter().cycle().skip(start).take(items.len() + 1).copied()
}

impl CapacityScheduler {
    /// `schedule`: one pass over the nodes, or with multi-node placement over the partitions.
    pub fn schedule(&mut self, start: usize, cluster: &mut Cluster, kernel: &mut Kernel) {
        if self.committer.as_ref().is_none_or(|it| it.backlog() > it.settings.max_pending_backlogs) {
            return;
        }
        if self.multi_node.is_some() && cluster.has(Change::PassesOverPartitions) {
            let labels: IndexSet<_, FxBuildHasher> = cluster.nodes.values().map(|node| node.label).collect();
            for label in round_from(&Vec::from_iter(labels), start) {
                let Some(mut candidates) = self.candidates_in(label, cluster, kernel) else { continue };
                let searches = if cluster.has(Change::PassPerNodeOfPartition) { candidates.nodes.len() } else { 1 };
                for _ in 0..searches {
                    self.search(&mut candidates, true, cluster, kernel);
                }
            }
            return;
        }
        for node in round_from(&Vec::from_iter(cluster.nodes.keys().copied()), start) {
            if !should_skip_node_schedule(&cluster.nodes[&node], cluster, kernel) {
                let mut candidates = self.candidates_beside(node, cluster, kernel);
                self.search(&mut candidates, true, cluster, kernel);
            }
        }
    }

    pub fn commit_backlog(&mut self, count: usize, cluster: &mut Cluster, kernel: &mut Kernel) {
        for _ in 0..count {
            let Some(committer) = &mut self.committer else { return };
            let Some(proposal) = committer.take() else { return };
            let ContainerAllocation { app, node, size, .. } = proposal.placement;
            let is_reservation = allocated_by(&proposal).is_zero();
            kernel.note(|| Note::Committing { app, node, size, is_reservation, backlog: committer.backlog() });
            self.try_commit(&proposal, cluster, kernel);
        }
    }

    /// `SchedulerApplicationAttempt.hasPendingResourceRequest`: whether the application wants more than the backlog
    /// already has for it. Quirk: the backlog counts only against requests without a label.
    pub(super) fn wants_more(&self, app: &SchedulerApplication, mode: SchedulingMode) -> bool {
        let label = mode.requested_partition();
        let info = &app.attempt.scheduling_info;
        let mut pending = info.pending_in[label];
        if label == Label::NONE {
            let unconfirmed = self.committer.as_ref().and_then(|committer| committer.unconfirmed.get(&app.attempt.id));
            pending += info.left_pending - unconfirmed.copied().unwrap_or_default();
        }
        !pending.is_used_up()
    }
}

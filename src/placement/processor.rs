//! What the placement processor keeps for an application between its AM's calls. Each call moves every request on by
//! one stage. Models the lists of `PlacementConstraintProcessor` and `PlacementDispatcher`.
//!
//! Transcript: `tests/transcripts/placement/processor.txt`.

use std::sync::Arc;

use super::NodeAndRack;
use crate::kernel::Kernel;
use crate::model::{
    AppId, AttemptId, BatchedRequests, DispatcherStep, Event, EventQueue, NodeId, Note, PlacementStep, PlacementTask,
    RejectedSchedulingRequest, RejectionReason, SchedulingAsk, TagSet, TaggedRequest,
};

/// Each `i32` is the round that the request is in.
#[derive(Clone, Debug, Default)]
pub struct ProcessorRequests {
    /// Containers that have a node, and wait to be committed.
    pub(super) placed: Vec<(Arc<TaggedRequest>, NodeId, i32)>,
    /// What the algorithm found no node for.
    pub(super) unplaced: Vec<(SchedulingAsk, i32)>,
    retries: Vec<BatchedRequests>,
    rejected: Vec<RejectedSchedulingRequest>,
    /// Temporary tags that a lost batch left behind. The next batch clears them away with its own.
    pub(super) stray_tags: Vec<(NodeAndRack, TagSet)>,
}

impl ProcessorRequests {
    /// `dispatchRequestsForPlacement`, `reDispatchRetryableRequests` and `schedulePlacedRequests`, at the start of an
    /// allocate call. New requests and retries go to the algorithm, and its earlier results go to the scheduler.
    pub fn dispatch_requests_for_placement(
        &mut self,
        attempt: AttemptId,
        requests: Vec<SchedulingAsk>,
        kernel: &mut Kernel,
    ) {
        let app = attempt.app;
        let fresh = (!requests.is_empty()).then(|| BatchedRequests { app, round: 1, requests, avoided: Vec::new() });
        for batch in fresh.into_iter().chain(self.retries.drain(..)) {
            let step = PlacementStep::Batched { round: batch.round, requests: batch.requests.len() };
            kernel.note(|| Note::Placement(app, step));
            kernel.dispatcher.push(EventQueue::Placement, Event::Placement(PlacementTask::Place(Box::new(batch))));
        }
        if !self.placed.is_empty() {
            kernel.note(|| Note::Dispatcher(app, DispatcherStep::PlacedPulled(self.placed.len())));
        }
        for (request, node, round) in self.placed.drain(..) {
            let task = PlacementTask::Commit { attempt, request, node, round };
            kernel.dispatcher.push(EventQueue::Placement, Event::Placement(task));
        }
    }

    /// `handleRejectedRequests`, at the end of an allocate call. A request that found no node is retried, and a request
    /// that has had all its `rounds` is returned.
    pub fn handle_rejected_requests(
        &mut self,
        app: AppId,
        rounds: i32,
        kernel: &mut Kernel,
    ) -> Vec<RejectedSchedulingRequest> {
        if !self.unplaced.is_empty() {
            let count = || self.unplaced.iter().map(|(wanted, _)| i64::from(wanted.count)).sum();
            kernel.note(|| Note::Dispatcher(app, DispatcherStep::UnplacedPulled(count())));
        }
        for (wanted, round) in std::mem::take(&mut self.unplaced) {
            self.retry_or_reject(app, wanted, None, (round, rounds), kernel);
        }
        for &it in self.rejected.iter() {
            kernel.note(|| Note::Placement(app, PlacementStep::Rejected(it)));
        }
        std::mem::take(&mut self.rejected)
    }

    /// `handleSchedulingResponse`. If the scheduler said no, `refused_on` is the node.
    pub fn retry_or_reject(
        &mut self,
        app: AppId,
        wanted: SchedulingAsk,
        refused_on: Option<NodeId>,
        (round, rounds): (i32, i32),
        kernel: &mut Kernel,
    ) {
        let key = wanted.request.key;
        let count = wanted.count;
        if round >= rounds {
            let reason =
                refused_on.map_or(RejectionReason::CouldNotPlaceOnNode, |_| RejectionReason::CouldNotScheduleOnNode);
            self.rejected.push(RejectedSchedulingRequest { key, count, reason });
            return;
        }
        let round = round + 1;
        kernel.note(|| Note::Placement(app, PlacementStep::Retry { key, count, round, of: rounds }));
        let index = self.retries.iter().position(|batch| batch.round == round).unwrap_or_else(|| {
            self.retries.push(BatchedRequests { app, round, requests: Vec::new(), avoided: Vec::new() });
            self.retries.len() - 1
        });
        self.retries[index].avoided.extend(wanted.request.tags.first().copied().zip(refused_on));
        self.retries[index].requests.push(wanted);
    }

    /// Whether the master's next call would move anything on.
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.unplaced.is_empty() && self.retries.is_empty() && self.rejected.is_empty()
    }
}

//! Scheduling requests on their way in, and the tasks of the placement processor's two thread pools. Models
//! `PlacementDispatcher`, and the commit in `PlacementConstraintProcessor.schedulePlacedRequests`.
//!
//! Transcript: `tests/transcripts/placement/processor.txt`.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{RegisterApplicationMasterRequest, ResourceManager, SchedulingRequest, YarnException};
use crate::model::{
    AppId, AttemptId, BatchedRequests, Names, NodeId, Note, Place, PlacementConstraint, PlacementStep, PlacementTask,
    SchedulerRequestKey, SchedulingAsk, Tag, TaggedRequest, Text,
};
use crate::placement::{self, DefaultPlacementAlgorithm, NodeAndRack};
use crate::scheduler::AllocationOutcome;

fn read_constraint(expression: &str, names: &mut Names) -> Result<PlacementConstraint<Tag>, YarnException> {
    let refuse = |error| YarnException::new("IllegalArgumentException", format!("constraint `{expression}`, {error}"));
    Ok(placement::parse(expression).map_err(refuse)?.intern(names))
}

impl SchedulingRequest {
    pub(super) fn read(&self, names: &mut Names) -> Result<SchedulingAsk, YarnException> {
        let constraint = self.constraint.as_deref().map(|text| read_constraint(text, names)).transpose()?;
        let tags = self.tags.iter().collect::<IndexSet<_>>().into_iter().map(|tag| names.intern_tag(tag)).collect();
        let key = SchedulerRequestKey::new(self.priority, self.request);
        Ok(SchedulingAsk {
            request: Arc::new(TaggedRequest { key, size: self.size, tags, constraint }),
            count: self.count,
        })
    }
}

impl ResourceManager {
    /// The tags on a node or rack, each with its application and count.
    pub fn tags_on(&self, place: impl Into<Place>) -> impl Iterator<Item = (&Text, AppId, u32)> {
        self.scheduler.cluster.tags.at(place.into()).map(|(tag, app, count)| (self.kernel.names.tag(tag), app, count))
    }

    pub(super) fn read_rules(
        &mut self,
        call: &RegisterApplicationMasterRequest,
    ) -> Result<Vec<(Tag, PlacementConstraint<Tag>)>, YarnException> {
        let names = &mut self.kernel.names;
        call.constraints.iter().map(|(tag, text)| Ok((names.intern_tag(tag), read_constraint(text, names)?))).collect()
    }

    pub(super) fn run_placement_task(&mut self, task: &PlacementTask) {
        match *task {
            PlacementTask::Place(ref batch) => self.place_batch(batch),
            PlacementTask::Commit { attempt, ref request, node, round } => self.commit(attempt, request, node, round),
        }
    }

    fn place_batch(&mut self, batch: &BatchedRequests) {
        let Some(app) = self.apps.get_mut(&batch.app) else { return };
        let calculator = self.scheduler.published_calculator();
        let settings = &self.settings.am_service;
        let cluster = &mut self.scheduler.cluster;
        let planner = DefaultPlacementAlgorithm::new(
            app.id,
            &cluster.nodes,
            &mut cluster.tags,
            calculator,
            settings.batch_order,
            &mut self.kernel,
        );
        match settings.algorithm.as_ref().map(|class| self.extensions.algorithm_mut(class)) {
            Some(algorithm) => planner.place_with(algorithm, batch, &mut app.processor_requests),
            None => planner.place(batch, &mut app.processor_requests),
        }
    }

    fn commit(&mut self, attempt: AttemptId, request: &Arc<TaggedRequest>, node: NodeId, round: i32) {
        let (Some(app), kernel, key) = (self.apps.get_mut(&attempt.app), &mut self.kernel, request.key) else { return };
        let mark = kernel.mark();
        let site = NodeAndRack { node, rack: self.nodes[&node].rack };
        let step = match self.scheduler.attempt_allocation_on_node(attempt, request, site, kernel) {
            AllocationOutcome::Done => PlacementStep::Committed { key, node },
            AllocationOutcome::NodeGone => PlacementStep::CommitLost { key, node },
            AllocationOutcome::Refused(limit) => {
                let wanted = SchedulingAsk { request: request.clone(), count: 1 };
                let rounds = self.settings.am_service.placement_rounds;
                app.processor_requests.retry_or_reject(app.id, wanted, Some(node), (round, rounds), kernel);
                PlacementStep::CommitRefused { key, node, limit: limit.map(|limit| *limit) }
            }
        };
        kernel.note_at(mark, || Note::Placement(app.id, step));
    }
}

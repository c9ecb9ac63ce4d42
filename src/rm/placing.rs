//! Scheduling requests on their way in, and the placement processor's tasks.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Refusal, RegisterCall, ResourceManager, SchedulingRequest};
use crate::model::{
    AppId, AttemptId, Batch, Constraint, Names, NodeId, Note, PlacementStep, PlacementTask, RequestKey, Tag,
    TaggedRequest, Text, Wanted,
};
use crate::placement::{self, Planner, Site};
use crate::scheduler::Commit;

fn read_constraint(expression: &str, names: &mut Names) -> Result<Constraint<Tag>, Refusal> {
    let refuse = |error| Refusal::new("IllegalArgumentException", format!("constraint `{expression}`, {error}"));
    Ok(placement::parse(expression).map_err(refuse)?.intern(names))
}

impl SchedulingRequest {
    pub(super) fn read(&self, names: &mut Names) -> Result<Wanted, Refusal> {
        let constraint = self.constraint.as_deref().map(|text| read_constraint(text, names)).transpose()?;
        let tags = self.tags.iter().collect::<IndexSet<_>>().into_iter().map(|tag| names.intern_tag(tag)).collect();
        let key = RequestKey::new(self.priority, self.request);
        Ok(Wanted { request: Arc::new(TaggedRequest { key, size: self.size, tags, constraint }), count: self.count })
    }
}

impl ResourceManager {
    /// The tags on a node or rack, each with its application and count.
    pub fn tags_on(&self, place: NodeId) -> impl Iterator<Item = (&Text, AppId, u32)> {
        self.scheduler.cluster.tags.at(place).map(|(tag, app, count)| (self.kernel.names.tag(tag), app, count))
    }

    pub(super) fn read_rules(&mut self, call: &RegisterCall) -> Result<Vec<(Tag, Constraint<Tag>)>, Refusal> {
        let names = &mut self.kernel.names;
        call.constraints.iter().map(|(tag, text)| Ok((names.intern_tag(tag), read_constraint(text, names)?))).collect()
    }

    #[inline(never)]
    pub(super) fn run_placement_task(&mut self, task: &PlacementTask) {
        match *task {
            PlacementTask::Place(ref batch) => self.place_batch(batch),
            PlacementTask::Commit { attempt, ref request, node, round } => self.commit(attempt, request, node, round),
        }
    }

    fn place_batch(&mut self, batch: &Batch) {
        let Some(app) = self.apps.get_mut(&batch.app) else { return };
        let (calculator, settings) = (self.scheduler.published_calculator(), &self.settings.masters);
        let cluster = &mut self.scheduler.cluster;
        let planner =
            Planner::new(app.id, &cluster.nodes, &mut cluster.tags, calculator, settings.batch_order, &mut self.kernel);
        match settings.algorithm.as_ref().map(|class| self.extensions.algorithm_mut(class)) {
            Some(algorithm) => planner.place_with(algorithm, batch, &mut app.backlog),
            None => planner.place(batch, &mut app.backlog),
        }
    }

    fn commit(&mut self, attempt: AttemptId, request: &Arc<TaggedRequest>, node: NodeId, round: i32) {
        let (Some(app), kernel, key) = (self.apps.get_mut(&attempt.app), &mut self.kernel, request.key) else { return };
        let mark = kernel.mark();
        let site = Site { node, rack: self.nodes[&node].rack };
        let step = match self.scheduler.commit(attempt, request, site, kernel) {
            Commit::Done => PlacementStep::Committed { key, node },
            Commit::NodeGone => PlacementStep::CommitLost { key, node },
            Commit::Refused(limit) => {
                let (wanted, rounds) =
                    (Wanted { request: request.clone(), count: 1 }, self.settings.masters.placement_rounds);
                app.backlog.retry_or_reject(app.id, wanted, Some(node), (round, rounds), kernel);
                PlacementStep::CommitRefused { key, node, limit: limit.map(|limit| *limit) }
            }
        };
        kernel.note_at(mark, || Note::Placement(app.id, step));
    }
}

//! Choosing nodes for a batch of requests. Models `DefaultPlacementAlgorithm`.
//!
//! Transcript: `tests/transcripts/placement/processor.txt`.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{AllocationTagsManager, Nodes, ProcessorRequests};
use crate::kernel::Kernel;
use crate::model::{
    AppId, BatchedRequests, DispatcherStep, IteratorType, Limit, NodeId, Note, PlacementStep, Resource,
    ResourceCalculator, SchedulingAsk, Tag, TaggedRequest,
};

/// The first pass, and one re-attempt at what it left over.
const PASSES: u32 = 2;
/// A watcher is told the tags of so many nodes.
const MAX_NODES_TOLD: usize = 16;

/// One batch's search for nodes.
pub struct DefaultPlacementAlgorithm<'a, N> {
    pub(super) app: AppId,
    pub(super) nodes: &'a N,
    tags: &'a mut AllocationTagsManager,
    calculator: ResourceCalculator,
    order: IteratorType,
    pub(super) kernel: &'a mut Kernel,
    /// What each node is believed to have free.
    pub(super) room: Vec<Resource>,
    /// The nodes chosen so far, by index, for each request in turn. Their tags are in `tags` for the time being.
    pub(super) chosen: Vec<(Arc<TaggedRequest>, Vec<usize>)>,
}

/// The algorithm has stumbled over a request without tags.
struct BatchLost;

impl<'a, N: Nodes> DefaultPlacementAlgorithm<'a, N> {
    pub fn new(
        app: AppId,
        nodes: &'a N,
        tags: &'a mut AllocationTagsManager,
        calculator: ResourceCalculator,
        order: IteratorType,
        kernel: &'a mut Kernel,
    ) -> Self {
        let room = (0..nodes.count()).map(|index| nodes.free(index)).collect();
        Self { app, nodes, tags, calculator, order, kernel, room, chosen: Vec::new() }
    }

    /// `place`: runs Hadoop's algorithm, and leaves the outcome for the AM's next call.
    pub fn place(mut self, batch: &BatchedRequests, processor_requests: &mut ProcessorRequests) {
        let mut left = batch.requests.clone();
        let mut avoided = &batch.avoided[..];
        for number in 1..=PASSES {
            if let Err(BatchLost) = self.do_placement(number, &mut left, avoided) {
                for (request, nodes) in self.chosen {
                    processor_requests
                        .stray_tags
                        .extend(nodes.iter().map(|&node| (self.nodes.site(node), request.tags.clone())));
                }
                return;
            }
            left.retain(|wanted| wanted.count > 0);
            self.validate_placement(&mut left);
            if left.is_empty() {
                break;
            }
            // Quirk: `place` makes the re-attempt with a new batch, which does not know where the scheduler said no.
            avoided = &[];
        }
        self.finish(batch.round, left, processor_requests);
    }

    /// `doPlacement`: one pass, in which each request takes at most one container from each visit to a node.
    fn do_placement(
        &mut self,
        number: u32,
        requests: &mut [SchedulingAsk],
        avoided: &[(Tag, NodeId)],
    ) -> Result<(), BatchLost> {
        let total = self.nodes.count();
        let mut cursor = 0;
        let mut last_taken = None;
        for index in self.begin_pass(number, requests).into_iter().filter(|_| total > 0) {
            let SchedulingAsk { request, count } = &mut requests[index];
            if *count > 0 && request.tags.is_empty() {
                self.note(|| PlacementStep::BatchLost(request.key));
                return Err(BatchLost);
            }
            // The node that took the last container is tried first; then each node once, round from the cursor.
            let again = last_taken;
            let start = cursor % total;
            let mut taken = Vec::new();
            let mut tried = 0_usize;
            for node in again.into_iter().chain((0..total).map(|step| (start + step) % total)) {
                if *count <= 0 {
                    break;
                }
                tried += 1;
                if self.attempt_placement_on_node(request, node, avoided) {
                    // Quirk: `doPlacement` adds the size to the node's room instead of subtracting it, so only the
                    // commit finds out that a node is full.
                    self.room[node] += request.size;
                    self.add_temp_tags(request, node);
                    taken.push(node);
                    *count -= 1;
                    last_taken = Some(node);
                }
            }
            // Quirk: the constructor of `CircularIterator` skips a node for each request, and the cursor does not wrap
            // round.
            cursor = total.min(cursor + tried.saturating_sub(again.iter().len()) + 1);
            self.chosen.push((request.clone(), taken));
        }
        Ok(())
    }

    /// The order in which to take the requests: as they came (`SerialIterator`), or those with the most used tags first
    /// (`PopularTagsIterator`).
    pub(super) fn begin_pass(&mut self, number: u32, requests: &[SchedulingAsk]) -> Vec<usize> {
        let mut indexes: Vec<_> = (0..requests.len()).collect();
        let order = self.order;
        if order == IteratorType::PopularTags {
            let mut uses = FxHashMap::<Tag, usize>::default();
            for &tag in requests.iter().flat_map(|wanted| wanted.request.tags.iter()) {
                *uses.entry(tag).or_default() += 1;
            }
            indexes
                .sort_by_cached_key(|&index| Reverse(requests[index].request.tags.iter().map(|tag| uses[tag]).max()));
        }
        let keys = || indexes.iter().map(|&index| requests[index].request.key).collect();
        let nodes = (0..self.nodes.count().min(MAX_NODES_TOLD)).map(|index| self.nodes.site(index).node);
        let tags = |node: NodeId| self.tags.at(node.into()).map(|(tag, _, count)| (tag, count)).collect();
        self.kernel.note(|| {
            let nodes = nodes.map(|node| (node, tags(node))).collect();
            Note::Placement(self.app, PlacementStep::Pass { number, order, requests: keys(), nodes })
        });
        indexes
    }

    /// `attemptPlacementOnNode`: whether a node will do for one more container of the request.
    pub(super) fn attempt_placement_on_node(
        &mut self,
        request: &TaggedRequest,
        index: usize,
        avoided: &[(Tag, NodeId)],
    ) -> bool {
        let site = self.nodes.site(index);
        let verdict = if request.tags.first().is_some_and(|&tag| avoided.contains(&(tag, site.node))) {
            Err(Limit::Blacklisted)
        } else {
            self.tags.verdict(self.app, request, site, self.room[index], self.calculator)
        };
        let will_do = verdict.is_ok();
        self.note(|| PlacementStep::Verdict { key: request.key, node: site.node, limit: verdict.err() });
        will_do
    }

    pub(super) fn add_temp_tags(&mut self, request: &TaggedRequest, index: usize) {
        let site = self.nodes.site(index);
        self.tags.add(self.app, site, &request.tags);
        self.note(|| PlacementStep::TemporaryTags { node: site.node, tags: request.tags.clone() });
    }

    /// `validatePlacement`: checks each choice against all the others, and adds each choice that no longer holds to
    /// `left`.
    fn validate_placement(&mut self, left: &mut Vec<SchedulingAsk>) {
        let mut chosen = std::mem::take(&mut self.chosen);
        let choices = || chosen.iter().map(|(_, nodes)| nodes.len()).sum();
        self.kernel.note(|| Note::Dispatcher(self.app, DispatcherStep::Validating(choices())));
        for (request, nodes) in &mut chosen {
            let before = nodes.len();
            nodes.retain(|&index| {
                let site = self.nodes.site(index);
                self.tags.remove(self.app, site.node, Some(site.rack), &request.tags);
                let Err(violation) = self.tags.can_satisfy_constraints(self.app, request, site) else {
                    self.tags.add(self.app, site, &request.tags);
                    return true;
                };
                self.room[index] -= request.size;
                self.note(|| PlacementStep::Withdrawn { key: request.key, node: site.node, violation });
                false
            });
            if nodes.len() < before {
                left.push(SchedulingAsk { request: request.clone(), count: (before - nodes.len()) as i32 });
            }
        }
        self.chosen = chosen;
    }

    pub(super) fn finish(mut self, round: i32, left: Vec<SchedulingAsk>, processor_requests: &mut ProcessorRequests) {
        let placed = self.chosen.iter().map(|(_, nodes)| nodes.len()).sum();
        self.note(|| PlacementStep::Planned { placed, unplaced: left.iter().map(|it| i64::from(it.count)).sum() });
        for (request, nodes) in self.chosen {
            for site in nodes.into_iter().map(|index| self.nodes.site(index)) {
                self.tags.remove(self.app, site.node, Some(site.rack), &request.tags);
                processor_requests.placed.push((request.clone(), site.node, round));
            }
        }
        for (site, tags) in processor_requests.stray_tags.drain(..) {
            self.tags.remove(self.app, site.node, Some(site.rack), &tags);
        }
        self.kernel.note(|| Note::Dispatcher(self.app, DispatcherStep::TagsCleaned));
        processor_requests.unplaced.extend(left.into_iter().map(|wanted| (wanted, round)));
    }

    fn note(&mut self, step: impl FnOnce() -> PlacementStep) {
        self.kernel.note(|| Note::Placement(self.app, step()));
    }
}

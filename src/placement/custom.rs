//! Placement algorithms of the user's own. Models the interface `ConstraintPlacementAlgorithm`.

use super::{DefaultPlacementAlgorithm, Nodes, ProcessorRequests};
use crate::model::{BatchedRequests, Resource, SchedulingAsk, Text};

/// Chooses nodes for the placement processor, in place of Hadoop's `DefaultPlacementAlgorithm`.
///
/// Select one with `yarn.resourcemanager.placement-constraints.algorithm.class`. It is cloned with the
/// simulation, and must give the same answers to the same questions, or going back in time will not work.
pub trait PlacementAlgorithm: Send + Sync + 'static {
    /// Picks the node for one container of this `size` and with these `tags`, as an index into `candidates`.
    ///
    /// The candidates are the nodes that have room for it and satisfy its constraints, counting the containers
    /// already placed in this batch; there is at least one. `None`, or an index out of range, leaves the rest of
    /// the request to be retried and in the end rejected. The scheduler may still refuse the chosen node.
    fn choose(&mut self, size: Resource, tags: &[&str], candidates: &[Candidate]) -> Option<usize>;
}

/// A node on which a container could go.
#[derive(Clone, Debug)]
pub struct Candidate {
    index: usize,
    name: Text,
    rack: Text,
    free: Resource,
}

impl Candidate {
    /// The node's host name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The node's rack, such as `/r1`.
    pub fn rack(&self) -> &str {
        &self.rack
    }

    /// What the node has left, after the containers already placed in this batch.
    pub fn free(&self) -> Resource {
        self.free
    }
}

impl<N: Nodes> DefaultPlacementAlgorithm<'_, N> {
    /// Like [`Self::place`], with each node picked by `algorithm`.
    pub fn place_with(
        mut self,
        algorithm: &mut dyn PlacementAlgorithm,
        batch: &BatchedRequests,
        processor_requests: &mut ProcessorRequests,
    ) {
        let mut left = batch.requests.clone();
        for position in self.begin_pass(1, &left) {
            let SchedulingAsk { request, count } = &mut left[position];
            let mut taken = Vec::new();
            // Containers of no size would never fill the cluster.
            while *count > 0 && request.size.memory() > 0 {
                let suitable: Vec<_> = (0..self.nodes.count())
                    .filter(|&node| self.attempt_placement_on_node(request, node, &batch.avoided))
                    .collect();
                if suitable.is_empty() {
                    break;
                }
                let candidates: Vec<_> = suitable.into_iter().map(|index| self.candidate(index)).collect();
                let tags: Vec<_> = request.tags.iter().map(|&tag| &**self.kernel.names.tag(tag)).collect();
                let choice = algorithm.choose(request.size, &tags, &candidates);
                let Some(&Candidate { index, .. }) = choice.and_then(|choice| candidates.get(choice)) else { break };
                self.room[index] -= request.size;
                self.add_temp_tags(request, index);
                taken.push(index);
                *count -= 1;
            }
            self.chosen.push((request.clone(), taken));
        }
        left.retain(|wanted| wanted.count > 0);
        self.finish(batch.round, left, processor_requests);
    }

    fn candidate(&self, index: usize) -> Candidate {
        let site = self.nodes.site(index);
        let names = &self.kernel.names;
        let name = names.place(site.node).clone();
        let rack = names.place(site.rack).clone();
        Candidate { index, name, rack, free: self.room[index] }
    }
}

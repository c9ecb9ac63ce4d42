//! Placement constraints: their syntax, the allocation tags that they refer to, and the search for nodes that satisfy
//! them. Models Hadoop's package `scheduler.constraint`.

#![allow(clippy::result_large_err, reason = "boxing a `Limit` would allocate on the heartbeat path")]

mod allocation_tags_manager;
mod constraint_parser;
mod custom;
mod default_placement_algorithm;
mod processor;

pub use allocation_tags_manager::{AllocationTagsManager, NodeAndRack};
pub use constraint_parser::{SyntaxError, parse};
pub use custom::{Candidate, PlacementAlgorithm};
pub use default_placement_algorithm::DefaultPlacementAlgorithm;
pub use processor::ProcessorRequests;

use crate::model::Resource;

/// The cluster's nodes, in the scheduler's order.
pub trait Nodes {
    fn count(&self) -> usize;

    fn site(&self, index: usize) -> NodeAndRack;

    fn free(&self, index: usize) -> Resource;
}

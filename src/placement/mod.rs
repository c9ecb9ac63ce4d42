//! Placement constraints: their syntax, the allocation tags that they refer to, and the search for nodes
//! that satisfy them.

#![allow(clippy::result_large_err, reason = "boxing a `Limit` would allocate on the heartbeat path")]

mod algorithm;
mod backlog;
mod custom;
mod syntax;
mod tags;

pub use algorithm::Planner;
pub use backlog::Backlog;
pub use custom::{Candidate, PlacementAlgorithm};
pub use syntax::parse;
pub use tags::{Site, Tags};

use crate::model::Resource;

/// The cluster's nodes, in the scheduler's order.
pub trait Nodes {
    fn count(&self) -> usize;

    fn site(&self, index: usize) -> Site;

    fn free(&self, index: usize) -> Resource;
}

//! Leaving out the calls that can change nothing, with exactly the result of making them. This module models nothing in
//! Hadoop, and a watched run uses none of it.
//!
//! - `sleeping_nodes` passes the heartbeats of nodes without news, however busy the other nodes are.
//! - `periods` skips whole stretches in which nothing happens anywhere. That also covers the calls that do change
//!   something, but only a count or a time stamp: masters, reserved nodes, refused offers and background passes.

mod periods;
mod sleeping_nodes;
#[cfg(test)]
mod tests;

pub(super) use periods::IdleDetector;
pub(super) use sleeping_nodes::Sleep;

use super::World;
use crate::model::Millis;

impl World {
    /// When anything last happened besides heartbeats without news.
    pub fn last_activity(&self) -> Millis {
        self.last_change.max(self.rm.kernel.last_activity)
    }
}

//! Leaving out the calls that can change nothing, with exactly the result of making them. This module models nothing in
//! Hadoop, and a watched run uses none of it.
//!
//! - `sleeping_nodes` passes the heartbeats of nodes without news, however busy the other nodes are.
//! - `idle_masters` counts an empty allocate call in a few steps.
//! - `periods` skips whole stretches in which nothing happens anywhere. That also covers the calls that do change
//!   something, but only a count or a time stamp: masters, reserved nodes, refused offers and background passes.

mod idle_masters;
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

    fn may_leave_out_calls(&self, time: Millis) -> bool {
        time >= self.sleep.begins && !self.rm.kernel.is_watched()
    }
}

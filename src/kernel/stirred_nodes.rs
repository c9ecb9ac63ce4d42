//! The nodes that have changed since somebody last looked. This module models nothing in Hadoop; `sim::idle` explains
//! its use.

use std::fmt;

use crate::model::{ByNode, NodeId};

/// Each node at most once, so the set stays small even if nobody ever looks.
#[derive(Clone, Default)]
pub struct StirredNodes(ByNode<()>);

impl StirredNodes {
    pub fn insert(&mut self, node: NodeId) {
        self.0.insert(node, ());
    }

    pub fn pop(&mut self) -> Option<NodeId> {
        let node = *self.0.keys().next_back()?;
        self.0.swap_remove(&node);
        Some(node)
    }
}

/// When somebody last looked is no part of the state, and tests compare states by their debug text.
impl fmt::Debug for StirredNodes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("StirredNodes")
    }
}

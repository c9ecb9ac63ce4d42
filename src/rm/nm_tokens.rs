//! Which master holds a token for which node. Models `NMTokenSecretManagerInRM`, without the cryptography.
//!
//! Master and container tokens need no record: each is issued once, and lasts as long as its subject.

use rustc_hash::FxHashMap;

use crate::kernel::Kernel;
use crate::model::{AttemptId, Container, NodeId, NodeSet, Note, Token};

#[derive(Clone, Debug, Default)]
pub struct NmTokenSecretManager(FxHashMap<AttemptId, NodeSet>);

impl NmTokenSecretManager {
    /// `createAndGetNMToken`: issues a token for each of these containers' nodes for which the attempt has none.
    pub fn create_nm_tokens<'a>(
        &mut self,
        attempt: AttemptId,
        containers: impl IntoIterator<Item = &'a Container>,
        kernel: &mut Kernel,
    ) -> Vec<NodeId> {
        let held = self.0.entry(attempt).or_default();
        let new: Vec<_> =
            containers.into_iter().map(|container| container.node).filter(|&node| held.insert(node)).collect();
        for &node in new.iter() {
            kernel.note(|| Note::Issued(attempt, Token::Node(node)));
        }
        new
    }

    pub fn unregister_application_attempt(&mut self, attempt: AttemptId) {
        self.0.remove(&attempt);
    }

    /// A node that registers anew accepts none of the old tokens.
    pub fn remove_node_key(&mut self, node: NodeId) {
        for held in self.0.values_mut() {
            held.remove(node);
        }
    }
}

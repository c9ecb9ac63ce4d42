//! The differences between Hadoop's releases in words. A test keeps the table in `docs/fidelity.md` equal to these.

use std::fmt;

use crate::config::Change;

serialize_as_text!(Change);

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`, new in Hadoop {}: {}", <&str>::from(self), self.since(), self.text())
    }
}

impl Change {
    /// What the releases that have the change do.
    pub fn text(self) -> &'static str {
        match self {
            Self::QueueWeights => "A queue’s capacity may be a weight, or a vector of resources.",
            Self::FlexibleQueueCreation => {
                "Any parent may create queues (auto-queue-creation-v2), with ACLs from its templates, and idle ones are removed."
            }
            Self::LenientCapacities => {
                "Sibling capacities may add up to zero, and a queue’s maximum may be below its capacity."
            }
            Self::RootHasEveryLabel => "A label that root has a capacity for counts for every queue.",
            Self::MappingRules => "Queue mappings are rules with fallbacks, which may be written in JSON.",
            Self::QueuePaths => "An application’s queue is kept and reported by its full path.",
            Self::UserLimitDefaults => {
                "The user limit has cluster-wide defaults, and its percentage may have a fraction."
            }
            Self::UnlimitedUserLimitFactor => {
                "A user-limit-factor of -1, or a queue without a guarantee, lets a user have the queue’s maximum."
            }
            Self::MaxApplicationsByLabel => "A queue’s limit on applications follows its largest share of any label.",
            Self::HeadroomInEveryResource => "A container must fit the queue’s headroom in every resource that counts.",
            Self::ParentCapsItself => "What a parent offers its children is capped by its own maximum.",
            Self::AbsoluteMaximumFromParent => "A queue with absolute resources derives its maximum from its parent’s.",
            Self::AbsoluteTemplates => "A managed parent’s leaf template may give absolute resources.",
            Self::RefreshRollsBack => "A refresh that fails is undone by loading the old queues again.",
            Self::SharesBeforeLimits => {
                "After a refresh or a new managed leaf, the queues’ shares are worked out before any limit on applications."
            }
            Self::TemplateOnlyMerged => {
                "A managed leaf that loses its guarantee loses its maximum too, until the cluster or the queues next change."
            }
            Self::ReservableAnyCapacity => "A reservable queue may have absolute resources, or capacities for labels.",
            Self::SkipsDepartedApps => {
                "A leaf passes over an application that has moved away but is still in its order."
            }
            Self::PreemptionWithoutGuarantees => {
                "Preemption shares out a resource also among queues that have no guarantee of it."
            }
            Self::AmLabels => "Masters may have a default label, and may be kept off labelled nodes.",
            Self::NodesOfDefaultLabel => "A master is told the number of nodes that have its queue’s default label.",
            Self::LongerAmExpiry => "A silent master is given up after 15 minutes, not 10.",
            Self::TokensAnewForKeptContainers => {
                "A master that keeps containers is always issued its node tokens anew."
            }
            Self::DrainWaitsForAms => {
                "A draining node waits for a master that has not started yet, and is resized only when its use changes."
            }
            Self::PassesOverPartitions => {
                "Multi-node placement goes by partition, skips silent and draining nodes, and looks at reservations first."
            }
            Self::NoFairDefaultQueue => "The Fair scheduler has no root.default unless something creates it.",
            Self::PrimaryAmongSecondaryGroups => "The rule secondaryGroupExistingQueue also tries the primary group.",
            Self::FairAmPreemptionSwitch => "The Fair scheduler can be told never to preempt masters.",
            Self::GlobalKeysUnset => "A request to scheduler-conf may unset a key that belongs to no queue.",
            Self::AsynchronousByDefault => {
                "The Capacity scheduler schedules asynchronously, unless schedule-asynchronously.enable is false."
            }
            Self::QueueCreatedAtSubmission => "A missing queue is created before the application is stored.",
            Self::RequestCheckedBeforeNodes => "A request’s own limits are checked once, before any node is tried.",
            Self::OneAbsoluteGuaranteeOrders => {
                "Queues are ordered by absolute guarantee even if only one of two has one."
            }
            Self::SchedulingRequestsCountDown => "A scheduling request that has been met no longer counts as pending.",
            Self::PassPerNodeOfPartition => {
                "An asynchronous multi-node pass searches once for each node, not each partition."
            }
            Self::AutoCorrectedAllocation => {
                "The scheduler can be told to release containers beyond what a master asks for."
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let row =
            |change: &Change| format!("| {} | `{}` | {} |\n", change.since(), <&str>::from(change), change.text());
        let table: String = Change::VARIANTS.iter().map(row).collect();
        assert!(include_str!("../../docs/fidelity.md").contains(&format!("|\n{table}\n")), "the rows are:\n{table}");
    }
}

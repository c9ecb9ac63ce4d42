//! What a conversion from Fair to Capacity loses.

use std::fmt;

use crate::model::units;
use crate::scenario::ConversionLoss;

impl fmt::Display for ConversionLoss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Self::NoCounterpart => "Capacity has no such setting.",
            Self::Minimum => "Capacity has no minimum beside the weight. The queue is guaranteed only what its weight gives it.",
            Self::FixedMaximum => "A fixed maximum becomes a percentage, which needs the cluster’s size. Add the nodes; until then the queue has no maximum.",
            Self::MaximumBecomesPart { percent, cluster_mb } => {
                return write!(f, "It is now {percent}% of the cluster’s {}, and grows with the cluster.", units::memory(cluster_mb));
            }
            Self::MaximumOfVcores => "Capacity has one percentage for all resources, and has taken that of memory. The lower limit on vcores is gone.",
            Self::PreemptionTiming => "Capacity preempts for any queue that is under its guarantee, with no timeout or threshold of the queue’s own.",
            Self::Increment => "Capacity rounds requests up to a multiple of the minimum allocation.",
            Self::Locality => "Capacity counts missed offers and not a part of the cluster; its default of 40 applies.",
            Self::Policy => "Capacity has one calculator for all queues, so this one counts vcores too.",
            Self::NestedRule => "Capacity has no policy for one of its nested rules, which is left out.",
            Self::NestedCreateFlags => "A mapping rule has one `create` for a queue and its parent, so both may now be created.",
            Self::UnqualifiedNewQueue => "A job that names a queue which does not exist must now give its full path, such as root.new, for it to be created.",
        })
    }
}

//! Values that Hadoop accepts, but that hardly anybody means.

use std::sync::Arc;

use super::queues::Keys;
use super::{QueueProblem, QueueSettings};
use crate::config::reader::{Reader, float, trim};
use crate::config::{CAPACITY, Change};

pub(super) fn warn_of_shares(reader: &mut Reader) {
    for key in reader.keys_under(CAPACITY) {
        let Some(text) = reader.properties.get(key).filter(|_| reader.has_used(key)) else { continue };
        let why = match (key.rsplit('.').next(), float(trim(&text))) {
            (Some("maximum-am-resource-percent"), Some(part)) if !(0.0..=1.0).contains(&part) => {
                QueueProblem::AmPercentOutOfRange(part)
            }
            (Some("user-limit-factor"), Some(factor)) if factor <= 0.0 && factor != -1.0 => {
                QueueProblem::UserLimitFactorNotPositive(factor)
            }
            (Some("user-limit-factor"), Some(-1.0)) if !reader.has(Change::UnlimitedUserLimitFactor) => {
                QueueProblem::NoUnlimitedFactor(reader.properties.hadoop.release)
            }
            (Some("minimum-user-limit-percent"), Some(percent)) if !(0.0..=100.0).contains(&percent) => {
                QueueProblem::UserLimitPercentOutOfRange(percent)
            }
            (Some("capacity"), _) if trim(&text).starts_with('-') && trim(&text).ends_with('w') => {
                QueueProblem::NegativeWeight
            }
            _ => continue,
        };
        reader.warn(key, why);
    }
}

/// A guarantee is a part of the parent's guarantee and a maximum of its maximum, so both are taken up to the cluster.
pub(super) fn warn_of_maximums(reader: &mut Reader, queues: &[Arc<QueueSettings>]) {
    if !reader.has(Change::LenientCapacities) {
        return;
    }
    let mut of_cluster: Vec<(f32, f32)> = Vec::new();
    for queue in queues {
        let (guarantee, maximum) = queue.parent.map_or((1.0, 1.0), |parent| of_cluster[parent]);
        let (guarantee, maximum) = (guarantee * queue.capacity, maximum * queue.max_capacity);
        of_cluster.push((guarantee, maximum));
        if maximum < guarantee - 1e-4 && queue.max_capacity < 1.0 {
            let why = QueueProblem::MaximumBelowGuarantee { path: queue.path.clone(), maximum, guarantee };
            reader.warn(&Keys(&queue.path).of("maximum-capacity"), why);
        }
    }
}

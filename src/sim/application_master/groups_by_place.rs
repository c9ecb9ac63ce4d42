//! An index of a stage's groups of tasks, so that a container finds its task without a look at every group. This module
//! models nothing in Hadoop.

use crate::model::{NodeId, Place, RackId};

/// Each host and each rack with the number of each group that would like to run there, sorted.
#[derive(Clone, Debug, Default)]
pub struct GroupsByPlace(Vec<(Place, usize)>);

impl GroupsByPlace {
    /// Takes the hosts of each group.
    pub fn new(groups: &[Vec<(NodeId, RackId)>]) -> Self {
        let mut entries = Vec::new();
        for (group, hosts) in groups.iter().enumerate() {
            entries.extend(hosts.iter().flat_map(|&(host, rack)| [(host.into(), group), (rack.into(), group)]));
        }
        entries.sort_unstable();
        entries.dedup();
        Self(entries)
    }

    /// Lowest number first.
    pub fn at(&self, place: Place) -> impl Iterator<Item = usize> {
        let first = self.0.partition_point(|&(other, _)| other < place);
        self.0[first..].iter().take_while(move |&&(other, _)| other == place).map(|&(_, group)| group)
    }
}

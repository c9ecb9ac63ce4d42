//! Naming many nodes at once: by their rack, or as a range such as `n1..n20`.

use rustc_hash::FxHashMap;

use super::NodePlan;
use crate::model::Text;

pub(super) struct Hosts {
    /// In the order of the file.
    names: Vec<Text>,
    places: FxHashMap<Text, usize>,
    racks: FxHashMap<Text, Vec<Text>>,
}

impl Hosts {
    pub fn new<'a>(nodes: impl Iterator<Item = &'a NodePlan>) -> Self {
        let mut hosts = Self { names: Vec::new(), places: FxHashMap::default(), racks: FxHashMap::default() };
        for (place, node) in nodes.enumerate() {
            hosts.names.push(node.name.clone());
            hosts.places.insert(node.name.clone(), place);
            hosts.racks.entry(node.rack.clone()).or_default().push(node.name.clone());
        }
        hosts
    }

    /// Empty if `name` is no node, rack or range.
    pub fn select(&self, name: &str) -> &[Text] {
        let (first, last) = name.split_once("..").filter(|_| !self.places.contains_key(name)).unwrap_or((name, name));
        match (self.places.get(first.trim()), self.places.get(last.trim())) {
            (Some(&first), Some(&last)) => &self.names[first.min(last)..=first.max(last)],
            _ => self.racks.get(name).map_or(&[], Vec::as_slice),
        }
    }
}

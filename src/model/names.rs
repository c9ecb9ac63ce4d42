//! Hosts, racks, users, tags and labels become numbers on the way in, so that scheduling never touches text. This
//! module models nothing in Hadoop.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::by_id::Numbered;
use super::{Label, Text};

/// A host, a rack or "anywhere": Hadoop's `resourceName`. Requests and blacklists name all three in one namespace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

impl Place {
    /// Written `*`.
    pub const ANY: Self = Self(0);

    /// The id that a node with this host name has, whether or not there is such a node.
    pub fn as_node(self) -> NodeId {
        NodeId(self.0)
    }

    /// The id that a rack of this name has, whether or not there is such a rack.
    pub fn as_rack(self) -> RackId {
        RackId(self.0)
    }
}

/// A node, known by its host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct NodeId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RackId(u32);

impl From<NodeId> for Place {
    fn from(node: NodeId) -> Self {
        Self(node.0)
    }
}

impl From<RackId> for Place {
    fn from(rack: RackId) -> Self {
        Self(rack.0)
    }
}

impl Numbered for NodeId {
    fn number(self) -> u32 {
        self.0
    }
}

/// A set of nodes, as one bit for each.
#[derive(Clone, Debug, Default)]
pub struct NodeSet(Vec<u64>);

impl NodeSet {
    /// Returns whether the node is new to the set.
    pub fn insert(&mut self, NodeId(number): NodeId) -> bool {
        let word = number as usize / 64;
        let bit = 1 << (number % 64);
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        let is_new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        is_new
    }

    pub fn remove(&mut self, NodeId(number): NodeId) {
        if let Some(word) = self.0.get_mut(number as usize / 64) {
            *word &= !(1 << (number % 64));
        }
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = NodeId> {
        (0..).step_by(64).zip(&self.0).flat_map(|(first, &word)| {
            let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| NodeId(first + rest.trailing_zeros()))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UserId(u32);

/// An allocation tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u32);

/// Translates between names and their numbers. Copies share their tables until a copy adds a name.
#[derive(Clone, Debug)]
pub struct Names {
    places: Table,
    users: Table,
    tags: Table,
    labels: Table,
}

type Table = Arc<IndexSet<Text, FxBuildHasher>>;

impl Default for Names {
    fn default() -> Self {
        let only = |name: &str| Arc::new(IndexSet::from_iter([name.into()]));
        Self { places: only("*"), users: Table::default(), tags: Table::default(), labels: only("") }
    }
}

impl Names {
    pub fn intern_place(&mut self, name: &str) -> Place {
        Place(intern(&mut self.places, name))
    }

    pub fn intern_user(&mut self, name: &str) -> UserId {
        UserId(intern(&mut self.users, name))
    }

    pub fn intern_tag(&mut self, name: &str) -> Tag {
        Tag(intern(&mut self.tags, name))
    }

    pub fn intern_label(&mut self, name: &str) -> Label {
        Label(intern(&mut self.labels, name))
    }

    pub fn find_label(&self, name: &str) -> Option<Label> {
        self.labels.get_index_of(name).map(|index| Label(index as u32))
    }

    pub fn label(&self, label: Label) -> &Text {
        &self.labels[label.0 as usize]
    }

    pub fn tag(&self, tag: Tag) -> &Text {
        &self.tags[tag.0 as usize]
    }

    pub fn find_node(&self, host: &str) -> Option<NodeId> {
        self.places.get_index_of(host).map(|index| NodeId(index as u32))
    }

    pub fn place(&self, place: impl Into<Place>) -> &Text {
        &self.places[place.into().0 as usize]
    }

    pub fn user(&self, user: UserId) -> &Text {
        &self.users[user.0 as usize]
    }
}

fn intern(table: &mut Table, name: &str) -> u32 {
    table.get_index_of(name).unwrap_or_else(|| Arc::make_mut(table).insert_full(name.into()).0) as u32
}

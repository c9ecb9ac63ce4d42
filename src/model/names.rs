//! Hosts, racks, users, tags and labels become numbers on the way in, so that scheduling never touches text.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Label, Text};

/// A host, a rack or "anywhere". As in Hadoop's requests and blacklists, they share one namespace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

/// A node is known by its host.
pub type NodeId = Place;

impl Place {
    /// Written `*`.
    pub const ANY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UserId(u32);

/// An allocation tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u32);

/// Both ways between names and their numbers. Copies share their tables until one adds a name.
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

    pub fn find_place(&self, name: &str) -> Option<Place> {
        self.places.get_index_of(name).map(|index| Place(index as u32))
    }

    pub fn place(&self, place: Place) -> &Text {
        &self.places[place.0 as usize]
    }

    pub fn user(&self, user: UserId) -> &Text {
        &self.users[user.0 as usize]
    }
}

fn intern(table: &mut Table, name: &str) -> u32 {
    table.get_index_of(name).unwrap_or_else(|| Arc::make_mut(table).insert_full(name.into()).0) as u32
}

//! What an application still wants, by key and place. Models `AppSchedulingInfo` and
//! `LocalityAppPlacementAllocator`.
//!
//! The ask for "anywhere" is the total. Asks for racks and hosts say where some of that total should go,
//! so a container on a named host counts off all three.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{RmContainer, SchedulerNode};
use crate::model::{
    ByKey, ByLabel, Label, Names, NodeType, Place, Resource, ResourceRequest, SchedulerRequestKey, SchedulingAsk,
    TaggedRequest,
};

#[derive(Clone, Debug, Default)]
pub struct AppSchedulingInfo {
    keys: ByKey<AppPlacementAllocator>,
    /// The keys whose total came as a scheduling request. Quirk: one stays, even when it has been satisfied, until
    /// the master sets its count to zero.
    tagged: ByKey<Arc<TaggedRequest>>,
    pub pending: Resource,
    /// The same, by the label that is asked for.
    pub pending_in: ByLabel<Resource>,
    /// Every label that an ordinary total has ever named.
    pub requested_partitions: Vec<Label>,
    /// The least and the most of each type that any of its present asks may be for.
    pub(super) sizes: Option<(Resource, Resource)>,
}

/// The asks of one key.
#[derive(Clone, Debug, Default)]
pub struct AppPlacementAllocator {
    /// Apart from the rest, since every offer looks at it and most keys have nothing else.
    total: Option<PendingAsk>,
    local: BTreeMap<Place, PendingAsk>,
}

#[derive(Clone, Copy, Debug)]
pub struct PendingAsk {
    pub size: Resource,
    pub count: i32,
    pub relax: bool,
    /// That of the total holds for the whole key.
    pub label: Label,
}

/// The asks that a container was counted off, narrowest first, so that they can be put back.
#[derive(Clone, Copy, Debug)]
pub struct ContainerRequest {
    /// Whether each relaxed. They are for the container's node, its rack, and anywhere.
    relaxes: [Option<bool>; 3],
}

/// What a queue needs to know when the total of a key changes.
#[derive(Clone, Copy, Debug)]
pub struct PendingChange {
    pub pending: Resource,
    pub label: Label,
    /// If the key had another label before: that label, and what was pending under it.
    pub relabelled: Option<(Label, Resource)>,
    /// `true` when a key begins to want containers, `false` when the last one ceases to.
    pub asking: Option<bool>,
}

impl PendingChange {
    fn new(label: Label, pending: Resource, asking: Option<bool>) -> Self {
        Self { pending, label, relabelled: None, asking }
    }

    /// Enters the change in figures that are kept by label.
    pub fn apply(&self, mut add: impl FnMut(Label, Resource)) {
        if let Some((earlier, size)) = self.relabelled {
            add(earlier, -size);
            add(self.label, size);
        }
        add(self.label, self.pending);
    }
}

impl AppPlacementAllocator {
    /// The ask at a place, even one for no containers.
    pub fn at(&self, place: Place) -> Option<&PendingAsk> {
        if place == Place::ANY { self.total.as_ref() } else { self.local.get(&place) }
    }

    fn set(&mut self, place: Place, ask: PendingAsk) {
        if place == Place::ANY { self.total = Some(ask) } else { _ = self.local.insert(place, ask) }
    }

    /// Counts one container off the ask at a place; returns whether that ask relaxes.
    fn decrement_outstanding(&mut self, place: Place) -> Option<bool> {
        let ask = if place == Place::ANY { self.total.as_mut() } else { self.local.get_mut(&place) }?;
        ask.count -= 1;
        let relax = ask.relax;
        if ask.count == 0 {
            if place == Place::ANY { self.total = None } else { _ = self.local.remove(&place) }
        }
        Some(relax)
    }

    /// The ask at a place, if it is for any containers.
    pub fn open_at(&self, place: impl Into<Place>) -> Option<&PendingAsk> {
        self.at(place.into()).filter(|ask| ask.count > 0)
    }

    fn is_open(&self) -> bool {
        self.open_at(Place::ANY).is_some()
    }

    /// How many places have an ask. Quirk: those for no containers count too.
    pub fn unique_location_asks(&self) -> usize {
        usize::from(self.total.is_some()) + self.local.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, &PendingAsk)> {
        let total = self.total.iter().map(|total| (Place::ANY, total));
        total.chain(self.local.iter().map(|(&place, ask)| (place, ask)))
    }
}

fn taken(key: SchedulerRequestKey, by: &str) -> String {
    format!("priority {} with request id {} already belongs to {by}", key.priority, key.request)
}

impl AppSchedulingInfo {
    pub fn asks(&self, key: SchedulerRequestKey) -> Option<&AppPlacementAllocator> {
        self.keys.get(&key)
    }

    /// The ask for a key's total, if it is for any containers.
    pub fn total(&self, key: SchedulerRequestKey) -> Option<PendingAsk> {
        self.asks(key)?.open_at(Place::ANY).copied()
    }

    /// The scheduling request behind a key, if it is one.
    pub fn tagged(&self, key: SchedulerRequestKey) -> Option<&Arc<TaggedRequest>> {
        self.tagged.get(&key)
    }

    /// Whether the application counts as asking for containers.
    pub fn is_asking(&self) -> bool {
        !self.tagged.is_empty() || self.next_key(None).is_some()
    }

    /// Every key, those that have only asks for hosts or racks left included.
    pub fn all(&self) -> impl Iterator<Item = (SchedulerRequestKey, &AppPlacementAllocator)> {
        self.keys.after(None)
    }

    /// The keys that want containers, in the order in which they are served.
    pub fn open(&self) -> impl Iterator<Item = (SchedulerRequestKey, &AppPlacementAllocator)> {
        self.all().filter(|(_, allocator)| allocator.is_open())
    }

    /// For walking the open keys while they change: the first one, or the one after `previous`.
    pub fn next_key(&self, previous: Option<SchedulerRequestKey>) -> Option<SchedulerRequestKey> {
        self.keys.after(previous).find(|(_, allocator)| allocator.is_open()).map(|(key, _)| key)
    }

    /// Replaces asks, key by key; `changed` hears of each key whose total was among them.
    pub(super) fn update_resource_requests(
        &mut self,
        asks: &[ResourceRequest],
        names: &Names,
        changes: &mut Vec<PendingChange>,
    ) -> Result<(), String> {
        let mut by_key = IndexMap::<SchedulerRequestKey, Vec<&ResourceRequest>, FxBuildHasher>::default();
        asks.iter().for_each(|ask| by_key.entry(ask.key()).or_default().push(ask));
        for (key, asks) in by_key {
            if self.tagged.contains_key(&key) {
                return Err(taken(key, "a scheduling request"));
            }
            let mut total = None;
            for ask in asks {
                let label = ask.label.as_deref().and_then(|label| names.find_label(label)).unwrap_or_default();
                let want = PendingAsk { size: ask.size, count: ask.count, relax: ask.relax, label };
                if ask.place() == Place::ANY {
                    total = Some(want);
                } else {
                    self.asks_mut(key, want.size).set(ask.place(), want);
                }
            }
            if let Some(total) = total {
                changes.push(self.set_total(key, total));
            }
        }
        Ok(())
    }

    /// Adds a scheduling request for nodes with `label`, or changes the count of one.
    pub(super) fn update_scheduling_request(
        &mut self,
        wanted: &SchedulingAsk,
        label: Label,
    ) -> Result<Option<PendingChange>, String> {
        let SchedulingAsk { ref request, count } = *wanted;
        let key = request.key;
        match self.tagged.get(&key) {
            None if self.keys.contains_key(&key) => return Err(taken(key, "an ordinary request")),
            None => self.tagged.insert(key, request.clone()),
            Some(earlier) if !earlier.is_like(request) => {
                return Err(taken(key, "a scheduling request, of which only the count may change"));
            }
            Some(_) if count < 0 => return Err(format!("a scheduling request cannot be for {count} containers")),
            Some(_) if count == self.total(key).map_or(0, |total| total.count) => return Ok(None),
            Some(_) => {}
        }
        let label = self.total(key).map_or(label, |total| total.label);
        Ok(Some(self.set_total(key, PendingAsk { size: request.size, count, relax: true, label })))
    }

    /// Asks for one container on this node and no other.
    pub(super) fn ask_on(
        &mut self,
        key: SchedulerRequestKey,
        node: &SchedulerNode,
        size: Resource,
        label: Label,
    ) -> PendingChange {
        let ask = PendingAsk { size, count: 1, relax: false, label };
        self.asks_mut(key, size).local.extend([(node.id.into(), ask), (node.rack.into(), ask)]);
        self.set_total(key, ask)
    }

    /// The asks of a key, for adding one of `size`.
    fn asks_mut(&mut self, key: SchedulerRequestKey, size: Resource) -> &mut AppPlacementAllocator {
        let (least, most) = self.sizes.filter(|_| !self.keys.is_empty()).unwrap_or((size, size));
        self.sizes = Some((least.componentwise_min(size), most.componentwise_max(size)));
        self.keys.get_or_default(key)
    }

    fn set_total(&mut self, key: SchedulerRequestKey, total: PendingAsk) -> PendingChange {
        let before = self.asks_mut(key, total.size).total.replace(total);
        if !self.requested_partitions.contains(&total.label) && !self.tagged.contains_key(&key) {
            self.requested_partitions.push(total.label);
        }
        let asking = if total.count > 0 {
            before.is_none().then_some(true)
        } else {
            self.keys.remove(&key);
            self.tagged.remove(&key);
            (!self.is_asking()).then_some(false)
        };
        let earlier = before.map(|ask| (ask.label, ask.size.times(ask.count)));
        let pending = total.size.times(total.count) - earlier.map_or(Resource::ZERO, |(_, size)| size);
        let relabelled = earlier.filter(|&(label, _)| label != total.label);
        self.count(PendingChange { pending, label: total.label, relabelled, asking })
    }

    fn count(&mut self, change: PendingChange) -> PendingChange {
        self.pending += change.pending;
        change.apply(|label, size| self.pending_in[label] += size);
        change
    }

    /// Counts one container on `node` off the asks that it answers.
    pub(super) fn allocate(
        &mut self,
        key: SchedulerRequestKey,
        locality: NodeType,
        node: &SchedulerNode,
    ) -> (ContainerRequest, PendingChange) {
        let allocator = self.keys.get_or_default(key);
        let (size, label) = allocator.at(Place::ANY).map(|total| (total.size, total.label)).unwrap_or_default();
        let relaxes = [
            if locality == NodeType::Node { allocator.decrement_outstanding(node.id.into()) } else { None },
            if locality == NodeType::OffSwitch { None } else { allocator.decrement_outstanding(node.rack.into()) },
            allocator.decrement_outstanding(Place::ANY),
        ];
        let satisfied = allocator.at(Place::ANY).is_none();
        if allocator.unique_location_asks() == 0 {
            self.keys.remove(&key);
        }
        let asking = (satisfied && !self.is_asking()).then_some(false);
        (ContainerRequest { relaxes }, self.count(PendingChange::new(label, -size, asking)))
    }

    /// Undoes [`Self::allocate`]. Quirk: a lost increase is asked for again as a container of its own.
    pub(super) fn recover_resource_request(
        &mut self,
        container: &RmContainer,
        container_request: &ContainerRequest,
    ) -> PendingChange {
        let (key, size) = (SchedulerRequestKey { resizes: None, ..container.key }, container.asked_size());
        let allocator = self.asks_mut(key, size);
        let one_more = |allocator: &AppPlacementAllocator, place, relax| PendingAsk {
            size,
            count: allocator.at(place).map_or(1, |ask| ask.count.saturating_add(1)),
            relax,
            label: container.label,
        };
        let [host, rack, anywhere] = container_request.relaxes;
        for (place, relax) in [
            (container.node.into(), host),
            (container.extras.as_ref().map_or(Place::ANY, |extras| extras.rack.into()), rack),
        ] {
            relax.into_iter().for_each(|relax| allocator.set(place, one_more(allocator, place, relax)));
        }
        let total = one_more(allocator, Place::ANY, anywhere.unwrap_or(true));
        self.set_total(key, total)
    }

    /// Drops every ask. Quirk: the application still counts as asking until it leaves its queue.
    pub(super) fn clear_requests(&mut self) -> Vec<PendingChange> {
        let pending = std::mem::take(self).pending_in;
        pending.iter().map(|(label, &size)| PendingChange::new(label, -size, None)).collect()
    }
}

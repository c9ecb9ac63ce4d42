//! What an application still wants, by request key and place. Models `AppSchedulingInfo` and
//! `LocalityAppPlacementAllocator`.
//!
//! The ask for "anywhere" (`*`) is a key's _total_. Asks for racks and hosts say where some of that total should go, so
//! a container on a named host is counted off all three asks.
//!
//! Transcript: `tests/transcripts/rm/allocate.txt`.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{RmContainer, SchedulerNode};
use crate::model::{
    ByKey, ByLabel, Label, Names, NodeType, Place, RackId, Resource, ResourceRequest, SchedulerRequestKey,
    SchedulingAsk, TaggedRequest,
};

#[derive(Clone, Debug, Default)]
pub struct AppSchedulingInfo {
    keys: ByKey<AppPlacementAllocator>,
    /// The keys whose total came as a scheduling request. Quirk: `SingleConstraintAppPlacementAllocator.allocate` does
    /// not remove a key that has been satisfied, so the key stays until the AM sets its count to zero.
    tagged: ByKey<Arc<TaggedRequest>>,
    /// The size of all the containers that are still wanted.
    pub pending: Resource,
    /// `pending`, split by the label that is asked for.
    pub pending_in: ByLabel<Resource>,
    /// What has been allocated, and yet still counts as pending for the queues. See [`Self::leave_pending`].
    pub(super) left_pending: Resource,
    /// `getRequestedPartitions`: every label that an ordinary total has ever named.
    pub requested_partitions: Vec<Label>,
    /// Bounds on the sizes of the present asks. Fair uses them to skip nodes on which nothing can happen.
    pub(super) sizes: Option<SizeRange>,
}

/// The least and the most of each resource type among some asks.
#[derive(Clone, Copy, Debug)]
pub struct SizeRange {
    pub least: Resource,
    pub most: Resource,
}

impl SizeRange {
    pub fn including(self, other: Self) -> Self {
        Self { least: self.least.componentwise_min(other.least), most: self.most.componentwise_max(other.most) }
    }
}

/// `AppPlacementAllocator`: the asks of one request key.
#[derive(Clone, Debug, Default)]
pub struct AppPlacementAllocator {
    /// The ask for anywhere.
    total: Option<PendingAsk>,
    /// The asks for hosts and racks.
    local: BTreeMap<Place, PendingAsk>,
}

/// `PendingAsk`: so many containers of one size.
#[derive(Clone, Copy, Debug)]
pub struct PendingAsk {
    pub size: Resource,
    pub count: i32,
    pub relax: bool,
    /// The label of the total holds for the whole key.
    pub label: Label,
}

/// `ContainerRequest`: the asks that a container was counted off, so that they can be put back.
#[derive(Clone, Copy, Debug)]
pub struct ContainerRequest {
    /// The size that was asked for. A reservation keeps its own size if the ask changes later.
    size: Resource,
    rack: RackId,
    /// The `relax` flag of the ask at each level, or `None` if no ask at that level was counted off.
    relax_at_node: Option<bool>,
    relax_at_rack: Option<bool>,
    relax_anywhere: Option<bool>,
}

/// What a queue needs to know when the total of a key changes. Models `PendingAskUpdateResult`.
#[derive(Clone, Copy, Debug)]
pub struct PendingChange {
    pub pending: Resource,
    pub label: Label,
    /// If the key had another label before: that label, and what was pending under it.
    pub relabelled: Option<(Label, Resource)>,
    pub activity: Option<Activity>,
}

/// What `AbstractUsersManager` is told about an application.
#[derive(Clone, Copy, Debug)]
pub enum Activity {
    /// A key has begun to want containers.
    Activate,
    /// The last key has ceased to want containers.
    Deactivate,
}

impl PendingChange {
    fn new(label: Label, pending: Resource, activity: Option<Activity>) -> Self {
        Self { pending, label, relabelled: None, activity }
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
    /// The ask at a place, even if it is for no containers.
    pub fn at(&self, place: Place) -> Option<&PendingAsk> {
        if place == Place::ANY { self.total.as_ref() } else { self.local.get(&place) }
    }

    fn set(&mut self, place: Place, ask: PendingAsk) {
        if place == Place::ANY {
            self.total = Some(ask);
        } else {
            self.local.insert(place, ask);
        }
    }

    /// `decrementOutstanding`: counts one container off the ask at a place, and returns the ask's `relax` flag.
    fn decrement_outstanding(&mut self, place: Place) -> Option<bool> {
        let ask = if place == Place::ANY { self.total.as_mut() } else { self.local.get_mut(&place) }?;
        ask.count -= 1;
        let relax = ask.relax;
        if ask.count == 0 {
            if place == Place::ANY {
                self.total = None;
            } else {
                self.local.remove(&place);
            }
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

    /// How many places have an ask. Quirk: `getUniqueLocationAsks` also counts asks for no containers.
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

    /// The scheduling request behind a key, if the key came as a scheduling request.
    pub fn tagged(&self, key: SchedulerRequestKey) -> Option<&Arc<TaggedRequest>> {
        self.tagged.get(&key)
    }

    /// Whether the application counts as asking for containers.
    pub fn is_asking(&self) -> bool {
        !self.tagged.is_empty() || self.next_key(None).is_some()
    }

    /// Every key, including the keys that have only asks for hosts or racks left.
    pub fn all(&self) -> impl Iterator<Item = (SchedulerRequestKey, &AppPlacementAllocator)> {
        self.keys.after(None)
    }

    /// The keys that want containers, in the order in which they are served.
    pub fn open(&self) -> impl Iterator<Item = (SchedulerRequestKey, &AppPlacementAllocator)> {
        self.all().filter(|(_, allocator)| allocator.is_open())
    }

    /// Walks the keys that want containers while they change: returns the first such key after `previous`.
    pub fn next_key(&self, previous: Option<SchedulerRequestKey>) -> Option<SchedulerRequestKey> {
        self.keys.after(previous).find(|(_, allocator)| allocator.is_open()).map(|(key, _)| key)
    }

    /// `updateResourceRequests`: each ask replaces the earlier ask for its key and place. Each new total adds an entry
    /// to `changes`.
    pub(super) fn update_resource_requests(
        &mut self,
        asks: &[ResourceRequest],
        names: &Names,
        changes: &mut Vec<PendingChange>,
    ) -> Result<(), String> {
        let mut by_key = IndexMap::<SchedulerRequestKey, Vec<&ResourceRequest>, FxBuildHasher>::default();
        for ask in asks {
            by_key.entry(ask.key()).or_default().push(ask);
        }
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

    /// `updateSchedulingRequests`: adds a scheduling request for nodes with `label`, or changes the count of such a
    /// request.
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

    /// `ContainerUpdateContext.createResourceRequests`: asks for one container on this node and no other.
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

    /// The asks of a key, to which an ask of `size` is about to be added.
    fn asks_mut(&mut self, key: SchedulerRequestKey, size: Resource) -> &mut AppPlacementAllocator {
        let own = SizeRange { least: size, most: size };
        self.sizes = Some(self.sizes.filter(|_| !self.keys.is_empty()).map_or(own, |sizes| sizes.including(own)));
        self.keys.get_or_default(key)
    }

    /// `updatePendingResources`.
    fn set_total(&mut self, key: SchedulerRequestKey, total: PendingAsk) -> PendingChange {
        let before = self.asks_mut(key, total.size).total.replace(total);
        if !self.requested_partitions.contains(&total.label) && !self.tagged.contains_key(&key) {
            self.requested_partitions.push(total.label);
        }
        let activity = if total.count > 0 {
            before.is_none().then_some(Activity::Activate)
        } else {
            self.keys.remove(&key);
            self.tagged.remove(&key);
            (!self.is_asking()).then_some(Activity::Deactivate)
        };
        let earlier = before.map(|ask| (ask.label, ask.size.times(ask.count)));
        let pending = total.size.times(total.count) - earlier.map_or(Resource::ZERO, |(_, size)| size);
        let relabelled = earlier.filter(|&(label, _)| label != total.label);
        self.count(PendingChange { pending, label: total.label, relabelled, activity })
    }

    fn count(&mut self, change: PendingChange) -> PendingChange {
        self.pending += change.pending;
        change.apply(|label, size| self.pending_in[label] += size);
        change
    }

    /// `allocate`: counts one container on `node` off the asks that the container answers.
    pub(super) fn allocate(
        &mut self,
        key: SchedulerRequestKey,
        locality: NodeType,
        node: &SchedulerNode,
    ) -> (ContainerRequest, PendingChange) {
        let allocator = self.keys.get_or_default(key);
        let (size, label) = allocator.at(Place::ANY).map(|total| (total.size, total.label)).unwrap_or_default();
        let request = ContainerRequest {
            size,
            rack: node.rack,
            relax_at_node: if locality == NodeType::Node {
                allocator.decrement_outstanding(node.id.into())
            } else {
                None
            },
            relax_at_rack: if locality == NodeType::OffSwitch {
                None
            } else {
                allocator.decrement_outstanding(node.rack.into())
            },
            relax_anywhere: allocator.decrement_outstanding(Place::ANY),
        };
        let satisfied = allocator.at(Place::ANY).is_none();
        if allocator.unique_location_asks() == 0 {
            self.keys.remove(&key);
        }
        let activity = (satisfied && !self.is_asking()).then_some(Activity::Deactivate);
        (request, self.count(PendingChange::new(label, -size, activity)))
    }

    /// Before 3.5, `SingleConstraintAppPlacementAllocator.allocate` does not count a container off what is pending. The
    /// queues then have that much pending for good.
    pub(super) fn leave_pending(&mut self, change: &mut PendingChange) {
        self.left_pending -= std::mem::take(&mut change.pending);
    }

    /// `recoverResourceRequestsForContainer`: undoes [`Self::allocate`].
    ///
    /// Quirk: the asks that `recoverResourceRequestsForContainer` puts back do not name a container to update, so a
    /// lost increase is asked for again as a container of its own.
    pub(super) fn recover_resource_request(
        &mut self,
        container: &RmContainer,
        request: &ContainerRequest,
    ) -> PendingChange {
        let key = SchedulerRequestKey { resizes: None, ..container.key };
        let allocator = self.asks_mut(key, request.size);
        let one_more = |allocator: &AppPlacementAllocator, place, relax| PendingAsk {
            size: request.size,
            count: allocator.at(place).map_or(1, |ask| ask.count.saturating_add(1)),
            relax,
            label: container.label,
        };
        for (place, relax) in
            [(container.node.into(), request.relax_at_node), (request.rack.into(), request.relax_at_rack)]
        {
            if let Some(relax) = relax {
                allocator.set(place, one_more(allocator, place, relax));
            }
        }
        let total = one_more(allocator, Place::ANY, request.relax_anywhere.unwrap_or(true));
        self.set_total(key, total)
    }

    /// Drops every ask. Quirk: `AppSchedulingInfo.stop` does not deactivate the application, which counts as active for
    /// its user until it leaves its queue.
    pub(super) fn clear_requests(&mut self) -> Vec<PendingChange> {
        let pending = std::mem::take(self).pending_in;
        pending.iter().map(|(label, &size)| PendingChange::new(label, -size, None)).collect()
    }
}

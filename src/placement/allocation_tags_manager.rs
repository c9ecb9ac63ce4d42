//! Which tags are where, and whether a node satisfies a request. Models `AllocationTagsManager`,
//! `PlacementConstraintManager` and `PlacementConstraintsUtil`.
//!
//! Transcript: `tests/transcripts/placement/constraints.txt`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{
    AppId, ConstraintViolation, ContainerId, Limit, NodeId, Place, PlacementConstraint, RackId, Resource,
    ResourceCalculator, Scope, Tag, TagNamespace, TagSet, TaggedRequest, Target,
};

/// A node and its rack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeAndRack {
    pub node: NodeId,
    pub rack: RackId,
}

/// The constraints that a master gave when it registered, by the tag that each applies to.
type RegisteredConstraints = Arc<[(Tag, PlacementConstraint<Tag>)]>;

#[derive(Clone, Debug, Default)]
pub struct AllocationTagsManager {
    /// The tags on nodes and racks alike. No entry is zero.
    counts: BTreeMap<(Place, Tag, AppId), u32>,
    /// How many tags each application has on nodes.
    totals: BTreeMap<AppId, u32>,
    /// The tags that go away with each container.
    removable: FxHashMap<ContainerId, TagSet>,
    constraints: FxHashMap<AppId, RegisteredConstraints>,
}

fn count_down<K: Ord>(counts: &mut BTreeMap<K, u32>, key: K) {
    match counts.get_mut(&key) {
        Some(count) if *count > 1 => *count -= 1,
        _ => {
            counts.remove(&key);
        }
    }
}

impl AllocationTagsManager {
    /// `addTags`: counts the tags on a node and on its rack.
    pub fn add(&mut self, app: AppId, site: NodeAndRack, tags: &[Tag]) {
        for &tag in tags {
            *self.counts.entry((site.node.into(), tag, app)).or_default() += 1;
            *self.counts.entry((site.rack.into(), tag, app)).or_default() += 1;
            *self.totals.entry(app).or_default() += 1;
        }
    }

    pub(super) fn remove(&mut self, app: AppId, node: NodeId, rack: Option<RackId>, tags: &[Tag]) {
        for &tag in tags {
            count_down(&mut self.counts, (node.into(), tag, app));
            if let Some(rack) = rack {
                count_down(&mut self.counts, (rack.into(), tag, app));
            }
            count_down(&mut self.totals, app);
        }
    }

    /// The tags on a node or rack, each with its application and its count.
    pub fn attach(&mut self, container: ContainerId, tags: TagSet) {
        self.removable.insert(container, tags);
    }

    /// `removeContainer`: a container's room on its node is free again. Without a `rack`, the container's tags stay
    /// counted on the rack.
    pub fn remove_container(&mut self, container: ContainerId, node: NodeId, rack: Option<RackId>) {
        if let Some(tags) = self.removable.remove(&container) {
            self.remove(container.app(), node, rack, &tags);
        }
    }

    /// The tags on a node or rack, each with whose they are and how many.
    pub fn at(&self, place: Place) -> impl Iterator<Item = (Tag, AppId, u32)> {
        let from_here = self.counts.range((place, Tag::default(), AppId(0))..);
        from_here.take_while(move |((at, ..), _)| *at == place).map(|(&(_, tag, app), &count)| (tag, app, count))
    }

    /// `registerApplication`: returns whether the constraints were taken. An application's first constraints hold for
    /// all its attempts.
    pub fn register_application(&mut self, app: AppId, rules: &[(Tag, PlacementConstraint<Tag>)]) -> bool {
        let is_first = !rules.is_empty() && !self.constraints.contains_key(&app);
        if is_first {
            self.constraints.insert(app, rules.into());
        }
        is_first
    }

    pub fn unregister_application(&mut self, app: AppId) {
        self.constraints.remove(&app);
    }

    /// `canSatisfyConstraints`: whether one more container of the request may go on a node. The request's own
    /// constraint must hold, and so must the constraint that was registered for its tag.
    pub fn can_satisfy_constraints(
        &self,
        app: AppId,
        request: &TaggedRequest,
        site: NodeAndRack,
    ) -> Result<(), ConstraintViolation> {
        // Quirk: `MemoryPlacementConstraintManager.getConstraint` finds no registered constraint for a request that has
        // a second tag.
        let rules = self.constraints.get(&app).into_iter().flat_map(|rules| rules.iter());
        let registered = rules.filter(|(tag, _)| *request.tags == [*tag]).map(|(_, constraint)| constraint);
        request.constraint.iter().chain(registered).try_for_each(|constraint| self.can_satisfy(app, constraint, site))
    }

    /// Whether a node with so much `free` will do for one more container of the request.
    pub fn verdict(
        &self,
        app: AppId,
        request: &TaggedRequest,
        site: NodeAndRack,
        free: Resource,
        calculator: ResourceCalculator,
    ) -> Result<(), Limit> {
        self.can_satisfy_constraints(app, request, site).map_err(Limit::Constraint)?;
        if calculator.fits_in(request.size, free) { Ok(()) } else { Err(Limit::NoRoom { need: request.size, free }) }
    }

    /// `canSatisfySingleConstraint`, `canSatisfyAndConstraint` and `canSatisfyOrConstraint`.
    fn can_satisfy(
        &self,
        app: AppId,
        constraint: &PlacementConstraint<Tag>,
        site: NodeAndRack,
    ) -> Result<(), ConstraintViolation> {
        match *constraint {
            PlacementConstraint::And(ref parts) => parts.iter().try_for_each(|part| self.can_satisfy(app, part, site)),
            PlacementConstraint::Or(ref parts) => {
                let verdicts = parts.iter().map(|part| self.can_satisfy(app, part, site));
                verdicts.reduce(|so_far, next| if next.is_ok() { next } else { so_far }).unwrap_or(Ok(()))
            }
            PlacementConstraint::Attribute { negated: true, .. } => Ok(()),
            PlacementConstraint::Attribute { ref name, .. } => Err(ConstraintViolation::Attribute(name.clone())),
            PlacementConstraint::Cardinality { scope, min, max, ref targets } => {
                targets.iter().try_for_each(|&target| {
                    let place = if scope == Scope::Node { site.node.into() } else { site.rack.into() };
                    let found = self.count(app, target, place);
                    let holds = (min.into()..=max.into()).contains(&i64::from(found));
                    if holds {
                        Ok(())
                    } else {
                        Err(ConstraintViolation::Cardinality { scope, place, target, found, min, max })
                    }
                })
            }
        }
    }

    /// `getNodeCardinalityByOp` and `getRackCardinalityByOp`.
    fn count(&self, app: AppId, Target { namespace, tag }: Target, place: Place) -> u32 {
        let by_app = self.counts.range((place, tag, AppId(0))..=(place, tag, AppId(u32::MAX)));
        let counts = |owner: AppId| match namespace {
            TagNamespace::Own => owner == app,
            TagNamespace::Others => owner != app && self.totals.contains_key(&owner),
            TagNamespace::All => true,
        };
        by_app.filter(|((.., owner), _)| counts(*owner)).map(|(_, count)| count).sum()
    }
}

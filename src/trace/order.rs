//! Hadoop's order for the records of one step. The engine does some independent things in another order than Hadoop
//! does, which changes no answer. Released links count in the engine's order, so it is the records that move.

use rustc_hash::FxHashMap;

use super::{Fact, Record};
use crate::config::SchedulerSettings;
use crate::model::{AllocateStep, Service, ServiceState, Subject, Token, UpdateStep};
use crate::rm::{Reply, ResourceManager};

/// Where a record goes: beside the record that has this index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spot(usize, Side);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    FarBefore,
    Before,
    Itself,
    After,
}

type Moves = FxHashMap<usize, Spot>;

pub(super) fn as_in_hadoop(rm: &ResourceManager, records: &mut Vec<Record>) {
    let mut moves = Moves::default();
    services(records, &mut moves);
    normalizing(rm, records, &mut moves);
    tokens(rm, records, &mut moves);
    if !moves.is_empty() {
        let mut numbered: Vec<_> = records.drain(..).enumerate().collect();
        numbered.sort_by_key(|&(index, _)| moves.get(&index).copied().unwrap_or(Spot(index, Side::Itself)));
        records.extend(numbered.into_iter().map(|(_, record)| record));
    }
}

/// Only such a record may carry lines of Hadoop's log, which are in Hadoop's order already.
pub(super) fn keeps_its_place(record: &Record) -> bool {
    !matches!(
        record.fact,
        Fact::Service(..) | Fact::HandlerRegistered { .. } | Fact::Normalized { .. } | Fact::TokenIssued(..)
    )
}

/// Puts the records that are `moved` before the first `anchor`, unless they come before it already.
fn hoist(records: &[Record], moves: &mut Moves, moved: impl Fn(&Fact) -> bool, anchor: impl Fn(&Fact) -> bool) {
    let Some(first) = records.iter().position(|record| anchor(&record.fact)) else { return };
    let later = records.iter().enumerate().skip(first).filter(|(_, record)| moved(&record.fact));
    moves.extend(later.map(|(index, _)| (index, Spot(first, Side::FarBefore))));
}

/// The services outside `RMActiveServices` stop first. They and the state store start before recovery.
fn services(records: &[Record], moves: &mut Moves) {
    use {Service::*, ServiceState::*};
    let is_outer_stop = |fact: &Fact| matches!(fact, Fact::Service(Admin | Dispatcher, Stopped));
    hoist(records, moves, is_outer_stop, |fact| matches!(fact, Fact::Service(_, Stopped)));
    let is_early_start = |fact: &Fact| matches!(fact, Fact::Service(Dispatcher | Admin | Store, Started));
    hoist(records, moves, is_early_start, |fact| matches!(fact, Fact::Recovery(_)));
}

/// Fair and FIFO round the asks before they release containers. Capacity rounds both kinds of ask before it stores any.
fn normalizing(rm: &ResourceManager, records: &[Record], moves: &mut Moves) {
    let is_capacity = matches!(rm.settings.scheduler, SchedulerSettings::Capacity(_));
    let anchor = |fact: &Fact| match fact {
        Fact::AllocateStep(_, AllocateStep::AsksRecorded(_)) => true,
        Fact::Transition { arc, .. } => !is_capacity && arc.on == "RELEASED",
        Fact::InvalidEvent { on, .. } => !is_capacity && *on == "RELEASED",
        _ => false,
    };
    hoist(records, moves, |fact| matches!(fact, Fact::Normalized { .. }), anchor);
}

/// A container's token is made just before the container is acquired, and a node's token right after that of the first
/// container on the node.
fn tokens(rm: &ResourceManager, records: &[Record], moves: &mut Moves) {
    if !records.iter().any(|record| matches!(record.fact, Fact::TokenIssued(..))) {
        return;
    }
    let mut of_container = FxHashMap::default();
    let mut of_node = FxHashMap::default();
    let mut inherited = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let (container, spot) = match record.fact {
            Fact::Transition { arc, .. } if arc.on == "ACQUIRED" => match arc.subject {
                Subject::Container(container) => (container, Spot(index, Side::Before)),
                _ => continue,
            },
            Fact::Update(container, UpdateStep::Applied(_)) => (container, Spot(index, Side::After)),
            Fact::Reply(Reply::Allocated(ref reply)) => {
                inherited.extend(reply.previous.iter().map(|container| container.node));
                continue;
            }
            _ => continue,
        };
        of_container.entry(container).or_insert(spot);
        if let Some(container) = rm.scheduler.cluster.container(container) {
            of_node.entry(container.node).or_insert(spot);
        }
    }
    // Capacity hands over the containers of earlier attempts first.
    if let (SchedulerSettings::Capacity(_), Some(&Spot(first, _))) =
        (&rm.settings.scheduler, of_container.values().min())
    {
        of_node.extend(inherited.into_iter().map(|node| (node, Spot(first, Side::FarBefore))));
    }
    for (index, record) in records.iter().enumerate() {
        let spot = match record.fact {
            Fact::TokenIssued(_, Token::Container(container)) => of_container.get(&container),
            Fact::TokenIssued(_, Token::Node(node)) => of_node.get(&node),
            _ => None,
        };
        moves.extend(spot.map(|&spot| (index, spot)));
    }
}

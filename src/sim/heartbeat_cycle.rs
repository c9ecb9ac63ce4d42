//! The nodes' heartbeats, which come round in one fixed order because all nodes wait equally long. This module models
//! nothing in Hadoop.
//!
//! Each heartbeat of any node is a numbered _turn_. Its node and its time follow from its number, so any number of
//! turns can be passed at once.

use crate::model::{ByNode, Millis, NodeId};

pub type Turn = u64;

#[derive(Clone, Debug)]
pub struct HeartbeatCycle {
    interval: Millis,
    /// One round, soonest first.
    round: Vec<Member>,
    /// The turn with which `round` begins.
    first_turn: Turn,
    places: ByNode<usize>,
    next: Position,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    node: NodeId,
    time: Millis,
    /// How many of the node's turns, from `time` on, have been taken or given out as [`Passed`].
    settled: u64,
}

/// A turn, as so many whole rounds after a place in the first round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Position {
    rounds: u64,
    place: usize,
}

/// Turns of one node that were passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passed {
    pub count: u64,
    /// When the node's latest turn was.
    pub latest: Millis,
}

impl HeartbeatCycle {
    pub fn new(interval: Millis) -> Self {
        Self { interval, round: Vec::new(), first_turn: 0, places: ByNode::default(), next: Position::default() }
    }

    pub fn interval(&self) -> Millis {
        self.interval
    }

    pub fn turns_per_round(&self) -> u64 {
        self.round.len() as u64
    }

    pub fn next_turn(&self) -> Turn {
        self.turn_at(self.next)
    }

    /// The time and the node of the next turn.
    pub fn peek(&self) -> Option<(Millis, NodeId)> {
        (!self.round.is_empty()).then(|| self.time_and_node(self.next))
    }

    /// The node of each turn, from the next on and without end.
    pub fn coming_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.round[self.next.place..].iter().chain(self.round.iter().cycle()).map(|member| member.node)
    }

    /// The time and the node of a turn to come.
    pub fn turn(&self, turn: Turn) -> (Millis, NodeId) {
        self.time_and_node(self.position_of(turn))
    }

    /// The first turn to come that is no sooner than `time`.
    pub fn first_turn_from(&self, time: Millis) -> Turn {
        let Some(last) = self.round.last() else { return self.first_turn };
        let rounds = time.saturating_sub(last.time).div_ceil(self.interval);
        let in_first_round = time.saturating_sub(rounds.saturating_mul(self.interval));
        let place = self.round.partition_point(|member| member.time < in_first_round);
        self.turn_at(Position { rounds, place }).max(self.next_turn())
    }

    /// The same among one node's turns.
    pub fn first_turn_of(&self, node: NodeId, time: Millis) -> Option<Turn> {
        let place = *self.places.get(&node)?;
        let rounds = time.saturating_sub(self.round[place].time).div_ceil(self.interval);
        Some(self.turn_at(Position { rounds: rounds.max(self.turns_gone(place)), place }))
    }

    /// Moves on by one turn, which the caller is going to act on.
    pub fn take_turn(&mut self) {
        self.round[self.next.place].settled += 1;
        self.next.place += 1;
        if self.next.place == self.round.len() {
            self.next = Position { rounds: self.next.rounds + 1, place: 0 };
        }
    }

    /// Moves on to `turn`. The turns before it are left for [`Self::take_passed`].
    pub fn pass_to(&mut self, turn: Turn) {
        if turn > self.next_turn() {
            self.next = self.position_of(turn);
        }
    }

    /// The node's turns that have been passed since this was last asked.
    pub fn take_passed(&mut self, node: NodeId) -> Option<Passed> {
        let place = *self.places.get(&node)?;
        let gone = self.turns_gone(place);
        let member = &mut self.round[place];
        let count = gone - std::mem::replace(&mut member.settled, gone);
        (count > 0).then(|| Passed { count, latest: member.time + (gone - 1) * self.interval })
    }

    /// Adds a node that has had its first heartbeat `now`. No passed turns may be left.
    pub fn join(&mut self, node: NodeId, now: Millis) {
        self.begin_round_at_next_turn();
        self.places.insert(node, self.round.len());
        self.round.push(Member { node, time: now + self.interval, settled: 0 });
    }

    /// Removes the node that has had the latest turn. No passed turns may be left.
    pub fn remove_latest(&mut self) {
        self.begin_round_at_next_turn();
        if let Some(member) = self.round.pop() {
            self.places.swap_remove(&member.node);
        }
    }

    fn begin_round_at_next_turn(&mut self) {
        if self.next == Position::default() {
            return;
        }
        for place in 0..self.round.len() {
            self.round[place].time += self.turns_gone(place) * self.interval;
            self.round[place].settled = 0;
        }
        self.round.rotate_left(self.next.place);
        for (place, member) in self.round.iter().enumerate() {
            self.places.insert(member.node, place);
        }
        self.first_turn = self.next_turn();
        self.next = Position::default();
    }

    fn turns_gone(&self, place: usize) -> u64 {
        self.next.rounds + u64::from(place < self.next.place)
    }

    fn time_and_node(&self, Position { rounds, place }: Position) -> (Millis, NodeId) {
        let Member { node, time, .. } = self.round[place];
        (time.saturating_add(rounds.saturating_mul(self.interval)), node)
    }

    fn turn_at(&self, Position { rounds, place }: Position) -> Turn {
        rounds.saturating_mul(self.turns_per_round()).saturating_add(self.first_turn + place as u64)
    }

    fn position_of(&self, turn: Turn) -> Position {
        let turns = turn - self.first_turn;
        Position { rounds: turns / self.turns_per_round(), place: (turns % self.turns_per_round()) as usize }
    }
}

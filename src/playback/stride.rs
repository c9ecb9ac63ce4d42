//! Going forwards line by line: by a stride, to a cue, or through what an action brings about.

use serde::{Deserialize, Serialize};

use super::goal::Goal;
use super::survey::HORIZON;
use super::{Cue, Lines, Logged, Playback, Position};
use crate::model::{AttemptId, Millis, NodeId};
use crate::sim::Stop;
use crate::text::Words;
use crate::trace::{Frame, Weight};

/// How far a stride looks for its call before it gives up.
const STRIDE_HORIZON: Millis = 60_000;

/// How far one step of the viewer's goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stride {
    /// The smallest next thing that happens.
    Event,
    /// The next heartbeat of any node, with all that follows from it.
    Heartbeat,
    /// The next allocate call of any master, with all that follows from it.
    Allocate,
    /// The same for one node, and for one master.
    HeartbeatOf(NodeId),
    AllocateOf(AttemptId),
    /// Everything up to the next full second.
    Second,
    /// The next of these lines, however long it is until then.
    Next(Lines),
    /// A debugger's step into: the very next line. Like the next two, it goes on from the line on display, even if the
    /// run has passed that.
    Into,
    /// A debugger's step over: the next line that is not taken in a method which the present line's method calls.
    Over,
    /// A debugger's step out: the next line after the frame at this depth has returned. The outermost is 0.
    Out(usize),
}

impl Stride {
    /// `call` is the stride that names the caller.
    fn waits_for(self, call: Self) -> bool {
        match (self, call) {
            (Self::Heartbeat, Self::HeartbeatOf(_)) | (Self::Allocate, Self::AllocateOf(_)) => true,
            _ => self == call,
        }
    }
}

/// The line at which a search ends.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Wanted {
    Cue(Box<Cue>),
    Among(Lines),
    /// Any that is not in the step at `position` with a stack that begins with `frames` and has `depth` frames or more.
    Outside {
        position: Position,
        frames: Vec<Frame>,
        depth: usize,
    },
}

impl Wanted {
    fn is(&self, Logged { record, position: place, .. }: &Logged, words: Words) -> bool {
        match self {
            Self::Cue(cue) => cue.matches(record, words),
            Self::Among(lines) => lines.includes(record),
            Self::Outside { position, frames, depth } => {
                let is_same_step = Position { line: position.line, ..*place } == *position;
                !(is_same_step && record.frames.starts_with(frames) && record.frames.len() >= *depth)
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Aim {
    Stride(Stride),
    Line(Wanted),
    /// The ResourceManager is up and its first nodes have registered.
    Ready,
    /// An action has been taken; and, if it `is_settled`, all that follows from it has happened.
    Action {
        is_settled: bool,
    },
}

/// The way to an aim.
#[derive(Clone, Debug)]
pub(super) struct Advance {
    pub aim: Aim,
    horizon: Millis,
    /// Whether the call or the action that the aim waits for has been made.
    has_begun: bool,
    /// Whether a line has been put on display for the aim.
    has_shown: bool,
}

impl Playback {
    pub fn stride(&mut self, stride: Stride) {
        self.pause_for_step();
        if matches!(stride, Stride::Into | Stride::Over | Stride::Out(_)) {
            self.goals.push_back(Goal::ReturnToShown);
        }
        self.goals.push_back(Goal::Begin(Aim::Stride(stride)));
    }

    /// Runs to the next line that fits; `stopped` says why if there is none.
    pub fn run_until(&mut self, cue: Cue) {
        self.pause_for_step();
        self.goals.push_back(Goal::Begin(Aim::Line(Wanted::Cue(Box::new(cue)))));
    }

    pub(super) fn begin(&mut self, aim: Aim) -> Advance {
        let now = self.world().now;
        let aim = match aim {
            Aim::Stride(Stride::Next(lines)) => Aim::Line(Wanted::Among(lines)),
            Aim::Stride(Stride::Into) => Aim::Stride(Stride::Event),
            Aim::Stride(Stride::Over) => Aim::Line(self.outside(usize::MAX, 1)),
            Aim::Stride(Stride::Out(depth)) => Aim::Line(self.outside(depth + 1, 0)),
            aim => aim,
        };
        let horizon = match aim {
            Aim::Stride(Stride::Event) => now + HORIZON,
            Aim::Stride(Stride::Second) => (now / 1000 + 1) * 1000,
            Aim::Stride(_) => now + STRIDE_HORIZON,
            Aim::Line(_) => HORIZON.max(now + 1000),
            Aim::Ready => 0,
            Aim::Action { .. } => now + 1,
        };
        self.has_sought_cue = matches!(aim, Aim::Line(Wanted::Cue(_)));
        if matches!(aim, Aim::Stride(Stride::Event) | Aim::Line(_)) && !self.has_sought_cue {
            self.before_events.push(self.cursor());
        } else {
            self.before_events.clear();
        }
        self.stopped = None;
        Advance { aim, horizon, has_begun: false, has_shown: false }
    }

    /// What lies beyond the first `frames` of the stack on display, and whatever is at least so much `deeper`.
    fn outside(&self, frames: usize, deeper: usize) -> Wanted {
        let Some(Logged { position, record, .. }) = self.shown() else { return Wanted::Among(Lines::All) };
        let frames: Vec<_> = record.frames.iter().copied().take(frames).collect();
        Wanted::Outside { position: *position, depth: frames.len() + deeper, frames }
    }

    /// Shows one line or takes one step; returns the way that is left, unless the aim has been reached.
    pub(super) fn advance(&mut self, mut advance: Advance) -> Option<Advance> {
        if let Some(position) = self.pass_next_line() {
            return (!self.consider(&mut advance, position)).then_some(advance);
        } else if self.world().is_between_calls() && self.has_reached(&advance) {
            return None;
        } else if self.world().next_time() > advance.horizon {
            match advance.aim {
                Aim::Stride(_) => self.wait_until(advance.horizon),
                Aim::Line(_) => self.stopped = Some(Stop::Time),
                Aim::Ready | Aim::Action { .. } => {}
            }
            return None;
        }
        let had_action = self.world().has_action_due_now();
        let call = self.step();
        advance.has_begun |= match advance.aim {
            Aim::Action { .. } => had_action && !self.world().has_action_due_now(),
            Aim::Stride(stride) => call.is_some_and(|call| stride.waits_for(call)),
            Aim::Line(_) | Aim::Ready => false,
        };
        Some(advance)
    }

    /// Whether the ResourceManager is up, and its nodes have registered.
    pub fn is_ready(&self) -> bool {
        // From the back, where a node that has not registered is found at once.
        let mut nodes = self.world().nodes.iter().rev();
        self.world().rm.is_started() && nodes.all(|node| node.has_registered || !node.is_reachable())
    }

    /// For a world that is between two calls.
    fn has_reached(&mut self, advance: &Advance) -> bool {
        let world = self.world();
        match advance.aim {
            Aim::Ready => self.is_ready(),
            Aim::Action { .. } => advance.has_shown && world.next_time() > world.now,
            Aim::Line(_) => self.notice_end(),
            Aim::Stride(_) => advance.has_begun,
        }
    }

    /// Puts the line at `position` on display if it matters to the aim; returns whether it reaches the aim.
    fn consider(&mut self, advance: &mut Advance, position: Position) -> bool {
        if let Aim::Line(wanted) = &advance.aim {
            self.shown = Some(position);
            return self.shown().is_some_and(|logged| wanted.is(logged, Words::new(self.world())));
        } else if !advance.has_begun && !matches!(advance.aim, Aim::Stride(Stride::Event | Stride::Second)) {
            return false;
        }
        if !advance.has_shown || self.outweighs_shown(position) {
            self.shown = Some(position);
        }
        advance.has_shown = true;
        match advance.aim {
            Aim::Stride(Stride::Event) => true,
            Aim::Action { is_settled: false } => {
                self.unshown_lines().all(|logged| logged.record.weight != Weight::Trouble)
            }
            _ => false,
        }
    }
}

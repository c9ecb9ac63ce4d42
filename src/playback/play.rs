//! Playing: the run moves by itself, at the pace of its story or of a clock.

use serde::{Deserialize, Serialize};

use super::goal::Goal;
use super::stride::Aim;
use super::{Lines, Playback, Position};
use crate::model::Millis;
use crate::sim::Stop;
use crate::text::Words;
use crate::trace::Weight;

/// How fast the clock runs while a story has nothing to tell.
const IDLE_RATE: f64 = 4.0;
/// How long a line stays up, in real milliseconds, while the clock sets the pace.
const SHORTEST_DISPLAY: f64 = 600.0;
/// With more heartbeats than this to a real second, playing leaves the watching for when it pauses.
const MAX_WATCHED_HEARTBEATS: u64 = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Speed {
    /// Playing stops to tell every line of at least this weight.
    Story(Weight),
    /// So many virtual seconds to a real one.
    Clock(u32),
}

impl Playback {
    pub fn play(&mut self) {
        self.goals.retain(|goal| !matches!(goal.aim(), Some(Aim::Stride(_) | Aim::Line(_))));
        self.before_events.clear();
        self.is_playing = true;
        self.stopped = None;
        self.has_sought_cue = false;
        self.hold = 0.0;
    }

    /// Stops playing, and gives up any long way to a cue or a moment.
    pub fn pause(&mut self) {
        self.is_playing = false;
        self.goals.retain(|goal| matches!(goal.aim(), Some(Aim::Ready | Aim::Action { .. })));
        self.watch_again();
    }

    /// Stops playing and looking for a cue. A seek or a step that is under way goes on, and the next one follows it.
    pub(super) fn pause_for_step(&mut self) {
        self.is_playing = false;
        self.stopped = None;
        self.goals.retain(|goal| !matches!(goal.aim(), Some(Aim::Line(_))));
        if self.goals.is_empty() {
            self.watch_again();
        }
    }

    /// Whether it plays too fast to watch what happens.
    pub fn is_hurrying(&self) -> bool {
        let (nodes, interval) = (self.world().nodes.iter().len() as u64, self.world().plan.settings.node_heartbeat);
        let is_too_fast = |rate| u64::from(rate) * 1000 * nodes / interval.max(1) > MAX_WATCHED_HEARTBEATS;
        self.is_playing && matches!(self.speed, Speed::Clock(rate) if is_too_fast(rate))
    }

    /// `elapsed` is the real time since the last slice of work, in milliseconds.
    pub(super) fn play_on(&mut self, elapsed: f64, has_time: &dyn Fn() -> bool) {
        if !self.is_hurrying() && !self.replay.is_watched() {
            return self.watch_again();
        }
        self.hold -= elapsed;
        let rate = match self.speed {
            Speed::Story(_) if self.hold > 0.0 => return,
            Speed::Story(_) => IDLE_RATE,
            Speed::Clock(rate) => rate.into(),
        };
        let horizon = self.world().now + (elapsed * rate).round() as Millis;
        while has_time() {
            if let Some(position) = self.pass_next_line() {
                if self.tell(position) {
                    return;
                }
            } else if self.notice_end() {
                self.pause();
                if self.is_travelling() {
                    self.goals.push_back(Goal::Restore(None));
                }
                return;
            } else if self.world().next_time() > horizon {
                return self.wait_until(horizon);
            } else if self.is_hurrying() {
                self.replay.hurry(horizon);
                self.position = self.replay.position;
                self.shown = None;
            } else {
                self.step();
            }
        }
    }

    /// Whether the run has ended or has newly stalled. That is then noted in `stopped`, and no line is on display.
    pub(super) fn notice_end(&mut self) -> bool {
        let world = &self.replay.world;
        // Looking for a stall goes over every node, so it is done once a second.
        let looks =
            !self.knows_stalled && world.is_between_calls() && world.now.abs_diff(self.last_look_for_stall) >= 1000;
        if looks {
            self.last_look_for_stall = world.now;
        }
        self.stopped =
            if world.has_ended() { Some(Stop::Ended) } else { (looks && world.has_stalled()).then_some(Stop::Stalled) };
        if self.stopped.is_some() {
            self.knows_stalled = self.is_playing && self.stopped == Some(Stop::Stalled);
            self.shown = None;
        }
        self.stopped.is_some()
    }

    /// Puts the line at `position` on display if the speed allows; returns whether playing waits for it to be read.
    fn tell(&mut self, position: Position) -> bool {
        let Some(record) = self.history.get(position).map(|logged| &logged.record) else { return false };
        let is_free = self.hold <= 0.0;
        self.hold = match self.speed {
            Speed::Story(least) if self.told.tells(record, least) => {
                let words = Words::new(self.world());
                match self.told {
                    // A newcomer has a picture to follow besides.
                    Lines::OfCluster => 1.5 * reading_time(&words.plainly(record)),
                    _ => reading_time(&words.fact(&record.fact)),
                }
            }
            Speed::Clock(_) if record.weight >= Weight::Key && (is_free || self.outweighs_shown(position)) => {
                SHORTEST_DISPLAY
            }
            Speed::Clock(_) if record.weight == Weight::Detail && is_free => SHORTEST_DISPLAY / 2.0,
            _ => return false,
        };
        self.shown = Some(position);
        matches!(self.speed, Speed::Story(_))
    }
}

/// In milliseconds.
fn reading_time(sentence: &str) -> f64 {
    500.0 + 11.0 * sentence.len() as f64
}

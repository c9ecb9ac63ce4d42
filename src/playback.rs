//! A run as somebody watches it: one line at a time, by strides, or playing. It does its work in slices, so that
//! whoever drives it stays responsive.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use crate::config::Problems;
use crate::explain::{Line, Narrator, Part, Weight};
use crate::model::Millis;
use crate::rm::Call;
use crate::scenario::{Deed, Plan};
use crate::sim::{Happening, Stop, World};

const MAX_LOG_LINES: usize = 20_000;
/// How far a stride looks for its call before it gives up.
const STRIDE_HORIZON: Millis = 60_000;
/// How fast the clock runs while a story has nothing to tell.
const IDLE_RATE: f64 = 4.0;
/// How long a sentence stays up, in real milliseconds, while the clock sets the pace.
const SHORTEST_DISPLAY: f64 = 600.0;

pub struct Playback {
    pub world: World,
    pub narrator: Narrator,
    /// Oldest first, each with its number.
    pub log: VecDeque<(u64, Rc<Line>)>,
    /// The line that is on display, with its number.
    pub current: Option<(u64, Rc<Line>)>,
    /// The routes that the last stride's messages took.
    pub trail: Vec<(Part, Part)>,
    /// The latest line of note at each part.
    pub latest: BTreeMap<Part, Rc<Line>>,
    pub speed: Speed,
    pub is_playing: bool,
    /// Why playing stopped by itself.
    pub stopped: Option<Stop>,
    /// Happened in the last step, and not shown yet.
    unshown: VecDeque<Line>,
    shown: u64,
    goal: Option<Goal>,
    /// Real milliseconds for which the current line is still to be left alone.
    hold: f64,
    /// Whether the present stall has been reported already.
    knows_stalled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// It stops to tell every line of at least this weight.
    Story(Weight),
    /// So many virtual seconds to a real one.
    Clock(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    Event,
    Heartbeat,
    Allocate,
    Second,
}

#[derive(Clone, Copy, Debug)]
struct Goal {
    aim: Aim,
    horizon: Millis,
    /// Whether the call that it waits for has been made.
    has_begun: bool,
    /// Whether a line has been put on display for it.
    has_shown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Aim {
    Stride(Stride),
    /// The ResourceManager is up and its first nodes have registered.
    Ready,
    /// An action has been taken; and, if it is `settled`, all that follows from it has happened.
    Action {
        settled: bool,
    },
}

impl Playback {
    /// Before the ResourceManager has started.
    pub fn new(plan: Arc<Plan>, speed: Speed) -> Self {
        let mut world = World::new(plan);
        world.watch(true);
        Self {
            world,
            narrator: Narrator::default(),
            log: VecDeque::new(),
            current: None,
            trail: Vec::new(),
            latest: BTreeMap::new(),
            speed,
            is_playing: false,
            stopped: None,
            unshown: VecDeque::new(),
            shown: 0,
            goal: None,
            hold: 0.0,
            knows_stalled: false,
        }
    }

    pub fn skip_start_up(&mut self) {
        self.aim_at(Aim::Ready, 0);
    }

    pub fn stride(&mut self, stride: Stride) {
        self.is_playing = false;
        let now = self.world.now;
        let horizon = match stride {
            Stride::Event => Millis::MAX,
            Stride::Second => (now / 1000 + 1) * 1000,
            Stride::Heartbeat | Stride::Allocate => now + STRIDE_HORIZON,
        };
        self.aim_at(Aim::Stride(stride), horizon);
    }

    pub fn toggle_playing(&mut self) {
        self.is_playing = !self.is_playing;
        (self.stopped, self.hold) = (None, 0.0);
        self.goal.take_if(|goal| matches!(goal.aim, Aim::Stride(_)));
    }

    pub fn act(&mut self, deed: Deed) -> Result<(), Problems> {
        // These are worth stepping through; the others are done for their effect.
        let settled = !matches!(deed, Deed::Submit(_) | Deed::Move { .. } | Deed::Restart {});
        self.world.act(deed)?;
        self.knows_stalled = false;
        self.aim_at(Aim::Action { settled }, self.world.now + 1);
        Ok(())
    }

    fn aim_at(&mut self, aim: Aim, horizon: Millis) {
        self.goal = Some(Goal { aim, horizon, has_begun: false, has_shown: false });
        self.stopped = None;
        self.trail.clear();
    }

    /// Whether [`Self::work`] has anything to do.
    pub fn is_busy(&self) -> bool {
        self.is_playing || self.goal.is_some()
    }

    /// Works for as long as `has_time` allows. `elapsed` is the real time since the last slice, in milliseconds.
    pub fn work(&mut self, elapsed: f64, has_time: impl Fn() -> bool) {
        while let Some(goal) = self.goal {
            self.goal = self.pursue(goal);
            if !has_time() {
                return;
            }
        }
        if self.is_playing {
            self.play(elapsed, has_time);
        }
    }

    /// Takes one step towards the goal; returns it again unless it has been reached.
    fn pursue(&mut self, mut goal: Goal) -> Option<Goal> {
        let is_at_rest = self.unshown.is_empty() && self.world.is_between_calls();
        if let Some(line) = self.unshown.pop_front() {
            let (number, line) = self.show(line);
            let counts = goal.has_begun || matches!(goal.aim, Aim::Stride(Stride::Event | Stride::Second));
            if counts {
                self.trail.extend(line.from.map(|from| (from, line.to)).filter(|route| !self.trail.contains(route)));
                if !std::mem::replace(&mut goal.has_shown, true) || self.outweighs_current(&line) {
                    self.current = Some((number, line));
                }
            }
            let is_one_line = matches!(goal.aim, Aim::Stride(Stride::Event) | Aim::Action { settled: false });
            let hides_refusal = goal.aim != Aim::Stride(Stride::Event)
                && self.unshown.iter().any(|line| line.weight == Weight::Trouble);
            return (!(counts && is_one_line) || hides_refusal).then_some(goal);
        }
        let world = &self.world;
        let is_reached = match goal.aim {
            Aim::Ready => {
                is_at_rest
                    && world.rm.is_started()
                    && world.nodes.iter().all(|node| node.has_registered || !node.is_reachable())
            }
            Aim::Action { .. } => is_at_rest && goal.has_shown && world.next_time() > world.now,
            Aim::Stride(_) => is_at_rest && goal.has_begun,
        };
        if is_reached {
            return None;
        } else if world.next_time() > goal.horizon {
            self.world.wait_until(if matches!(goal.aim, Aim::Stride(_)) { goal.horizon } else { 0 });
            return None;
        }
        let had_action = world.has_action_due_now();
        let call = self.step();
        goal.has_begun |= match goal.aim {
            Aim::Action { .. } => had_action && !self.world.has_action_due_now(),
            Aim::Stride(stride) => call == Some(stride),
            Aim::Ready => false,
        };
        Some(goal)
    }

    /// Among equals the later is the outcome, except among routine lines, where the first names the caller.
    fn outweighs_current(&self, line: &Line) -> bool {
        self.current.as_ref().is_none_or(|(_, current)| line.weight >= current.weight && line.weight > Weight::Routine)
    }

    fn play(&mut self, elapsed: f64, has_time: impl Fn() -> bool) {
        self.trail.clear();
        self.hold -= elapsed;
        let rate = match self.speed {
            Speed::Story(_) if self.hold > 0.0 => return,
            Speed::Story(_) => IDLE_RATE,
            Speed::Clock(rate) => rate.into(),
        };
        let horizon = self.world.now + (elapsed * rate).round() as Millis;
        while has_time() {
            if let Some(line) = self.unshown.pop_front() {
                if self.tell(line) {
                    return;
                }
            } else if self.world.has_ended() {
                return (self.is_playing, self.stopped) = (false, Some(Stop::Ended));
            } else if self.world.next_time() <= horizon {
                self.step();
            } else {
                self.world.wait_until(horizon);
                break;
            }
        }
        if !self.knows_stalled && self.world.has_stalled() {
            (self.is_playing, self.stopped, self.knows_stalled) = (false, Some(Stop::Stalled), true);
        }
    }

    /// Shows a line while playing; returns whether playing waits for it to be read.
    fn tell(&mut self, line: Line) -> bool {
        let (number, line) = self.show(line);
        let hold = match self.speed {
            Speed::Story(least) if line.weight >= least => 500.0 + 11.0 * line.text.len() as f64,
            Speed::Clock(_) if line.weight >= Weight::Key && (self.hold <= 0.0 || self.outweighs_current(&line)) => {
                SHORTEST_DISPLAY
            }
            Speed::Clock(_) if line.weight == Weight::Detail && self.hold <= 0.0 => SHORTEST_DISPLAY / 2.0,
            _ => return false,
        };
        (self.current, self.hold) = (Some((number, line)), hold);
        matches!(self.speed, Speed::Story(_))
    }

    /// One step of the world; returns the stride whose call it made, if any.
    fn step(&mut self) -> Option<Stride> {
        self.world.step();
        let entries = self.world.take_entries();
        self.unshown.extend(self.narrator.narrate(&self.world, &entries));
        entries.iter().find_map(|entry| match entry.what {
            Happening::Call(_, Call::Heartbeat { .. }) => Some(Stride::Heartbeat),
            Happening::Call(_, Call::Allocate(_)) => Some(Stride::Allocate),
            _ => None,
        })
    }

    fn show(&mut self, line: Line) -> (u64, Rc<Line>) {
        let line = Rc::new(line);
        self.shown += 1;
        if line.weight > Weight::Routine {
            self.latest.insert(line.to, line.clone());
        }
        if self.log.len() >= MAX_LOG_LINES {
            self.thin_log();
        }
        self.log.push_back((self.shown, line.clone()));
        (self.shown, line)
    }

    /// Makes room, at the cost of old routine lines first.
    fn thin_log(&mut self) {
        let recent = self.shown.saturating_sub(MAX_LOG_LINES as u64 / 4);
        self.log.retain(|(number, line)| *number > recent || line.weight > Weight::Routine);
        self.log.drain(..self.log.len().saturating_sub(MAX_LOG_LINES * 3 / 4));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;

    fn opened(scenario: Scenario) -> Playback {
        let mut playback = Playback::new(Arc::new(Plan::new(scenario).unwrap()), Speed::Clock(1000));
        playback.skip_start_up();
        playback.work(0.0, || true);
        playback
    }

    fn first_look() -> Playback {
        opened(Scenario::parse("first-look.toml", include_str!("../examples/first-look.toml")).unwrap())
    }

    fn take(playback: &mut Playback, stride: Stride) -> String {
        playback.stride(stride);
        playback.work(0.0, || true);
        playback.current.as_ref().unwrap().1.text.clone()
    }

    fn play_to_the_end(playback: &mut Playback) -> Vec<String> {
        playback.toggle_playing();
        while playback.is_playing {
            playback.work(50.0, || true);
        }
        playback.log.iter().map(|(_, line)| line.to_string()).collect()
    }

    #[test]
    fn each_stride_shows_what_came_of_it() {
        let mut playback = first_look();
        assert_eq!(take(&mut playback, Stride::Event), "alice submits ingest to etl.");
        assert!(take(&mut playback, Stride::Heartbeat).starts_with("ingest gets container 1.1.1"));
        assert!(take(&mut playback, Stride::Allocate).contains("wants 7 containers"));
        take(&mut playback, Stride::Second);
        assert_eq!(playback.world.now, 2000);
    }

    #[test]
    fn an_action_taken_in_the_middle_of_a_call_replays_from_the_saved_scenario() {
        for events in [1, 3, 17, 60, 95, 140] {
            let mut live = first_look();
            (0..events).for_each(|_| _ = take(&mut live, Stride::Event));
            live.act(Deed::Heartbeat { node: "n2".into() }).unwrap();
            live.act(Deed::Kill { app: "ingest".into(), user: None }).unwrap();
            let saved = Scenario::parse("saved.toml", &live.world.plan.scenario.to_toml()).unwrap();
            assert_eq!(play_to_the_end(&mut live), play_to_the_end(&mut opened(saved)), "after {events} events");
        }
    }
}

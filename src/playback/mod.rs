//! A run as somebody watches it: one line at a time, by strides, playing, or back and forth. It does its work in
//! slices, so that whoever drives it stays responsive.

mod checkpoints;
mod cue;
mod focus;
mod goal;
mod log;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

pub use cue::Cue;
pub use focus::{Pane, Selection};
pub use goal::Stride;
pub use log::{Log, Logged, Moment};
pub use survey::{HORIZON, Survey};

use crate::config::Problems;
use crate::model::{Millis, Service, ServiceState};
use crate::rm::Call;
use crate::scenario::{ActionKind, Plan};
use crate::sim::{Occurrence, Stop, World};
use crate::text::{Line, Words};
use crate::trace::{Fact, Part, Tracer, Weight};
use goal::{Aim, Goal};

/// How fast the clock runs while a story has nothing to tell.
const IDLE_RATE: f64 = 4.0;
/// How long a sentence stays up, in real milliseconds, while the clock sets the pace.
const SHORTEST_DISPLAY: f64 = 600.0;
/// With more heartbeats than this to a real second, playing leaves the telling for when it pauses.
const MAX_TOLD_HEARTBEATS: u64 = 8000;

pub struct Playback {
    pub world: World,
    pub tracer: Tracer,
    pub log: Log,
    pub survey: Survey,
    /// How far the viewer has got. The world may be ahead by the rest of one step.
    pub position: Moment,
    /// The line that is on display.
    pub current: Option<Logged>,
    /// The routes that the last stride's messages took.
    pub trail: Vec<(Part, Part)>,
    /// The latest line of note at each part.
    pub latest: BTreeMap<Part, Rc<Line>>,
    pub speed: Speed,
    pub is_playing: bool,
    /// Why it stopped by itself.
    pub stopped: Option<Stop>,
    /// The lines since somebody last took them, if anybody listens.
    pub heard: Option<Vec<Logged>>,
    /// Happened in the last step, and not shown yet.
    unshown: VecDeque<(Moment, Line)>,
    /// The latest stretch of time whose lines have all been through the log.
    told: RangeInclusive<Millis>,
    goal: Option<Goal>,
    /// Real milliseconds for which the current line is still to be left alone.
    hold: f64,
    /// Whether the present stall has been reported already.
    knows_stalled: bool,
    last_look_for_stall: Millis,
    /// No longer needed. Freeing them all at once could take longer than a slice.
    litter: Vec<World>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// It stops to tell every line of at least this weight.
    Story(Weight),
    /// So many virtual seconds to a real one.
    Clock(u32),
}

impl Playback {
    /// Before the ResourceManager has started.
    pub fn new(plan: Arc<Plan>, speed: Speed) -> Self {
        let mut world = World::new(plan);
        let survey = Survey::new(world.clone());
        world.watch(true);
        Self {
            world,
            tracer: Tracer::default(),
            log: Log::default(),
            survey,
            position: Moment::default(),
            current: None,
            trail: Vec::new(),
            latest: BTreeMap::new(),
            speed,
            is_playing: false,
            stopped: None,
            heard: None,
            unshown: VecDeque::new(),
            told: 0..=0,
            goal: None,
            hold: 0.0,
            knows_stalled: false,
            last_look_for_stall: 0,
            litter: Vec::new(),
        }
    }

    /// A new run, with the ResourceManager up and nothing submitted yet.
    pub fn start_again(&mut self, plan: Arc<Plan>) {
        let Self { world, survey, heard, mut litter, .. } = std::mem::replace(self, Self::new(plan, self.speed));
        litter.extend(survey.into_worlds().chain([world]));
        (self.heard, self.litter) = (heard, litter);
        self.skip_start_up();
    }

    pub fn play(&mut self) {
        (self.is_playing, self.stopped, self.hold) = (true, None, 0.0);
        self.goal.take_if(|goal| matches!(goal.aim, Aim::Stride(_) | Aim::Cue(_)));
    }

    /// Stops playing, and gives up any long way to a cue or a moment.
    pub fn pause(&mut self) {
        let was_hurrying = self.is_hurrying();
        self.is_playing = false;
        self.goal.take_if(|goal| matches!(goal.aim, Aim::Stride(_) | Aim::Cue(_) | Aim::Seek { .. }));
        if was_hurrying {
            self.retell();
        }
    }

    /// Goes over the last stretch again, for the lines that hurrying left out.
    fn retell(&mut self) {
        let target = std::mem::replace(&mut self.position, Moment::end_of(Millis::MAX));
        self.seek(target);
    }

    /// Whether it plays too fast to tell what happens.
    pub fn is_hurrying(&self) -> bool {
        let (nodes, interval) = (self.world.nodes.iter().len() as u64, self.world.plan.settings.node_heartbeat);
        let is_too_fast = |rate| u64::from(rate) * 1000 * nodes / interval.max(1) > MAX_TOLD_HEARTBEATS;
        self.is_playing && matches!(self.speed, Speed::Clock(rate) if is_too_fast(rate))
    }

    /// Adds an action at the present moment. Whatever was known of the future no longer holds.
    pub fn act(&mut self, kind: ActionKind) -> Result<(), Problems> {
        // These are worth stepping through; the others are done for their effect.
        let settled = !matches!(kind, ActionKind::Submit(_) | ActionKind::Move { .. } | ActionKind::Restart {});
        let submitted =
            if let ActionKind::Submit(spec) = &kind { spec.names().next().filter(|_| spec.at.0 == 0) } else { None };
        self.world.act(kind)?;
        self.log.forget_after(self.position);
        self.told = (*self.told.start()).min(self.world.now)..=self.world.now;
        let survey = Survey::new(World::new(self.world.plan.clone()));
        self.litter.extend(std::mem::replace(&mut self.survey, survey).into_worlds());
        self.knows_stalled = false;
        match submitted {
            // Others may be due at the same instant, and go first.
            Some(app) => {
                self.aim_at(Aim::Cue(Cue { app: Some(app), ..Cue::default() }), HORIZON.max(self.world.now + 1000))
            }
            None => self.aim_at(Aim::Action { settled }, self.world.now + 1),
        }
        Ok(())
    }

    /// The state that a service is in as far as the viewer knows, if a change of it has yet to be told.
    pub fn untold_service_state(&self, service: Service) -> Option<ServiceState> {
        let next = self.unshown.iter().find_map(|(_, line)| match line.fact {
            Fact::Service(other, next) if other == service => Some(next),
            _ => None,
        })?;
        Some(match next {
            ServiceState::Started => ServiceState::Inited,
            ServiceState::Stopped => ServiceState::Started,
            _ => ServiceState::NotInited,
        })
    }

    /// Whether it is on its way to somewhere that the viewer has asked for.
    pub fn is_travelling(&self) -> bool {
        self.goal.is_some()
    }

    /// Whether [`Self::work`] has anything to do.
    pub fn is_busy(&self) -> bool {
        self.is_playing || self.is_travelling() || self.survey.stop.is_none() || !self.litter.is_empty()
    }

    /// Works for as long as `has_time` allows. `elapsed` is the real time since the last slice, in milliseconds.
    pub fn work(&mut self, elapsed: f64, has_time: impl Fn() -> bool) {
        self.travel(&has_time);
        if self.is_playing && !self.is_travelling() {
            self.play_on(elapsed, &has_time);
        }
        while has_time() && self.litter.pop().is_some() {}
        self.survey.work(&has_time);
    }

    /// Works on getting to where the viewer wants to be, and on nothing else.
    pub fn travel(&mut self, has_time: impl Fn() -> bool) {
        while let Some(goal) = self.goal.take() {
            self.goal = self.pursue(goal);
            if !has_time() {
                return;
            }
        }
    }

    /// Among equals the later is the outcome, except among routine lines, where the first names the caller.
    fn outweighs_current(&self, line: &Line) -> bool {
        self.current.as_ref().is_none_or(|(_, current)| line.weight >= current.weight && line.weight > Weight::Routine)
    }

    fn play_on(&mut self, elapsed: f64, has_time: impl Fn() -> bool) {
        self.trail.clear();
        self.hold -= elapsed;
        let rate = match self.speed {
            Speed::Story(_) if self.hold > 0.0 => return,
            Speed::Story(_) => IDLE_RATE,
            Speed::Clock(rate) => rate.into(),
        };
        let horizon = self.world.now + (elapsed * rate).round() as Millis;
        while has_time() {
            if let Some(logged) = self.show_next() {
                if self.tell(logged) {
                    return;
                }
            } else if self.notice_end() {
                let stopped = self.stopped;
                self.pause();
                return (self.stopped, self.knows_stalled) = (stopped, stopped == Some(Stop::Stalled));
            } else if self.world.next_time() > horizon {
                return self.wait_until(horizon);
            } else if self.is_hurrying() {
                self.hurry(horizon);
                self.current = None;
            } else {
                self.step();
            }
        }
    }

    /// Whether the run has ended or has newly stalled, which is then noted in `stopped`.
    fn notice_end(&mut self) -> bool {
        let world = &self.world;
        let looks =
            !self.knows_stalled && world.is_between_calls() && world.now.abs_diff(self.last_look_for_stall) >= 1000;
        if looks {
            self.last_look_for_stall = world.now;
        }
        self.stopped =
            if world.has_ended() { Some(Stop::Ended) } else { (looks && world.has_stalled()).then_some(Stop::Stalled) };
        self.stopped.is_some()
    }

    /// Shows a line while playing; returns whether playing waits for it to be read.
    fn tell(&mut self, (moment, line): Logged) -> bool {
        let hold = match self.speed {
            Speed::Story(least) if line.weight >= least => 500.0 + 11.0 * line.text.len() as f64,
            Speed::Clock(_) if line.weight >= Weight::Key && (self.hold <= 0.0 || self.outweighs_current(&line)) => {
                SHORTEST_DISPLAY
            }
            Speed::Clock(_) if line.weight == Weight::Detail && self.hold <= 0.0 => SHORTEST_DISPLAY / 2.0,
            _ => return false,
        };
        (self.current, self.hold) = (Some((moment, line)), hold);
        matches!(self.speed, Speed::Story(_))
    }

    fn wait_until(&mut self, time: Millis) {
        self.world.wait_until(time);
        self.position = self.position.max(Moment::start_of(self.world.now));
    }

    /// One step of the world; returns the stride whose call it made, if any.
    fn step(&mut self) -> Option<Stride> {
        let before = self.world.now;
        self.world.step();
        let (time, call) = (self.world.now, self.world.calls_this_instant);
        let since = if self.told.contains(&before) { *self.told.start() } else { time };
        self.told = since..=if self.told.contains(&time) { *self.told.end() } else { time };
        let first = if (self.position.time, self.position.call) == (time, call) { self.position.line + 1 } else { 1 };
        let entries = self.world.take_entries();
        let records = self.tracer.records(&self.world, &entries);
        let lines = (first..).zip(records.into_iter().map(|record| Words::new(&self.world).line(record)));
        self.unshown.extend(lines.map(|(line, told)| (Moment { time, call, line }, told)));
        entries.iter().find_map(|entry| match entry.what {
            Occurrence::Call(_, Call::Heartbeat { .. }) => Some(Stride::Heartbeat),
            Occurrence::Call(_, Call::Allocate(_)) => Some(Stride::Allocate),
            _ => None,
        })
    }

    fn show_next(&mut self) -> Option<Logged> {
        let (moment, line) = self.unshown.pop_front()?;
        let line = self.log.add(moment, line);
        self.position = moment;
        if let Some(heard) = &mut self.heard {
            heard.push((moment, line.clone()));
        }
        if line.weight > Weight::Routine {
            self.latest.insert(line.to, line.clone());
        }
        Some((moment, line))
    }
}

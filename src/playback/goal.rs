//! Getting to where the viewer wants to be: by a stride, to a cue, or to any moment.

use super::survey::HORIZON;
use super::{Cue, Logged, Moment, Playback};
use crate::model::Millis;
use crate::sim::{Stop, World};
use crate::text::Words;
use crate::trace::{Tracer, Weight};

/// How far a stride looks for its call before it gives up.
const STRIDE_HORIZON: Millis = 60_000;
/// How many heartbeats are told before the target of a seek into the unknown, so that the log has some past.
const LEAD_IN_HEARTBEATS: u64 = 300;
/// In a large cluster each of them has more to tell.
const LARGE_LEAD_IN_HEARTBEATS: u64 = 50;
/// Each submission tells why every earlier application still waits, so only the last so many are told.
const LEAD_IN_SUBMISSIONS: usize = 50;
const MOST_TOLD_NODES: usize = 200;
/// Of a larger cluster's start, at most the last so many nodes are told. Hurrying takes nearly as many at a time.
const LAST_TOLD_NODES: usize = 100;
/// Hurrying stops at the first end of an instant after so many steps, and within an instant after four times as many.
const HURRIED_STEPS: u64 = 128;
/// Past the last line of any call.
const AFTER_ALL_LINES: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    Event,
    Heartbeat,
    Allocate,
    Second,
}

#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub aim: Aim,
    horizon: Millis,
    /// Whether the call that it waits for has been made.
    has_begun: bool,
    /// Whether a line has been put on display for it.
    has_shown: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Aim {
    Stride(Stride),
    Cue(Cue),
    /// The ResourceManager is up and its first nodes have registered.
    Ready,
    /// An action has been taken; and, if it is `settled`, all that follows from it has happened.
    Action {
        settled: bool,
    },
    /// Nothing is told before `watch_from`. The line at `focus` ends up on display.
    Seek {
        target: Moment,
        watch_from: Millis,
        focus: Moment,
    },
}

impl Playback {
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

    /// Runs to the next line that fits; `stopped` says why if there is none.
    pub fn run_until(&mut self, cue: Cue) {
        self.is_playing = false;
        self.aim_at(Aim::Cue(cue), HORIZON.max(self.world.now));
    }

    /// To the line before the one on display.
    pub fn step_back(&mut self) {
        let shown = self.current.as_ref().map(|(moment, _)| *moment);
        let present = shown.filter(|shown| shown.time == self.position.time).unwrap_or(self.position);
        let earlier = self.log.up_to(present).map(|(moment, _)| moment).rfind(|&moment| moment < present);
        self.seek(
            earlier.unwrap_or(Moment::end_of(present.time.saturating_sub(1)).min(Moment::start_of(present.time))),
        );
    }

    pub fn seek(&mut self, target: Moment) {
        self.seek_showing(target, target);
    }

    /// The same, with the earlier line at `focus` on display.
    pub fn seek_showing(&mut self, target: Moment, focus: Moment) {
        let is_large = self.world.plan.nodes.len() > MOST_TOLD_NODES;
        let heartbeats = if is_large { LARGE_LEAD_IN_HEARTBEATS } else { LEAD_IN_HEARTBEATS };
        let lead_in = heartbeats * self.world.plan.settings.node_heartbeat / self.world.plan.nodes.len().max(4) as u64;
        let unknown_from =
            if self.told.contains(&target.time) || target.time < *self.told.start() { 0 } else { *self.told.end() };
        let watch_from = if self.told.contains(&target.time) {
            target.time.saturating_sub(lead_in.min(1000))
        } else {
            target.time.saturating_sub(lead_in).max(unknown_from)
        };
        let watch_from = watch_from.max(Millis::from(is_large && target.time > 0));
        let watch_from = self.last_submissions_from(watch_from, target.time);
        let checkpoint = self.survey.checkpoints.before(watch_from);
        if target < self.position || checkpoint.is_some_and(|checkpoint| checkpoint.now > self.world.now) {
            let world = checkpoint.cloned().unwrap_or_else(|| World::new(self.world.plan.clone()));
            // Seeks may follow each other with no time in between to clear up.
            self.litter.pop();
            self.litter.push(std::mem::replace(&mut self.world, world));
            self.world.watch(true);
            self.unshown.clear();
            (self.position, self.tracer) = (Moment::default(), Tracer::default());
        }
        (self.is_playing, self.knows_stalled) = (false, false);
        self.aim_at(Aim::Seek { target, watch_from, focus: focus.min(target) }, target.time);
    }

    /// The time from which to tell the stretch between `from` and `until`, so that it has only a few submissions.
    fn last_submissions_from(&self, from: Millis, until: Millis) -> Millis {
        let mut dues: Vec<_> =
            self.world.jobs.iter().map(|job| job.due).filter(|due| (from..=until).contains(due)).collect();
        dues.sort_unstable();
        dues.iter().nth_back(LEAD_IN_SUBMISSIONS).copied().unwrap_or(from)
    }

    pub(super) fn aim_at(&mut self, aim: Aim, horizon: Millis) {
        self.goal = Some(Goal { aim, horizon, has_begun: false, has_shown: false });
        self.stopped = None;
        self.trail.clear();
    }

    /// Takes one step towards the goal; returns it again unless it has been reached.
    pub(super) fn pursue(&mut self, mut goal: Goal) -> Option<Goal> {
        if let Aim::Seek { target, watch_from, focus } = goal.aim {
            return self.approach(target, watch_from).then_some(goal).or_else(|| self.arrive(focus));
        } else if let Some(logged) = self.show_next() {
            return (!self.take_in(&mut goal, logged)).then_some(goal);
        }
        let (world, is_at_rest) = (&self.world, self.world.is_between_calls());
        let is_reached = match goal.aim {
            // From the back, where one that has not registered is found at once.
            Aim::Ready => {
                world.rm.is_started()
                    && world.nodes.iter().rev().all(|node| node.has_registered || !node.is_reachable())
            }
            Aim::Action { .. } => goal.has_shown && world.next_time() > world.now,
            Aim::Cue(_) => self.notice_end(),
            _ => goal.has_begun,
        };
        if is_at_rest && is_reached {
            return None;
        } else if self.world.next_time() > goal.horizon {
            match goal.aim {
                Aim::Stride(_) => self.wait_until(goal.horizon),
                Aim::Cue(_) => self.stopped = Some(Stop::Time),
                _ => {}
            }
            return None;
        }
        let hurries = goal.aim == Aim::Ready && self.world.nodes.iter().len() > MOST_TOLD_NODES;
        let last_untold = self.world.nodes.iter().nth_back(LAST_TOLD_NODES).filter(|_| hurries);
        if last_untold.is_some_and(|node| !node.has_registered) && self.world.rm.is_started() {
            self.hurry(0);
            return Some(goal);
        }
        let had_action = self.world.has_action_due_now();
        let call = self.step();
        goal.has_begun |= match goal.aim {
            Aim::Action { .. } => had_action && !self.world.has_action_due_now(),
            Aim::Stride(stride) => call == Some(stride),
            _ => false,
        };
        Some(goal)
    }

    /// Puts a line on display if it matters to the goal; returns whether the goal is reached with it.
    fn take_in(&mut self, goal: &mut Goal, (moment, line): Logged) -> bool {
        if let Aim::Cue(cue) = &goal.aim {
            let is_match = cue.matches(&line, Words::new(&self.world));
            self.current = Some((moment, line));
            return is_match;
        } else if !goal.has_begun && !matches!(goal.aim, Aim::Stride(Stride::Event | Stride::Second)) {
            return false;
        }
        self.trail.extend(line.from.map(|from| (from, line.to)).filter(|route| !self.trail.contains(route)));
        if !std::mem::replace(&mut goal.has_shown, true) || self.outweighs_current(&line) {
            self.current = Some((moment, line));
        }
        match goal.aim {
            Aim::Stride(Stride::Event) => true,
            Aim::Action { settled: false } => self.unshown.iter().all(|(_, line)| line.weight != Weight::Trouble),
            _ => false,
        }
    }

    /// A little of the way to `target`; returns whether there is more.
    fn approach(&mut self, target: Moment, watch_from: Millis) -> bool {
        if let Some(&(moment, _)) = self.unshown.front() {
            // A listener hears what happens, not the way to somewhere else.
            let heard = self.heard.take();
            let has_shown = moment <= target && self.show_next().is_some();
            self.heard = heard;
            return has_shown;
        } else if self.world.next_time() < watch_from {
            self.hurry(watch_from - 1);
        } else if self.world.next_time() > target.time
            || self.position >= target
            || (target == Moment::start_of(target.time) && self.world.next_time() == target.time)
        {
            self.wait_until(target.time);
            return false;
        } else {
            self.step();
        }
        true
    }

    fn arrive(&mut self, focus: Moment) -> Option<Goal> {
        // Whoever seeks a time, not a line, wants the latest news rather than the latest heartbeat.
        // What came before an untold stretch may not be the latest.
        let told = self.log.up_to(self.position).rev().take_while(|(moment, _)| moment.time >= *self.told.start());
        let news = told.take(2000).find(|(_, line)| line.weight >= Weight::Key);
        let news = news.filter(|_| focus == Moment::end_of(focus.time)).map_or(focus, |(moment, _)| moment);
        self.current = self.log.last(news.min(self.position));
        let recent = self.log.up_to(self.position).rev().filter(|(_, line)| line.weight > Weight::Routine).take(500);
        self.latest.clear();
        recent.for_each(|(_, line)| _ = self.latest.entry(line.to).or_insert_with(|| line.clone()));
        None
    }

    /// Takes some steps without telling them, none after `until`.
    pub(super) fn hurry(&mut self, until: Millis) {
        let (world, mut steps) = (&mut self.world, 0);
        world.watch(false);
        let is_amid_instant = |world: &World| world.next_time() == world.now;
        while world.next_time() <= until
            && (steps < HURRIED_STEPS
                || !world.is_between_calls()
                || (steps < 4 * HURRIED_STEPS && is_amid_instant(world)))
        {
            steps += world.step_batch(&|_| until);
        }
        world.watch(true);
        self.position = match is_amid_instant(world) {
            true => Moment { time: world.now, call: world.calls_this_instant, line: AFTER_ALL_LINES },
            false => Moment::end_of(world.now),
        };
    }
}

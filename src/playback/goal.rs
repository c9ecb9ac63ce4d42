//! What the viewer has asked for, worked off in order and a little at a time.

use super::past::Backfill;
use super::stride::{Advance, Aim};
use super::{Lines, Moment, Playback, Position};

#[derive(Clone, Debug)]
pub(super) enum Goal {
    /// Go to a moment, whose position may be known only once its instant has been watched.
    Find(Moment),
    Seek(Position),
    Back(Lines),
    /// Replay what the views need of the past and the history lacks.
    Fill(Option<Box<Backfill>>),
    /// Put the line at this moment on display.
    Show(Moment),
    /// Put this on display again.
    Restore(Option<Position>),
    /// Go back to the line on display.
    ReturnToShown,
    /// Go forwards line by line, from wherever the goals before leave the run.
    Begin(Aim),
    Advance(Advance),
}

impl Playback {
    /// Works on getting to where the viewer wants to be, and on nothing else.
    pub fn travel(&mut self, has_time: &dyn Fn() -> bool) {
        loop {
            if self.goals.is_empty() && self.replay.is_watched() && self.missing_times().is_some() {
                self.goals.push_back(Goal::Fill(None));
            }
            if self.goals.is_empty() || !has_time() {
                return;
            }
            let goal = self.goals.pop_front().expect("there is a goal");
            for goal in self.pursue(goal, has_time).into_iter().rev() {
                self.goals.push_front(goal);
            }
        }
    }

    /// Works a little on `goal`; returns the goals that take its place.
    fn pursue(&mut self, goal: Goal, has_time: &dyn Fn() -> bool) -> Vec<Goal> {
        match goal {
            Goal::Find(moment) => match self.history.find(&moment) {
                Some(position) => vec![Goal::Seek(position)],
                None => vec![Goal::Seek(Position::end_of(moment.time)), Goal::Find(moment)],
            },
            Goal::Seek(target) if self.approach(target, has_time) => Vec::new(),
            Goal::Seek(target) => vec![Goal::Seek(target)],
            Goal::Back(lines) => {
                let cursor = self.previous_cursor(lines);
                vec![Goal::Seek(cursor.position), Goal::Restore(cursor.shown), Goal::Fill(None)]
            }
            Goal::Fill(backfill) => self.fill(backfill).map(|rest| Goal::Fill(Some(rest))).into_iter().collect(),
            Goal::Show(moment) => {
                self.show(&moment);
                Vec::new()
            }
            Goal::Restore(shown) => {
                self.shown = shown;
                Vec::new()
            }
            Goal::ReturnToShown => match self.shown {
                Some(shown) if shown < self.position => vec![Goal::Seek(shown), Goal::Restore(Some(shown))],
                _ => Vec::new(),
            },
            Goal::Begin(aim) => vec![Goal::Advance(self.begin(aim))],
            Goal::Advance(advance) => self.advance(advance).map(Goal::Advance).into_iter().collect(),
        }
    }
}

impl Goal {
    /// `None` unless it goes forwards line by line.
    pub(super) fn aim(&self) -> Option<&Aim> {
        match self {
            Self::Begin(aim) | Self::Advance(Advance { aim, .. }) => Some(aim),
            _ => None,
        }
    }
}

//! Somebody's way through a lesson.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Lesson, Step};
use crate::playback::{Cue, Moment, Playback, Position};
use crate::scenario::{ActionKind, Plan};
use crate::whatif::Verdict;

pub struct Course {
    pub lesson: Lesson,
    pub index: usize,
    /// The answer that has been picked, from 0.
    pub choice: Option<usize>,
    /// Why the run could not be brought to where the step wants it.
    pub fault: Option<String>,
    directions: VecDeque<Direction>,
    /// Where the step left the run. If it is still there, the next step need not begin again.
    arrived: Option<(Arc<Plan>, Position)>,
}

enum Direction {
    Seek(Moment),
    Act(ActionKind),
    Until(Cue),
    /// The cue before must have been found.
    Confirm,
}

impl Step {
    fn directions(&self) -> impl Iterator<Item = Direction> {
        let until = self.until.iter().flat_map(|cue| [Direction::Until(cue.clone()), Direction::Confirm]);
        self.at.clone().map(Direction::Seek).into_iter().chain(self.act.clone().map(Direction::Act)).chain(until)
    }
}

impl Course {
    pub fn new(lesson: Lesson) -> Self {
        Self { lesson, index: 0, choice: None, fault: None, directions: VecDeque::new(), arrived: None }
    }

    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.index]
    }

    /// Every step finds the run as the steps before it leave it, whatever the learner has done in between.
    pub fn go_to(&mut self, index: usize, playback: &mut Playback) {
        let (plans, index) = (&self.lesson.plans, index.min(self.lesson.steps.len() - 1));
        let mut first = plans.iter().position(|plan| Arc::ptr_eq(plan, &plans[index])).unwrap_or(0);
        let is_untouched = self
            .arrived
            .take()
            .is_some_and(|(plan, at)| Arc::ptr_eq(&plan, &playback.world().plan) && at == playback.position());
        if is_untouched && index == self.index + 1 && first < index {
            first = index;
            playback.pause();
        } else {
            playback.start_again(plans[index].clone());
        }
        self.directions = self.lesson.steps[first..=index].iter().flat_map(Step::directions).collect();
        (self.index, self.choice, self.fault) = (index, None, None);
    }

    /// What the present step runs on until the learner changes it.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.lesson.plans[self.index]
    }

    /// Goes on with a scenario that the learner has changed, instead of bringing the step's own to its moment.
    pub fn resume_with(&mut self, plan: Arc<Plan>, playback: &mut Playback) {
        self.directions.clear();
        playback.start_again(plan);
        self.arrived = Some((self.plan().clone(), playback.position()));
    }

    /// Whether the run is no longer the one that the step has brought about.
    pub fn is_edited(&self, playback: &Playback) -> bool {
        self.arrived.as_ref().is_some_and(|(plan, _)| !Arc::ptr_eq(plan, &playback.world().plan))
    }

    pub fn is_under_way(&self) -> bool {
        self.arrived.is_none()
    }

    /// Gives the playback its next direction, once it has carried out the last.
    pub fn direct(&mut self, playback: &mut Playback) {
        while self.is_under_way() && !playback.is_travelling() {
            match self.directions.pop_front() {
                Some(Direction::Seek(moment)) => playback.seek(moment),
                Some(Direction::Until(cue)) => playback.run_until(cue),
                Some(Direction::Act(kind)) => {
                    self.fault = playback.act(kind).err().map(|problems| problems.to_string()).or(self.fault.take())
                }
                Some(Direction::Confirm) if playback.stopped.is_some() => {
                    self.fault = Some("The run ended before what this lesson was waiting for.".into());
                }
                Some(Direction::Confirm) => {}
                None => self.arrived = Some((playback.world().plan.clone(), playback.position())),
            }
        }
    }

    /// How the whole run, as it is now set up, does against the step's goal; `None` while that is being worked out.
    pub fn verdicts(&self, playback: &Playback) -> Option<Vec<Verdict>> {
        let goal = self.step().goal.as_ref().filter(|_| playback.survey.stop.is_some())?;
        Some(goal.expect.iter().map(|expectation| expectation.check(&playback.survey.world)).collect())
    }
}

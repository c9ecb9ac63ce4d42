//! Taking a lesson, and remembering how far each has got.

use std::sync::Arc;

use super::Page;
use super::document::Source;
use crate::config::Origin;
use crate::controller::Effect;
use crate::import::ImportError;
use crate::lesson::{Course, Lesson};
use crate::link::Link;
use crate::playback::Pane;
use crate::scenario::{Plan, Scenario};

/// The lesson that is open, and the link that opens it.
pub struct Study {
    pub course: Course,
    pub link: Link,
}

impl Study {
    fn name(&self) -> String {
        self.link.lesson.clone().unwrap_or_else(|| self.course.lesson.title().into())
    }
}

impl Page {
    pub(super) fn begin_lesson(&mut self, lesson: Lesson, link: Link, source: Source) {
        if self.study.is_none() {
            self.before_lesson = Some((self.present(), std::mem::take(&mut self.earlier)));
        }
        self.document = self.new_document(lesson.title(), source, &self.world().plan.clone());
        self.what_if.keep(None);
        self.left_lesson = None;
        let study = Study {
            course: Course::new(lesson),
            link: Link { text: link.text, lesson: link.lesson, ..Link::default() },
        };
        // A lesson points at these, whatever an embedding page has asked for.
        if let Some(views) = &mut self.mode.views {
            let tabs = study.course.lesson.steps.iter().filter_map(|step| step.view);
            views.extend(tabs.chain([Pane::Flow, Pane::Apps, Pane::Queues, Pane::Nodes]));
        }
        let step = link.step.or(self.progress.step(&study.name())).unwrap_or(1);
        self.study = Some(study);
        self.go_to_step(step.saturating_sub(1));
    }

    /// Brings back what the learner had done in the step, as far as `link` has it.
    pub(super) fn restore_step(&mut self, link: &Link, source: &str) -> Result<(), ImportError> {
        let Some(Study { course, .. }) = &mut self.study else { return Ok(()) };
        let choices = course.step().question.as_ref().map_or(0, |question| question.choices.len());
        course.choice = link.answer.filter(|answer| (1..=choices).contains(answer)).map(|answer| answer - 1);
        if let Some(edited) = &link.edited {
            let text = edited.unpack().map_err(|why| Origin::new(source).problem(why).about("edited"))?;
            course.resume_with(Arc::new(Plan::new(Scenario::parse(source, &text)?)?), &mut self.playback);
            if let Some(at) = link.at.clone() {
                self.playback.seek_showing(at.clone(), link.shown.clone().unwrap_or(at));
            }
        }
        Ok(())
    }

    pub(super) fn reopen_lesson(&mut self) {
        if let Some(study) = self.left_lesson.take() {
            let is_last = study.course.index + 1 == study.course.lesson.steps.len();
            let index = if is_last { 0 } else { study.course.index };
            self.study = Some(study);
            self.go_to_step(index);
        }
    }

    pub(super) fn go_to_step(&mut self, index: usize) {
        let Some(study) = &mut self.study else { return };
        study.course.go_to(index, &mut self.playback);
        let (steps, index) = (&study.course.lesson.steps, study.course.index);
        // A step that names no view keeps that of the step before.
        self.tab = steps[..=index].iter().rev().find_map(|step| step.view).unwrap_or(Pane::Flow);
        self.selection = steps[index].select.clone();
        self.machine = steps[index].machine;
        self.lanes = steps[index].lanes;
        study.link.step = Some(index + 1);
        self.state = None;
        self.notice = None;
        self.reset_log();
        self.earlier.clear();
        self.note_progress(Some(index + 1));
    }

    pub(super) fn solve_goal(&mut self) {
        let goal = self.study.as_ref().and_then(|study| study.course.step().goal.as_ref());
        if let Some(solution) = goal.map(|goal| goal.solution.clone()) {
            self.edit("This is one way.".into(), |scenario| solution.apply(scenario));
        }
    }

    /// `None` stands for the lesson's end.
    fn note_progress(&mut self, step: Option<usize>) {
        self.effects.extend(self.study.as_ref().map(|study| Effect::NoteProgress { lesson: study.name(), step }));
    }

    /// Back to the scenario from before the lesson, or else to the one that she last used.
    pub(super) fn leave_lesson(&mut self, is_done: bool) {
        if is_done {
            self.note_progress(None);
        }
        if !self.is_full() {
            self.left_lesson = self.study.take();
        } else if self.before_lesson.is_none() {
            self.effects.push(Effect::LeaveLesson(self.document.borrow().id));
        } else {
            self.end_lesson();
        }
    }

    pub(super) fn end_lesson(&mut self) {
        self.left_lesson = None;
        if self.study.take().is_none() || !self.is_full() {
            return;
        }
        match self.before_lesson.take() {
            Some((before, earlier)) => {
                self.go_back_to(before);
                self.earlier = earlier;
            }
            // The lesson's stored text must not give way to the bare scenario that it ran on.
            None => self.document = self.new_document("From a lesson", Source::Link, &self.world().plan.clone()),
        }
        self.selection = None;
        self.tab = if self.is_first_example() { Pane::Cluster } else { Pane::Flow };
    }
}

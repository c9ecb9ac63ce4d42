//! Taking a lesson, and remembering how far each has got.

use super::Page;
use super::document::{Document, Source};
use crate::lesson::{Course, Lesson};
use crate::link::Link;
use crate::playback::Pane;
use crate::ui::examples;
use crate::ui::local_storage::storage;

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
        self.document = Document::new(lesson.title(), source, &self.world().plan);
        self.what_if.keep(None);
        let study = Study {
            course: Course::new(lesson),
            link: Link { text: link.text, lesson: link.lesson, ..Link::default() },
        };
        // A lesson points at these, whatever an embedding page has asked for.
        if let Some(views) = &mut self.mode.views {
            let tabs = study.course.lesson.steps.iter().filter_map(|step| step.view);
            views.extend(tabs.chain([Pane::Flow, Pane::Apps, Pane::Queues, Pane::Nodes]));
        }
        let step = link.step.or(storage().progress().step(&study.name())).unwrap_or(1);
        (self.study, self.notice) = (Some(study), None);
        self.go_to_step(step.saturating_sub(1));
    }

    pub(super) fn go_to_step(&mut self, index: usize) {
        let Some(study) = &mut self.study else { return };
        study.course.go_to(index, &mut self.playback);
        let (steps, index) = (&study.course.lesson.steps, study.course.index);
        // A step that names no view keeps that of the step before.
        self.tab = steps[..=index].iter().rev().find_map(|step| step.view).unwrap_or(Pane::Flow);
        (self.selection, self.machine, self.state) = (steps[index].select.clone(), steps[index].machine, None);
        (self.log_end, self.notice) = Default::default();
        self.earlier.clear();
        study.link.step = Some(index + 1);
        self.note_progress(Some(index + 1));
    }

    /// `None` stands for the lesson's end.
    fn note_progress(&mut self, step: Option<usize>) {
        let is_stored = self.study.iter().all(|study| storage().set_progress(&study.name(), step).is_ok());
        if !is_stored && self.is_full() && !std::mem::replace(&mut self.is_progress_unsaved, true) {
            self.tell_of_full_store("Your progress is not saved.");
        }
    }

    /// Back to the scenario from before the lesson, or else to the one that she last used.
    pub(super) fn leave_lesson(&mut self, is_done: bool) {
        if is_done {
            self.note_progress(None);
        }
        let has_way_back = self.before_lesson.is_some();
        let own_id = self.document.borrow().saved.as_ref().map(|saved| saved.id.clone());
        self.end_lesson();
        if !has_way_back && self.is_full() {
            self.follow(Ok(Link { example: Some(examples::FIRST.into()), ..Link::default() }), Vec::new(), "");
            self.open_latest(own_id.as_deref());
            self.earlier.clear();
        }
    }

    pub(super) fn end_lesson(&mut self) {
        if self.study.take().is_none() || !self.is_full() {
            return;
        }
        match self.before_lesson.take() {
            Some((before, earlier)) => {
                self.go_back_to(before);
                self.earlier = earlier;
            }
            // The lesson's stored text must not give way to the bare scenario that it ran on.
            None => self.document = Document::new("From a lesson", Source::Link, &self.world().plan),
        }
        self.selection = None;
        self.tab = Pane::Flow;
    }
}

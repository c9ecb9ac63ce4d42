//! Taking a lesson, and remembering how far each has got.

use indexmap::IndexMap;

use super::Page;
use crate::lesson::{Course, Lesson};
use crate::link::Link;
use crate::playback::Pane;

/// The lesson that is open, and the link that opens it.
pub struct Study {
    pub course: Course,
    pub link: Link,
}

/// By a built-in lesson's name or another's title: the step reached, from 1, or `done`.
#[derive(Default)]
pub struct Progress(IndexMap<String, String>);

impl Progress {
    pub fn parse(text: &str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    pub fn text(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    pub fn step(&self, lesson: &str) -> Option<usize> {
        self.0.get(lesson)?.parse().ok()
    }

    pub fn is_done(&self, lesson: &str) -> bool {
        self.0.get(lesson).is_some_and(|progress| progress == "done")
    }
}

impl Study {
    fn name(&self) -> String {
        self.link.lesson.clone().unwrap_or_else(|| self.course.lesson.title().into())
    }
}

impl Page {
    pub(super) fn begin_lesson(&mut self, lesson: Lesson, link: Link) {
        if self.study.is_none() {
            self.before_lesson =
                Some((self.world().plan.clone(), self.playback.position, std::mem::take(&mut self.earlier)));
        }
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
        if !self.progress.is_done(&study.name()) {
            self.progress.0.insert(study.name(), (index + 1).to_string());
        }
    }

    /// Back to the scenario from before the lesson.
    pub(super) fn leave_lesson(&mut self, is_done: bool) {
        let Some(study) = self.study.take() else { return };
        self.progress.0.extend(is_done.then(|| (study.name(), "done".into())));
        if let Some((plan, position, earlier)) = self.before_lesson.take().filter(|_| self.mode.views.is_none()) {
            self.rewind(plan);
            if position.time > 0 {
                self.playback.seek(position);
            }
            (self.earlier, self.selection, self.tab) = (earlier, None, Pane::Flow);
        }
    }
}

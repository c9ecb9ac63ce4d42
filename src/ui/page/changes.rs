//! Changes to the scenario. Each is made whole or not at all, and can be undone.

use std::sync::Arc;

use super::{Notice, Page, Work};
use crate::config::Problem;
use crate::import::{self, Rejected};
use crate::lesson::Lesson;
use crate::link::{Link, Packed};
use crate::model::units;
use crate::scenario::{Plan, Scenario};
use crate::ui::browser::NamedText;
use crate::ui::forms::Change;

const MAX_UNDO: usize = 50;

impl Page {
    pub(super) fn submit_form(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        match dialog.submit(self.world()).map(|change| self.change(change)) {
            Some(Ok(())) => return,
            Some(Err(Rejected { problems, repair: None })) => dialog.blame(&problems),
            Some(Err(repairable)) => return self.complain(repairable),
            None => {}
        }
        self.dialog = Some(dialog);
    }

    pub(super) fn import(&mut self, files: Result<Vec<NamedText>, Problem>) {
        (self.dialog, self.is_file_overhead) = (None, false);
        match files {
            Ok(files) => self.change_or_complain(Change::Import(files)),
            Err(problem) => self.complain(problem.into()),
        }
    }

    pub(super) fn edit(&mut self, title: String, edit: &dyn Fn(&mut Scenario)) {
        let mut scenario = self.world().plan.scenario.draft();
        edit(&mut scenario);
        self.change_or_complain(Change::set_up(scenario, title));
    }

    /// Opens the lesson among `files`, if there is one, and returns whether there was.
    pub(super) fn open_lesson(&mut self, files: &[NamedText], step: Option<usize>) -> Result<bool, Rejected> {
        let Some((name, text)) = files.iter().find(|(_, text)| Lesson::is_one(text)) else { return Ok(false) };
        let imported = import::import(files, None)?;
        let lesson = Lesson::new(name, text, imported.scenario)?;
        self.begin_lesson(lesson, Link { text: Some(Packed::new(text)), step, ..Link::default() });
        Ok(true)
    }

    pub(super) fn undo(&mut self) {
        if let Some((plan, position)) = self.earlier.pop() {
            self.rewind(plan);
            self.playback.seek(position);
            (self.notice, self.what_if.sweep) = (None, None);
        }
    }

    pub(super) fn change_or_complain(&mut self, change: Change) {
        if let Err(rejected) = self.change(change) {
            self.complain(rejected);
        }
    }

    pub(super) fn change(&mut self, change: Change) -> Result<(), Rejected> {
        let before = (self.world().plan.clone(), self.playback.position);
        match change {
            Change::Now(deed) => {
                self.playback.act(deed)?;
                (self.notice, self.dragged_app) = (None, None);
            }
            Change::SetUp(scenario, title, details) => {
                self.rewind(Arc::new(Plan::new(*scenario)?));
                self.what_if.sweep = None;
                let title = (!title.is_empty()).then(|| format!("{title} The run starts again."));
                self.notice = title.map(|title| Notice { title, details, ..Notice::default() });
            }
            Change::Sweep(sweep) => {
                self.what_if.sweep = Some(Work::Running(sweep));
                return Ok(());
            }
            Change::Import(files) if self.open_lesson(&files, None)? => return Ok(()),
            Change::Import(files) => {
                let imported = import::import(&files, Some(&before.0.scenario))?;
                self.leave_lesson(false);
                let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
                self.change(Change::SetUp(
                    Box::new(imported.scenario),
                    format!("Loaded {}.", names.join(", ")),
                    imported.notes,
                ))?;
                let warnings = self.world().plan.settings.warnings.len();
                if let Some(notice) = self.notice.as_mut().filter(|_| warnings > 0) {
                    notice.details.push(format!("The inspector lists {}.", units::counted(warnings, "warning")));
                }
                self.selection = None;
                return Ok(());
            }
        }
        self.earlier.push(before);
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_UNDO));
        Ok(())
    }

    pub(super) fn complain(&mut self, rejected: Rejected) {
        let details = rejected.problems.0.iter().map(Problem::to_string).collect();
        let repair = rejected.repair.map(|repair| (repair.what, repair.files));
        self.notice = Some(Notice {
            title: "That was refused, and nothing has changed.".into(),
            details,
            is_error: true,
            repair,
        });
    }
}

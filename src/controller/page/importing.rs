//! Files that are dropped, chosen or pasted.

use std::sync::Arc;

use super::changes::new_warnings;
use super::document::Source;
use super::{Notice, Page};
use crate::config::{Origin, Problem, text};
use crate::controller::forms::PASTED;
use crate::controller::{Effect, GivenFile, examples};
use crate::import::{self, File, ImportError, Imported, Reach, Repair};
use crate::lesson::Lesson;
use crate::link::{Link, Packed};
use crate::model::{Millis, units};
use crate::playback::{Moment, Pane, Selection};
use crate::scenario::{Plan, Scenario};
use crate::text::strings;

/// After so long a job has all the containers that it can get at once.
const TIME_TO_SETTLE: Millis = 60_000;

fn decode(file: GivenFile) -> Result<File, Problem> {
    match file {
        GivenFile::Pasted(text) => Ok((PASTED.into(), text)),
        GivenFile::Read { name, bytes } => text::decode(&name, &bytes).map(|text| (name, text)),
        GivenFile::TooLarge { name, why } => Err(why.problem(&name)),
        GivenFile::Unreadable { name } => Err(Origin::new(name).problem("the browser cannot read it; is it a folder?")),
    }
}

impl Page {
    pub(super) fn take_files(&mut self, files: Vec<GivenFile>) {
        self.load(files.into_iter().map(decode).collect(), None);
    }

    pub(super) fn repair(&mut self) {
        let of_notice = || self.notice.as_ref()?.repair.clone();
        if let Some(repair) = self.dialog.as_ref().map_or_else(of_notice, |dialog| dialog.repair.clone()) {
            self.load(Ok(repair.files.clone()), Some(&repair));
        }
    }

    /// A form that is open stays so unless the files load, and shows why they do not.
    fn load(&mut self, files: Result<Vec<File>, Problem>, repair: Option<&Repair>) {
        self.effects.push(Effect::Uncover);
        let outcome = match files {
            Ok(_) if self.dialog.as_ref().is_some_and(|dialog| dialog.has_unsent_input()) => {
                Err(Origin::default().problem("Nothing was loaded. Send or cancel this form first.").into())
            }
            Ok(files) => self.import(&files, repair),
            Err(problem) => Err(problem.into()),
        };
        match (outcome, &mut self.dialog) {
            (Ok(()), _) => self.dialog = None,
            (Err(rejected), Some(dialog)) => dialog.show_refusal(rejected),
            (Err(rejected), None) => self.complain(rejected),
        }
    }

    /// With a `repair`, the `files` are those that it has made.
    pub(super) fn import(&mut self, files: &[File], repair: Option<&Repair>) -> Result<(), ImportError> {
        if self.open_lesson(files, None, Source::Own)? {
            return Ok(());
        }
        let read = |current: Option<&Scenario>| match repair {
            Some(repair) => repair.import(current),
            None => import::import(files, current),
        };
        let (old, names) = (self.world().plan.clone(), units::some_of(files.iter().map(|(name, _)| name), 5));
        let has_scenario = files.iter().any(import::is_scenario);
        let mut imported = read(Some(&old.scenario))?;
        if !has_scenario && imported.scenario == old.scenario {
            self.notice = Some(Notice { details: strings(imported.notes), ..Notice::titled("Nothing has changed.") });
            return Ok(());
        }
        // An example has nothing to do with her cluster. A few pasted keys, though, are a change to try on it.
        let is_built_in = matches!(self.document.borrow().source, Source::BuiltIn(_)) && !self.is_hers();
        let starts_anew = self.is_full()
            && is_built_in
            && (imported.reach != Reach::Settings || files.iter().any(|(name, _)| name != PASTED))
            && !has_scenario;
        if starts_anew {
            imported = read(None)?;
        }
        let Imported { mut scenario, notes, has_losses, reach } = imported;
        let mut details = strings(notes);
        if !has_scenario {
            examples::forget_built_in_text(&mut scenario);
        }
        let plan = Plan::new(scenario)?;
        let is_another = reach == Reach::Scenario || starts_anew || self.study.is_some();
        details.extend(new_warnings(if is_another { &[] } else { &old.settings.warnings }, &plan.settings.warnings));
        if is_another {
            let plan = Arc::new(plan);
            let document = self.new_document(plan.scenario.title.as_ref().unwrap_or(&names), Source::Own, &plan);
            self.show(document, plan);
        } else {
            self.replace_plan(plan, has_losses.then(|| format!("with {names}")), &mut details);
            self.selection = None;
        }
        let is_her_cluster = !self.world().plan.scenario.imported.is_empty();
        if self.is_full() && (is_her_cluster || self.tab == Pane::Cluster) {
            self.tab = Pane::Operate;
            // A night that has just come in is a question of its own.
            if is_another || self.world().plan.scenario.clock == old.scenario.clock {
                self.go_to_job_in_question();
            }
        }
        self.notice = Some(Notice::of_change(format!("Loaded {names}. The run starts again."), details));
        Ok(())
    }

    /// A job that was pasted is the one that she asks about.
    fn go_to_job_in_question(&mut self) {
        let plan = self.world().plan.clone();
        if let Some((at, name, _)) = plan.submissions.iter().rfind(|(.., job)| job.spec.as_submitted) {
            self.tables = Default::default();
            self.select(Some(Selection::Job(name.clone())));
            self.playback.seek(Moment::end_of(at + TIME_TO_SETTLE));
        }
    }

    /// Opens the lesson among `files`, if there is one, and returns whether there was.
    pub(super) fn open_lesson(
        &mut self,
        files: &[File],
        step: Option<usize>,
        source: Source,
    ) -> Result<bool, ImportError> {
        let Some((name, text)) = files.iter().find(|(_, text)| Lesson::is_one(text)) else { return Ok(false) };
        let scenario = import::import(files, None)?.scenario;
        let whole = Lesson::with_files_inside(name, text, &scenario)?;
        let link = Link { text: Some(Packed::new(&whole)), step, ..Link::default() };
        self.begin_lesson(Lesson::new(name, text, scenario)?, link, source);
        Ok(true)
    }
}

//! Changes to the scenario. Each is made whole or not at all, says what else it affects, and can be undone.

use std::sync::Arc;

use super::document::{SharedDocument, Source};
use super::{Notice, Page};
use crate::config::Problem;
use crate::controller::forms::FormOutcome;
use crate::controller::{Baseline, examples, hadoop};
use crate::import::ImportError;
use crate::model::units;
use crate::playback::{Cursor, Pane};
use crate::scenario::{ActionKind, Plan, Scenario, without_counterpart};
use crate::text::{Words, sentence, strings};

const MAX_UNDO: usize = 50;
const MAX_WARNINGS: usize = 5;

/// What Undo leads back to.
pub struct Earlier {
    pub plan: Arc<Plan>,
    pub document: SharedDocument,
    cursor: Cursor,
    baseline: Option<Arc<Plan>>,
}

impl Page {
    pub(super) fn submit_form(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        match dialog.submit(self.world()).map(|change| self.change(change)) {
            Some(Ok(())) => {
                let typed = dialog.input.changed_keys();
                self.typed_keys.retain(|key| !typed.contains(key));
                self.typed_keys.extend(typed);
                return;
            }
            Some(Err(rejected)) => dialog.blame(rejected),
            None => {}
        }
        self.dialog = Some(dialog);
    }

    pub(super) fn edit(&mut self, title: String, edit: impl FnOnce(&mut Scenario)) {
        let mut scenario = self.world().plan.scenario.draft();
        edit(&mut scenario);
        self.change_or_complain(FormOutcome::set_up(scenario, title));
    }

    pub(super) fn forget_action(&mut self, index: usize) {
        if index < self.world().plan.scenario.actions.len() {
            self.edit("The action is gone.".into(), |scenario| scenario.forget_action(index));
        }
    }

    /// Makes a change, and keeps the scenario before it as A.
    pub(super) fn try_out(&mut self, change: FormOutcome) {
        let before = self.world().plan.clone();
        if let Err(rejected) = self.change(change) {
            return self.complain(rejected);
        }
        // Whoever moves to another scheduler wants each further change measured against the old one.
        let scheduler = |plan: &Plan| plan.settings.scheduler.name();
        let is_migration =
            |kept: &Arc<Plan>| [&before, &self.world().plan].iter().all(|it| scheduler(it) != scheduler(kept));
        let a = self.what_if.baseline.clone().filter(is_migration).unwrap_or(before.clone());
        let replaces_a = self.what_if.baseline.as_ref().is_some_and(|kept| !Arc::ptr_eq(kept, &a));
        self.what_if.keep(Some(a));
        if let Some(notice) = &mut self.notice {
            notice.offers_comparison = true;
            let remark = "The run before this change takes the place of your A; Undo brings that back.";
            notice.details.extend(replaces_a.then(|| remark.into()));
        }
    }

    /// An A that gives way is a step of its own for Undo, since it may be the only copy of that variant.
    pub(super) fn keep_as_baseline(&mut self, baseline: Option<Baseline>) {
        let plan = baseline.and_then(|baseline| match baseline {
            Baseline::Present => Some(self.world().plan.clone()),
            Baseline::BeforeLastChange => self.previous_plan(),
            Baseline::Same => self.what_if.baseline.clone(),
        });
        let is_kept = |old: &Arc<Plan>| plan.iter().chain([&self.world().plan]).any(|it| Arc::ptr_eq(it, old));
        if self.what_if.baseline.as_ref().is_some_and(|old| !is_kept(old)) {
            self.remember(self.present());
            self.notice = Some(Notice::of_change("The earlier A is gone. Undo brings it back.", Vec::new()));
        }
        self.what_if.keep(plan);
    }

    pub(super) fn try_scheduler(&mut self, scheduler: &str) {
        let mut scenario = self.world().plan.scenario.draft();
        let assumed = scenario.switch_scheduler(scheduler, &self.world().queues());
        self.try_out(FormOutcome::SetUp(Box::new(scenario), "Changed the scheduler.".into(), strings(assumed)));
        if self.tab == Pane::Operate && self.mode.shows(Pane::Compare) {
            self.tab = Pane::Compare;
        }
    }

    pub(super) fn change_or_complain(&mut self, change: FormOutcome) {
        if let Err(rejected) = self.change(change) {
            self.complain(rejected);
        }
    }

    pub(super) fn change(&mut self, change: FormOutcome) -> Result<(), ImportError> {
        match change {
            FormOutcome::Now(kind) => self.act(kind)?,
            FormOutcome::SetUp(scenario, title, details) => self.change_set_up(*scenario, &title, details)?,
            FormOutcome::Search(search) => {
                self.what_if.explore(search, &self.playback.world().plan.scenario)?;
                self.show_tab(Pane::Compare);
            }
            FormOutcome::Question(scenario) => self.change_question(*scenario)?,
            FormOutcome::Import(files) => self.import(&files, None)?,
        }
        Ok(())
    }

    fn act(&mut self, kind: ActionKind) -> Result<(), ImportError> {
        let (before, configuration) = (self.present(), &self.world().configuration);
        let mut details = Vec::new();
        if let ActionKind::RefreshQueues { set } = &kind
            && let Ok((old, new)) =
                configuration.settings().and_then(|old| Ok((old, configuration.with(set)?.settings()?)))
        {
            details = new_warnings(&old.warnings, &new.warnings);
        }
        let title = match kind {
            ActionKind::RefreshQueues { .. } if !details.is_empty() => "Refreshed the queues.".into(),
            _ => sentence(&Words::new(self.world()).action(&kind)),
        };
        details.extend(hadoop::command(self.world(), &kind).map(|command| format!("On a real cluster: `{command}`")));
        self.playback.act(kind)?;
        self.remember(before);
        self.notice = (!details.is_empty()).then(|| Notice::of_change(title, details));
        Ok(())
    }

    fn change_set_up(&mut self, scenario: Scenario, title: &str, mut details: Vec<String>) -> Result<(), ImportError> {
        let old = self.world().plan.clone();
        let mut plan = Plan::new(scenario)?;
        let scheduler = plan.settings.scheduler.name();
        if scheduler != old.settings.scheduler.name() {
            examples::forget_built_in_text(&mut plan.scenario);
        }
        let lost = without_counterpart(&old, &plan);
        if !lost.is_empty() {
            details
                .insert(0, format!("Not carried over: {}.", units::some_of(lost.iter().map(ToString::to_string), 50)));
        }
        details.extend(strings(old.scenario.dependents_lost_in(&plan.scenario)));
        details.extend(new_warnings(&old.settings.warnings, &plan.settings.warnings));
        let is_file_gone = old.scenario.config.files != plan.scenario.config.files;
        self.replace_plan(plan, (is_file_gone || !lost.is_empty()).then(|| format!("under {scheduler}")), &mut details);
        self.notice = Some(Notice::of_change(format!("{title} The run starts again."), details));
        Ok(())
    }

    /// Runs again on `plan`. A change that loses much gives a `suffix` for the name of a new scenario, so that the
    /// stored one stays as it is.
    pub(super) fn replace_plan(&mut self, plan: Plan, suffix: Option<String>, details: &mut Vec<String>) {
        let (plan, before) = (Arc::new(plan), self.present());
        if let Some(suffix) = suffix.filter(|_| self.is_full() && self.is_hers() && self.study.is_none()) {
            let name = self.document.borrow().name.clone();
            details.push(format!("The scenario as it was stays under My scenarios, as “{name}”."));
            self.document = self.new_document(&format!("{name}, {suffix}"), Source::Own, &plan);
        }
        self.remember(before);
        self.rewind(plan);
        self.what_if.exploration = None;
    }

    /// Puts another scenario on screen. The one that was there stays as it is.
    pub(super) fn show(&mut self, document: SharedDocument, plan: Arc<Plan>) {
        self.end_lesson();
        self.remember(self.present());
        self.document = document;
        self.rewind(plan);
        self.what_if.keep(None);
        self.typed_keys.clear();
        self.select(None);
        self.partition.clear();
        (self.tables, self.zoom) = Default::default();
        self.notice = None;
    }

    pub(super) fn present(&self) -> Earlier {
        Earlier {
            plan: self.world().plan.clone(),
            document: self.document.clone(),
            cursor: self.playback.cursor(),
            baseline: self.what_if.baseline.clone(),
        }
    }

    pub(super) fn remember(&mut self, earlier: Earlier) {
        self.earlier.push(earlier);
        self.earlier.drain(..self.earlier.len().saturating_sub(MAX_UNDO));
    }

    pub(super) fn undo(&mut self) {
        if let Some(earlier) = self.earlier.pop() {
            self.go_back_to(earlier);
        }
    }

    pub(super) fn go_back_to(&mut self, Earlier { plan, document, cursor, baseline }: Earlier) {
        // An A that she has kept since belongs to this scenario, and stays with it.
        let is_same = std::rc::Rc::ptr_eq(&self.document, &document);
        let kept = self.what_if.baseline.take().filter(|kept| is_same && !Arc::ptr_eq(kept, &plan));
        self.what_if.keep(kept.or(baseline));
        self.document = document;
        self.rewind(plan);
        self.playback.return_to(cursor);
        self.notice = None;
    }

    /// The same for a figure's attributes, where there is nothing that could have stayed as it was.
    pub fn complain_of_figure(&mut self, rejected: ImportError) {
        self.complain(rejected);
        self.retitle_for_figure();
    }

    pub fn retitle_for_figure(&mut self) {
        self.notice.iter_mut().for_each(|notice| notice.title = "There is a mistake in this figure.".into());
    }

    pub fn complain(&mut self, rejected: ImportError) {
        self.notice = Some(Notice {
            details: rejected.problems.0.iter().map(Problem::to_string).collect(),
            is_error: true,
            repair: rejected.repair,
            ..Notice::titled("That was refused, and nothing has changed.")
        });
    }
}

/// The warnings that a change has brought about. Lines move with any edit, so the place does not count.
pub(super) fn new_warnings(old: &[Problem], new: &[Problem]) -> Vec<String> {
    let mut known = rustc_hash::FxHashMap::<_, Vec<_>>::default();
    for warning in old {
        known.entry(&warning.key).or_default().push(&warning.cause);
    }
    let is_known = |warning: &Problem| known.get(&warning.key).is_some_and(|causes| causes.contains(&&warning.cause));
    let new: Vec<_> = new.iter().filter(|warning| !is_known(warning)).collect();
    let rest = new.len().checked_sub(MAX_WARNINGS).filter(|&rest| rest > 0);
    let rest = rest.map(|rest| format!("The inspector lists {}.", units::counted(rest, "more warning")));
    new.iter().take(MAX_WARNINGS).map(|warning| format!("Warning: {warning}")).chain(rest).collect()
}

//! Turning knobs: the run starts again with each value, and goes to the moment that the user was at.

use std::sync::Arc;

use super::{Notice, Page};
use crate::config::{CAPACITY, Problems};
use crate::controller::Command;
use crate::controller::forms::{FormKind, FormOutcome};
use crate::model::Millis;
use crate::playback::{HORIZON, Moment, Pane};
use crate::scenario::{Knob, Overrides, Plan, QueueEdit, Rebalance, Scalar, Scenario};
use crate::text::strings;
use crate::whatif::{MeasuredRun, RunFigures};

#[derive(Default)]
pub struct Turning {
    /// The latest value that has been asked for and not yet tried, with its path. A newer one takes its place.
    wanted: Option<(String, String)>,
    pub last: Option<Turn>,
    /// Whether the user waits to see the outcome of the whole run.
    pub is_awaited: bool,
}

/// One knob's way from value to value. It is one step for Undo.
pub struct Turn {
    pub path: String,
    pub value: String,
    /// The siblings that gave way, or why the value was refused.
    pub outcome: Result<Vec<Rebalance>, Problems>,
    /// Each value is set on the scenario as it was before the first, so that siblings keep their proportions.
    before: Arc<Plan>,
    /// The turn is over once another plan is on screen.
    plan: Arc<Plan>,
    /// Where the run is to go; `None` for before the first submission.
    time: Option<Millis>,
}

/// Scenario A under its own seed, which is drawn behind the present run.
pub struct Ghost {
    pub plan: Arc<Plan>,
    pub run: MeasuredRun,
    /// `None` until the run has stopped.
    pub figures: Option<RunFigures>,
}

impl Page {
    /// The knob that has brought about what is on screen, or whose value has just been refused.
    pub fn last_turn(&self) -> Option<&Turn> {
        self.turning.last.as_ref().filter(|turn| Arc::ptr_eq(&turn.plan, &self.world().plan))
    }

    pub(super) fn ask_for_value(&mut self, path: String, value: String) {
        if self.turning.wanted.as_ref().is_some_and(|(other, _)| *other != path) {
            self.take_wanted_value();
        }
        self.turning.wanted = Some((path, value));
    }

    pub(super) fn ask_for_guarantee(&mut self, queue: &str, percent: u8) {
        let capacity = QueueEdit::new(&self.world().plan.configuration, false, queue).capacity_for(percent);
        capacity.into_iter().for_each(|value| self.ask_for_value(format!("{CAPACITY}{queue}.capacity"), value));
    }

    pub fn take_wanted_value(&mut self) {
        let Some((path, value)) = self.turning.wanted.take() else { return };
        let has_own_place = self.shows_knobs() && self.world().plan.knobs().iter().any(|knob| knob.path == path);
        if let Err(problems) = self.turn(path, value)
            && !has_own_place
        {
            self.complain(problems.into());
        }
    }

    /// A value that is refused leaves the run as it is.
    pub fn turn(&mut self, path: String, value: String) -> Result<(), Problems> {
        let (present, time) = (self.world().plan.clone(), self.time_to_return_to());
        let earlier = self.last_turn().filter(|turn| turn.path == path).map(|turn| turn.before.clone());
        let before = earlier.unwrap_or(present.clone());
        let values = Overrides::from([(path.clone(), Scalar(value.clone()))]);
        let varied = before.scenario.draft().varied(&values);
        let outcome =
            varied.and_then(|it| Ok((Arc::new(Plan::new(it.scenario)?), it.rebalanced))).map(|(plan, rebalanced)| {
                if Arc::ptr_eq(&before, &present) {
                    self.remember(self.present());
                    self.what_if.baseline.get_or_insert(present);
                }
                self.run_again(plan, time);
                rebalanced
            });
        let plan = self.world().plan.clone();
        self.turning.last = Some(Turn { path, value, outcome: outcome.clone(), before, plan, time });
        outcome.map(drop)
    }

    /// A run that is still on its way there has not reached it yet.
    fn time_to_return_to(&self) -> Option<Millis> {
        match self.last_turn() {
            Some(turn) if self.turning.is_awaited && self.playback.is_travelling() => turn.time,
            _ => (self.world().now > 0 || self.playback.shown().is_some()).then_some(self.world().now),
        }
    }

    fn run_again(&mut self, plan: Arc<Plan>, time: Option<Millis>) {
        let was_playing = self.playback.is_playing;
        self.rewind(plan);
        time.into_iter().for_each(|time| self.playback.seek(Moment::end_of(time)));
        self.playback.is_playing = was_playing;
        self.what_if.exploration = None;
        self.notice = None;
        self.turning.is_awaited = !was_playing;
    }

    /// Takes a scenario that has other knobs or goals, and the same run.
    pub(super) fn change_question(&mut self, scenario: Scenario) -> Result<(), Problems> {
        let plan = Arc::new(Plan::new(scenario)?);
        self.remember(self.present());
        self.run_again(plan, self.time_to_return_to());
        self.show_tab(Pane::Outcome);
        Ok(())
    }

    fn change_question_or_complain(&mut self, edit: impl FnOnce(&mut Scenario)) {
        let plan = &self.world().plan;
        let mut scenario = Scenario { knobs: plan.knobs(), ..plan.scenario.draft() };
        edit(&mut scenario);
        self.change_or_complain(FormOutcome::Question(Box::new(scenario)));
    }

    /// Asks for the values where there is no telling which are worth trying.
    pub(super) fn add_knob(&mut self, mut knob: Knob) {
        knob.values = knob.values.or_else(|| self.world().plan.suggested_values(&knob.path));
        if knob.values.is_none() {
            return self.handle(Command::OpenForm(FormKind::Knob(Some(knob.path))));
        }
        self.dialog = None;
        self.change_question_or_complain(|scenario| scenario.put_knob_first(knob));
    }

    pub(super) fn remove_knob(&mut self, path: &str) {
        self.change_question_or_complain(|scenario| scenario.knobs.retain(|knob| knob.path != path));
    }

    pub(super) fn remove_goal(&mut self, index: usize) {
        self.change_question_or_complain(|scenario| {
            _ = (index < scenario.expect.len()).then(|| scenario.expect.remove(index))
        });
    }

    /// Back to scenario A, with the knobs and the goals as they are now.
    pub(super) fn reset_knobs(&mut self) {
        let (Some(baseline), present) = (&self.what_if.baseline, &self.world().plan.scenario) else { return };
        let scenario =
            Scenario { knobs: present.knobs.clone(), expect: present.expect.clone(), ..baseline.scenario.draft() };
        let plan = Plan::new(scenario).map_or_else(|_| baseline.clone(), Arc::new);
        self.remember(self.present());
        self.run_again(plan, self.time_to_return_to());
        self.what_if.keep(None);
    }

    /// Takes the solver's answer, or one of a sweep's values.
    pub(super) fn apply_values(&mut self, values: Overrides) {
        let time = self.time_to_return_to();
        let variation = match self.world().plan.scenario.draft().varied(&values) {
            Ok(variation) => variation,
            Err(problems) => return self.complain(problems.into()),
        };
        self.try_out(FormOutcome::set_up(variation.scenario, ""));
        if self.notice.as_ref().is_some_and(|notice| !notice.is_error) {
            time.into_iter().for_each(|time| self.playback.seek(Moment::end_of(time)));
            self.show_tab(Pane::Outcome);
            self.turning.is_awaited = true;
            let details = values
                .iter()
                .map(|(path, value)| format!("`{path}` = {}", value.0))
                .chain(strings(variation.rebalanced));
            self.notice =
                Some(Notice::of_change("Applied. The earlier run is drawn behind this one.", details.collect()));
        }
    }

    pub fn ghost(&self) -> Option<(&Ghost, &RunFigures)> {
        let ghost = self.ghost.as_ref()?;
        Some((ghost, ghost.figures.as_ref()?))
    }

    /// Has the ghost follow scenario A, while any view would draw it.
    pub(super) fn work_on_ghost(&mut self, has_time: &dyn Fn() -> bool) {
        let baseline = self.what_if.baseline.as_ref().filter(|plan| !Arc::ptr_eq(plan, &self.playback.world().plan));
        self.ghost.take_if(|ghost| !baseline.is_some_and(|plan| Arc::ptr_eq(plan, &ghost.plan)));
        if let Some(plan) =
            baseline.filter(|_| self.ghost.is_none() && (self.tab == Pane::Outcome || self.shows(Pane::Queues)))
        {
            self.ghost =
                Some(Ghost { plan: plan.clone(), run: MeasuredRun::new(plan.clone(), HORIZON), figures: None });
        }
        if let Some(ghost) = self.ghost.as_mut().filter(|ghost| ghost.figures.is_none())
            && ghost.run.advance(has_time)
        {
            ghost.figures = Some(ghost.run.figures());
        }
        self.turning.is_awaited &= self.playback.is_busy() || self.is_ghost_running();
    }

    pub(super) fn is_ghost_running(&self) -> bool {
        self.ghost.as_ref().is_some_and(|ghost| ghost.figures.is_none())
    }
}

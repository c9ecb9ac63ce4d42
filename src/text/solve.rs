//! What the solver has found, in words.

use std::fmt;

use strum::VariantNames;

use super::{VerdictKind, VerdictLine, strings};
use crate::model::units;
use crate::whatif::{Measure, Objective, Solution, SolveProblem, Trial};

impl fmt::Display for SolveProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NothingExpected => {
                write!(f, "the scenario expects nothing, so any values would do; add a goal as `[[expect]]`")
            }
            Self::NothingToVary => write!(f, "there is nothing to vary; name a path with its values"),
            Self::BudgetBelowSeeds => write!(f, "the budget must allow at least one run for each seed"),
            Self::UnknownObjective(text) => write!(
                f,
                "`{text}` is neither a varied path nor a figure such as `app:report:ended_ms`; the figures are {}",
                Measure::VARIANTS.join(", ")
            ),
        }
    }
}

impl Solution {
    /// A heading for the answer, for the nearest failing values and so on, each with its lines.
    pub fn sections(&self) -> Vec<(String, Vec<VerdictLine>)> {
        let nearest = if self.found { "The nearest that fails" } else { "The closest miss" };
        let beyond = if matches!(self.objective, Objective::Largest(_)) { "Less" } else { "More" };
        let beyond = format!("{beyond} is not always better. This fails too");
        let failing_beyond = self.failing_beyond.as_ref();
        let nearest_failing =
            self.nearest_failing.as_ref().filter(|it| Some(&it.set) != failing_beyond.map(|it| &it.set));
        let failing = [(nearest, nearest_failing), (&beyond, failing_beyond)];
        let failing = failing.into_iter().filter_map(|(heading, trial)| Some(self.section(heading, trial?, false)));
        let first = match self.found {
            true => self.section(self.heading(), &self.answer, true),
            false if self.exhaustive => ("There are no such values.".into(), Vec::new()),
            false => ("No such values were found.".into(), Vec::new()),
        };
        [first].into_iter().chain(failing).collect()
    }

    fn heading(&self) -> &'static str {
        match self.objective {
            _ if !self.exhaustive => "The best that was found",
            Objective::LeastChange => "The least change that meets every goal",
            Objective::Smallest(_) => "The smallest that meets every goal",
            Objective::Largest(_) => "The largest that meets every goal",
            Objective::SmallestFigure(..) | Objective::LargestFigure(..) => "The best that meets every goal",
        }
    }

    /// Of values that fail, only the goals that they miss are told.
    fn section(&self, heading: &str, trial: &Trial, is_answer: bool) -> (String, Vec<VerdictLine>) {
        let values: Vec<_> = self.paths.iter().map(|path| format!("`{path}` = {}", trial.set[path].0)).collect();
        let figure = self.objective.figure().zip(trial.figure).filter(|_| is_answer);
        let figure = figure
            .map(|((scope, measure), mean)| format!("{}: {} {}", scope.name(), measure.label(), measure.show(mean)));
        let notes = Some(strings(&trial.notes).join(", ")).filter(|notes| !notes.is_empty());
        let refusal = trial.refused.as_ref().map(|why| format!("refused: {why}"));
        let remarks =
            [figure, notes, refusal].into_iter().flatten().map(|text| VerdictLine { kind: VerdictKind::Remark, text });
        let goals = trial.tallies.iter().filter(|tally| is_answer || !tally.is_met()).map(|tally| tally.line());
        (format!("{heading}: {}", values.join(", ")), remarks.chain(goals).collect())
    }

    /// How far the search went.
    pub fn extent(&self) -> String {
        let (runs, seeds) = (units::counted(self.runs, "run"), units::counted(self.seeds, "seed"));
        let combinations =
            units::counted(self.combinations, if self.paths.len() == 1 { "value" } else { "combination" });
        let holds = if self.found { format!(" The answer holds with each of {seeds}.") } else { String::new() };
        match (self.exhaustive, self.found) {
            (true, true) => format!(
                "The search was exhaustive: of {combinations}, all that could be better were tried, in {runs}.{holds}"
            ),
            (true, false) => format!("The search was exhaustive: all of {combinations} were tried, in {runs}."),
            (false, _) => format!(
                "The search was not exhaustive: after {runs} the budget was spent, and {} of {combinations} could still be better.{holds}",
                self.untried
            ),
        }
    }
}

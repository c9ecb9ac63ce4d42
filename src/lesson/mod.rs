//! A lesson is a scenario with `[[steps]]`: narration, what to look at, and questions and goals.

mod built_in;
mod course;
#[cfg(test)]
mod tests;
mod text;

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

pub use built_in::{TRACKS, built_in};
pub use course::Course;

use crate::config::{Origin, Problem, Problems, pasted};
use crate::playback::{Cue, Lanes, Moment, Pane, Selection};
use crate::scenario::{self, Action, ActionKind, Expectation, NodeSpec, Overrides, Plan, Scenario};
use crate::trace::Machine;

/// Each may need a plan of its own, and all are made when the lesson opens.
const MAX_STEPS: usize = 100;

pub struct Lesson {
    pub steps: Vec<Step>,
    /// What each step runs on. Steps that go on with one run share theirs.
    plans: Vec<Arc<Plan>>,
}

/// On arriving at a step, its `change`, `at`, `act` and `until` are carried out in that order.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub text: String,
    change: Option<SetUpChange>,
    #[serde(default, deserialize_with = "parsed")]
    at: Option<Moment>,
    act: Option<ActionKind>,
    until: Option<Cue>,
    #[serde(default, deserialize_with = "tab")]
    pub view: Option<Pane>,
    pub machine: Option<Machine>,
    #[serde(default)]
    pub lanes: Lanes,
    #[serde(default, deserialize_with = "parsed")]
    pub select: Option<Selection>,
    /// An action for the learner to try, which gets a button.
    pub offer: Option<ActionKind>,
    pub question: Option<Question>,
    pub goal: Option<Goal>,
}

/// A change to the set-up, after which the run starts again.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetUpChange {
    pub set: Overrides,
    /// In addition to those that there are.
    pub nodes: Vec<NodeSpec>,
    /// In place of those that there are.
    pub actions: Option<Vec<Action>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub choices: Vec<String>,
    /// From 1.
    pub answer: usize,
    pub why: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub expect: Vec<Expectation>,
    /// One way to meet it. Later steps go on from there.
    pub solution: SetUpChange,
    pub why: String,
}

#[derive(Deserialize)]
struct File {
    steps: Vec<Step>,
}

/// Takes a copied text as [`Scenario::parse`] does.
fn read<T: de::DeserializeOwned>(file: &str, text: &str) -> Result<T, Problem> {
    let (origin, text) = (Origin::new(file), text.trim_start_matches('\u{FEFF}'));
    let text = &pasted::inside_fences(text).unwrap_or_else(|| text.into());
    scenario::from_toml(&origin, text).or_else(|_| scenario::from_toml(&origin, &pasted::with_ordinary_spaces(text)))
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(deserializer: D) -> Result<Option<T>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(de::Error::custom)
}

fn tab<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Pane>, D::Error> {
    Pane::named(&String::deserialize(deserializer)?, Pane::TABS).map(Some).map_err(de::Error::custom)
}

impl SetUpChange {
    pub fn apply(&self, scenario: &mut Scenario) {
        scenario.override_keys(self.set.clone());
        scenario.nodes.extend(self.nodes.iter().cloned());
        if let Some(actions) = &self.actions {
            scenario.actions.clone_from(actions);
        }
    }
}

impl Lesson {
    pub fn is_one(text: &str) -> bool {
        text.lines().any(|line| line.split_whitespace().collect::<String>().starts_with("[[steps]]"))
    }

    /// `scenario` is what the same text says as a scenario, with its files loaded.
    pub fn new(file: &str, text: &str, scenario: Scenario) -> Result<Self, Problems> {
        let File { steps } = read(file, text)?;
        let refuse =
            |index: usize, field: &str, why: String| scenario.problem_at(&format!("steps[{index}].{field}"), why);
        if steps.len() > MAX_STEPS {
            return Err(refuse(MAX_STEPS, "text", format!("over the limit of {MAX_STEPS} steps")).into());
        }
        let (mut plan, mut plans) = (Arc::new(Plan::new(scenario.clone())?), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let blame = |field| {
                move |problems: Problems| {
                    Problems(problems.0.iter().map(|problem| refuse(index, field, cause(problem))).collect())
                }
            };
            let changed = |plan: &Plan, change: &SetUpChange| {
                let mut scenario = plan.scenario.draft();
                change.apply(&mut scenario);
                Plan::new(scenario).map(Arc::new)
            };
            if let Some(change) = &step.change {
                plan = changed(&plan, change).map_err(blame("change"))?;
            }
            plans.push(plan.clone());
            if let Some(goal) = &step.goal {
                // As the scenario's own, they are checked for conditions and for names that exist.
                Plan::new(Scenario { expect: goal.expect.clone(), ..plan.scenario.draft() }).map_err(blame("goal"))?;
                plan = changed(&plan, &goal.solution).map_err(blame("goal"))?;
            }
            if step.goal.as_ref().is_some_and(|goal| goal.expect.is_empty()) {
                return Err(refuse(index, "goal", "it expects nothing".into()).into());
            } else if let Some(Question { choices, answer, .. }) = &step.question
                && !(1..=choices.len()).contains(answer)
            {
                return Err(refuse(index, "question.answer", format!("must be from 1 to {}", choices.len())).into());
            }
        }
        if plans.is_empty() {
            Err(Origin::new(file).problem("a lesson needs a step").into())
        } else {
            Ok(Self { steps, plans })
        }
    }

    pub fn title(&self) -> &str {
        self.plans[0].scenario.title.as_deref().unwrap_or("Lesson")
    }
}

fn cause(problem: &Problem) -> String {
    problem.key.as_ref().map_or(problem.message(), |key| format!("{key}: {}", problem.message()))
}

//! The lesson's present step. Its texts have the marks of a lesson file.

use serde::{Deserialize, Serialize};

use super::Button;
use crate::config::CAPACITY;
use crate::controller::Command;
use crate::controller::forms::{FormKind, NodeForm, QueueForm};
use crate::controller::page::Page;
use crate::lesson::{SetUpChange, Step};
use crate::scenario::ActionKind;
use crate::scheduler::QueueView;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonView {
    pub title: String,
    /// From 0.
    pub index: usize,
    pub count: usize,
    pub text: String,
    /// Why the run could not be brought to where the step wants it.
    pub fault: Option<String>,
    pub question: Option<QuestionView>,
    pub goal: Option<GoalView>,
    /// The controls that the step asks the learner to use.
    pub controls: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionView {
    pub choices: Vec<String>,
    /// These two are places among the choices.
    pub right: usize,
    pub chosen: Option<usize>,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalView {
    /// `None` while the run is being worked out.
    pub verdicts: Option<Vec<VerdictView>>,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictView {
    pub is_met: bool,
    pub expected: String,
    pub found: String,
}

pub fn lesson(page: &Page) -> Option<LessonView> {
    let course = &page.study.as_ref()?.course;
    let step = course.step();
    let question = step.question.as_ref().map(|question| QuestionView {
        choices: question.choices.clone(),
        right: question.answer - 1,
        chosen: course.choice,
        why: question.why.clone(),
    });
    let verdicts = course.verdicts(&page.playback).map(|verdicts| {
        verdicts
            .into_iter()
            .map(|it| VerdictView { is_met: it.met, expected: it.expected(), found: it.found() })
            .collect()
    });
    Some(LessonView {
        title: course.lesson.title().into(),
        index: course.index,
        count: course.lesson.steps.len(),
        text: step.text.clone(),
        fault: course.fault.clone(),
        question,
        goal: step.goal.as_ref().map(|goal| GoalView { verdicts, why: goal.why.clone() }),
        controls: controls(page, step),
    })
}

fn controls(page: &Page, step: &Step) -> Vec<Button> {
    let offer = step.offer.iter().map(|action| Button::new(page.words().action(action), Command::Act(action.clone())));
    let forms = step.goal.iter().flat_map(|goal| forms_for(page, &goal.solution));
    offer.chain(forms.map(|(label, form)| Button::new(label, Command::OpenForm(form)))).collect()
}

/// The forms in which the learner can make such a change.
fn forms_for(page: &Page, solution: &SetUpChange) -> Vec<(String, FormKind)> {
    let queues = page.world().queues();
    let of_key = |key: &String| {
        let rest = key.strip_prefix(CAPACITY).or(key.strip_prefix("fair.")).unwrap_or_default();
        let has_key = |queue: &&QueueView| rest.strip_prefix(&*queue.path).is_some_and(|rest| rest.starts_with('.'));
        match queues.iter().filter(has_key).max_by_key(|queue| queue.path.len()) {
            Some(queue) => (format!("Edit {}…", queue.path), FormKind::Queue(QueueForm::Edit(queue.path.clone()))),
            None => ("Open the settings…".into(), FormKind::Settings),
        }
    };
    let moves = solution.actions.iter().flatten().filter_map(|action| match &action.kind {
        ActionKind::Move { app, .. } => Some((format!("Move {app}…"), FormKind::Move(app.as_str().into()))),
        _ => None,
    });
    let nodes = solution.nodes.first().map(|_| ("Add nodes…".into(), FormKind::Node(NodeForm::Add)));
    let mut forms: Vec<_> = solution.set.keys().map(of_key).chain(moves).chain(nodes).collect();
    forms.dedup();
    forms
}

//! The lesson's present step. Its texts have the marks of a lesson file.

use serde::{Deserialize, Serialize};

use crate::controller::page::Page;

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
    })
}

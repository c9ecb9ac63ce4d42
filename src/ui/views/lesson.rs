//! The lesson's present step.

use yew::prelude::*;

use super::View;
use super::widgets::{Icon, button, icon_button};
use crate::lesson::{Course, Goal, Question};
use crate::ui::Intent;

pub fn lesson(view: View) -> Html {
    let Some(course) = view.page.study.as_ref().map(|study| &study.course) else { return Html::default() };
    let (index, count, step) = (course.index, course.lesson.steps.len(), course.step());
    let (label, onward) =
        if index + 1 < count { ("Next", Intent::GoToStep(index + 1)) } else { ("Finish", Intent::LeaveLesson(true)) };
    html! {
        <div class="lesson" role="group" aria-label="Lesson">
            <div class="title">
                <div><span class="muted">{ format!("Step {} of {count}", index + 1) }</span><h2>{ course.lesson.title() }</h2></div>
                { icon_button(Icon::Close, "Leave the lesson", view.on(Intent::LeaveLesson(false))) }
            </div>
            <div class="narration" aria-live="polite" tabindex="0">
                { paragraphs(&step.text) }
                if let Some(fault) = &course.fault { <p class="callout error">{ fault }</p> }
                { for step.question.iter().map(|asked| question(view, asked, course.choice)) }
                { for step.goal.iter().map(|set| goal(view, set, course)) }
            </div>
            <div class="line">
                <button type="button" disabled={index == 0} onclick={view.on(Intent::GoToStep(index.saturating_sub(1)))}>{ "Back" }</button>
                <span class="progress" aria-hidden="true"><i style={format!("width: {}%", (index + 1) * 100 / count)} /></span>
                <button type="button" class="primary" onclick={view.on(onward)}>{ label }</button>
            </div>
        </div>
    }
}

/// An empty line begins a paragraph; `code` and *emphasis* are the only other marks.
fn paragraphs(text: &str) -> Html {
    text.split("\n\n").map(|paragraph| html!(<p>{ marked(paragraph) }</p>)).collect()
}

fn marked(text: &str) -> Html {
    let alternate = |text: &str, mark, plain: &dyn Fn(&str) -> Html, special: &dyn Fn(&str) -> Html| -> Html {
        text.split::<char>(mark)
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { plain(part) } else { special(part) })
            .collect()
    };
    let prose = |text: &str| alternate(text, '*', &|text| text.into(), &|text| html!(<em>{ text }</em>));
    alternate(text, '`', &prose, &|text| html!(<code>{ text }</code>))
}

fn question(view: View, question: &Question, choice: Option<usize>) -> Html {
    let is_right = |index| index + 1 == question.answer;
    let choices = question.choices.iter().enumerate().map(|(index, text)| {
        let mark = choice.and_then(|choice| is_right(index).then_some(("right", "✓ ")).or((choice == index).then_some(("wrong", "✕ "))));
        let (class, mark) = mark.unzip();
        html!(<button type="button" class={classes!("answer", class)} onclick={view.on(Intent::Answer(index))}><span>{ mark }{ marked(text) }</span></button>)
    });
    html! {
        <>
            <div class="answers">{ for choices }</div>
            if let Some(choice) = choice {
                <p><strong>{ if is_right(choice) { "Right. " } else { "Not quite. " } }</strong>{ marked(&question.why) }</p>
            }
        </>
    }
}

fn goal(view: View, goal: &Goal, course: &Course) -> Html {
    let Some(verdicts) = course.verdicts(&view.page.playback) else {
        return html!(<p class="muted">{ "Checking…" }</p>);
    };
    let (is_met, solution) = (verdicts.iter().all(|verdict| verdict.met), goal.solution.clone());
    html! {
        <>
            <ul class={classes!("callout", is_met.then_some("good"))} aria-label="Goal">
                for verdict in &verdicts {
                    <li><strong>{ if verdict.met { "✓ " } else { "Goal: " } }{ verdict.expected() }{ ". " }</strong>{ "As it is, " }{ verdict.found() }{ "." }</li>
                }
            </ul>
            if is_met {
                <p>{ marked(&goal.why) }</p>
            } else {
                <p>{ button("Show me a way", view.on(Intent::edit("This is one way.", move |scenario| solution.apply(scenario)))) }</p>
            }
        </>
    }
}

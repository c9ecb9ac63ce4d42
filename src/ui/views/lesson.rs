//! The lesson's present step.

use yew::prelude::*;

use super::Props;
use super::widgets::{Icon, button, icon_button};
use crate::controller::Command;
use crate::controller::views::{GoalView, LessonView, QuestionView};
use crate::ui::Sender;

#[component]
pub fn Lesson(Props { view, send }: &Props<LessonView>) -> Html {
    let LessonView { index, count, .. } = **view;
    let (label, onward) = match index + 1 < count {
        true => ("Next", Command::GoToStep(index + 1)),
        false => ("Finish", Command::LeaveLesson { is_done: true }),
    };
    html! {
        <div class="lesson" role="group" aria-label="Lesson">
            <div class="title">
                <div><span class="muted">{ format!("Step {} of {count}", index + 1) }</span><h2>{ &view.title }</h2></div>
                { icon_button(Icon::Close, "Leave the lesson", send.on(Command::LeaveLesson { is_done: false })) }
            </div>
            <div class="narration" aria-live="polite" tabindex="0">
                { paragraphs(&view.text) }
                if let Some(fault) = &view.fault { <p class="callout error">{ fault }</p> }
                if let Some(asked) = &view.question { { question(send, asked) } }
                if let Some(set) = &view.goal { { goal(send, set) } }
            </div>
            <div class="line">
                <button type="button" disabled={index == 0} onclick={send.on(Command::GoToStep(index.saturating_sub(1)))}>{ "Back" }</button>
                <span class="progress" aria-hidden="true"><i style={format!("width: {}%", (index + 1) * 100 / count)} /></span>
                <button type="button" class="primary" onclick={send.on(onward)}>{ label }</button>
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

fn question(send: &Sender, QuestionView { choices, right, chosen, why }: &QuestionView) -> Html {
    let choices = choices.iter().enumerate().map(|(index, text)| {
        let (class, mark) = match *chosen {
            Some(_) if index == *right => (Some("right"), "✓ "),
            Some(chosen) if index == chosen => (Some("wrong"), "✕ "),
            _ => (None, ""),
        };
        html!(<button type="button" class={classes!("answer", class)} onclick={send.on(Command::Answer(index))}><span>{ mark }{ marked(text) }</span></button>)
    });
    html! {
        <>
            <div class="answers">{ for choices }</div>
            if let Some(chosen) = chosen {
                <p><strong>{ if chosen == right { "Right. " } else { "Not quite. " } }</strong>{ marked(why) }</p>
            }
        </>
    }
}

fn goal(send: &Sender, GoalView { verdicts, why }: &GoalView) -> Html {
    let Some(verdicts) = verdicts else { return html!(<p class="muted">{ "Checking…" }</p>) };
    let is_met = verdicts.iter().all(|verdict| verdict.is_met);
    html! {
        <>
            <ul class={classes!("callout", is_met.then_some("good"))} aria-label="Goal">
                for verdict in verdicts {
                    <li><strong>{ if verdict.is_met { "✓ " } else { "Goal: " } }{ &verdict.expected }{ ". " }</strong>{ "As it is, " }{ &verdict.found }{ "." }</li>
                }
            </ul>
            if is_met { <p>{ marked(why) }</p> } else { <p>{ button("Show me a way", send.on(Command::SolveGoal)) }</p> }
        </>
    }
}

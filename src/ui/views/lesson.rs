//! The lesson's present step, and the first screen's introduction.

use web_sys::HtmlElement;
use yew::prelude::*;

use super::Props;
use super::terms::Terms;
use super::widgets::{Icon, button, buttons, icon_button};
use crate::controller::Command;
use crate::controller::views::{GoalView, IntroView, LessonView, QuestionView};
use crate::ui::{Sender, browser};

#[component]
pub fn Intro(Props { view, send }: &Props<IntroView>) -> Html {
    html! {
        <div class="lesson intro" role="group" aria-label="Introduction">
            <h2>{ "What is YARN?" }</h2>
            <p class="narration">{ Terms::new(send).within(&view.text) }</p>
            <div>{ buttons(send, std::slice::from_ref(&view.start)) }</div>
            if let Some(href) = view.essay.clone() { <p>{ "Or read " }<a {href}>{ "How YARN shares a cluster" }</a>{ "." }</p> }
        </div>
    }
}

/// What Next does.
pub fn onward(view: &LessonView) -> (&'static str, Command) {
    match view.index + 1 < view.count {
        true => ("Next", Command::GoToStep(view.index + 1)),
        false => ("Finish", Command::LeaveLesson { is_done: true }),
    }
}

#[derive(Properties, PartialEq)]
pub struct LessonProps {
    pub view: std::rc::Rc<LessonView>,
    pub send: Sender,
    /// Whether the lesson may take the focus when it opens. A figure must leave that to its document.
    pub takes_focus: bool,
}

#[component]
pub fn Lesson(LessonProps { view, send, takes_focus }: &LessonProps) -> Html {
    let LessonView { index, count, .. } = **view;
    let (label, onward) = onward(view);
    let next = use_node_ref();
    use_effect_with((view.title.clone(), *takes_focus), {
        let next = next.clone();
        move |&(_, takes_focus)| {
            next.cast::<HtmlElement>().iter().filter(|_| takes_focus).for_each(browser::focus_in_place)
        }
    });
    let mut terms = Terms::new(send);
    html! {
        <div class="lesson" role="group" aria-label="Lesson">
            <div class="title">
                <h2>{ &view.title }</h2>
                { icon_button(Icon::Close, "Leave the lesson", send.on(Command::LeaveLesson { is_done: false })) }
            </div>
            <div class="line">
                <button type="button" disabled={index == 0} onclick={send.on(Command::GoToStep(index.saturating_sub(1)))}>{ "Back" }</button>
                <span class="muted">{ format!("Step {} of {count}", index + 1) }</span>
                <span class="progress" aria-hidden="true"><i style={format!("width: {}%", (index + 1) * 100 / count)} /></span>
                <button type="button" class="primary" title="Key: N" ref={next} onclick={send.on(onward)}>{ label }</button>
            </div>
            <div class="narration" aria-live="polite" tabindex="0">
                for paragraph in view.text.split("\n\n") { <p>{ marked(paragraph, &mut |text| terms.within(text)) }</p> }
                if let Some(fault) = &view.fault { <p class="callout error">{ fault }</p> }
                if let Some(asked) = &view.question { { question(send, asked) } }
                if let Some(set) = &view.goal { { goal(send, view, set) } } else if !view.controls.is_empty() {
                    <div class="actions">{ buttons(send, &view.controls) }</div>
                }
            </div>
        </div>
    }
}

/// `code` and *emphasis* are the only marks. `prose` draws all that is not code.
fn marked(text: &str, prose: &mut dyn FnMut(&str) -> Html) -> Html {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        if index % 2 == 1 {
            parts.push(html!(<code>{ part }</code>));
            continue;
        }
        for (index, words) in part.split('*').enumerate() {
            parts.push(if index % 2 == 1 { html!(<em>{ prose(words) }</em>) } else { prose(words) });
        }
    }
    parts.into_iter().collect()
}

fn plain(text: &str) -> Html {
    marked(text, &mut |words| words.into())
}

fn question(send: &Sender, QuestionView { choices, right, chosen, why }: &QuestionView) -> Html {
    let choices = choices.iter().enumerate().map(|(index, text)| {
        let (class, mark) = match *chosen {
            Some(_) if index == *right => (Some("right"), "✓ "),
            Some(chosen) if index == chosen => (Some("wrong"), "✕ "),
            _ => (None, ""),
        };
        html!(<button type="button" class={classes!("answer", class)} onclick={send.on(Command::Answer(index))}><span>{ mark }{ plain(text) }</span></button>)
    });
    html! {
        <>
            <div class="answers">{ for choices }</div>
            if let Some(chosen) = chosen {
                <p><strong>{ if chosen == right { "Right. " } else { "Not quite. " } }</strong>{ plain(why) }</p>
            }
        </>
    }
}

fn goal(send: &Sender, lesson: &LessonView, GoalView { verdicts, why }: &GoalView) -> Html {
    let is_met = verdicts.as_ref().is_some_and(|verdicts| verdicts.iter().all(|verdict| verdict.is_met));
    html! {
        <>
            <div class="actions">
                { buttons(send, &lesson.controls) }
                if !is_met { { button("Show me a way", send.on(Command::SolveGoal)) } }
            </div>
            if let Some(verdicts) = verdicts {
                <ul class={classes!("callout", is_met.then_some("good"))} aria-label="Goal">
                    for verdict in verdicts {
                        <li><strong>{ if verdict.is_met { "✓ " } else { "Goal: " } }{ &verdict.expected }{ ". " }</strong>{ "When this run is over, " }{ &verdict.found }{ "." }</li>
                    }
                </ul>
            } else {
                <p class="muted">{ "Checking…" }</p>
            }
            if is_met { <p>{ plain(why) }</p> }
        </>
    }
}

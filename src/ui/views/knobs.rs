//! The knobs, and the goals that their outcome is judged by.

use std::rc::Rc;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::widgets::{Icon, heading, icon_button, message};
use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::controller::views::{KnobKind, KnobView, KnobsView};
use crate::ui::Sender;

#[derive(Properties, PartialEq)]
pub struct KnobsProps {
    pub view: Rc<KnobsView>,
    pub send: Sender,
    /// The turn that the controller has yet to carry out.
    pub drag: Option<Command>,
}

#[component]
pub fn Knobs(props: &KnobsProps) -> Html {
    let KnobsProps { view, send, .. } = props;
    html! {
        <div class="knobs" role="group" aria-label="Knobs" part="knobs">
            if view.can_edit { { heading("Knobs", "", Some(("Add a knob", send.open(FormKind::Knob(None))))) } }
            <ul>{ for view.knobs.iter().enumerate().map(|(index, shown)| knob(props, index, shown)) }</ul>
            if view.can_edit {
                { heading("Goals", if view.goals.is_empty() { "None yet" } else { "" }, Some(("Add a goal", send.open(FormKind::Goal)))) }
                <ul class="goals">
                    for (index, goal) in view.goals.iter().enumerate() {
                        <li><span>{ goal }</span>{ icon_button(Icon::Close, format!("Remove the goal: {goal}"), send.on(Command::RemoveGoal(index))) }</li>
                    }
                </ul>
            }
        </div>
    }
}

fn knob(KnobsProps { view, send, drag }: &KnobsProps, index: usize, knob: &KnobView) -> Html {
    let dragged = match drag {
        Some(Command::Turn { path, value }) if *path == knob.path => knob.values.iter().position(|(it, _)| it == value),
        _ => None,
    };
    let (position, id) = (dragged.unwrap_or(knob.position), format!("knob-{index}"));
    let shown = knob.values.get(position).map(|(_, shown)| shown.clone());
    html! {
        <li key={knob.path.as_str()} class="knob" data-knob={knob.path.clone()}>
            <label for={id.clone()} title={knob.path.clone()}>{ &knob.label }</label>
            if knob.kind == KnobKind::Slider { <strong aria-hidden="true">{ shown.clone() }</strong> }
            if view.can_edit { { icon_button(Icon::Close, format!("Remove the knob: {}", knob.label), send.on(Command::RemoveKnob(knob.path.clone()))) } }
            if shown.is_some() { { control(send, knob, id, position) } }
            if let Some(problem) = &knob.problem {
                <p class="error" role="status">{ message(problem) }</p>
            } else {
                <p class="muted">{ &knob.note }</p>
            }
        </li>
    }
}

fn control(send: &Sender, knob: &KnobView, id: String, position: usize) -> Html {
    let (path, values) = (knob.path.clone(), knob.values.clone());
    let turn =
        move |position: usize| Some(Command::Turn { path: path.clone(), value: values.get(position)?.0.clone() });
    match knob.kind {
        KnobKind::Slider => {
            let oninput = send.maybe(move |event: InputEvent| {
                turn(event.target_dyn_into::<HtmlInputElement>()?.value().parse().ok()?)
            });
            html!(<input type="range" {id} min="0" max={(knob.values.len() - 1).to_string()} value={position.to_string()} aria-valuetext={knob.values[position].1.clone()} {oninput} />)
        }
        KnobKind::Switch => {
            html!(<input type="checkbox" role="switch" {id} checked={position == 1} onchange={send.maybe(move |_: Event| turn(1 - position))} />)
        }
        KnobKind::List => {
            let onchange = send.maybe(move |event: Event| {
                turn(event.target_dyn_into::<HtmlSelectElement>()?.selected_index().try_into().ok()?)
            });
            // A browser ignores `selected` once the user has chosen, so another choice makes another list.
            html! {
                <select {id} {onchange}>
                    <key={position}>for (index, (_, shown)) in knob.values.iter().enumerate() { <option selected={index == position}>{ shown }</option> }</>
                </select>
            }
        }
    }
}

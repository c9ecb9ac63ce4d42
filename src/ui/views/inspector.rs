//! The inspector: any list of blocks.

use yew::prelude::*;

use super::Props;
use super::terms::Terms;
use super::widgets::{
    Icon, badge, buttons, checklist, copy_button, icon, icon_button, message, note, progress, short_key,
};
use crate::controller::Command;
use crate::controller::views::ContainerKind;
use crate::controller::views::inspector::{Block, FixView, SettingView, Span};
use crate::ui::Sender;

/// With more warnings than this, they start out folded.
const FEW_WARNINGS: usize = 3;

const CONTAINER_KEY: [(ContainerKind, &str, &str); 6] = [
    (ContainerKind::Running, "AM", "An application’s master"),
    (ContainerKind::Running, "", "Running, in its application’s colour"),
    (ContainerKind::Unstarted, "", "Assigned, but not yet started"),
    (ContainerKind::Reserved, "", "Reserved: the node saves up for it"),
    (ContainerKind::Chosen, "9s", "Chosen for preemption, with the time left"),
    (ContainerKind::Doomed, "✕", "Taken away; the node has yet to stop it"),
];

#[component]
pub fn Inspector(Props { view, send }: &Props<Vec<Block>>) -> Html {
    blocks(send, view)
}

/// A block is keyed by its kind and its place among those, so that a button keeps the focus while others come and go.
fn blocks(send: &Sender, blocks: &[Block]) -> Html {
    let keyed = blocks.iter().enumerate().map(|(index, shown)| {
        let kind = <&str>::from(shown);
        let place = blocks[..index].iter().filter(|earlier| <&str>::from(*earlier) == kind).count();
        html!(<key={format!("{kind} {place}")}>{ block(send, shown) }</>)
    });
    keyed.collect()
}

fn block(send: &Sender, block: &Block) -> Html {
    let spans = |spans: &[Span]| spans.iter().map(|shown| span(send, shown)).collect::<Html>();
    match block {
        Block::Title { kind, name, state, can_close } => html! {
            <div class="title">
                <div><span class="muted">{ kind }</span><h2>{ name }{ for state.iter().map(badge) }</h2></div>
                if *can_close { { icon_button(Icon::Close, "Close the inspector", send.on(Command::Select(None))) } }
            </div>
        },
        Block::Paragraph(content) => html!(<p>{ spans(content) }</p>),
        Block::Aside(content) => html!(<p class="muted">{ spans(content) }</p>),
        Block::Callout { kind, heading, text, settings } => html! {
            <p class={classes!("callout", <&str>::from(kind))}>
                if let Some(heading) = heading { <strong>{ heading }{ " " }</strong> }
                { Terms::new(send).within_message(text) }{ for settings.iter().map(|shown| setting(send, shown)) }
            </p>
        },
        Block::Warnings { summary, warnings, left_out } => html! {
            <details class="callout warning" open={warnings.len() <= FEW_WARNINGS}>
                <summary>{ summary }</summary>
                <ul>for warning in warnings { <li>{ message(warning) }</li> }</ul>
                { note(left_out) }
            </details>
        },
        Block::Actions(actions) => html!(<div class="actions">{ buttons(send, actions) }</div>),
        Block::Facts(facts) => {
            let mut terms = Terms::new(send);
            html!(<dl>for (label, value) in facts { <div><dt>{ terms.within(label) }</dt><dd>{ value }</dd></div> }</dl>)
        }
        Block::Table { heading, columns, rows, left_out } => html! {
            <section>
                <h3>{ heading }</h3>
                <table>
                    <thead><tr>for column in columns { <th scope="col">{ column }</th> }</tr></thead>
                    <tbody>for cells in rows { <tr>for cell in cells { <td>{ span(send, cell) }</td> }</tr> }</tbody>
                </table>
                { note(left_out) }
            </section>
        },
        Block::Countdown { label, left } => {
            html!(<label class="countdown"><span>{ label }</span><progress value={left.to_string()} /></label>)
        }
        Block::Section { heading, blocks: inner } => {
            html!(<section><h3>{ heading }</h3>{ blocks(send, inner) }</section>)
        }
        Block::Fixes(fixes) => {
            html!(<ul class="fixes">{ for fixes.iter().enumerate().map(|(index, shown)| fix(send, index, shown)) }</ul>)
        }
        Block::Progress(view) => progress(send, view),
        Block::Checklist(items) => checklist(items),
        Block::Chain(links) => html! {
            <ol class="chain">
                for (name, is_reached) in links { <li aria-current={is_reached.then_some("step")}><code>{ name }</code></li> }
            </ol>
        },
        Block::ContainerKey => html! {
            <ul class="key">
                for (kind, mark, meaning) in CONTAINER_KEY {
                    <li><span class={classes!("container", <&str>::from(kind))} aria-hidden="true">{ mark }</span>{ meaning }</li>
                }
            </ul>
        },
    }
}

fn span(send: &Sender, span: &Span) -> Html {
    match span {
        Span::Plain(text) => text.into(),
        Span::Message(text) => message(text),
        Span::Code(text) => html!(<code>{ text }</code>),
        Span::Badge(state) => badge(state),
        Span::Link { text, selection, depth } => {
            let style = (*depth > 0).then(|| format!("margin-left: {depth}em"));
            html!(<button type="button" class="link" {style} onclick={send.select(selection.clone())}>{ text }</button>)
        }
        Span::Remove { label, command } => icon_button(Icon::Close, label.clone(), send.on(command.clone())),
    }
}

fn setting(send: &Sender, SettingView { key, value, turn }: &SettingView) -> Html {
    html! {
        <span class="setting">
            <code title={key.clone()}>{ format!("{} = {value}", short_key(key)) }</code>
            if let Some(command) = turn.clone() {
                <button type="button" class="small" aria-label={format!("Make a knob of {key}")} onclick={send.on(command)}>{ icon(Icon::Knob) }{ "Knob" }</button>
            }
        </span>
    }
}

fn fix(send: &Sender, index: usize, fix: &FixView) -> Html {
    html! {
        <li>
            <strong>{ message(&fix.title) }</strong><span>{ &fix.outcome }{ " " }<span class="muted">{ &fix.cost }</span></span>
            <div class="actions">
                <button type="button" class={(index == 0).then_some("primary")} onclick={send.on(Command::ApplyFix(index))}>{ "Apply" }</button>
                if let Some(xml) = fix.xml.clone() { { copy_button("Copy the XML", xml) } }
            </div>
        </li>
    }
}

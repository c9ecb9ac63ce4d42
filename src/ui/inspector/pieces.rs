//! What the inspector's pages are built from.

use yew::prelude::*;

use crate::model::{ContainerId, Millis, NodeId, units};
use crate::scenario::ActionKind;
use crate::ui::views::View;
use crate::ui::views::widgets::{Icon, badge, button, icon_button, message, more};
use crate::ui::{Intent, Selection};

const MAX_ROWS: usize = 40;

pub fn title(view: View, kind: &'static str, name: &str, state: Option<&'static str>) -> Html {
    html! {
        <div class="title">
            <div><span class="muted">{ kind }</span><h2>{ name }{ for state.map(badge) }</h2></div>
            { icon_button(Icon::Close, "Close the inspector", view.on(Intent::Select(None))) }
        </div>
    }
}

pub fn act(view: View, label: &'static str, kind: ActionKind) -> Html {
    button(label, view.on(Intent::Act(kind)))
}

pub fn block(heading: impl Into<AttrValue>, content: Html) -> Html {
    html!(<section><h3>{ heading.into() }</h3>{ content }</section>)
}

/// Labels with their values; those without a value are left out.
pub fn facts<const N: usize>(facts: [(&'static str, Option<String>); N]) -> Html {
    let known = facts.into_iter().filter_map(|(label, value)| Some((label, value.filter(|value| !value.is_empty())?)));
    html!(<dl>{ for known.map(|(label, value)| html!(<div><dt>{ label }</dt><dd>{ value }</dd></div>)) }</dl>)
}

/// A table under a heading; nothing if it has no rows.
pub fn table<const N: usize>(
    heading: impl Into<AttrValue>,
    columns: [&'static str; N],
    mut rows: impl Iterator<Item = [Html; N]>,
) -> Html {
    let shown: Vec<_> = rows.by_ref().take(MAX_ROWS).map(Vec::from).collect();
    let total = shown.len() + rows.count();
    if total == 0 { Html::default() } else { block(heading, grid(&columns, shown, total)) }
}

fn grid(columns: &[&'static str], rows: Vec<Vec<Html>>, total: usize) -> Html {
    html! {
        <>
            <table>
                <thead><tr>{ for columns.iter().map(|column| html!(<th scope="col">{ *column }</th>)) }</tr></thead>
                <tbody>{ for rows.into_iter().map(|cells| html!(<tr>{ for cells.into_iter().map(|cell| html!(<td>{ cell }</td>)) }</tr>)) }</tbody>
            </table>
            { more(total, MAX_ROWS, "row") }
        </>
    }
}

pub fn cell(value: impl ToString) -> Html {
    message(&value.to_string())
}

pub fn link(view: View, text: impl ToString, selection: Selection) -> Html {
    html!(<button type="button" class="link" onclick={view.select(selection)}>{ text.to_string() }</button>)
}

pub fn node_link(view: View, node: NodeId) -> Html {
    let name = view.words().place(node);
    link(view, name, Selection::Node(name.into()))
}

pub fn container_link(view: View, id: ContainerId) -> Html {
    link(view, id, Selection::Container(id))
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    Some(items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// How long is left until `deadline`, to the second.
pub fn time_left(view: View, deadline: Millis) -> String {
    match deadline.saturating_sub(view.world().now) {
        0 => "the next check".into(),
        left => units::duration(left.div_ceil(1000) * 1000),
    }
}

/// A liveness timer, with a bar that runs down.
pub fn countdown(view: View, what: &str, deadline: Option<Millis>, patience: Millis) -> Html {
    let Some(deadline) = deadline else { return Html::default() };
    let left = deadline.saturating_sub(view.world().now);
    html! {
        <label class="countdown">
            <span>{ format!("{what}: {}", time_left(view, deadline)) }</span>
            <progress max={patience.to_string()} value={left.to_string()} />
        </label>
    }
}

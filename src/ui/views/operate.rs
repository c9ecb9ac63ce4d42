//! The operator's tables.

use yew::prelude::*;

use super::widgets::{Search, badge, buttons, percent};
use crate::controller::views::operate::{Cell, Heading, OperateContent, OperateView, TableRow, TableView};
use crate::controller::{Command, Selection, TableCommand};
use crate::ui::Sender;
use crate::ui::diagrams::{self, Canvas};

const MAX_INDENTS: usize = 8;
/// In pixels.
const SCROLL_BAR: f32 = 12.0;

pub fn operate(canvas: Canvas, view: &OperateView) -> Html {
    let send = canvas.send;
    let tabs = html! {
        <div class="segments" role="group" aria-label="Table">
            for &tab in &view.tabs {
                <button type="button" aria-pressed={(tab == view.tab).to_string()} onclick={on(send, TableCommand::Show(tab))}>{ tab.title() }</button>
            }
        </div>
    };
    html! {
        <>
            <dl class="metrics">for (label, value) in &view.metrics { <div><dt>{ label }</dt><dd>{ value }</dd></div> }</dl>
            <div class="toolbar">{ tabs }if let OperateContent::Table(table) = &view.content { { tools(send, view.tab.title(), table) } }</div>
            <div class="sheet" key={view.tab.title()} tabindex="0" role="group" aria-label={view.tab.title()}>
                { match &view.content {
                    OperateContent::Table(view) => table(send, view),
                    OperateContent::Charts(view) => diagrams::charts(Canvas { width: canvas.width - SCROLL_BAR, ..canvas }, view),
                } }
            </div>
        </>
    }
}

fn on<Event: 'static>(send: &Sender, command: TableCommand) -> Callback<Event> {
    send.on(Command::Operate(command))
}

fn tools(send: &Sender, title: &'static str, view: &TableView) -> Html {
    let onchange = send.maybe(|text| Some(Command::Operate(TableCommand::Filter(text))));
    html! {
        <>
            <Search key={title} label="Filter" initial={view.filter.clone()} {onchange} />
            <span key="count" class="muted" aria-live="polite">{ &view.count }</span>
            <div key="actions" class="actions">{ buttons(send, &view.buttons) }</div>
        </>
    }
}

fn table(send: &Sender, view: &TableView) -> Html {
    let heading = |(index, Heading { name, is_number, is_descending }): (usize, &Heading)| {
        html! {
            <th scope="col" class={is_number.then_some("number")} aria-sort={is_descending.map(|it| if it { "descending" } else { "ascending" })}>
                if let Some(has_ticks) = view.has_ticks.filter(|_| index == 0) {
                    <input type="checkbox" aria-label="Tick all that the filter lets through" checked={has_ticks} onclick={on(send, TableCommand::TickAll(!has_ticks))} />
                }
                <button type="button" onclick={on(send, TableCommand::Sort(name.clone()))}>{ name }</button>
            </th>
        }
    };
    let rows = view.rows.iter().map(|row| {
        html!(<Row key={row.selection.to_string()} row={row.clone()} send={send.clone()} can_tick={view.has_ticks.is_some()} />)
    });
    html! {
        <>
            <table>
                <thead><tr>{ for view.headings.iter().enumerate().map(heading) }</tr></thead>
                <tbody>{ for rows }</tbody>
            </table>
            if let Some(more) = &view.more { <p class="more">{ buttons(send, std::slice::from_ref(more)) }</p> }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct RowProps {
    row: TableRow,
    send: Sender,
    can_tick: bool,
}

/// A component, so that a row that has not changed is not drawn again.
#[component]
fn Row(RowProps { row, send, can_tick }: &RowProps) -> Html {
    let indent = format!("margin-left: {}px", 14 * row.depth.min(MAX_INDENTS));
    html! {
        <tr class={row.is_selected.then_some("selected")} data-row={row.selection.to_string()}>
            <th scope="row">
                if let (Selection::Node(node), true) = (&row.selection, *can_tick) {
                    <input type="checkbox" aria-label={format!("Tick {node}")} checked={row.is_ticked} onclick={on(send, TableCommand::Tick(node.clone()))} />
                }
                <button type="button" style={indent} title={row.name.to_string()} onclick={send.select(row.selection.clone())}>{ &*row.name }</button>
            </th>
            { for row.cells.iter().map(|shown| cell(send, shown)) }
        </tr>
    }
}

fn cell(send: &Sender, cell: &Cell) -> Html {
    match cell {
        Cell::Empty => html!(<td />),
        Cell::Text(text) => html!(<td>{ text }</td>),
        Cell::Number(_, text) => html!(<td class="number">{ text }</td>),
        Cell::Badge(state) => html!(<td>{ badge(state) }</td>),
        Cell::Link(_, link) => {
            html!(<td><button type="button" class="link" onclick={send.on(link.command.clone())}>{ &link.label }</button></td>)
        }
        &Cell::Gauge { used, wanted, guarantee, maximum } => html! {
            <td>
                <span class="gauge" role="img" aria-label={format!("{} used", percent(used))}>
                    <i class="beyond" style={format!("left: {}", percent(maximum))} />
                    <i class="wanted" style={format!("width: {}", percent(wanted))} />
                    <i class="used" style={format!("width: {}", percent(used))} />
                    if let Some(guarantee) = guarantee { <i class="guarantee" style={format!("left: {}", percent(guarantee))} /> }
                </span>
            </td>
        },
    }
}

//! A decision of the scheduler's, as a tree or a list of checks, and the placement algorithm's board.

use yew::prelude::*;

use super::Canvas;
use crate::controller::views::{Board, BoardRow, DecisionRow, DecisionView, RowKind};
use crate::controller::{Command, Lines, Stride};
use crate::ui::views::terms::Terms;
use crate::ui::views::widgets::{colour_style, message, note, percent};

/// The gauge's width stands for so many times a share.
const GAUGE_RANGE: f32 = 2.0;

pub fn decision(canvas: Canvas, view: &DecisionView) -> Html {
    let send = canvas.send;
    let mut terms = Terms::new(send);
    html! {
        <>
            <div class="toolbar">
                <h2>{ &view.title }</h2>
                <button type="button" class="small" onclick={send.on(Command::Stride(Stride::Next(Lines::OfDecisions)))}>{ "Next check" }</button>
                <button type="button" class="small" onclick={send.on(Command::Stride(Stride::Next(Lines::Outcomes)))}>{ "Next decision" }</button>
            </div>
            { note(&view.note) }
            if let Some(shown) = &view.board { { board(canvas, shown) } }
            <ol class="steps">for shown in &view.rows { { row(canvas, &mut terms, shown) } }</ol>
        </>
    }
}

fn row(canvas: Canvas, terms: &mut Terms, row: &DecisionRow) -> Html {
    let (mark, meaning) = match row.kind {
        RowKind::Passed => ("✓", "passed"),
        RowKind::Failed => ("✕", "failed"),
        RowKind::Outcome => ("➜", "outcome"),
        RowKind::Order => ("↓", "order"),
        _ => ("", ""),
    };
    let is_candidate = matches!(row.kind, RowKind::Tried | RowKind::Winner | RowKind::NotReached);
    let style = format!("--depth: {}; {}", row.depth, row.colour.map(colour_style).unwrap_or_default());
    let current = row.moment.as_ref().filter(|_| row.is_current).map(ToString::to_string);
    html! {
        <li class={<&str>::from(row.kind)} {style} aria-current={row.is_current.then_some("step")} data-current={current}>
            <span class="what">
                if !mark.is_empty() { <b role="img" aria-label={meaning}>{ mark }</b> }
                if is_candidate && row.colour.is_some() { <i class="swatch" /> }
                <span>if is_candidate { { &row.label } } else { { terms.within(&row.label) } }</span>
            </span>
            <span class="why">
                if let Some(used) = row.gauge {
                    <span class="gauge" aria-hidden="true">
                        <i class="used" style={format!("width: {}", percent((used / GAUGE_RANGE).min(1.0)))} />
                        <i class="guarantee" style={format!("left: {}", percent(1.0 / GAUGE_RANGE))} />
                    </span>
                }
                <span>{ message(&row.text) }if row.kind == RowKind::NotReached { <em>{ " not reached" }</em> }</span>
            </span>
            if let Some(moment) = row.moment.clone().filter(|_| !row.is_current) {
                <button type="button" class="quiet small" aria-label={format!("Go to: {} {}", row.label, row.text)} onclick={canvas.send.on(Command::Revisit(moment))}>{ "Go to" }</button>
            }
        </li>
    }
}

fn board(canvas: Canvas, board: &Board) -> Html {
    html! {
        <>
            <table class="board">
                <thead>
                    <tr>
                        <td />
                        for node in &board.nodes {
                            <th scope="col">
                                <strong>{ &node.name }</strong>
                                for (tag, is_temporary) in &node.tags {
                                    <span class={classes!("tag", is_temporary.then_some("temporary"))}>{ tag }if *is_temporary { { "?" } }</span>
                                }
                            </th>
                        }
                    </tr>
                </thead>
                <tbody>{ for board.rows.iter().map(|shown| board_row(canvas, shown)) }</tbody>
            </table>
            <p class="muted more">{ "Each request visits the nodes in the order of the numbers. A tag with ? is only the algorithm’s choice so far. " }{ board.note.clone() }</p>
        </>
    }
}

fn board_row(canvas: Canvas, row: &BoardRow) -> Html {
    html! {
        <tr>
            <th scope="row">{ &row.request }<br />{ &row.round }</th>
            for visits in &row.visits {
                <td>
                    for visit in visits {
                        <button type="button" class={classes!("small", if visit.suits { "passed" } else { "failed" })} title={visit.text.clone()}
                            aria-current={visit.is_current.then_some("step")} data-current={visit.is_current.then(|| visit.moment.to_string())}
                            onclick={canvas.send.on(Command::Revisit(visit.moment.clone()))}>
                            { format!("{}. {}", visit.number, if visit.suits { "✓ suits" } else { "✕ no" }) }
                        </button>
                    }
                </td>
            }
        </tr>
    }
}

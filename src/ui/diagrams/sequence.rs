//! Calls and events as a sequence diagram.

use yew::prelude::*;

use super::{Canvas, LETTER_WIDTH, arrowhead, clipped, follow_choice, px};
use crate::controller::views::{SequenceRow, SequenceView};
use crate::controller::{Command, Lanes};
use crate::ui::views::widgets::{colour_style, legend, weight_class};

const HEAD: f32 = 54.0;
const ROW: f32 = 28.0;
/// The room for the time.
const LEFT: f32 = 68.0;
const LEAST_PITCH: f32 = 78.0;
/// Of the monospaced font.
const CHARACTER_WIDTH: f32 = 7.2;
const NAME_LINES: usize = 3;

struct Columns {
    pitch: f32,
    width: f32,
}

impl Columns {
    fn x(&self, lane: usize) -> f32 {
        LEFT + (lane as f32 + 0.5) * self.pitch
    }
}

pub fn sequence(canvas: Canvas, view: &SequenceView) -> Html {
    let (send, count) = (canvas.send, view.lanes.len().max(1) as f32);
    let pitch = ((canvas.width - LEFT - 4.0) / count).max(LEAST_PITCH);
    let columns = Columns { pitch, width: LEFT + count * pitch + 4.0 };
    let height = view.rows.len().max(1) as f32 * ROW + 6.0;
    html! {
        <div style={format!("width: {}px", px(columns.width))}>
            <div class="pinned">
                <div class="toolbar" style={format!("width: {}px", px(canvas.width))}>
                    <h2>{ &view.title }</h2>
                    { follow_choice(canvas, &view.apps) }
                    <div class="segments" role="group" aria-label="Lanes">
                        for (lanes, label) in [(Lanes::Class, "By class"), (Lanes::Thread, "By thread")] {
                            <button type="button" aria-pressed={(lanes == view.by).to_string()} onclick={send.on(Command::ShowLanes(lanes))}>{ label }</button>
                        }
                    </div>
                    { legend(&[("call", "call"), ("event", "left in an inbox")]) }
                </div>
                <svg class="diagram" width={px(columns.width)} height={px(HEAD)} aria-hidden="true">
                    for (index, (name, is_outside)) in view.lanes.iter().enumerate() { { lane(&columns, index, name, *is_outside) } }
                </svg>
            </div>
            if let Some(rows) = view.more_rows {
                <p class="more"><button type="button" class="small" onclick={send.on(Command::ShowLogRows(rows))}>{ "Show earlier lines" }</button></p>
            }
            if let Some((moment, text)) = view.gap.clone() {
                <p class="more"><button type="button" class="small" onclick={send.on(Command::Seek(moment))}>{ text }</button></p>
            }
            <svg class="diagram" width={px(columns.width)} height={px(height)} role="img" aria-label="Sequence diagram; the event log has the same lines">
                <g class="lifeline">for index in 0..view.lanes.len() { <path d={format!("M{} 0V{height}", px(columns.x(index)))} /> }</g>
                <g>for (index, shown) in view.rows.iter().enumerate() { { row(canvas, &columns, index, shown) } }</g>
            </svg>
        </div>
    }
}

fn lane(columns: &Columns, index: usize, name: &str, is_outside: bool) -> Html {
    let lines = wrapped(name, ((columns.pitch - 6.0) / LETTER_WIDTH) as usize);
    let top = HEAD / 2.0 + 11.0 - lines.len() as f32 * 7.0;
    html! {
        <g class={classes!("lifeline", is_outside.then_some("outside"))} transform={format!("translate({} 0)", px(columns.x(index)))}>
            <title>{ name }</title>
            <rect x={px(1.0 - columns.pitch / 2.0)} y="2" width={px(columns.pitch - 2.0)} height={px(HEAD - 4.0)} rx="6" />
            for (number, line) in lines.iter().enumerate() { <text y={px(top + number as f32 * 14.0)}>{ line }</text> }
        </g>
    }
}

/// A class's or a thread's name in lines of about so many letters, broken between its words.
fn wrapped(name: &str, room: usize) -> Vec<String> {
    let name = name.rsplit('.').next().unwrap_or(name);
    let letters: Vec<_> = name.chars().collect();
    let is_one_word = |one: &char, next: &char| {
        // The `M` of `RM` or `AM` ends a word too.
        !((one.is_lowercase() || *one == 'M') && next.is_uppercase() || " :".contains(*one))
    };
    let words = letters.chunk_by(is_one_word);
    let mut lines: Vec<String> = Vec::new();
    for word in words.map(String::from_iter) {
        let is_last = lines.len() == NAME_LINES;
        match lines.last_mut() {
            Some(line) if is_last || line.len() + word.trim_end().len() <= room => *line += &word,
            _ => lines.push(word),
        }
    }
    lines.iter().map(|line| clipped(line.trim_end(), room + 1)).collect()
}

fn row(canvas: Canvas, columns: &Columns, index: usize, row: &SequenceRow) -> Html {
    let (line, [from, to]) = (&row.line, [row.from, row.to].map(|lane| columns.x(lane)));
    let (way, head) = match row.from == row.to {
        true => (format!("M{from} 17h14v6h-13"), arrowhead((from + 14.0, 23.0), (from, 23.0))),
        false => (format!("M{from} 21H{to}"), arrowhead((from, 21.0), (to, 21.0))),
    };
    let label = clipped(&row.label, ((columns.width - LEFT - 8.0) / CHARACTER_WIDTH) as usize);
    let half = label.chars().count() as f32 * CHARACTER_WIDTH / 2.0;
    let middle = f32::midpoint(from, to).min(columns.width - half - 4.0).max(LEFT + half + 4.0);
    let class = classes!(
        "exchange",
        weight_class(line.weight),
        line.is_current.then_some("current"),
        line.is_future.then_some("future")
    );
    let colour = line.colour.map_or("--colour: var(--muted)".into(), colour_style);
    html! {
        <g key={format!("{} {}", line.moment, line.number)} {class} style={colour} transform={format!("translate(0 {})", index as f32 * ROW)} onclick={canvas.send.on(Command::Revisit(line.moment.clone()))}>
            <title>{ &line.text }</title>
            <rect width={px(columns.width)} height={px(ROW)} />
            <text class="note" x="6" y="19">{ &line.clock }</text>
            <path class={row.is_event.then_some("event")} d={way} /><path class="head" d={head} />
            <text class="label" x={px(middle)} y="13" data-current={line.is_current.then(|| line.moment.to_string())}>{ label }</text>
        </g>
    }
}

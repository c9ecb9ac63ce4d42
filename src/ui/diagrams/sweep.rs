//! How the outcome moves with one path, or with two.

use yew::prelude::*;

use super::{Canvas, clipped, px};
use crate::controller::views::{HeatCell, HeatMapView, SweepPanel, SweepView};
use crate::controller::{Command, Download};
use crate::ui::views::widgets::{button, download_button, message};

const HEIGHT: f32 = 170.0;
const LEFT: f32 = 48.0;
const TOP: f32 = 30.0;

pub fn sweep(canvas: Canvas, view: &SweepView) -> Html {
    let across = if canvas.is_narrow() { 1 } else { view.panels.len() };
    let (width, height) = (canvas.width / across as f32, HEIGHT * (view.panels.len() / across) as f32);
    let place =
        |index: usize| format!("translate({} {})", (index % across) as f32 * width, (index / across) as f32 * HEIGHT);
    html! {
        <>
            <p><code>{ &view.key }</code>{ format!(", for {}. Select an application or a queue for its own figures.", view.scope) }</p>
            <svg class="diagram" width={px(canvas.width)} height={px(height)} role="img" aria-label="The table below, plotted">
                for (index, shown) in view.panels.iter().enumerate() { <g transform={place(index)}>{ panel(view, shown, width) }</g> }
            </svg>
            { table(canvas, view) }
            { footer(canvas, &view.caveats) }
        </>
    }
}

fn footer(canvas: Canvas, caveats: &[String]) -> Html {
    html! {
        <>
            for caveat in caveats { <p class="callout">{ message(caveat) }</p> }
            <div class="actions">
                { button("Close the sweep", canvas.send.on(Command::CancelWhatIf)) }
                { download_button(canvas.send, "sweep.csv", Download::Sweep) }
            </div>
        </>
    }
}

pub fn heat_map(canvas: Canvas, view: &HeatMapView) -> Html {
    let cell = |cell: &HeatCell| {
        let mark = cell.meets_goals.map(|is_met| if is_met { " ✓" } else { " ✕" });
        html! {
            <td style={cell.heat.map(|heat| format!("--heat: {heat}"))} title={cell.detail.clone()} class={(cell.meets_goals == Some(true)).then_some("met")}>
                <button type="button" disabled={cell.apply.is_none()} onclick={cell.apply.clone().map(|command| canvas.send.on(command))}>{ &cell.figure }{ mark }</button>
            </td>
        }
    };
    let has_goals = view.rows.iter().flat_map(|(_, cells)| cells).any(|cell| cell.meets_goals.is_some());
    html! {
        <>
            <p>{ &view.caption }if has_goals { { " With ✓, every goal is met." } }</p>
            <div class="wide-table">
                <table class="heat-map">
                    <thead>
                        <tr><td /><th scope="colgroup" colspan={view.columns.len().to_string()}>{ &view.across }</th></tr>
                        <tr><th scope="col">{ &view.down }</th>for column in &view.columns { <th scope="col">{ column }</th> }</tr>
                    </thead>
                    <tbody>for (value, cells) in &view.rows { <tr><th scope="row">{ value }</th>{ for cells.iter().map(cell) }</tr> }</tbody>
                </table>
            </div>
            { footer(canvas, &view.caveats) }
        </>
    }
}

fn table(canvas: Canvas, view: &SweepView) -> Html {
    let has_goals = view.rows.iter().any(|row| row.goals.is_some());
    let figures = |figures: &Result<Vec<String>, String>| match figures {
        Ok(figures) => html!(for figure in figures { <td>{ figure }</td> }),
        Err(why) => html!(<td colspan={view.panels.len().to_string()}>{ why }</td>),
    };
    html! {
        <table>
            <thead>
                <tr>
                    <th scope="col">{ "value" }</th>
                    if has_goals { <th scope="col">{ "goals" }</th> }
                    for panel in &view.panels { <th scope="col">{ &panel.measure }</th> }
                    <th scope="col">{ "remarks" }</th>
                </tr>
            </thead>
            <tbody>
                for row in &view.rows {
                    <tr>
                        <td>
                            <button type="button" class="link" title="Apply this value" disabled={row.figures.is_err()} onclick={canvas.send.on(row.apply.clone())}><code>{ &row.value }</code></button>
                        </td>
                        if has_goals {
                            <td>if let Some((is_met, text)) = &row.goals { <span class={classes!("badge", if *is_met { "good" } else { "bad" })}>{ text }</span> }</td>
                        }
                        { figures(&row.figures) }
                        <td>
                            if let Some(shortfall) = &row.shortfall { <strong class="shortfall">{ shortfall }{ " " }</strong> }
                            <span class="muted">{ message(&row.notes) }</span>
                        </td>
                    </tr>
                }
            </tbody>
        </table>
    }
}

/// The mean for each value, with a whisker from the lowest seed's to the highest's. A partial one is hollow, and off
/// the line.
fn panel(view: &SweepView, panel: &SweepPanel, width: f32) -> Html {
    let (pitch, bottom) = ((width - LEFT - 12.0) / view.rows.len() as f32, HEIGHT - 24.0);
    let x = |row: usize| LEFT + (row as f32 + 0.5) * pitch;
    let y = |height: f32| bottom - height * (bottom - TOP);
    let on_line = panel.points.iter().filter(|point| !point.is_partial);
    let line: String = on_line.map(|point| format!("L{} {}", x(point.row), y(point.mean))).collect();
    let every = (42.0 / pitch).ceil().max(1.0) as usize;
    html! {
        <>
            <text class="name" x={px(LEFT)} y="16">{ &panel.measure }</text>
            for (height, label) in &panel.levels {
                <g class="tick level">
                    <path d={format!("M{LEFT} {}H{}", y(*height), width - 12.0)} />
                    <text x={px(LEFT - 4.0)} y={px(y(*height) + 3.0)}>{ label }</text>
                </g>
            }
            <path class="trend" d={line.replacen('L', "M", 1)} />
            for point in &panel.points {
                <g class={classes!("point", point.is_partial.then_some("partial"))}>
                    <path d={format!("M{} {}V{}", x(point.row), y(point.min), y(point.max))} />
                    <circle cx={px(x(point.row))} cy={px(y(point.mean))} r="3" />
                </g>
            }
            for (index, row) in view.rows.iter().enumerate().step_by(every) {
                <g class="tick"><text x={px(x(index))} y={px(HEIGHT - 9.0)}>{ clipped(&row.value, (pitch * every as f32 / super::LETTER_WIDTH) as usize) }</text></g>
            }
        </>
    }
}

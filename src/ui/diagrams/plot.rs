//! A time axis, and what charts along it have in common.

use std::fmt::Write;

use web_sys::Element;
use yew::prelude::*;

use super::{Canvas, clipped, px};
use crate::controller::views::{Steps, TimeAxis};
use crate::controller::{Command, Millis, Moment, units};

const AXIS_HEIGHT: f32 = 22.0;

/// Rows of a chart, one under the other.
#[derive(Default)]
pub struct Rows {
    height: f32,
    drawn: Vec<Html>,
}

impl Rows {
    pub fn add(&mut self, height: f32, style: Option<String>, row: Html) {
        self.drawn.push(html!(<g {style} transform={format!("translate(0 {})", self.bottom())}>{ row }</g>));
        self.height += height;
    }

    fn bottom(&self) -> f32 {
        AXIS_HEIGHT + 4.0 + self.height
    }
}

#[derive(Clone, Copy)]
pub struct Plot {
    pub left: f32,
    pub width: f32,
    /// The room at the right, beyond the axis.
    pub right: f32,
    pub axis: TimeAxis,
    /// Of one queue's chart.
    pub height: f32,
}

impl Plot {
    /// `queues` charts share about half of the room.
    pub fn new(canvas: Canvas, queues: usize, axis: TimeAxis) -> Self {
        let height = (canvas.height / 2.0 / queues.max(1) as f32 - 10.0).clamp(44.0, 120.0).round();
        let axis = TimeAxis { end: axis.end.max(axis.start + 1000), ..axis };
        Self { left: if canvas.is_narrow() { 72.0 } else { 110.0 }, right: 18.0, width: canvas.width, axis, height }
    }

    fn span(self) -> f32 {
        (self.width - self.left - self.right).max(1.0)
    }

    pub fn x(self, time: Millis) -> f32 {
        let TimeAxis { start, end, .. } = self.axis;
        self.left + (time.clamp(start, end) - start) as f32 / (end - start) as f32 * self.span()
    }

    /// A row's name, at its left.
    pub fn label(self, class: &'static str, y: f32, text: &str) -> Html {
        html!(<text {class} x="10" y={px(y)}>{ clipped(text, ((self.left - 14.0) / super::LETTER_WIDTH) as usize) }</text>)
    }

    /// As an SVG path.
    pub fn steps(self, steps: &Steps) -> String {
        let mut path = format!("M{} {}", self.left, self.height);
        for (&time, value) in steps.times.iter().zip(&steps.values) {
            _ = write!(path, "H{:.1}V{:.1}", self.x(time), self.height * (1.0 - value));
        }
        path + &format!("H{:.1}", self.x(steps.end))
    }

    pub fn bar(self, class: &'static str, (start, end): (Millis, Millis), y: f32, height: f32) -> Html {
        if end < self.axis.start || start > self.axis.end {
            return Html::default();
        }
        html!(<rect {class} x={px(self.x(start))} y={px(y)} width={px((self.x(end) - self.x(start)).max(1.0))} height={px(height)} rx="1.5" />)
    }

    /// `rows` under an axis, with a cursor at the present; pointing seeks there.
    pub fn frame(self, canvas: Canvas, label: &'static str, rows: Rows) -> Html {
        const TICKS: [Millis; 16] = [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400, 172_800];
        let TimeAxis { start, end, clock } = self.axis;
        let fits = |seconds: &Millis| (seconds * 1000) as f32 / (end - start) as f32 * self.span() >= 52.0;
        let tick = TICKS.into_iter().find(fits).unwrap_or(604_800) * 1000;
        // Ticks fall on round times of the clock, if there is one.
        let offset = clock.map_or(0, |clock| clock.0);
        let ticks = ((start + offset).div_ceil(tick)..=(end + offset) / tick).map(|index| index * tick - offset);
        let tick_label = |time| clock.map_or_else(|| units::duration(time), |clock| clock.after(time).to_string());
        let seek = canvas.send.maybe(move |event: PointerEvent| {
            let chart = event.target_dyn_into::<Element>()?.closest("svg").ok()??;
            let fraction =
                (event.client_x() as f32 - chart.get_bounding_client_rect().left() as f32 - self.left) / self.span();
            (event.buttons() == 1 && fraction >= 0.0)
                .then(|| Command::Seek(Moment::end_of(start + (fraction.min(1.0) * (end - start) as f32) as Millis)))
        });
        let (cursor, height) = (self.x(canvas.now), rows.bottom());
        html! {
            <svg class="diagram chart" width={px(self.width)} height={px(height)} role="img" aria-label={label} onpointerdown={seek.clone()} onpointermove={seek}>
                <g>
                    for time in ticks {
                        <g class="tick" transform={format!("translate({} 0)", px(self.x(time)))}>
                            <path d={format!("M0 {}V{height}", AXIS_HEIGHT - 4.0)} /><text y="13">{ tick_label(time) }</text>
                        </g>
                    }
                </g>
                <g>{ for rows.drawn }</g>
                <path class="cursor" d={format!("M{cursor} {height}V{AXIS_HEIGHT}l-4-6h8l-4 6")} />
            </svg>
        }
    }
}

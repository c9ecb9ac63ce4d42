//! A time axis, and what charts along it have in common.

use std::fmt::Write;

use web_sys::Element;
use yew::prelude::*;

use super::{NARROW, clipped, px};
use crate::model::{Millis, units};
use crate::playback::Moment;
use crate::ui::Intent;
use crate::ui::views::View;

pub const AXIS_HEIGHT: f32 = 22.0;

#[derive(Clone, Copy)]
pub struct Plot {
    pub left: f32,
    pub width: f32,
    pub end: Millis,
    /// Of one queue's chart.
    pub height: f32,
}

impl Plot {
    /// `queues` charts share about half of the room.
    pub fn new((width, room): (f32, f32), queues: usize, end: Millis) -> Self {
        let height = (room / 2.0 / queues.max(1) as f32 - 10.0).clamp(44.0, 120.0).round();
        Self { left: if width < NARROW { 72.0 } else { 110.0 }, width, end: end.max(1000), height }
    }

    fn span(self) -> f32 {
        (self.width - self.left - 18.0).max(1.0)
    }

    pub fn x(self, time: Millis) -> f32 {
        self.left + time.min(self.end) as f32 / self.end as f32 * self.span()
    }

    /// A row's name, at its left.
    pub fn label(self, class: &'static str, y: f32, text: &str) -> Html {
        html!(<text {class} x="10" y={px(y)}>{ clipped(text, ((self.left - 14.0) / 6.4) as usize) }</text>)
    }

    /// The path of values that each hold until the next, where `top` is drawn `height` above zero.
    pub fn steps(self, points: impl Iterator<Item = (Millis, i64)>, until: Millis, top: i64) -> String {
        let height = self.height;
        let mut path = format!("M{} {height}", self.left);
        let mut last = 0;
        for (time, value) in points.filter(|&(_, value)| std::mem::replace(&mut last, value) != value) {
            _ = write!(
                path,
                "H{:.1}V{:.1}",
                self.x(time),
                height * (1.0 - value.clamp(0, top) as f32 / top.max(1) as f32)
            );
        }
        path + &format!("H{:.1}", self.x(until))
    }

    pub fn bar(self, class: &'static str, (start, end): (Millis, Millis), y: f32, height: f32) -> Html {
        html!(<rect {class} x={px(self.x(start))} y={px(y)} width={px((self.x(end) - self.x(start)).max(1.0))} height={px(height)} rx="1.5" />)
    }

    /// `rows` under an axis, with a cursor at the present; pointing seeks there.
    pub fn frame(self, view: View, label: &'static str, height: f32, rows: Html) -> Html {
        const TICKS: [Millis; 16] = [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400, 172_800];
        let fits = |seconds: &Millis| self.x(seconds * 1000) - self.left >= 52.0;
        let tick = TICKS.into_iter().find(fits).unwrap_or(604_800) * 1000;
        let seek = view.maybe(move |event: PointerEvent| {
            let chart = event.target_dyn_into::<Element>()?.closest("svg").ok()??;
            let fraction =
                (event.client_x() as f32 - chart.get_bounding_client_rect().left() as f32 - self.left) / self.span();
            (event.buttons() == 1 && fraction >= 0.0)
                .then(|| Intent::Seek(Moment::end_of((fraction.min(1.0) * self.end as f32) as Millis)))
        });
        let cursor = self.x(view.world().now);
        html! {
            <svg class="diagram chart" width={px(self.width)} height={px(height)} role="img" aria-label={label} onpointerdown={seek.clone()} onpointermove={seek}>
                <g>
                    for time in (0..=self.end / tick).map(|index| index * tick) {
                        <g class="tick" transform={format!("translate({} 0)", px(self.x(time)))}>
                            <path d={format!("M0 {}V{height}", AXIS_HEIGHT - 4.0)} /><text y="13">{ units::duration(time) }</text>
                        </g>
                    }
                </g>
                <g>{ rows }</g>
                <path class="cursor" d={format!("M{cursor} {height}V{AXIS_HEIGHT}l-4-6h8l-4 6")} />
            </svg>
        }
    }
}

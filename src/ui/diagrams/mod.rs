//! The pictures in the middle of the page. Those that are drawn as SVG can be saved.

mod area;
mod charts;
mod cluster;
mod code;
mod compare;
mod decision;
mod flow;
mod machines;
mod map;
mod outcome;
mod plot;
mod sequence;
mod sweep;

use web_sys::HtmlSelectElement;
use yew::prelude::*;

pub use charts::charts;
pub use cluster::cluster;
pub use code::code;
pub use compare::compare;
pub use decision::decision;
pub use flow::flow;
pub use machines::machine;
pub use outcome::outcome;
pub use sequence::sequence;

use super::Sender;
use crate::controller::{Command, Millis, Selection, Text};

/// Below this width a picture is laid out for a phone.
pub const NARROW: f32 = 560.0;
/// The usual width of a letter in a picture, in pixels.
const LETTER_WIDTH: f32 = 6.9;
/// The row of controls above a picture, if it takes one line.
const TOOLBAR_HEIGHT: f32 = 40.0;

/// Where a picture is drawn: its room in pixels, the run's time, and where to send what the user does.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub width: f32,
    pub height: f32,
    pub now: Millis,
    /// In a bare figure a picture has no controls of its own, and takes as little room as it can.
    pub is_bare: bool,
    pub send: &'a Sender,
}

impl Canvas<'_> {
    fn is_narrow(self) -> bool {
        self.width < NARROW
    }
}

/// A coordinate as an attribute.
fn px(value: f32) -> AttrValue {
    format!("{value:.1}").into()
}

/// The head of an arrow that comes from `start`, as a path.
fn arrowhead(start: (f32, f32), (x, y): (f32, f32)) -> String {
    let angle = f32::atan2(y - start.1, x - start.0);
    let corner = |turn: f32| format!("{:.1} {:.1}", x - 9.0 * (angle + turn).cos(), y - 9.0 * (angle + turn).sin());
    format!("M{x:.1} {y:.1}L{}L{}z", corner(0.4), corner(-0.4))
}

/// Chooses the application that a picture follows.
fn follow_choice(canvas: Canvas, apps: &[(Text, bool)]) -> Html {
    let onchange = canvas.send.maybe(|event: Event| {
        let name = event.target_dyn_into::<HtmlSelectElement>()?.value();
        Some(Command::Select((!name.is_empty()).then(|| Selection::Job(name.into()))))
    });
    let chosen = apps.iter().find(|(_, is_chosen)| *is_chosen).map_or("", |(name, _)| name);
    // A browser ignores `selected` once the user has chosen, so another choice makes another list.
    html! {
        <select aria-label="Follow" {onchange}>
            <key={chosen}>
                <option value="" selected={chosen.is_empty()}>{ "Follow an application…" }</option>
                for (name, is_chosen) in apps { <option value={name.to_string()} selected={*is_chosen}>{ &**name }</option> }
            </>
        </select>
    }
}

fn clipped(text: &str, room: usize) -> String {
    if text.chars().count() <= room {
        text.into()
    } else {
        text.chars().take(room.saturating_sub(1)).chain(['…']).collect()
    }
}

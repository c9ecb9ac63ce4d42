//! The pictures in the middle of the page. Each is one SVG, so that it can be saved.

mod charts;
mod compare;
mod flow;
mod machines;
mod map;
mod plot;
mod sequence;
mod sweep;

use yew::AttrValue;

pub use charts::charts;
pub use compare::compare;
pub use flow::flow;
pub use machines::machine;
pub use sequence::sequence;

use super::Sender;
use crate::controller::Millis;

/// Below this width a picture is laid out for a phone.
pub const NARROW: f32 = 560.0;

/// Where a picture is drawn: its room in pixels, the run's time, and where to send what the user does.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub width: f32,
    pub height: f32,
    pub now: Millis,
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

fn clipped(text: &str, room: usize) -> String {
    if text.chars().count() <= room {
        text.into()
    } else {
        text.chars().take(room.saturating_sub(1)).chain(['…']).collect()
    }
}

//! The page's regions, each a component that is given its view. They hold no knowledge of YARN's rules.

mod apps;
mod figure;
mod form;
mod frame;
mod header;
mod heat_map;
mod inspector;
mod knobs;
mod lesson;
mod log;
mod nodes;
mod notice;
mod operate;
mod preview;
mod queues;
mod scenarios;
mod stage;
pub mod terms;
mod transport;
pub mod widgets;

use std::rc::Rc;

use yew::prelude::*;

pub use frame::frame;
pub use lesson::onward;

use super::Sender;

/// What most components are given: what to draw, and where to send what the user does.
#[derive(Properties, PartialEq)]
pub struct Props<View: PartialEq> {
    pub view: Rc<View>,
    pub send: Sender,
}

/// The elements that have to be measured, opened or scrolled to.
#[derive(Default)]
pub struct Refs {
    pub frame: NodeRef,
    pub picture: NodeRef,
    pub inspector: NodeRef,
    pub dialog: NodeRef,
    /// The control that answers a question in the list of scenarios.
    pub question: NodeRef,
}

/// Widths and heights in pixels, as last measured.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    pub frame: (f32, f32),
    pub picture: (f32, f32),
}

impl Default for Room {
    fn default() -> Self {
        Self { frame: (1440.0, 900.0), picture: (800.0, 360.0) }
    }
}

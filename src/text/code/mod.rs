//! Hadoop's code as a debugger shows it: what each frame and thread is for, and what a step carries.

#![allow(dead_code, reason = "the Code view is to use these")]

mod events;
mod objects;
mod threads;

pub use objects::Object;

use crate::trace::Frame;

/// A line for each frame: its name, two spaces, and its sentence.
const FRAMES: &str = include_str!("frames.txt");

impl Frame {
    /// What the method does. A test sees to it that every frame has a sentence.
    pub fn sentence(self) -> &'static str {
        let sentence = |row: &'static str| row.strip_prefix(self.name())?.strip_prefix("  ");
        FRAMES.lines().find_map(sentence).unwrap_or_default()
    }
}

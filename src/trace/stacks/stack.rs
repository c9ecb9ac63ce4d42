//! A stack while it is put together from the tables.

use smallvec::SmallVec;

use super::{Frame, Thread};

/// Frames by name, outermost first.
pub(super) type Names = &'static [&'static str];

#[derive(Clone, Debug)]
pub(super) struct Stack {
    pub thread: Thread,
    names: SmallVec<[&'static str; 20]>,
    is_of_2_6: bool,
}

impl Stack {
    pub fn on(thread: Thread, names: &[&'static str]) -> Self {
        Self { thread, names: names.into(), is_of_2_6: false }
    }

    pub fn outside() -> Self {
        Self::on(Thread::Outside, &[])
    }

    pub fn of_2_6(self) -> Self {
        Self { is_of_2_6: true, ..self }
    }

    /// The same with further frames inside.
    pub fn then(mut self, names: &[&'static str]) -> Self {
        self.names.extend_from_slice(names);
        self
    }

    /// The same without the frames inside `name`, if it has that frame.
    pub fn back_to(mut self, name: &str) -> Self {
        if let Some(index) = self.names.iter().position(|&frame| frame == name) {
            self.names.truncate(index + 1);
        }
        self
    }

    pub fn without_innermost(mut self) -> Self {
        self.names.pop();
        self
    }

    pub fn is_in(&self, name: &str) -> bool {
        self.names.last().is_some_and(|&innermost| innermost == name)
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.names.iter().map(|name| Frame::new(name, self.is_of_2_6)).collect()
    }
}

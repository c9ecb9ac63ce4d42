//! Node labels, which split the cluster into partitions. Models `NodeLabel`.

use std::ops::{Index, IndexMut};

/// A node label, or the lack of a label. [`super::Names`] has the label's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub(super) u32);

impl Label {
    /// Written as the empty text.
    pub const NONE: Self = Self(0);
}

/// One value for each label, which is the default until it is set.
#[derive(Clone, Debug, Default)]
pub struct ByLabel<T> {
    unlabelled: T,
    labelled: Vec<T>,
    unset: T,
}

impl<T> ByLabel<T> {
    pub fn iter(&self) -> impl Iterator<Item = (Label, &T)> {
        (0..).map(Label).zip(std::iter::once(&self.unlabelled).chain(&self.labelled))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Label, &mut T)> {
        (0..).map(Label).zip(std::iter::once(&mut self.unlabelled).chain(&mut self.labelled))
    }
}

impl<T> Index<Label> for ByLabel<T> {
    type Output = T;

    fn index(&self, Label(number): Label) -> &T {
        if number == 0 { &self.unlabelled } else { self.labelled.get(number as usize - 1).unwrap_or(&self.unset) }
    }
}

impl<T: Default> IndexMut<Label> for ByLabel<T> {
    fn index_mut(&mut self, Label(number): Label) -> &mut T {
        let Some(index) = (number as usize).checked_sub(1) else { return &mut self.unlabelled };
        if index >= self.labelled.len() {
            self.labelled.resize_with(index + 1, T::default);
        }
        &mut self.labelled[index]
    }
}

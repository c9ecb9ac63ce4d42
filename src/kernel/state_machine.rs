//! Transition tables. Models `StateMachineFactory`, with the table as data that the page can read too.

use std::sync::OnceLock;

use super::Kernel;
use crate::model::{LogStatement, Note, Subject};

/// `addTransition`: in any of the states `from`, any of the events `on` has `effect` and leads to one of `to`.
#[derive(Debug)]
pub struct Row<S: 'static, K: 'static, F> {
    pub from: &'static [S],
    pub on: &'static [K],
    /// Empty if the state stays the same. Where there are several states, the effect chooses.
    pub to: &'static [S],
    pub effect: F,
    /// What the row means, as the end of a sentence. Empty for an event that is merely tolerated.
    pub meaning: &'static str,
}

impl<S, K, F> Row<S, K, F> {
    pub const fn new(from: &'static [S], on: &'static [K], to: &'static [S], effect: F, meaning: &'static str) -> Self {
        Self { from, on, to, effect, meaning }
    }
}

/// One way that one event can go, by name. Each state comes with its place in its enum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransitionArc {
    pub from: (usize, &'static str),
    pub on: &'static str,
    pub to: (usize, &'static str),
    pub meaning: &'static str,
}

/// No machine has more states, or more kinds of event.
const SIDE: usize = 16;

#[derive(Debug)]
pub struct StateMachine<S: 'static, K: 'static, F: 'static> {
    pub rows: &'static [Row<S, K, F>],
    /// Worked out from `rows` on first use.
    index: OnceLock<Index<S, K, F>>,
}

/// The row for each state and kind of event.
type Index<S, K, F> = [[Option<&'static Row<S, K, F>>; SIDE]; SIDE];

/// A transition whose effect is under way.
pub struct Transition<S: 'static, K: 'static, F: 'static> {
    row: &'static Row<S, K, F>,
    subject: Subject,
    from: S,
    on: K,
    mark: usize,
}

impl<S, K, F> StateMachine<S, K, F>
where
    S: Copy + Into<usize> + Into<&'static str>,
    K: Copy + Into<usize> + Into<&'static str>,
    F: Copy,
{
    pub const fn new(rows: &'static [Row<S, K, F>]) -> Self {
        Self { rows, index: OnceLock::new() }
    }

    /// The first half of `doTransition`: finds the row for an event. An event without a row is reported as invalid, and
    /// must change nothing.
    pub fn begin(&'static self, subject: Subject, from: S, on: K, kernel: &mut Kernel) -> Option<Transition<S, K, F>> {
        let index = self.index.get_or_init(|| self.build_index());
        let Some(row) = index[Into::<usize>::into(from)][Into::<usize>::into(on)] else {
            kernel.note(move || Note::Invalid { subject, state: from.into(), on: on.into() });
            kernel.log(move |_| LogStatement::InvalidEvent { subject, state: from.into(), on: on.into() });
            return None;
        };
        Some(Transition { row, subject, from, on, mark: kernel.mark() })
    }

    /// The table spelt out, for diagrams.
    pub fn arcs(&self) -> Vec<TransitionArc> {
        let named = |state: S| (state.into(), state.into());
        let mut arcs = Vec::new();
        for row in self.rows {
            for (from, &on) in row.from.iter().flat_map(|from| row.on.iter().map(move |on| (from, on))) {
                let targets = if row.to.is_empty() { std::slice::from_ref(from) } else { row.to };
                let arc =
                    |&to| TransitionArc { from: named(*from), on: on.into(), to: named(to), meaning: row.meaning };
                arcs.extend(targets.iter().map(arc));
            }
        }
        arcs
    }

    fn build_index(&self) -> Index<S, K, F> {
        let mut index = [[None; SIDE]; SIDE];
        for (number, row) in self.rows.iter().enumerate() {
            for (&from, &on) in row.from.iter().flat_map(|from| row.on.iter().map(move |on| (from, on))) {
                let earlier = index[Into::<usize>::into(from)][Into::<usize>::into(on)].replace(row);
                debug_assert!(earlier.is_none(), "row {number} repeats an arc");
            }
        }
        index
    }
}

impl<S: Copy + PartialEq + Into<&'static str>, K: Copy + Into<&'static str>, F: Copy> Transition<S, K, F> {
    pub fn effect(&self) -> F {
        self.row.effect
    }

    /// The second half of `doTransition`. Returns the state that the effect has `chosen`, or else the row's first
    /// state.
    pub fn finish(self, chosen: Option<S>, kernel: &mut Kernel) -> S {
        let Self { row, subject, from, on, mark } = self;
        debug_assert!(chosen.is_none_or(|state| row.to.contains(&state)), "the effect left its row");
        let to = chosen.or(row.to.first().copied()).unwrap_or(from);
        kernel.note_at(mark, move || Note::Transition {
            subject,
            from: from.into(),
            on: on.into(),
            to: to.into(),
            meaning: row.meaning,
        });
        if from != to {
            kernel.log(move |_| LogStatement::StateChanged {
                subject,
                from: from.into(),
                on: on.into(),
                to: to.into(),
            });
        }
        to
    }
}

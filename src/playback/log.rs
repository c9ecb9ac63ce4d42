//! The lines of a run, each under the moment at which it happened.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use crate::model::{Millis, units};
use crate::text::Line;
use crate::trace::Weight;

const MAX_LINES: usize = 20_000;

/// A place in a run: a time, a call of that instant, and a line of that call. A fix to the engine can shift lines,
/// but hardly the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment {
    pub time: Millis,
    pub call: u32,
    /// From 1; 0 is just before the first.
    pub line: u32,
}

impl Moment {
    /// When everything of that instant has happened.
    pub fn end_of(time: Millis) -> Self {
        Self { time, call: u32::MAX, line: u32::MAX }
    }

    pub(super) fn start_of(time: Millis) -> Self {
        Self { time, call: 0, line: 0 }
    }
}

/// `14316ms/2/5`; or just a time, for its end.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}ms", self.time)?;
        if *self == Self::end_of(self.time) { Ok(()) } else { write!(f, "/{}/{}", self.call, self.line) }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(3, '/');
        let time = units::parse_duration(parts.next().unwrap_or_default())?;
        let mut number = || {
            parts
                .next()
                .map_or(Ok(u32::MAX), str::parse)
                .map_err(|_| format!("`{text}` is not a moment; write 30s, or 30s/2/5"))
        };
        Ok(Self { time, call: number()?, line: number()? })
    }
}

pub type Logged = (Moment, Rc<Line>);

/// It keeps what it has seen, the future included, so that going back loses nothing.
#[derive(Default)]
pub struct Log(BTreeMap<Moment, Rc<Line>>);

impl Log {
    /// A line that is there already stays, since it was told with more of the past in mind.
    pub(super) fn add(&mut self, moment: Moment, line: Line) -> Rc<Line> {
        if self.0.len() >= MAX_LINES {
            self.thin(moment);
        }
        self.0.entry(moment).or_insert_with(|| Rc::new(line)).clone()
    }

    /// Oldest first, up to and including `moment`.
    pub fn up_to(&self, moment: Moment) -> impl DoubleEndedIterator<Item = (Moment, &Rc<Line>)> {
        self.0.range(..=moment).map(|(&moment, line)| (moment, line))
    }

    pub(super) fn last(&self, moment: Moment) -> Option<Logged> {
        self.up_to(moment).next_back().map(|(moment, line)| (moment, line.clone()))
    }

    pub(super) fn forget_after(&mut self, moment: Moment) {
        self.0.retain(|&other, _| other <= moment);
    }

    /// Makes room at the cost of the future first, then of old routine lines, then of the oldest.
    fn thin(&mut self, present: Moment) {
        self.forget_after(present);
        let recent = self.0.keys().nth_back(MAX_LINES / 4).copied().unwrap_or_default();
        self.0.retain(|&moment, line| moment > recent || line.weight > Weight::Routine);
        if let Some(&first) = self.0.keys().nth_back(MAX_LINES * 3 / 4) {
            self.0 = self.0.split_off(&first);
        }
    }
}

//! Figures, caveats and the divergence of two runs, in words.

use std::fmt;

use super::Words;
use crate::model::{Millis, units};
use crate::whatif::{Caveat, Contrast, Measure, Shortfall, SideOutcome, Significance, Spread};

serialize_as_text!(Caveat, SideOutcome);

impl Measure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Wait => "wait",
            Self::LongestWait => "longest wait",
            Self::RunTime => "run time",
            Self::End => "end",
            Self::NotStarted => "not started",
            Self::NotSucceeded => "not succeeded",
            Self::MemoryUse => "memory use",
            Self::VcoreUse => "vcore use",
            Self::Preempted => "preempted",
            Self::LostWork => "work lost",
            Self::Length => "length of run",
        }
    }

    /// A value with its unit, rounded for reading.
    pub fn show(self, value: f64) -> String {
        let (sign, size) = (if value < 0.0 { "-" } else { "" }, value.abs());
        let tenths = |number: f64| (number * 10.0).round() / 10.0;
        let text = match self {
            Self::Wait | Self::LongestWait | Self::RunTime | Self::End | Self::Length => {
                let grain = [(60_000.0, 1000.0), (1000.0, 100.0)].iter().find(|(from, _)| size >= *from);
                let grain = grain.map_or(1.0, |&(_, grain)| grain);
                units::duration(((size / grain).round() * grain) as Millis)
            }
            Self::MemoryUse | Self::VcoreUse => units::percent(size as f32),
            Self::LostWork => format!("{} GB·s", tenths(size / 1024.0)),
            Self::NotStarted | Self::NotSucceeded | Self::Preempted => tenths(size).to_string(),
        };
        let is_nothing = !text.contains(|digit| matches!(digit, '1'..='9'));
        format!("{}{text}", if is_nothing { "" } else { sign })
    }
}

impl Spread {
    /// `12s (9s to 14s)`, or just `12s` if the seeds agree.
    pub fn show(self, measure: Measure) -> String {
        let [mean, min, max] = [self.mean, self.min, self.max].map(|value| measure.show(value));
        if min == max { mean } else { format!("{mean} ({min} to {max})") }
    }
}

impl Significance {
    pub fn label(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::WithinSpread => "within the spread",
            Self::Lower => "lower",
            Self::Higher => "higher",
            Self::OneRun => "only one run",
            Self::Incomparable => "not in both",
        }
    }
}

impl Contrast {
    /// `-12s (-14s to -9s), lower`, or just the finding.
    pub fn show(self, measure: Measure) -> String {
        let change = self.change.filter(|change| change.min != 0.0 || change.max != 0.0);
        let is_tiny = |change: Spread| change.show(measure) == measure.show(0.0);
        if change.is_some_and(is_tiny) && self.finding != Significance::Incomparable {
            return "nearly the same".into();
        }
        let change =
            change.map(|change| format!("{}{}, ", if change.mean > 0.0 { "+" } else { "" }, change.show(measure)));
        change.unwrap_or_default() + self.finding.label()
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CutShort { cut, of, until } => {
                write!(f, "{cut} of {} had not ended by {}.", units::counted(*of, "run"), units::duration(*until))
            }
            Self::Abridged { listed } => {
                write!(
                    f,
                    "Only the first {listed} applications and queues have figures of their own; the totals count all."
                )
            }
            Self::Warning(warning) => write!(f, "{warning}"),
            Self::Rebalanced(change) => write!(f, "{change}"),
            Self::NoSuchFigure => write!(f, "No run that meets the expectations has that figure; is the name right?"),
            Self::NoDifference => write!(f, "These values make no difference to any figure."),
        }
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NeverStarted => write!(f, "it never started"),
            Self::DidNotSucceed => write!(f, "it did not succeed"),
            Self::SomeDidNotSucceed(count) => {
                let count = units::counted(*count, "application");
                write!(f, "the run time leaves out {count} that did not succeed")
            }
            Self::SomeNeverStarted(count) => {
                let count = units::counted(*count, "application");
                write!(f, "the times leave out {count} that never started")
            }
        }
    }
}

impl fmt::Display for SideOutcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(fact, names) => f.write_str(&Words::new(names).fact(fact)),
            Self::Refused(refusal) => {
                let whose = refusal.app.as_ref().map_or("The".into(), |app| format!("{app}’s"));
                write!(f, "{whose} {} is refused: {}.", refusal.action, refusal.text)
            }
            Self::RunIsOver => write!(f, "The run is already over."),
            Self::Nothing => write!(f, "That does not happen at this moment."),
        }
    }
}

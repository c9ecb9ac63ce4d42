//! Figures, caveats, the divergence of two runs and the verdicts on expectations, in words.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Words;
use crate::model::{FinalApplicationStatus, Millis, units};
use crate::whatif::{
    Caveat, Check, Condition, Contrast, Measure, Milestone, Observed, Shortfall, SideOutcome, Significance, Spread,
    ValuesProblem, Verdict,
};

serialize_as_text!(Caveat, SideOutcome);

impl Measure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Wait => "wait",
            Self::LongestWait => "longest wait",
            Self::RunTime => "run time",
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
            Self::Wait | Self::LongestWait | Self::RunTime | Self::Length => {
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

impl fmt::Display for ValuesProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "there are no values; write `1,2,4` or `0.1..0.5`"),
            Self::TooMany { limit } => write!(f, "that is over the limit of {limit} values"),
            Self::NotARange { from, rest } => {
                write!(f, "`{from}..{rest}` is not a range; write `0.1..0.5`, or with a step `1024..4096:512`")
            }
            Self::MixedUnits => write!(f, "a range has one unit throughout"),
            Self::NotUpwards => write!(f, "a range goes upwards, by a step above 0"),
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

impl Verdict {
    /// Such as "etl starts within 30s".
    pub fn expected(&self) -> String {
        let who = self.app.as_deref().unwrap_or("every application");
        let place = self.queue.as_ref().map(|queue| format!(" in {queue}")).unwrap_or_default();
        let conditions: Vec<_> = self.checks.iter().map(|(it, _)| condition(*it)).collect();
        format!("{who}{place} {}", conditions.join(" and "))
    }

    /// Such as "etl-2 started after 42s". Of a verdict that is not met, only the conditions that fail are told.
    pub fn found(&self) -> String {
        if self.subjects == 0 {
            return "there is no such application".into();
        }
        let mut telling: Vec<_> =
            self.checks.iter().filter_map(|(_, check)| check.as_ref()).filter(|it| it.is_met == self.met).collect();
        telling.dedup();
        telling.into_iter().map(|it| check(it, self.subjects)).collect::<Vec<_>>().join("; ")
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_struct("Verdict", 3)?;
        members.serialize_field("met", &self.met)?;
        members.serialize_field("expected", &self.expected())?;
        members.serialize_field("found", &self.found())?;
        members.end()
    }
}

fn condition(condition: Condition) -> String {
    match condition {
        Condition::StartsWithin(limit) => format!("starts within {}", units::duration(limit)),
        Condition::SucceedsWithin(limit) => format!("succeeds within {}", units::duration(limit)),
        Condition::EndsWithin(limit) => format!("ends within {}", units::duration(limit)),
        Condition::MeanWaitWithin(limit) => format!("starts within {} on average", units::duration(limit)),
        Condition::State(state) => format!("is {state}"),
        Condition::Status(status) => format!("has status {status}"),
        Condition::MaxPreempted(0) => "is never preempted".into(),
        Condition::MaxPreempted(most) => {
            format!("loses at most {} to preemption, in all", units::counted(most, "container"))
        }
    }
}

fn check(check: &Check, subjects: usize) -> String {
    let verb = |milestone: &Milestone| if *milestone == Milestone::Start { "started" } else { "ended" };
    let found = match &check.observed {
        Observed::MeanWait(mean) => return format!("the mean wait was {}", units::duration(*mean)),
        Observed::Preempted(lost) => return format!("{} preempted", units::counted(*lost, "container")),
        Observed::Reached { job, milestone, after } => {
            format!("{job} {} after {}", verb(milestone), units::duration(*after))
        }
        Observed::NotReached { job, milestone, after } => {
            format!("{job} had not {} after {}", verb(milestone), units::duration(*after))
        }
        Observed::NotSubmitted(job) => format!("{job} had not been submitted yet"),
        Observed::Stands(job, standing) => {
            let status = Some(standing.status).filter(|&status| status != FinalApplicationStatus::Undefined);
            let status = status.map(|status| format!(" with status {status}")).unwrap_or_default();
            let why = standing.diagnostics.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            format!("{job} is {}{status}{why}", standing.state_name())
        }
    };
    match check.failures {
        _ if subjects == 1 => found,
        0 => format!("{found}, and none of the {subjects} did worse"),
        failures => format!("{found} ({failures} of {subjects} fall short)"),
    }
}

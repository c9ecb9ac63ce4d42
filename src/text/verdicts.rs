//! Which expectations hold, and who gains and who loses, in words.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::model::{FinalApplicationStatus, units};
use crate::whatif::{
    Change, Check, Condition, Goal, Impact, Measure, Milestone, Observed, QueueVerdict, Scope, Tally, Verdict,
};

/// So many goals are told, and so many losses and gains; the rest are counted.
const MAX_GOALS: usize = 5;
const MAX_IMPACTS: usize = 3;

/// An expectation as JSON has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "YarnExpectation"))]
pub struct ToldVerdict {
    pub met: bool,
    /// These two are for people; their wording may change.
    pub expected: String,
    pub found: String,
}

/// One line of the verdict on a change.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct VerdictLine {
    pub kind: VerdictKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
pub enum VerdictKind {
    Met,
    Missed,
    Loses,
    Gains,
    Remark,
}

impl VerdictKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Missed => "NOT MET",
            Self::Loses => "loses",
            Self::Gains => "gains",
            Self::Remark => "",
        }
    }
}

/// The goals, the missed ones first, and then the worst losses and the best gains. Without a baseline there are no
/// `impacts`.
pub fn verdict_lines(goals: &[Goal], impacts: Option<&[Impact]>) -> Vec<VerdictLine> {
    let remark = |text| VerdictLine { kind: VerdictKind::Remark, text };
    let mut lines: Vec<_> = goals.iter().take(MAX_GOALS).map(Goal::line).collect();
    if let Some(rest) = goals.get(MAX_GOALS..).filter(|rest| !rest.is_empty()) {
        let met = rest.iter().filter(|goal| goal.tally.is_met()).count();
        lines.push(remark(format!("Met: {met} of {}.", units::counted(rest.len(), "more goal"))));
    }
    let Some(impacts) = impacts else { return lines };
    for (kind, is_gain) in [(VerdictKind::Loses, false), (VerdictKind::Gains, true)] {
        let mut own = impacts.iter().filter(|impact| impact.is_gain() == is_gain);
        lines.extend(own.by_ref().take(MAX_IMPACTS).map(|impact| VerdictLine { kind, text: impact.to_string() }));
        let rest = units::some_of(own.map(|impact| impact.scope.name()), MAX_IMPACTS);
        lines.extend((!rest.is_empty()).then(|| VerdictLine { kind, text: format!("by less: {rest}") }));
    }
    let nobody = match [false, true].map(|is_gain| impacts.iter().any(|impact| impact.is_gain() == is_gain)) {
        [false, false] => "Nobody gains or loses.",
        [false, true] => "Nobody loses.",
        [true, false] => "Nobody gains.",
        [true, true] => return lines,
    };
    lines.push(remark(nobody.into()));
    lines
}

impl Goal {
    fn line(&self) -> VerdictLine {
        let VerdictLine { kind, text } = self.tally.line();
        let before = match self.met_in_baseline.filter(|&was_met| was_met != self.tally.is_met()) {
            Some(true) => " (met before)",
            Some(false) => " (not met before)",
            None => "",
        };
        VerdictLine { kind, text: text + before }
    }
}

impl Tally {
    pub fn line(&self) -> VerdictLine {
        let Self { verdict, seeds_met, seeds } = self;
        let luck = if (1..*seeds).contains(seeds_met) {
            format!(", with {} of {seeds} seeds", seeds - seeds_met)
        } else {
            String::new()
        };
        let kind = if self.is_met() { VerdictKind::Met } else { VerdictKind::Missed };
        VerdictLine { kind, text: format!("{}: {}{luck}", verdict.expected(), verdict.found()) }
    }

    /// For a cell of a table, such as `2 of 3 met`.
    pub fn summary(tallies: &[Self]) -> String {
        match (tallies.iter().filter(|tally| tally.is_met()).count(), tallies.len()) {
            (met, all) if met == all => "met".into(),
            (0, _) => "not met".into(),
            (met, all) => format!("{met} of {all} met"),
        }
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json {
            #[serde(flatten)]
            verdict: ToldVerdict,
            seeds_met: usize,
            seeds: usize,
        }
        Json { verdict: self.verdict.told(), seeds_met: self.seeds_met, seeds: self.seeds }.serialize(serializer)
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, is_app, is_gain) = (self.scope.name(), matches!(self.scope, Scope::App(_)), self.is_gain());
        match self.change {
            Change::Missing { milestone, more } => {
                let verb = if milestone == Milestone::Start { "start" } else { "succeed" };
                let (count, fewer) = (Measure::NotStarted.show(more.abs()), if is_gain { "more" } else { "fewer" });
                match is_app {
                    true => write!(f, "{name} {} {verb}s", if is_gain { "now" } else { "no longer" }),
                    false => write!(f, "in {name}, {count} {fewer} of the applications {verb}"),
                }
            }
            Change::Later { milestone, by } => {
                let verb = if milestone == Milestone::Start { "start" } else { "end" };
                let (time, later) = (Measure::Wait.show(by.abs()), if is_gain { "sooner" } else { "later" });
                match is_app {
                    true => write!(f, "{name} {verb}s {time} {later}"),
                    false => write!(f, "in {name}, applications {verb} {time} {later} on average"),
                }
            }
        }
    }
}

impl Serialize for Impact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            #[serde(flatten)]
            scope: &'a Scope,
            gains: bool,
            text: String,
        }
        Json { scope: &self.scope, gains: self.is_gain(), text: self.to_string() }.serialize(serializer)
    }
}

impl QueueVerdict {
    pub fn line(&self) -> VerdictLine {
        match &self.impact {
            Some(impact) if impact.is_gain() => VerdictLine { kind: VerdictKind::Gains, text: impact.to_string() },
            Some(impact) => VerdictLine { kind: VerdictKind::Loses, text: impact.to_string() },
            None => VerdictLine { kind: VerdictKind::Remark, text: format!("{} fares the same", self.queue) },
        }
    }
}

impl Serialize for QueueVerdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let verdict = self.impact.as_ref().map_or("same", |impact| if impact.is_gain() { "gains" } else { "loses" });
        let (queue, text) = (&self.queue, self.line().text);
        serde_json::json!({ "queue": queue, "verdict": verdict, "text": text, "worst_app": self.worst_app })
            .serialize(serializer)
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

    pub fn told(&self) -> ToldVerdict {
        ToldVerdict { met: self.met, expected: self.expected(), found: self.found() }
    }
}

fn condition(condition: Condition) -> String {
    match condition {
        Condition::StartsWithin(limit) => format!("starts within {}", units::duration(limit)),
        Condition::SucceedsWithin(limit) => format!("succeeds within {}", units::duration(limit)),
        Condition::EndsWithin(limit) => format!("ends within {}", units::duration(limit)),
        Condition::SucceedsBy(time) => format!("succeeds by {time}"),
        Condition::EndsBy(time) => format!("ends by {time}"),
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
        Observed::EndedAt { job, clock, late } => {
            // The clock shows whole seconds, and the margin is to agree with it.
            let margin =
                Measure::End
                    .show(if late.abs() < 60_000 { late.abs() } else { late.div_euclid(1000).abs() * 1000 } as f64);
            format!("{job} ended at {clock}, {margin} {}", if *late > 0 { "late" } else { "early" })
        }
        Observed::Held(job, awaited) => {
            format!("{job} was still waiting for {} to succeed", units::some_of(awaited, 3))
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

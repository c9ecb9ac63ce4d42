//! Problems with a scenario.

use std::fmt;

use super::did_you_mean;
use crate::model::units;
use crate::scenario::{
    FieldProblem, MAX_APPS, MAX_NODES, MAX_TASKS, NoEffect, PathProblem, ScenarioProblem, ValuesProblem,
};

impl fmt::Display for ScenarioProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Xml => write!(f, "this is XML, not a scenario; list it under `config.files` in one"),
            Self::NotAScenario { version } => {
                write!(f, "this is not a scenario, which starts with `version = {version}`")
            }
            Self::NoVersion { version } => write!(f, "a scenario starts with `version = {version}`"),
            Self::OtherVersion { version, other } => write!(f, "this release reads version {version}, not {other}"),
            Self::FileMissing(name) => {
                write!(f, "the text of `{name}` is missing; import that file together with the scenario")
            }
            Self::UnknownForm => write!(f, "this is not a configuration file in any form that is read here"),
            Self::SecondAllocationFile => {
                write!(f, "this is a second allocation file; the Fair scheduler reads only one")
            }
            Self::LaunchesExpire { timeout, needed } => {
                write!(
                    f,
                    "masters would expire after {timeout} ms, and a node takes {needed} ms to report one as started"
                )
            }
            Self::LabelsOff => {
                write!(
                    f,
                    "node labels are off in this run, and cannot be turned on while it runs; label a node in the set-up"
                )
            }
        }
    }
}

impl fmt::Display for FieldProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "must not be empty"),
            Self::NotPositive => write!(f, "must be above 0"),
            Self::BelowOne => write!(f, "must be at least 1"),
            Self::TooLarge => write!(f, "is too large"),
            Self::VcoresOutOfRange => write!(f, "must be from 1 to 1000000"),
            Self::HeartbeatTooShort => write!(f, "must be at least 10ms"),
            Self::FactorOutOfRange => write!(f, "must be from 0 to ten million"),
            Self::MaxBelowMin => write!(f, "must be at least 1, and at least `min`"),
            Self::NotARack(rack) => write!(f, "`{rack}` is not a rack; write a path such as `/r1`"),
            Self::UnknownResourceType(name) => write!(f, "yarn.resource-types does not list `{name}`"),
            Self::Constraint(error) => write!(f, "{error}"),
            Self::TooManyNodes => write!(f, "over the limit of {MAX_NODES} nodes"),
            Self::TooManyApps => write!(f, "over the limit of {MAX_APPS} applications"),
            Self::TooManyTasks => write!(f, "over the limit of {MAX_TASKS} tasks"),
            Self::AskTooLarge => write!(f, "over the limit of {MAX_TASKS} containers, or of a million vcores"),
            Self::TooManyTasksAtOnce { limit } => {
                write!(f, "these nodes could run more than the limit of {limit} of them at once")
            }
            Self::NamesTooLong { megabytes } => {
                write!(f, "the names of all nodes and applications come to over {megabytes} MB")
            }
            Self::NotAHost(name) => write!(f, "`{name:.80}` is not a host name: use letters, digits, `-`, `_` and `.`"),
            Self::NodeExists(name) => write!(f, "there is already a node {name}"),
            Self::AppExists(name) => write!(f, "there is already an application `{name}`"),
            Self::NoSuchNode(node) => write!(f, "there is no node `{node}`"),
            Self::NoSuchReservation(name) => write!(f, "no `reserve` action has the name `{name}`"),
            Self::ReservationExists(name) => write!(f, "another reservation is called `{name}` too"),
            Self::TooManyReservations { limit } => write!(f, "a scenario may have at most {limit} reservations"),
            Self::DeadlineBeforeArrival => write!(f, "must be after `arrival`"),
            Self::NotWholeSeconds => write!(f, "must be a whole number of seconds, and at least one"),
            Self::NoSuchApp(app) => write!(f, "there is no application `{app}`"),
            Self::StagesByHand => write!(f, "a master that is driven by hand has no stages"),
            Self::ExecutorsWithoutSpark => write!(f, "only `framework = \"spark\"` has executors"),
            Self::OnlyForSpark => write!(f, "only `framework = \"spark\"` has this"),
            Self::OnlyForMapReduce => {
                write!(
                    f,
                    "only `framework = \"mapreduce\"` has this, and only for reduces without tags or a constraint"
                )
            }
            Self::NotAFraction => write!(f, "must be from 0 to 1"),
            Self::InitialOverMax => write!(f, "is more than `max`"),
            Self::LabelOfSparkTask => write!(f, "Spark's tasks run in executors; give the application the label"),
            Self::SizeOfSparkTask => {
                write!(
                    f,
                    "Spark's tasks run in executors, and have no size, hosts or tags of their own; see `executors`"
                )
            }
            Self::MoreCoresThanExecutor => write!(f, "is more than an executor's cores"),
            Self::LabelWithConstraint => {
                write!(
                    f,
                    "cannot be combined with tags or a constraint: such a request takes its queue's default label"
                )
            }
            Self::HostsWithConstraint => write!(f, "cannot be combined with tags or a constraint"),
            Self::StrictWithoutHosts => write!(f, "needs `hosts`"),
            Self::NoCondition => write!(f, "this or another condition is needed"),
            Self::TooManyKnobs { limit } => write!(f, "over the limit of {limit} knobs"),
            Self::AwaitsAction(name) => write!(
                f,
                "`{name}` is submitted by an action (“Do it now”), and only an application of the set-up can be waited for"
            ),
            Self::AfterInAction => write!(f, "only an application under `[[apps]]` can wait for others"),
            Self::WaitsForItself(names) if names.len() == 1 => write!(f, "`{}` waits for itself", names[0]),
            Self::WaitsForItself(names) => write!(f, "{} wait for each other", units::some_of(names, 8)),
            Self::EndlessArrivals => write!(f, "the arrivals need an end; give `until`, `count` or both"),
            Self::UntilBeforeAt => write!(f, "is before `at`"),
            Self::TooManyStages { limit } => write!(f, "over the limit of {limit} generated stages"),
            Self::EmptyList => write!(f, "the list is empty"),
            Self::NotAName => write!(f, "must be a name, or a list of names"),
            Self::MinAboveMax => write!(f, "`min` is above `max`"),
            Self::BadMedian => write!(f, "`median` must be above 0, and `p95` at least as large"),
            Self::UnknownDistribution => {
                write!(f, "a distribution has `min` and `max`, or `mean`, or `median` and `p95`")
            }
        }
    }
}

impl fmt::Display for PathProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax => {
                write!(f, "this is not a path; write a name with dots or spaces in quotes: `apps.\"my job\".at`")
            }
            Self::NoField => write!(f, "this names no field; write a path such as `nodes.count` or `apps.etl.at`"),
            Self::NoSuchPlace { number, length } => {
                write!(f, "there is no number {number}; the list has {length}, from 1")
            }
            Self::NoSuchName { name, meant } => write!(f, "there is no `{name}`{}", did_you_mean(meant.as_ref())),
            Self::NotATable(part) => write!(f, "that field is a single value, and has no part `{part}`"),
            Self::NoValues => write!(f, "there is no telling which values to try; give some, such as `a,b` or `1..10`"),
            Self::Twice => write!(f, "this path is given twice"),
        }
    }
}

impl fmt::Display for ValuesProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "there are no values; write `1,2,4` or `0.1..0.5`"),
            Self::TooMany { limit } => write!(f, "that is over the limit of {limit} values"),
            Self::TooManyCombinations { limit } => {
                write!(f, "with these values there are over {limit} combinations; take fewer, or larger steps")
            }
            Self::NotARange { from, rest } => {
                write!(f, "`{from}..{rest}` is not a range; write `0.1..0.5`, or with a step `1024..4096:512`")
            }
            Self::NotOneOrTwoPaths => write!(f, "a sweep takes one path or two"),
            Self::MixedUnits => write!(f, "a range has one unit throughout"),
            Self::NotUpwards => write!(f, "a range goes upwards, by a step above 0"),
        }
    }
}

impl fmt::Display for NoEffect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FieldAsKey => write!(f, "this is a field of the scenario, not a key of Hadoop's; edit it there"),
            Self::UnreadKey => write!(f, "nothing here reads this key, so it has no effect"),
            Self::SlowStartAsKey => write!(f, "this has no effect here; give the application a `slow_start`"),
            Self::NoMemoryUse => write!(
                f,
                "this has no effect until a stage, a master or executors say what they use, as in `uses = {{ physical = \"1 GB\", virtual = \"3 GB\" }}`"
            ),
            Self::NodesAreListed => {
                write!(f, "this has no effect once the nodes are listed; change their sizes under `nodes`")
            }
            Self::AllocationFileUnread { scheduler } => {
                write!(f, "the {scheduler} scheduler does not read the Fair scheduler's allocation file")
            }
            Self::NothingToUnset => write!(f, "this key was not set, so there is nothing to unset"),
            Self::NoSuchUser(user) => write!(f, "no application belongs to a user `{user}`, so this has no effect"),
            Self::SelectsFair => {
                write!(f, "this is a key of the Fair scheduler's, so it selects that scheduler and its queues")
            }
            Self::NoSuchQueue { path, meant } => {
                let meant = did_you_mean(meant.as_ref());
                write!(f, "the scenario has no queue {path}, and no application names it{meant}")
            }
            Self::CountIsZero => write!(f, "this is 0, so there are none of these"),
        }
    }
}

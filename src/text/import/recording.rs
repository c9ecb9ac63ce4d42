//! Problems with replies and traces, and what was assumed about them.

use std::fmt;

use crate::import::{RecordProblem, RecordingNote, Treatment};
use crate::model::units;
use crate::scenario::{MAX_APPS, MAX_NODES, MAX_TASKS};

impl fmt::Display for RecordProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Of { name, why } => write!(f, "{name}: {why}"),
            Self::Missing(member) => write!(f, "`{member}` is missing"),
            Self::QueueFile(cause) => write!(f, "{cause}"),
            Self::OutOfRange { name, value, most } => {
                write!(f, "`{name}` is {value:.40}, not a number from 0 to {most}")
            }
            Self::TooManyApps => write!(f, "over the limit of {MAX_APPS} applications"),
            Self::TooManyNodes => write!(f, "over the limit of {MAX_NODES} nodes"),
            Self::YearsApart => write!(f, "its times lie over five years apart; is a date mistyped?"),
            Self::NodeWithoutMemory(id) => write!(f, "{id} has no memory"),
            Self::NoStartedTime(app) => write!(f, "{app} has no `startedTime`"),
            Self::StartedTimeInSeconds(app) => {
                write!(f, "the `startedTime` of {app} looks like seconds; it must be milliseconds")
            }
            Self::NoQueues => write!(f, "`scheduler.schedulerInfo` lists no queues"),
            Self::UnnamedQueue { parent } => write!(f, "a queue in {parent} has no name"),
            Self::JobsTooLarge { megabytes } => {
                write!(f, "the jobs would take over {megabytes} MB to list; give fewer")
            }
            Self::NoTasks(app) => write!(f, "{app} has no tasks"),
            Self::TooManyTasks => write!(f, "over the limit of {MAX_TASKS} tasks in a stage"),
            Self::TaskDuration => write!(f, "a task must last from a millisecond to five years"),
            Self::UnnamedRack => write!(f, "this rack has no name"),
            Self::UnnamedNode => write!(f, "an entry of `nodes` has no `node`"),
            Self::NoWeights(list) => write!(f, "`{list}` has no entry with a weight above 0"),
            Self::BadMean(name) => write!(f, "`{name}` must be a number from 0 to a billion"),
            Self::NoRuntimes => write!(f, "`runtimes` is empty"),
            Self::BadRuntime => write!(f, "`runtimes` must hold milliseconds"),
        }
    }
}

impl fmt::Display for RecordingNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Treated { what, names } => {
                let names = units::some_of(names, super::NAMED);
                write!(f, "{what}: {names}.")
            }
            Self::SizesUnlisted => write!(
                f,
                "A list of applications has no sizes, so each is a master of 1 GB that stays for a day. `/ws/v1/cluster/apps` has what they have used."
            ),
            Self::SizesEvened => write!(
                f,
                "`yarn top` has sums in whole GB, so each application's containers are taken to be alike, and to stay for a day."
            ),
            Self::QueueUnlisted { path, percent } => {
                write!(f, "The printout does not show {path}, which is given the {percent}% that are left.")
            }
            Self::LimitsUnlisted => write!(
                f,
                "A printout of queues lacks their limits on users and masters, their labels and their ACLs, which have Hadoop's defaults here. capacity-scheduler.xml has them."
            ),
            Self::LogInPart => write!(
                f,
                "A log says what was granted, and not what was asked for. So an application asks for all its containers of one size at once, one size after the other, and each lasts as long as it did. Refreshes and restarts are not replayed."
            ),
            Self::LogOfOneApp => write!(
                f,
                "The log tells of one application only. If others held it up, it will not wait here; give the whole log."
            ),
            Self::NodesUnlisted(count) => write!(
                f,
                "The cluster is larger than the nodes that the log names, so it gets {} of the usual size.",
                units::counted(*count, "more node")
            ),
            Self::ClockIsUtc(clock) => {
                write!(f, "The run begins at {clock} UTC; change `clock` for another time zone.")
            }
            Self::JobsSkipped { count, first } => {
                let count = units::counted(*count, "job");
                write!(f, "Left out {count} that could not be read; the first: {first}.")
            }
            Self::GapsCut(gaps) => {
                let gaps = units::counted(*gaps, "long gap");
                write!(f, "Cut {gaps} in which nothing ran down to an hour each, so the time of day is not kept.")
            }
            Self::LongWorkload { days } => {
                write!(f, "The workload spans {days} days; `run` stops after 7 unless `--until` says otherwise.")
            }
            Self::NoNodesIn(file) => write!(f, "{file} lists no node."),
            Self::NoAppsIn(file) => write!(f, "{file} lists no application."),
            Self::VcoresAssumed => write!(f, "A node whose vcores the reply does not give has 8."),
            Self::ContainersEstimated => {
                write!(
                    f,
                    "A reply or a summary gives no containers, so each application's are estimated: a master, and one wave of equal one-core tasks that add up to its resource-seconds."
                )
            }
            Self::AmAlone => {
                write!(f, "An application with no recorded use is a master alone, for its run time or else a minute.")
            }
            Self::StillRunning => {
                write!(f, "An application that was still running ends here when it has done what it had done by then.")
            }
            Self::SeveralSchedulerReplies => {
                write!(f, "There are several `scheduler` replies; the last one gives the queues.")
            }
            Self::FairDefaults => {
                write!(
                    f,
                    "The reply has no weights, placement rules, ACLs, limits on users, preemption settings, smallest container or assignments per heartbeat, and `maxAMShare` only of queues in use. Weights are estimated from steady shares; the rest are Hadoop's defaults. Queues that Hadoop had created by itself look like any other."
                )
            }
            Self::CapacityDefaults => {
                write!(
                    f,
                    "The reply has no resource calculator, smallest container, queue mappings, locality delay, ACLs on priorities, weights of idle users or timing of preemption; these are Hadoop's defaults."
                )
            }
            Self::DynamicQueuesLeftOut => {
                write!(
                    f,
                    "Queues that Hadoop had created by itself are left out; they come back with their applications."
                )
            }
            Self::NoIntraQueuePreemption => {
                write!(
                    f,
                    "No queue has `intraQueuePreemptionDisabled` false, so preemption within queues is off, and the reply cannot show which would be exempt."
                )
            }
            Self::AclSwitchUnknown => {
                write!(
                    f,
                    "The reply does not say whether `yarn.acl.enable` is on; here it is off unless a file sets it."
                )
            }
            Self::NodeSizeAssumed { megabytes, vcores } => {
                write!(f, "A node whose size the trace does not give has {megabytes} MB and {vcores} vcores.")
            }
            Self::Opportunistic => write!(f, "Opportunistic containers are not modelled; they run as guaranteed ones."),
            Self::MixedTaskSizes => {
                write!(f, "Tasks of mixed sizes in one phase all take the size of the first, as they do in SLS.")
            }
            Self::DurationsSampled { sample } => {
                write!(f, "In stages of over {sample} tasks, a sample of {sample} durations stands for all.")
            }
            Self::SomeTasksNameHosts => {
                write!(f, "Where only some tasks of a phase name a host, none of them prefers one here.")
            }
            Self::SeveralLabels => write!(f, "A node can have only one label, so those with several keep the first."),
            Self::OtherTaskTypes => {
                write!(f, "Tasks that are neither `map` nor `reduce` are left out, as they are in SLS.")
            }
            Self::RumenTasks { megabytes } => {
                write!(f, "Rumen's tasks take {megabytes} MB each and last as long as their last attempt, as in SLS.")
            }
            Self::Reservations => {
                write!(f, "The reservation system is not modelled, so jobs run without reservations or deadlines.")
            }
            Self::SynthDraws => {
                write!(
                    f,
                    "SYNTH's jobs are drawn from its distributions and its seed, but by another generator than SLS's."
                )
            }
        }
    }
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ListedTwice => write!(f, "Listed twice, and counted once"),
            Self::Renamed => write!(f, "Renamed, since another job has the same name"),
            Self::NotRunning => write!(f, "Left out, since they are not listed as running"),
            Self::NoUsedMemory => {
                write!(f, "`usedMemoryMB` is missing, so only the available memory counts, which may be too little")
            }
            Self::NoUsedVcores => write!(f, "`usedVirtualCores` is missing, so the vcores may be too few"),
            Self::NoUser => write!(f, "No user is given, so it is `default`"),
            Self::NoQueue => write!(f, "No queue is given, so it is `default`"),
            Self::NoRunTime => {
                write!(f, "Neither `elapsedTime` nor `finishedTime` is given, so the run time is unknown")
            }
            Self::NoVcoreSeconds => {
                write!(f, "No `vcoreSeconds` is given, so containers of the smallest size are assumed")
            }
            Self::HasEnded => write!(f, "Left out, since they have ended and the list does not say what they used"),
            Self::BeganBeforeLog => write!(f, "Submitted before the log begins, and here at its start"),
            Self::NoMasterSize => write!(f, "The log does not give the master's size, so it is 1 GB"),
            Self::NoContainerSize => write!(f, "Containers whose size the log does not give are left out"),
            Self::LostContainers => {
                write!(
                    f,
                    "Containers that were preempted, lost, or of a failed attempt are left out, since their tasks ran again"
                )
            }
            Self::HasFailed => write!(f, "Failed in the log, and succeed here once they have done as much"),
            Self::MovedToUnknown => write!(f, "Moved to a queue that the log does not name, so that move is left out"),
            Self::JoinedLate => write!(f, "Joined during the log, and are silent here until then"),
            Self::NothingUsed => write!(f, "Left out, since they ended without using anything"),
        }
    }
}

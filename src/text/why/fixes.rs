//! Fixes in words: what to do, what comes of it, and who pays.

use std::fmt;

use super::last_part;
use crate::config::xml::escaped;
use crate::config::{AllocationFile, Origin, home_of};
use crate::model::{Millis, units};
use crate::scenario::{DeployMode, Overrides, SLOW_START_KEY};
use crate::text::{Words, listed};
use crate::why::{Conclusion, Cost, Direction, End, Fix, Gain, JobPart, Loss, Outcome, Proposal, Setback, Tried};

/// How many nodes a title names before it counts them.
const NAMED_NODES: usize = 4;

impl Words<'_> {
    /// An imperative, without a full stop.
    pub fn title(self, fix: &Fix) -> String {
        let mut title = String::new();
        for step in &fix.steps {
            let part = self.proposal(&step.proposal);
            title += &match title.is_empty() {
                true => part,
                false => format!(", and {}{}", part[..1].to_ascii_lowercase(), &part[1..]),
            };
            // Only a fix that is all settings comes with its keys, so the title of a mixed fix spells them out.
            if let Some(keys) = step.change.set().filter(|_| fix.set().is_none()) {
                let keys: Vec<_> = keys.iter().map(|(key, value)| format!("{key}={}", value.0)).collect();
                title += &format!(" ({})", keys.join(", "));
            }
        }
        title
    }

    fn proposal(self, proposal: &Proposal) -> String {
        match proposal {
            Proposal::Vary { direction, key, owner, value } => {
                let verb = match direction {
                    Direction::Raise => "Raise",
                    Direction::Lower => "Lower",
                    Direction::Set => "Set",
                };
                let of = owner.as_ref().map(|owner| format!(" of {owner}")).unwrap_or_default();
                format!("{verb} {}{of} to {value}", last_part(key))
            }
            Proposal::IgnoreVcores => "Place by memory alone, and overcommit the cores".into(),
            Proposal::IgnoreLocality => "Stop waiting for nearer nodes".into(),
            Proposal::SortNodes => "Try all nodes, the least used first".into(),
            Proposal::KeepNodes => "Keep the nodes in service for now".into(),
            Proposal::UpdateNode { node, size, at } => format!(
                "At {}, have the queues’ resources worked out again: `yarn rmadmin -updateNodeResource {node}:PORT {} {}`",
                rough(*at),
                size.memory(),
                size.vcores()
            ),
            Proposal::EnablePreemption => "Turn preemption on".into(),
            Proposal::EnablePreemptionFor(queue) => format!("Turn preemption on for {queue}"),
            Proposal::PreemptBetweenUsers(queue) => format!("Preempt between the users of {queue}"),
            Proposal::PreemptFrom(rival) => format!("Let preemption take from {rival}"),
            Proposal::PreemptAtOnce => "Preempt all that is owed at once".into(),
            Proposal::PreemptAtOnceFor(queue) => format!("Preempt for {queue} as soon as it is below its fair share"),
            Proposal::PreemptForReservations => "Preempt to fulfil reservations".into(),
            Proposal::FairOrdering { queue, with_preemption: true } => format!("Share {queue} evenly, with preemption"),
            Proposal::FairOrdering { queue, .. } => format!("Share {queue} evenly between applications"),
            Proposal::EnableLabels => "Turn node labels on".into(),
            Proposal::OpenLabel { queue, label } => format!("Let {queue} use the label {label}"),
            Proposal::GiveLabelCapacity { queue, label } => format!("Give {queue} capacity on the label {label}"),
            Proposal::AllowContainers { size, lacks_only_memory } => {
                let size = if *lacks_only_memory { units::memory(size.memory()) } else { self.size(*size) };
                format!("Allow containers of {size}")
            }
            Proposal::AllowPriority { user, queue } => format!("Let {user} use that priority in {queue}"),
            Proposal::AllowSubmission { user, queue } => format!("Let {user} submit to {queue}"),
            Proposal::LiftLifetime(queue) => format!("Let applications in {queue} run as long as they take"),
            Proposal::AskForNoLifetime { app } => format!("Submit {app} without a lifetime"),
            Proposal::AskForNoReservation { app } => format!("Submit {app} to the plan without its reservation"),
            Proposal::SubmitAtReservation { app, at } => {
                format!("Submit {app} at {}, when its reservation begins", rough(*at))
            }
            Proposal::StartQueue(queue) => format!("Start {queue}"),
            Proposal::PlaceUnknownIn(queue) => format!("Place what names no known queue in {queue}"),
            Proposal::MapUser { user, queue } => format!("Map {user}’s applications to {queue}"),
            Proposal::RelaxLocality { app } => format!("Let {app} run on other nodes too"),
            Proposal::AllowExecutors { max, is_fixed } => {
                let flag = if *is_fixed { "--num-executors " } else { "--conf spark.dynamicAllocation.maxExecutors=" };
                format!("Allow {max} executors: `{flag}{max}`")
            }
            Proposal::SubmitTo { app, queue, is_spark: true } => format!("Submit {app} to {queue}: `--queue {queue}`"),
            Proposal::SubmitTo { app, queue, .. } => format!("Submit {app} to {queue}"),
            Proposal::MoveTo { app, queue } => format!("Move {app} to {queue}"),
            Proposal::AskForLess { app, part, memory, spark, vcores } => {
                let (what, core) = (part_name(*part), if *part == JobPart::Executors { "core" } else { "vcore" });
                let heap = if spark.is_some() { "a heap of " } else { "" };
                let flags =
                    spark.map(|mode| format!(": `{}`", spark_flags(*part, mode, *memory, *vcores))).unwrap_or_default();
                let vcores = vcores.map(|vcores| format!(" and {}", units::counted(vcores, core))).unwrap_or_default();
                format!("Ask for {heap}{}{vcores} for {app}’s {what}, if that is enough{flags}", units::memory(*memory))
            }
            Proposal::AskForMore { app, part, memory, spark } => {
                let (what, amount) = (part_name(*part), units::memory(*memory));
                let owner = match (part, spark) {
                    (_, None) => return format!("Ask for {amount} for {app}’s {what}"),
                    (JobPart::Am, Some(DeployMode::Client)) => "yarn.am",
                    (JobPart::Am, _) => "driver",
                    _ => "executor",
                };
                format!("Give {app}’s {what} an overhead of {amount}: `--conf spark.{owner}.memoryOverhead={memory}m`")
            }
            Proposal::StartReducesLast { app } => {
                format!("Start {app}’s reduces only when its maps are done: `-D{SLOW_START_KEY}=1`")
            }
            Proposal::MendNodes { names, any_unhealthy, any_silent } => {
                let state = match (any_unhealthy, any_silent) {
                    (true, true) => "unhealthy or silent",
                    (true, false) => "unhealthy",
                    (false, _) => "silent",
                };
                match names.len() {
                    1 => format!("Mend the {state} node {}", names[0]),
                    2..=NAMED_NODES => format!("Mend the {state} nodes {}", listed(names)),
                    count => format!("Mend the {count} {state} nodes"),
                }
            }
            Proposal::AddNodes { count, size, is_larger, label } => {
                let key = if *is_larger { " (yarn.nodemanager.resource.memory-mb)" } else { "" };
                let label = label.as_ref().map(|label| format!(", labelled {label}")).unwrap_or_default();
                format!("Add {} of {}{key}{label}", units::counted(*count, "node"), self.size(*size))
            }
        }
    }
}

fn part_name(part: JobPart) -> &'static str {
    match part {
        JobPart::Am => "master",
        JobPart::Executors => "executors",
        JobPart::Tasks => "tasks",
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { ref job, moment, running, waiting, executors, gain, end } = *self;
        let (moment, running) = (rough(moment), units::counted(running, "task"));
        let instead = |time: Option<Millis>| time.map(|it| format!(" instead of {}", rough(it))).unwrap_or_default();
        match gain {
            Gain::Starts { after, instead_of } => {
                write!(f, "{job} starts after {}{}.", rough(after), instead(instead_of))
            }
            Gain::Done { at } => write!(f, "{job} is done at {}.", rough(at)),
            Gain::RunsOn => write!(f, "{job} runs on instead of failing."),
            Gain::TasksFurther(tasks) => write!(f, "{job} is {} further at {moment}.", units::counted(tasks, "task")),
            Gain::TasksBegun { by, instead_of } => {
                write!(f, "{job}’s waiting tasks have all begun by {}{}.", rough(by), instead(instead_of))
            }
            Gain::MoreExecutors { count, wanted, instead_of } => {
                write!(f, "{job} gets {count} of {} instead of {instead_of}.", units::counted(wanted, "executor"))
            }
            Gain::RunsMore { instead_of } if waiting > 0 => {
                write!(f, "{job} runs {running} instead of {instead_of}; {waiting} still wait.")
            }
            Gain::RunsMore { instead_of } => write!(f, "{job} runs {running} instead of {instead_of}."),
        }?;
        match executors {
            _ if waiting == 0 || !matches!(gain, Gain::Starts { .. } | Gain::RunsOn) => {}
            Some((count, wanted)) => {
                write!(f, " It gets {count} of {}.", units::counted(count.max(wanted as usize), "executor"))?
            }
            None => write!(f, " At {moment} it runs {running}, and {waiting} still wait.")?,
        }
        match end {
            Some(End::Sooner(by)) => write!(f, " It ends {} sooner.", rough(by)),
            Some(End::Later(by)) => write!(f, " It ends {} later.", rough(by)),
            Some(End::StillFails { at }) => write!(f, " It still fails or is killed, at {}.", rough(at)),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts: Vec<_> = self.losses.iter().map(loss).collect();
        match self.losses_left_out {
            0 => {}
            1 => parts.push("1 more is worse off".into()),
            rest => parts.push(format!("{rest} more are worse off")),
        }
        match self.known_until {
            _ if !parts.is_empty() => write!(f, "{}.", parts.join("; ")),
            Some(until) => write!(f, "No other application is worse off up to {}.", rough(until)),
            None => write!(f, "No other application is worse off."),
        }
    }
}

fn loss(loss: &Loss) -> String {
    let preempted =
        (loss.preempted > 0).then(|| format!("loses {} to preemption", units::counted(loss.preempted, "container")));
    let setback = loss.setback.map(|setback| match setback {
        Setback::Fails => "fails".into(),
        Setback::DoesNotStart => "does not start".into(),
        Setback::DoesNotFinish => "does not finish".into(),
        Setback::RunsFewer { tasks, instead_of } => {
            format!("runs {} instead of {instead_of}", units::counted(tasks, "task"))
        }
        Setback::EndsLater(by) => format!("ends {} later", rough(by)),
        Setback::EndsLaterThan(by) => format!("ends at least {} later", rough(by)),
        Setback::StartsLater(by) => format!("starts {} later", rough(by)),
    });
    format!("{} {}", loss.job, listed(&preempted.into_iter().chain(setback).collect::<Vec<_>>()))
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::NoSettingHelps { tried, stranding_settings, ends_at, others_failed } = self else {
            return write!(f, "The wait ends by itself within this instant.");
        };
        match tried {
            Tried::ForLeader(leader) => write!(f, "No setting that was tried for {leader} helps."),
            Tried::Settings(0) => write!(f, "No setting bears on this."),
            Tried::Settings(1) => write!(f, "No setting helps: the one that might was tried."),
            Tried::Settings(count) => write!(f, "No setting helps: {count} changes were tried."),
        }?;
        if *stranding_settings > 0 {
            let changes = units::counted(*stranding_settings, "change");
            write!(f, " With {changes} it gets further, but then fails or waits for ever.")?;
        }
        match ends_at {
            Some(end) => write!(f, " As things are, the wait ends at {}.", rough(*end)),
            None if *others_failed => write!(f, " No other change that was tried helps either."),
            None => Ok(()),
        }
    }
}

/// To the nearest second.
fn rough(time: Millis) -> String {
    units::duration((time + 500) / 1000 * 1000)
}

impl Fix {
    /// `None` unless the fix is a change to the configuration.
    pub fn xml(&self) -> Option<String> {
        self.set().map(as_xml)
    }
}

/// The keys as they are written in Hadoop's files, each file's under a comment with its name.
fn as_xml(keys: &Overrides) -> String {
    let mut parts = Vec::new();
    for home in ["yarn-site", "resource-types", "capacity-scheduler"] {
        let own = keys.iter().filter(|(key, _)| !key.starts_with("fair.") && home_of(key) == home);
        let properties = own.map(|(key, value)| {
            format!(
                "<property>\n  <name>{}</name>\n  <value>{}</value>\n</property>\n",
                escaped(key),
                escaped(&value.0)
            )
        });
        let properties: String = properties.collect();
        parts.extend((!properties.is_empty()).then(|| format!("<!-- {home}.xml -->\n{properties}")));
    }
    let mut allocations = AllocationFile::default();
    for (key, value) in keys.iter().filter(|(key, _)| key.starts_with("fair.")) {
        // The rerun has taken these keys already.
        _ = allocations.set(key, &value.0, Origin::default());
    }
    if allocations != AllocationFile::default() {
        let xml = allocations.to_xml();
        let body = xml.find("<allocations").map_or(&*xml, |start| &xml[start..]);
        parts.push(format!("<!-- fair-scheduler.xml: merge with the elements that are there -->\n{body}"));
    }
    parts.join("\n")
}

/// What `spark-submit` takes for this size.
fn spark_flags(part: JobPart, mode: DeployMode, megabytes: i64, cores: Option<i64>) -> String {
    let [memory_flag, cores_flag] = match (part, mode) {
        (JobPart::Am, DeployMode::Cluster) => ["--driver-memory ", "--driver-cores "],
        (JobPart::Am, DeployMode::Client) => ["--conf spark.yarn.am.memory=", "--conf spark.yarn.am.cores="],
        _ => ["--executor-memory ", "--executor-cores "],
    };
    format!("{memory_flag}{megabytes}m{}", cores.map(|cores| format!(" {cores_flag}{cores}")).unwrap_or_default())
}

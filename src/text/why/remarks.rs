//! Remarks on jobs, queues and nodes, and the nodes' verdicts on a request.

use serde::Serialize;

use super::causes::CauseWriter;
use crate::model::{RefusalKind, Text, units};
use crate::text::{Words, sentence};
use crate::why::{Absence, Grant, JobPart, NodeVerdict, Observation, Reason, RequestVerdicts};

/// What the nodes say to one open request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RequestAnswers {
    /// Such as `3 containers of 2 GB, 1 vcore`.
    pub request: String,
    pub nodes: Vec<NodeAnswer>,
    pub nodes_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeAnswer {
    pub node: Text,
    pub reason: Option<Reason>,
    pub text: String,
}

impl Words<'_> {
    pub fn answers(self, request: &RequestVerdicts) -> RequestAnswers {
        let what = if request.is_am { "its master".into() } else { units::counted(request.count, "container") };
        let nodes = request.nodes.iter().map(|(node, verdict)| {
            let name = self.place(*node);
            let text = match verdict {
                NodeVerdict::Refuses(limit) => self.limit(limit, name),
                NodeVerdict::Silent => format!("{name} does not heartbeat"),
                NodeVerdict::Takes { free } => format!("{name} has {} free, and would take one", self.amount(*free)),
            };
            NodeAnswer { node: name.into(), reason: verdict.reason(), text: sentence(&text) }
        });
        RequestAnswers {
            request: format!("{what} of {}{}", self.size(request.size), self.on_partition(request.label)),
            nodes: nodes.collect(),
            nodes_left_out: request.nodes_left_out,
        }
    }

    pub(super) fn observation(self, observation: &Observation) -> String {
        match *observation {
            Observation::Refused { action, ref target, time, ref why } => {
                let what = target.as_ref().map_or_else(|| format!("`{action}`"), |to| format!("The move to {to}"));
                let rule = match target.is_some() && matches!(why.kind, RefusalKind::QueueApps(_)) {
                    true => " A move is checked like a new submission to that queue.",
                    false => "",
                };
                format!("{what} at {} was refused: {why}.{rule}", units::duration(time))
            }
            Observation::Preempted { ref job, lost } => format!(
                "{job} has lost {} to preemption, with {} GB-seconds of work. Preemption takes what is beyond a share that others claim, and the work in it has to be done again.",
                units::counted(lost.containers, "container"),
                lost.work.memory() / 1024 / 1000
            ),
            Observation::ChosenForPreemption { ref job, containers, ref beneficiary, first_due, is_certain } => {
                format!(
                    "Preemption has chosen {} of {job}, {}. Kills {} {}.",
                    units::counted(containers, "container"),
                    self.purpose(beneficiary),
                    if is_certain { "begin at" } else { "may begin from" },
                    units::duration(first_due)
                )
            }
            Observation::Rounded { part, asked, granted, minimum, increment } => {
                let [asked, granted, minimum] = [asked, granted, minimum].map(units::memory);
                let rule = match increment.map(units::memory) {
                    Some(step) => format!(
                        "a container has at least {minimum} (minimum-allocation-mb), and is rounded up to a multiple of {step} (increment-allocation-mb)"
                    ),
                    None => format!("requests are rounded up to a multiple of {minimum} (minimum-allocation-mb)"),
                };
                format!("{} asks for {asked} and gets {granted}: {rule}.", each(part))
            }
            Observation::VcoresIgnored { part, asked, is_configurable } => {
                let remedy = match is_configurable {
                    true => "The DominantResourceCalculator counts both.",
                    false => "The FIFO scheduler has no setting for that.",
                };
                format!(
                    "{} asks for {asked} vcores and is booked with 1: only memory counts here, so a node can be given more work than it has cores. {remedy}",
                    each(part)
                )
            }
            Observation::PlacedByRule { ref job, ref asked, ref queue } => {
                let default =
                    if asked == "default" { " To the rules, `default` means that no queue was chosen." } else { "" };
                format!("{job} was submitted to `{asked}`, and a placement rule put it in {queue}.{default}")
            }
            Observation::LetIn { ref user, ref queue, acl, ref by } => {
                format!("{user} is not in {queue}’s {acl}, and was let in{}", granted(by.as_ref()))
            }
            Observation::FairShareAboveSteady { ref queue, fair_share, steady_share } => format!(
                "{queue}’s fair share is {}, although its steady share is {}: queues without applications do not count. Preemption goes by the first.",
                units::memory(fair_share),
                units::memory(steady_share)
            ),
            Observation::GuaranteeWithoutVcores { ref queue, guarantee } => format!(
                "{queue}’s guarantee rounds down to {}, so all that it runs is borrowed. Borrowed containers are preempted only when another queue asks for its own guarantee.",
                self.size(guarantee)
            ),

            Observation::Waiting(ref cause) => CauseWriter { words: self, cause }.write(),
            Observation::QueueIdle(ref path) => format!("No application in {path} is asking for a container."),
            Observation::NodeAbsent(node, absence) => {
                let why = match absence {
                    Absence::Silent => "has fallen silent",
                    Absence::Unhealthy => "reports itself unhealthy",
                    Absence::Unregistered => "has not registered yet",
                    Absence::Rejoining => "has yet to join again",
                    Absence::Excluded => "is named in the exclude file",
                    Absence::Gone => "has been removed or shut down",
                };
                format!("{} {why}, so the scheduler does not count it.", self.place(node))
            }
            Observation::NodeSilent(node) => {
                format!("{} has stopped heartbeating, and only a heartbeat places a container.", self.place(node))
            }
            Observation::NodeReserved(node, ref limit) => sentence(&self.limit(limit, self.place(node))),
            Observation::NodeFull { node, free, minimum } => {
                let (name, free, minimum) = (self.place(node), self.amount(free), self.amount(minimum));
                format!("{name} is full: it has {free} free, and the smallest container is {minimum}.")
            }
            Observation::NodeIdle { node, free } => {
                format!(
                    "{} has {} free, and no application is asking for a container.",
                    self.place(node),
                    self.amount(free)
                )
            }
            Observation::NodeUnusable { node, ref job, ref limit } => {
                format!("{job} cannot use it: {}.", self.limit(limit, self.place(node)))
            }
            Observation::NodeShrunk { node, size, used } => {
                let (name, size, used) = (self.place(node), self.size(size), self.size(used));
                format!(
                    "{name} has shrunk to {size} while its containers hold {used}. They run on, and nothing new is placed."
                )
            }
            Observation::VcoresOvercommitted { node, size, used } => format!(
                "{} has {} and its containers hold {used}, so {} are free. This scheduler places by memory alone, and books one vcore for each container without checking that there is one.",
                self.place(node),
                units::counted(size, "vcore"),
                size - used
            ),
        }
    }
}

fn each(part: JobPart) -> &'static str {
    match part {
        JobPart::Am => "Its master",
        JobPart::Executors => "Each executor",
        JobPart::Tasks => "Each task",
    }
}

fn granted(by: Option<&Grant>) -> String {
    let Some(Grant { queue, acl, is_default }) = by else {
        return ": ACLs are not checked until yarn.acl.enable is true.".into();
    };
    let default = if *is_default { " Root allows everyone until both of its ACLs are set." } else { "" };
    format!(" by {queue}’s {acl}: permission to submit to or administer a queue holds for all below it.{default}")
}

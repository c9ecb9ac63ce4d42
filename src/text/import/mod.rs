//! What an import or an export has refused, estimated, changed or left out.

pub mod checklist;
mod jobs;
mod recording;
mod repair;

use std::cmp::Ordering;
use std::fmt;

use super::strings;
use crate::config::{HostGroupNote, NODE_RESOURCE, STATIC_GROUPS};
use crate::import::{
    Diagnosis, ExportNote, ImportProblem, Notation, Note, QueueMention, Redirection, RefreshRefusal, ReleaseSign,
};
use crate::model::units;
use crate::scenario::Memory;

/// How many things a note names before it counts the rest.
const NAMED: usize = 5;
/// How many kinds of move a note spells out.
const REDIRECTIONS_NAMED: usize = 8;

serialize_as_text!(Note, ExportNote, RefreshRefusal);

impl fmt::Display for ImportProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoFiles => write!(f, "there is no file to import"),
            Self::Unrelated => {
                write!(
                    f,
                    "this is unrelated to YARN, or of a kind that cannot be imported. Those are: a scenario, YARN's configuration, an exclude file, a spark-submit line, Spark's or MapReduce's settings, what a `yarn` command printed, an application's diagnostics, a log or a reply of the ResourceManager's, or an SLS, SYNTH, Rumen or DynoYARN trace"
                )
            }
            Self::SecondScenario => write!(f, "this is a second scenario; import one at a time"),
            Self::FileMissing(wanted) => write!(f, "import `{wanted}` together with the scenario"),
            Self::NotConfiguration => write!(f, "this is not a configuration"),
            Self::BadJobValue { value, .. } if value.contains('$') => {
                write!(f, "`{value}` has a variable; write its value in its place")
            }
            Self::BadJobValue { value, expected } => write!(f, "`{value}` is not {expected}"),
            Self::LogTellsTooMuch => {
                write!(
                    f,
                    "this log tells of over about 130,000 containers, which is the limit; give a shorter stretch of it"
                )
            }
            Self::NotFair => write!(
                f,
                "these files are not for the Fair scheduler; give fair-scheduler.xml, with the yarn-site.xml that chooses it"
            ),
            Self::DiagnosticsLack(name) => write!(f, "these diagnostics lack `{name}`; paste them to their end"),
            Self::DiagnosticsWithoutReason => write!(
                f,
                "these diagnostics say that the master is within its limits and waits for room, but not why; import `/ws/v1/cluster/scheduler`, `nodes` and `apps` instead"
            ),
            Self::NoExecutors => write!(
                f,
                "Spark says here that it has no executor, but not why; paste the spark-submit line, with your queues' file and `/ws/v1/cluster/nodes`"
            ),
            Self::BadTimeout(text) => write!(f, "the timeout `{text}` is not a whole number of seconds"),
            Self::OpenQuote => write!(f, "a quotation mark in this command is not closed"),
            Self::OptionWithoutValue(option) => write!(f, "`{option}` has no value"),
            Self::UnknownOption(option) => write!(f, "spark-submit has no option `{option}`"),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Loss(loss) => write!(f, "{loss}"),
            Self::Warning(warning) => write!(f, "{warning}"),
            Self::HostGroup(note) => write!(f, "{note}"),
            Self::Recording(note) => write!(f, "{note}"),
            Self::Diagnosed(Diagnosis::NoNodes) => write!(
                f,
                "The application waits because the cluster has no healthy node, whatever the limits that follow seem to say. `yarn node -list -all` shows their states."
            ),
            Self::Diagnosed(Diagnosis::AmLimit { asked, used, limit, is_users, partition }) => {
                let [asked, used, limit] = [asked, used, limit].map(|&megabytes| units::memory(megabytes as i64));
                let (whose, place) = (
                    if *is_users { "user's" } else { "queue's" },
                    partition.as_ref().map(|it| format!(" on partition {it}")).unwrap_or_default(),
                );
                write!(
                    f,
                    "The application waits for the {whose} limit on masters{place}: the queue's masters use {used}, it asks for {asked}, and the limit is {limit}. In this scenario `others` stands for those masters; its nodes and its percentage are made up to give that limit."
                )
            }
            Self::Diagnosed(Diagnosis::TooLarge) => write!(
                f,
                "The job asks for a larger container than the cluster allows. This scenario has those two sizes; its nodes are made up, and yours must be large enough too."
            ),
            Self::Diagnosed(Diagnosis::OverMemoryLimit) => write!(
                f,
                "A NodeManager has killed a container for the memory that it used. This scenario has that use, which was still growing, so the job may need more than a fix offers."
            ),
            Self::Release(ReleaseSign { file, words, line, release }) => {
                let modelled = format!("the scenario models Hadoop {}", release.version());
                match line.cmp(&release.line()) {
                    Ordering::Equal => write!(f, "{file} says {words}, so {modelled}."),
                    Ordering::Less => write!(
                        f,
                        "{file} says {words}, which is older than any release that is modelled. So {modelled}, the oldest, and your cluster may answer otherwise."
                    ),
                    Ordering::Greater => write!(
                        f,
                        "{file} says {words}, which is newer than any release that is modelled. So {modelled}, the latest, and your cluster may answer otherwise."
                    ),
                }
            }
            Self::Drained { file, count: 0, .. } => {
                write!(f, "{file} is read as an exclude file, and names none of the nodes.")
            }
            Self::Drained { file, count, at } => write!(
                f,
                "{file} is read as an exclude file, so an action drains {} at {}. Change its `at` to ask about another time.",
                units::counted(*count, "node"),
                units::duration(*at)
            ),
            Self::UnknownExcludedHosts { file, hosts } => {
                write!(f, "{file} excludes hosts that are not among the nodes: {}.", units::some_of(hosts, NAMED))
            }
            Self::Job(note) => write!(f, "{note}"),
            Self::Unpacked { name, notation, unused } => {
                let notation = match notation {
                    Notation::Lines => "a list of settings",
                    Notation::Yaml => "nested settings",
                    Notation::XmlFragment => "pieces of an XML file",
                };
                write!(f, "{name} is read as {notation}.")?;
                if unused.is_empty() { Ok(()) } else { write!(f, " Not used: {}.", units::some_of(unused, NAMED)) }
            }
            Self::NodesFitted { count, memory, vcores } => write!(
                f,
                "No file gives the nodes, so there are {count} of {} and {vcores} vcores, on which the job fits. Add yarn-site.xml and `/ws/v1/cluster/nodes` to ask about your own.",
                units::memory(memory.0)
            ),
            Self::Repaired(steps) => write!(f, "Repaired: {}", strings(steps).join(" ")),
            Self::SameFile { name, first } => write!(f, "{name} is the same as {first}, so it counts once."),
            Self::Backup { name, original } => write!(f, "{name} is not used: Hadoop reads {original} instead."),
            Self::SparkPools(name) => {
                write!(
                    f,
                    "{name} is not used: it is Spark's pool file, which shares out the executors of one application. If YARN does read it, list it under `config.files`."
                )
            }
            Self::OnlyUnreadFiles { name, unread } => {
                let unread = units::some_of(unread, 4 * NAMED);
                write!(f, "{name} is not used: the ResourceManager does not read {unread}.")
            }
            Self::NoYarnSettings(name) => write!(f, "{name} is not used: it has none of YARN's settings."),
            Self::SomeUnreadFiles { name, unread } => {
                let unread = units::some_of(unread, 4 * NAMED);
                write!(f, "In {name}, the ResourceManager does not read {unread}.")
            }
            Self::IdleKeys { name, keys } => {
                write!(
                    f,
                    "In {name}, no run here depends on {}: {}.",
                    units::counted(keys.len(), "key"),
                    units::some_of(keys, NAMED)
                )
            }
            Self::StrayKeys { name, keys } => {
                let keys = units::some_of(keys, NAMED);
                write!(f, "If {name} is capacity-scheduler.xml, Hadoop does not take {keys} from it. Here it counts.")
            }
            Self::ClouderaDefaults(name) => {
                write!(
                    f,
                    "What {name} leaves out has Hadoop's default here, not Cloudera's. A reply with `view=full` gives those."
                )
            }
            Self::StockQueues { key } => {
                write!(f, "No file sets {key}, so Hadoop's stock queue file is assumed, which has only `default`.")
            }
            Self::ReplyQueuesUnused => {
                write!(f, "The queues are those of the configuration, not of the `scheduler` reply.")
            }
            Self::SchedulerOverridden(name) => {
                write!(f, "{name} chooses another scheduler than these queues are for, so that key is overridden.")
            }
            Self::StaticGroups(users) => {
                let users = units::some_of(users, NAMED);
                write!(f, "`{STATIC_GROUPS}` gives the groups of {users}.")
            }
            Self::QueuesEstimated(names) => {
                let names = units::some_of(names, 8);
                write!(
                    f,
                    "No file gives the queues, so those that the applications name get equal shares unless a log has theirs, and each user may take all: {names}."
                )
            }
            Self::QueuesKept => write!(f, "No file gives the queues, so they are still those that the scenario had."),
            Self::NoGroups => {
                write!(f, "No file gives the users' groups, so the rules that place by group match nobody.")
            }
            Self::SampleApps => write!(f, "No file gives a workload, so there are sample applications."),
            Self::AppsKept(names) => {
                let names = units::some_of(names, NAMED);
                write!(f, "No file gives a workload, so the applications are still {names}.")
            }
            Self::MaximumRaised { key, amount } => {
                write!(f, "Raised `{key}` to {amount}, the largest container in the workload.")
            }
            Self::Redirected(ways) => {
                write!(f, "Moved applications whose queue is gone or would not run them: {}.", redirections(ways))
            }
            Self::UserAssumed { job, user } => {
                write!(f, "Nothing says who submits {job}, so it is {user}, whom its queue's ACL lets in.")
            }
            Self::GroupsJoined => {
                write!(f, "No file gives the users' groups, so each user has joined one that the queue's ACL lets in.")
            }
            Self::Shrunk(apps) => {
                let apps = units::some_of(apps, NAMED);
                write!(f, "Made the containers of {apps} smaller, to fit their queues.")
            }
            Self::WithoutQueue(apps) => {
                let apps = units::some_of(apps, NAMED);
                write!(f, "Found no queue that would start {apps} on these nodes; a run shows why.")
            }
            Self::MissingQueues(mentions) => {
                let mentions = units::some_of(mentions.iter().map(mention), NAMED);
                write!(f, "Kept, though the files declare no such queue: {mentions}.")
            }
            Self::BadNodeSize { key, value } => {
                write!(f, "`{key}` is `{value}`, which gives no size that a node here can have.")
            }
            Self::UnknownHosts => write!(f, "Tasks that name a host which is not among the nodes prefer none."),
            Self::LogOfOtherHosts => write!(
                f,
                "The log names none of the nodes that are listed, so it is replayed on those that are listed."
            ),
            Self::ActionsOnUnknownHosts => {
                write!(f, "What the log says of hosts that are not among the nodes is left out.")
            }
            Self::NodeCountAssumed(count) => write!(f, "No file says how many nodes there are, so there are {count}."),
            Self::TotalsSplit => {
                write!(f, "The files give only the cluster's totals, which are split over equal nodes in one rack.")
            }
            Self::NodesListed { count, memory, vcores, gives_memory, gives_vcores } => {
                let source = match (gives_memory, gives_vcores) {
                    (true, true) => "",
                    (true, false) => " They do not give the vcores.",
                    (false, true) => " They do not give the memory.",
                    (false, false) => " They do not give that size.",
                };
                write!(
                    f,
                    "The files list {}, of {}.{source}",
                    units::counted(*count, "NodeManager"),
                    node_size(*memory, *vcores)
                )
            }
            Self::NodeSizesKept => {
                write!(f, "The nodes differ in size, so they keep their sizes in spite of `{NODE_RESOURCE}.*`.")
            }
            Self::NodesResized { memory, vcores } => {
                write!(f, "Each node has {}, going by `{NODE_RESOURCE}.*`.", node_size(*memory, *vcores))
            }
            Self::UnknownResources(names) => {
                let names = names.join(", ");
                write!(f, "Left out what yarn.resource-types does not list: {names}.")
            }
            Self::ExclusivityAssumed { label, exclusive } => {
                write!(
                    f,
                    "No file says whether the label `{label}` is exclusive; here it {}.",
                    if *exclusive { "is" } else { "is not" }
                )
            }
            Self::LabelledNodesAdded { label, count } => {
                write!(f, "No file says which nodes have the label `{label}`, so {count} were added that do.")
            }
        }
    }
}

fn redirections(ways: &[(Redirection, Vec<String>)]) -> String {
    let named = ways.iter().take(REDIRECTIONS_NAMED).map(|(Redirection { from, to, as_user, is_by_rule }, apps)| {
        let owner = as_user.as_ref().map(|user| format!(" as user {user}")).unwrap_or_default();
        let rule = if *is_by_rule { " by a placement rule" } else { "" };
        format!("{} from `{from}` to {to}{owner}{rule}", units::some_of(apps, NAMED))
    });
    let more = (ways.len() > REDIRECTIONS_NAMED).then(|| "and more".into());
    named.chain(more).collect::<Vec<_>>().join("; ")
}

fn mention(mention: &QueueMention) -> String {
    match mention {
        QueueMention::Move { app, queue } => format!("the move of {app} to `{queue}`"),
        QueueMention::Expectation(queue) => format!("the expectation of `{queue}`"),
    }
}

fn node_size(memory: Memory, vcores: u32) -> String {
    format!("{} and {}", units::memory(memory.0), units::counted(vcores, "vcore"))
}

impl fmt::Display for HostGroupNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::WithoutNodes(names) => {
                let names = units::some_of(names, 8);
                write!(f, "Host groups without a NODEMANAGER give no nodes: {names}.")
            }
            Self::InexactSize { name, count } => {
                write!(f, "The host group `{name}` gives no exact size; here it is {count}.")
            }
            Self::NoInstanceCount { role } => write!(f, "The {role} group gives no `InstanceCount`; here it is 1."),
            Self::MixedFleet { role, first } => {
                write!(f, "The {role} fleet may mix instance types; here all are its first, {first}.")
            }
        }
    }
}

impl fmt::Display for ExportNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OnlyAnExtract(name) => {
                write!(
                    f,
                    "{name} has only the keys that this scenario holds. Merge it into the cluster's file; do not replace that."
                )
            }
            Self::Repaired { files, repair } => {
                let files = files.join(", ");
                write!(f, "The import repaired {files}: {repair}")
            }
            Self::RefreshesLeftOut(times) => {
                let times = units::some_of(times.iter().copied().map(units::duration), 8);
                write!(f, "The files do not have what the scenario's refresh at {times} sets.")
            }
            Self::StillSet { keys, file } => {
                let keys = units::some_of(keys, 8);
                write!(
                    f,
                    "Hadoop 3.3 refuses a request that unsets a key of the whole scheduler, so {file} leaves {keys} as it is. Set the default value instead."
                )
            }
            Self::StopFirst { queues, file } => {
                let queues = units::some_of(queues, 8);
                write!(
                    f,
                    "Hadoop removes a queue, or gives a leaf children, only once it is stopped. So first stop {queues}, as {file} does, and let the applications there end."
                )
            }
        }
    }
}

impl fmt::Display for RefreshRefusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherScheduler(scheduler) => write!(f, "only a restart can change to the {scheduler} scheduler"),
            Self::SmallerContainers => write!(f, "the cluster's largest container cannot shrink without a restart"),
            Self::Scheduler(why) => write!(f, "{why}"),
        }
    }
}

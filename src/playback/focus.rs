//! What a viewer is looking at. Links, lessons and the element's attributes all write these the same way.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumString, VariantArray};

use super::Lines;
use crate::model::{ContainerId, Text};
use crate::scenario::{Plan, is_within};
use crate::sim::World;
use crate::trace::{Part, Record};

/// A region of the page.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr)]
#[strum(serialize_all = "lowercase")]
pub enum Pane {
    Cluster,
    Flow,
    Decision,
    Code,
    Sequence,
    Machines,
    Charts,
    /// The operator's tables.
    Operate,
    /// The whole run's outcome, which follows the knobs.
    Outcome,
    Compare,
    Nodes,
    Apps,
    Queues,
    Inspector,
    Log,
}

impl Pane {
    /// Those that take turns in the middle of the page.
    pub const TABS: &[Self] = Self::VARIANTS.split_at(10).0;
    /// The four depths of one moment, from the outside in.
    pub const DEPTHS: &[Self] = Self::VARIANTS.split_at(4).0;

    /// The lines that its picture has a place for.
    pub fn lines(self) -> Lines {
        match self {
            Self::Cluster => Lines::OfCluster,
            Self::Decision => Lines::OfDecisions,
            _ => Lines::All,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Cluster => "Cluster",
            Self::Flow => "ResourceManager",
            Self::Decision => "Decision",
            Self::Code => "Code",
            Self::Sequence => "Sequence",
            Self::Machines => "States",
            Self::Charts => "Charts",
            Self::Operate => "Operate",
            Self::Outcome => "What if",
            Self::Compare => "Compare",
            Self::Nodes => "Nodes",
            Self::Apps => "Applications",
            Self::Queues => "Queues",
            Self::Inspector => "Inspector",
            Self::Log => "Log",
        }
    }

    pub fn named(name: &str, among: &[Self]) -> Result<Self, String> {
        name.parse().ok().filter(|pane| among.contains(pane)).ok_or_else(|| {
            let names: Vec<_> = among.iter().map(Self::to_string).collect();
            format!("`{name}` is not one of {}", names.join(", "))
        })
    }
}

/// The pages of Operate, named as those of the ResourceManager's own site are.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Display, EnumString, VariantArray, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum OperateTab {
    #[default]
    Applications,
    Scheduler,
    Nodes,
    Charts,
}

impl OperateTab {
    pub fn title(self) -> &'static str {
        match self {
            Self::Applications => "Applications",
            Self::Scheduler => "Scheduler",
            Self::Nodes => "Nodes",
            Self::Charts => "Charts",
        }
    }
}

/// What a sequence diagram has a lane for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Display, EnumString, SerializeDisplay, DeserializeFromStr)]
#[strum(serialize_all = "lowercase")]
pub enum Lanes {
    #[default]
    Class,
    Thread,
}

#[derive(Clone, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub enum Selection {
    Node(Text),
    Queue(Text),
    Job(Text),
    Container(ContainerId),
    Part(Part),
}

impl Selection {
    /// The name of the job that is selected, or whose container is.
    pub fn job(&self, world: &World) -> Option<Text> {
        match self {
            Self::Job(name) => Some(name.clone()),
            Self::Container(id) => Some(world.job_of(id.app())?.name.clone()),
            Self::Node(_) | Self::Queue(_) | Self::Part(_) => None,
        }
    }

    /// Whether a run of the plan may have what is selected. Only the run itself tells which containers it has, and which
    /// queues are made on demand.
    pub fn may_be_in(&self, plan: &Plan) -> bool {
        let jobs = || plan.arrivals.iter().filter_map(|arrivals| arrivals.job.as_ref());
        match self {
            Self::Job(name) => {
                plan.submissions.iter().any(|(_, known, _)| known == name)
                    || jobs().any(|job| job.spec.names().any(|known| known == **name))
            }
            Self::Node(name) => plan.all_nodes().any(|node| node.name == *name),
            Self::Queue(path) => plan.may_have_queue(path),
            Self::Container(_) | Self::Part(_) => true,
        }
    }

    pub fn is_concerned_by(&self, record: &Record, world: &World) -> bool {
        let job = || world.job_of(record.app?);
        match self {
            Self::Node(name) => record.node.is_some_and(|node| world.rm.kernel.names.place(node) == name),
            Self::Job(name) => job().is_some_and(|job| job.name == *name),
            Self::Container(id) => record.app == Some(id.app()) && record.containers.contains(id),
            Self::Part(part) => record.to == *part || record.from == Some(*part),
            Self::Queue(path) => {
                record.queues.iter().any(|queue| is_within(queue, path))
                    || job().and_then(|job| world.job_status(job)).is_some_and(|status| status.queue == *path)
            }
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Node(name) => write!(f, "node:{name}"),
            Self::Queue(path) => write!(f, "queue:{path}"),
            Self::Job(name) => write!(f, "app:{name}"),
            Self::Container(id) => write!(f, "container:{id}"),
            Self::Part(part) => write!(f, "part:{part}"),
        }
    }
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("node", name)) => Ok(Self::Node(name.into())),
            Some(("queue", path)) => Ok(Self::Queue(path.into())),
            Some(("app", name)) => Ok(Self::Job(name.into())),
            Some(("container", id)) => id.parse().map(Self::Container),
            Some(("part", name)) => name.parse().map(Self::Part).map_err(|_| format!("the map has no part `{name}`")),
            _ => Err(format!(
                "`{text}` selects nothing; write app:etl, queue:root.etl, node:n1, container:1.1.2 or part:scheduler"
            )),
        }
    }
}

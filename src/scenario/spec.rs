//! Nodes and applications, as a scenario describes them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::{Duration, Memory, Span, is_default, is_one, one};

/// The default of `mapreduce.job.reduce.slowstart.completedmaps`.
pub const USUAL_SLOW_START: f64 = 0.05;
pub const SLOW_START_KEY: &str = "mapreduce.job.reduce.slowstart.completedmaps";

/// Amounts of the extra resource types, by name.
pub type Extras = IndexMap<String, u32>;

/// So many nodes of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeSpec {
    pub count: u32,
    /// The number in the first node's name, where it does not follow from the nodes before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<u32>,
    /// The host names of its first nodes, in place of `n1`, `n2` and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    pub rack: String,
    pub memory: Memory,
    pub vcores: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Extras,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AppSpec {
    pub name: String,
    /// Its id on the cluster that it was imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub user: String,
    pub queue: String,
    #[serde(skip_serializing_if = "is_default")]
    pub at: Span,
    /// The applications that must have succeeded before this one is submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub every: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// How long after its submission it is killed, in whole seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifetime: Option<Span>,
    /// The name of the reservation that it runs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reservation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub framework: Option<Framework>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deploy_mode: Option<DeployMode>,
    /// The part of MapReduce's maps after which its reduces are asked for. Without it they wait for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slow_start: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub am: AmSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executors: Option<ExecutorSpec>,
    /// Who besides its owner may look at it, and who may kill or move it.
    #[serde(skip_serializing_if = "is_default")]
    pub acls: AclSpec,
    /// Placement expressions by tag, which the master gives when it registers.
    #[serde(skip_serializing_if = "is_default")]
    pub constraints: IndexMap<String, String>,
    /// For each stage, what its `duration` is multiplied by for one task after the other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duration_factors: Vec<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    /// An import neither moves nor shrinks it, since its queue and its sizes are what its owner asks about.
    #[serde(skip_serializing_if = "is_default")]
    pub as_submitted: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageSpec>,
}

/// What a container's process really uses, which its NodeManager checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemoryUse {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub physical: Option<Memory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#virtual: Option<Memory>,
}

impl MemoryUse {
    /// Physical and virtual. A process has at least as much of the second as of the first.
    pub fn megabytes(self) -> [i64; 2] {
        let physical = self.physical.map_or(0, |memory| memory.0);
        [physical, self.r#virtual.map_or(0, |memory| memory.0).max(physical)]
    }
}

/// What an application took on the cluster that it was imported from. No run depends on this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recorded {
    /// From submission to end.
    pub run_time: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_seconds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vcore_seconds: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AclSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modify: Option<String>,
}

/// Whose habits an application has: default sizes, overhead, locality.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Framework {
    DistributedShell,
    Mapreduce,
    Spark,
}

/// Where Spark's driver runs: in the master's container, or where `spark-submit` was typed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DeployMode {
    Cluster,
    Client,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AmSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// What Spark adds to `memory`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead: Option<Memory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vcores: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Extras,
    #[serde(skip_serializing_if = "is_default")]
    pub uses: MemoryUse,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heartbeat: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_attempts: Option<u16>,
    /// How long the master stays after its last stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linger: Option<Span>,
    #[serde(skip_serializing_if = "is_default")]
    pub keep_containers: bool,
    /// The master gives back the containers that it is warned of, before they are killed.
    #[serde(skip_serializing_if = "is_default")]
    pub heeds_preemption: bool,
    /// The user runs it, outside the cluster.
    #[serde(skip_serializing_if = "is_default")]
    pub unmanaged: bool,
    /// The master calls the ResourceManager only when an action says so.
    #[serde(skip_serializing_if = "is_default")]
    pub by_hand: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistake: Option<Mistake>,
}

/// The classic ways to get a master wrong.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mistake {
    /// The master never removes a satisfied request, so each new request asks for all the old containers again.
    KeepsSatisfiedRequests,
    /// The master neither starts nor releases the containers that it has no task for.
    KeepsSurplusContainers,
    /// The master exits without unregistering, which counts as a failure.
    SkipsUnregister,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageSpec {
    #[serde(default = "one")]
    pub count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub vcores: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Extras,
    #[serde(default, skip_serializing_if = "is_default")]
    pub uses: MemoryUse,
    pub duration: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
    /// Whether the tasks run on `hosts` or not at all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint: Option<String>,
}

/// Spark's executors. With `min` equal to `max` their number is fixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExecutorSpec {
    /// Before overhead.
    pub memory: Memory,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overhead: Option<Memory>,
    pub cores: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Extras,
    #[serde(skip_serializing_if = "is_default")]
    pub uses: MemoryUse,
    pub min: u32,
    /// How many are asked for at the start, if that is more than `min`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<u32>,
    pub idle_timeout: Span,
}

impl Default for NodeSpec {
    fn default() -> Self {
        Self {
            count: 1,
            first: None,
            names: Vec::new(),
            rack: "/default-rack".into(),
            memory: Memory(8192),
            vcores: 8,
            resources: Extras::new(),
            label: None,
        }
    }
}

impl NodeSpec {
    /// The name of the node with this number, which is at this place in the group.
    pub fn name_at(&self, place: u32, number: u32) -> String {
        self.names.get(place as usize).cloned().unwrap_or_else(|| format!("n{number}"))
    }
}

impl Default for AppSpec {
    fn default() -> Self {
        Self {
            name: "app".into(),
            id: None,
            user: "user".into(),
            queue: "default".into(),
            at: Span(0),
            after: Vec::new(),
            count: 1,
            every: Span(0),
            priority: None,
            label: None,
            lifetime: None,
            reservation: None,
            framework: None,
            deploy_mode: None,
            slow_start: None,
            am: AmSpec::default(),
            executors: None,
            acls: AclSpec::default(),
            constraints: IndexMap::new(),
            duration_factors: Vec::new(),
            recorded: None,
            as_submitted: false,
            stages: Vec::new(),
        }
    }
}

impl AppSpec {
    /// The names of its copies.
    pub fn names(&self) -> impl Iterator<Item = String> {
        (1..=self.count).map(|copy| if self.count == 1 { self.name.clone() } else { format!("{}-{copy}", self.name) })
    }
}

impl StageSpec {
    /// Whether the stage's tasks are asked for by a scheduling request, not by plain asks.
    pub fn is_scheduling_request(&self) -> bool {
        !self.tags.is_empty() || self.constraint.is_some()
    }
}

impl Default for StageSpec {
    fn default() -> Self {
        Self {
            count: 1,
            memory: None,
            vcores: 1,
            resources: Extras::new(),
            uses: MemoryUse::default(),
            duration: Duration(Some(10_000)),
            label: None,
            hosts: Vec::new(),
            strict: false,
            tags: Vec::new(),
            constraint: None,
        }
    }
}

/// Spark's own defaults.
impl Default for ExecutorSpec {
    fn default() -> Self {
        Self {
            memory: Memory(1024),
            overhead: None,
            cores: 1,
            resources: Extras::new(),
            uses: MemoryUse::default(),
            min: 0,
            initial: None,
            max: None,
            idle_timeout: Span(60_000),
        }
    }
}

//! The settings of `yarn-site.xml` that bear on scheduling, with Hadoop's defaults and checks. Models
//! `YarnConfiguration`, and `ResourceUtils` for the resource types.

use std::sync::Arc;

use super::preemption::refuse_monitor;
use super::reader::Reader;
use super::{
    Acl, AllocationFile, AmServiceSettings, CapacitySettings, Change, ContainersMonitor, Expected, FairSettings,
    Hadoop, LabelSettings, Problem, Problems, Properties, ReservationSettings, SCHEDULER_CLASS, SiteProblem, known,
    lint,
};
use crate::model::{MAX_RESOURCE_TYPES, Millis, Resource, ResourceCalculator, Text};

const RM: &str = "yarn.resourcemanager.";
const RESOURCE_TYPES: &str = "yarn.resource-types";

#[derive(Clone, Debug)]
pub struct Settings {
    pub hadoop: Hadoop,
    pub scheduler: SchedulerSettings,
    /// `None` while the reservation system is off.
    pub reservations: Option<ReservationSettings>,
    pub resources: ResourceTypes,
    pub am_service: AmServiceSettings,
    pub labels: LabelSettings,
    pub containers_monitor: ContainersMonitor,
    pub max_priority: i32,
    /// For an application that does not say.
    pub default_attempts: u32,
    pub max_attempts: u32,
    pub node_heartbeat: Millis,
    pub node_expiry: Millis,
    /// A node that has been silent for longer is offered only on its own heartbeats.
    pub skip_node_interval: Millis,
    /// How many seconds a node may take to drain, unless the exclude file says; negative for no limit.
    pub decommission_timeout: i32,
    pub decommissioning_poll_interval: Millis,
    pub lifetime_monitor_interval: Millis,
    pub am_expiry: Millis,
    pub container_allocation_expiry: Millis,
    /// How long nodes get to report after a start, before their sizes cap requests.
    pub scheduling_wait: Millis,
    /// Masters avoid the nodes on which a master failed, while such nodes are fewer than this part of the cluster.
    pub am_blacklist_threshold: Option<f32>,
    pub recovery: bool,
    /// Whether, with recovery on, containers outlive a restart.
    pub preserve_work: bool,
    pub completed_in_memory: usize,
    pub completed_in_store: usize,
    /// The administrators; `None` while ACLs are switched off.
    pub admins: Option<Acl>,
    pub warnings: Vec<Problem>,
    /// The keys that these settings came from, and any others that bear on scheduling.
    pub relevant_keys: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum SchedulerSettings {
    Fifo,
    Capacity(Arc<CapacitySettings>),
    Fair(Arc<FairSettings>),
}

impl SchedulerSettings {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fifo => "FIFO",
            Self::Capacity(_) => "Capacity",
            Self::Fair(_) => "Fair",
        }
    }

    /// The time between the passes of a thread that schedules, if there is such a thread.
    pub fn pass_interval(&self) -> Option<Millis> {
        match self {
            Self::Fifo => None,
            Self::Capacity(capacity) => capacity.asynchronous.map(|it| it.interval),
            Self::Fair(fair) => fair.continuous_interval,
        }
    }

    /// Whether heartbeats place no containers.
    pub fn is_asynchronous(&self) -> bool {
        matches!(self, Self::Capacity(capacity) if capacity.asynchronous.is_some())
    }

    pub fn calculator(&self) -> ResourceCalculator {
        match self {
            Self::Fifo => ResourceCalculator::Memory,
            Self::Capacity(capacity) => capacity.calculator,
            Self::Fair(_) => ResourceCalculator::Dominant,
        }
    }
}

/// The resource types, and the smallest and largest container.
#[derive(Clone, Debug)]
pub struct ResourceTypes {
    pub names: Vec<Text>,
    /// The unit in which each type is counted, such as `Mi`; empty for a plain number.
    pub units: Vec<Text>,
    pub min: Resource,
    pub max: Resource,
}

/// Hadoop's defaults, with the FIFO scheduler, which needs no queues.
impl Default for Settings {
    fn default() -> Self {
        Self {
            scheduler: SchedulerSettings::Fifo,
            ..Self::from_reader(&mut Reader::new(&Properties::default()), &AllocationFile::default())
        }
    }
}

impl Settings {
    /// Reads the settings, or gives every reason why a ResourceManager would not start on them.
    pub fn read(properties: &Properties, allocations: &AllocationFile) -> Result<Self, Problems> {
        let mut reader = Reader::new(properties);
        let mut settings = Self::from_reader(&mut reader, allocations);
        if !reader.errors.is_empty() {
            return Err(Problems(reader.errors));
        }
        let is_relevant = |key: &&str| reader.has_used(key) || known::bears_on_scheduling(key);
        settings.relevant_keys = properties.keys().filter(is_relevant).map(str::to_owned).collect();
        Ok(Self { warnings: lint::warnings(reader, Some(&settings.scheduler)), ..settings })
    }

    /// The warnings that hold even for files that are refused, where they often explain the refusal.
    pub fn warnings(properties: &Properties, allocations: &AllocationFile) -> Vec<Problem> {
        let mut reader = Reader::new(properties);
        Self::from_reader(&mut reader, allocations);
        lint::warnings(reader, None)
    }

    fn from_reader(reader: &mut Reader, allocations: &AllocationFile) -> Self {
        let rm = |key: &str| format!("{RM}{key}");
        let resources = ResourceTypes::read(reader);
        let default_attempts = attempts(reader, &rm("am.max-attempts")).unwrap_or(2);
        let heartbeat_key = rm("nodemanagers.heartbeat-interval-ms");
        // Hadoop falls back to the default for an interval that is not positive.
        let node_heartbeat = reader.long(&heartbeat_key).filter(|&ms| ms > 0).map_or(1000, i64::unsigned_abs);
        let expiry_key = "yarn.nm.liveness-monitor.expiry-interval-ms";
        let node_expiry = reader.millis(expiry_key).unwrap_or(600_000);
        if node_expiry < node_heartbeat {
            let key = if reader.has_used(expiry_key) { expiry_key } else { &heartbeat_key };
            reader.refuse(key, SiteProblem::NodesExpire { node_expiry });
        }
        let threshold = reader.float(&rm("am-scheduling.node-blacklisting-disable-threshold"));
        let blacklisting = reader.flag(&rm("am-scheduling.node-blacklisting-enabled")).unwrap_or(false);
        let recovery = reader.flag(&rm("recovery.enabled")).unwrap_or(false);
        let mut count = |key: &str| reader.int(&rm(key)).map(|count| count.max(0) as usize);
        let completed_in_memory = count("max-completed-applications").unwrap_or(1000);
        let completed_in_store = count("state-store.max-completed-applications").unwrap_or(completed_in_memory);
        let admins = Acl::parse(&reader.text("yarn.admin.acl").unwrap_or_else(|| "*".into()));
        let scheduler = read_scheduler(reader, allocations, &resources);
        let skipped_heartbeats = reader.long("yarn.scheduler.skip.node.multiplier").unwrap_or(2).max(0);
        let poll_seconds = reader.int(&rm("decommissioning-nodes-watcher.poll-interval-secs")).unwrap_or(20);
        let lifetime_interval = reader.long(&rm("application-timeouts.monitor.interval-ms")).filter(|&ms| ms > 0);
        Self {
            hadoop: reader.properties.hadoop,
            reservations: ReservationSettings::read(reader, &scheduler),
            scheduler,
            resources,
            am_service: AmServiceSettings::read(reader),
            labels: LabelSettings::read(reader),
            containers_monitor: ContainersMonitor::read(reader),
            max_priority: reader.int("yarn.cluster.max-application-priority").unwrap_or(0),
            default_attempts,
            max_attempts: attempts(reader, &rm("am.global.max-attempts")).unwrap_or(default_attempts),
            node_heartbeat,
            node_expiry,
            skip_node_interval: node_heartbeat.saturating_mul(skipped_heartbeats.unsigned_abs()),
            decommission_timeout: reader.int(&rm("nodemanager-graceful-decommission-timeout-secs")).unwrap_or(3600),
            decommissioning_poll_interval: 1000 * u64::from(poll_seconds.max(1).unsigned_abs()),
            lifetime_monitor_interval: lifetime_interval.map_or(3000, i64::unsigned_abs),
            am_expiry: read_am_expiry(reader),
            container_allocation_expiry: reader
                .millis(&rm("rm.container-allocation.expiry-interval-ms"))
                .unwrap_or(600_000),
            scheduling_wait: reader.millis(&rm("work-preserving-recovery.scheduling-wait-ms")).unwrap_or(10_000),
            am_blacklist_threshold: blacklisting
                .then(|| threshold.filter(|part| (0.0..=1.0).contains(part)).unwrap_or(0.2)),
            recovery,
            preserve_work: reader.flag(&rm("work-preserving-recovery.enabled")).unwrap_or(true) && recovery,
            completed_in_memory,
            completed_in_store: completed_in_store.min(completed_in_memory),
            admins: reader.flag("yarn.acl.enable").unwrap_or(false).then_some(admins),
            warnings: Vec::new(),
            relevant_keys: Vec::new(),
        }
    }
}

fn read_am_expiry(reader: &mut Reader) -> Millis {
    let key = "yarn.am.liveness-monitor.expiry-interval-ms";
    if reader.has(Change::LongerAmExpiry) {
        reader.duration(key).unwrap_or(900_000)
    } else {
        reader.millis(key).unwrap_or(600_000)
    }
}

fn attempts(reader: &mut Reader, key: &str) -> Option<u32> {
    reader.parsed(key, Expected::PositiveInt, |text| text.parse().ok().filter(|&count| count > 0))
}

fn read_scheduler(reader: &mut Reader, allocations: &AllocationFile, resources: &ResourceTypes) -> SchedulerSettings {
    let class = reader.text(SCHEDULER_CLASS);
    let class = class.as_deref().map(str::trim);
    match class.map(|class| class.strip_prefix("org.apache.hadoop.yarn.server.resourcemanager.scheduler.")) {
        None | Some(Some("capacity.CapacityScheduler")) => {
            SchedulerSettings::Capacity(Arc::new(CapacitySettings::read(reader, resources)))
        }
        Some(Some("fair.FairScheduler")) => {
            refuse_monitor(reader);
            SchedulerSettings::Fair(Arc::new(FairSettings::read(reader, allocations, resources)))
        }
        Some(Some("fifo.FifoScheduler")) => {
            refuse_monitor(reader);
            SchedulerSettings::Fifo
        }
        Some(_) => {
            let message = SiteProblem::UnknownScheduler(class.unwrap_or("").into());
            reader.refuse(SCHEDULER_CLASS, message);
            SchedulerSettings::Fifo
        }
    }
}

/// A unit's size, in Hadoop's smallest.
fn picos_in(unit: &str) -> Option<u128> {
    let decimal = ["p", "n", "u", "m", "", "k", "M", "G", "T", "P"].iter().position(|known| *known == unit);
    let binary = ["", "Ki", "Mi", "Gi", "Ti", "Pi"].iter().position(|known| *known == unit);
    decimal.map(|power| 1000_u128.pow(power as u32)).or(binary.map(|power| 1000_u128.pow(4) << (10 * power)))
}

impl ResourceTypes {
    fn read(reader: &mut Reader) -> Self {
        let mut types =
            Self { names: Vec::new(), units: vec!["Mi".into(), "".into()], min: Resource::ZERO, max: Resource::ZERO };
        types.add_mandatory(reader, "memory-mb", "mb", [1024, 8192]);
        types.add_mandatory(reader, "vcores", "vcores", [1, 4]);
        for name in reader.list(RESOURCE_TYPES) {
            if name == "memory" || types.index_of(&name).is_some() {
                reader.refuse(RESOURCE_TYPES, SiteProblem::ResourceTypeTwice(name));
            } else if types.names.len() == MAX_RESOURCE_TYPES {
                let limit = MAX_RESOURCE_TYPES - 2;
                reader.refuse(RESOURCE_TYPES, SiteProblem::TooManyResourceTypes { name, limit });
            } else {
                let mut bound = |which: &str| reader.long(&format!("{RESOURCE_TYPES}.{name}.{which}-allocation"));
                types.add(&name, bound("minimum").unwrap_or(0), bound("maximum").unwrap_or(i64::MAX));
                types
                    .units
                    .push(reader.text(&format!("{RESOURCE_TYPES}.{name}.units")).unwrap_or_default().trim().into());
            }
        }
        types
    }

    fn add_mandatory(&mut self, reader: &mut Reader, name: &str, suffix: &str, defaults: [i64; 2]) {
        let [(min_key, min), (max_key, max)] =
            [("minimum", defaults[0]), ("maximum", defaults[1])].map(|(which, default)| {
                let general = format!("yarn.scheduler.{which}-allocation-{suffix}");
                let fallback = reader.int(&general).map_or(default, i64::from);
                let specific = format!("{RESOURCE_TYPES}.{name}.{which}-allocation");
                reader
                    .long(&specific)
                    .filter(|&amount| amount != -1)
                    .map_or((general, fallback), |amount| (specific, amount))
            });
        let is_fair = reader.text(SCHEDULER_CLASS).is_some_and(|class| class.trim().ends_with(".FairScheduler"));
        // Fair rounds by its increments, so it needs no smallest size.
        if min < 0 || (min == 0 && !is_fair) {
            reader.refuse(&min_key, SiteProblem::MinimumNotPositive(min));
        } else if min > max {
            let key = if reader.has_used(&max_key) { max_key } else { min_key };
            reader.refuse(&key, SiteProblem::MaximumBelowMinimum { min, max });
        }
        self.add(name, min, max);
    }

    fn add(&mut self, name: &str, min: i64, max: i64) {
        self.min.0[self.names.len()] = min;
        self.max.0[self.names.len()] = max;
        self.names.push(name.into());
    }

    /// Reads `512`, `500G` or `2 Gi` in the unit of the type at `index`. Models `UnitsConversionUtil`.
    pub fn amount(&self, index: usize, text: &str) -> Option<i64> {
        let digits = text.trim().trim_end_matches(char::is_alphabetic);
        let (amount, unit) = (digits.trim_end().parse::<u32>().ok()?, &text.trim()[digits.len()..]);
        if unit.is_empty() {
            return Some(amount.into());
        }
        (u128::from(amount) * picos_in(unit)? / picos_in(&self.units[index])?).try_into().ok()
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| **known == *name)
    }
}

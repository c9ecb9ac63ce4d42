//! Hadoop's configuration files, read into typed settings with located problems.

mod acl;
mod am_service;
mod capacity;
mod causes;
mod cloudera;
mod containers_monitor;
mod fair;
mod form;
mod hadoop_file;
mod host_groups;
mod includes;
pub mod json;
mod known;
mod labels;
pub mod lint;
pub mod pasted;
mod preemption;
mod problem;
mod properties;
mod reader;
mod release;
mod reservations;
pub mod rewrite;
mod sections;
mod settings;
pub mod spelling;
pub mod text;
mod typed;
pub mod update;
pub mod xml;

pub use acl::{Acl, Groups, STATIC_GROUPS, parse_static_groups};
pub use am_service::*;
pub use capacity::*;
pub use causes::*;
pub use containers_monitor::{ContainersMonitor, PMEM_CHECK, VMEM_CHECK, VMEM_RATIO};
pub use fair::*;
pub use form::{Form, is_yarn_key, logical_lines};
pub use hadoop_file::{HadoopFile, home_of};
pub use host_groups::{HostGroup, HostGroupNote, host_groups};
pub use includes::{Includes, included_by};
pub use known::{NODE_RESOURCE, is_about_frameworks, is_about_scheduling};
#[cfg(test)]
pub use known::{queue_settings, site_keys};
pub use labels::{LABELS_ENABLED, LabelSettings, check_label_name};
pub use preemption::*;
pub use problem::{Cause, CauseKind, Circumstance, Origin, Problem, Problems};
pub use properties::{JobSetting, Properties};
pub use release::{Change, Hadoop, Release};
pub use reservations::{PlanSettings, RESERVATION_SYSTEM, ReservationSettings};
pub use settings::{ResourceTypes, SchedulerSettings, Settings};
pub use typed::value_for_hadoop;

/// What every key of the Capacity scheduler starts with.
pub const CAPACITY: &str = "yarn.scheduler.capacity.";
pub const SCHEDULER_CLASS: &str = "yarn.resourcemanager.scheduler.class";

/// Capacity counts vcores, and accepts other resource types, only with this calculator.
pub const DOMINANT_CALCULATOR: &str = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

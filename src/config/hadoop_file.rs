//! Which of Hadoop's files a key stands in, which decides whether the ResourceManager reads it.

use super::text::base_name;
use super::{CAPACITY, KeyProblem, known};

/// The files of other daemons and of clients, which often have a few of YARN's keys too.
const OTHER_FILES: &[&str] = &[
    "hdfs-site",
    "mapred-site",
    "tez-site",
    "hive-site",
    "hbase-site",
    "oozie-site",
    "httpfs-site",
    "kms-site",
    "kms-acls",
    "ssl-client",
    "ssl-server",
    "spark-defaults",
];

/// Capacity caps its queues by these keys as its own file has them, but the cluster as `yarn-site.xml` has them.
pub const MAXIMUM_ALLOCATION: [&str; 2] =
    ["yarn.scheduler.maximum-allocation-mb", "yarn.scheduler.maximum-allocation-vcores"];

#[derive(Clone, Debug, PartialEq)]
pub enum HadoopFile {
    /// `yarn-site.xml`, a file that counts as much, or one of which nothing is known.
    Site,
    CapacityScheduler,
    /// A file that the ResourceManager does not read, by its name.
    Other(String),
}

impl HadoopFile {
    /// Going by a file's name, which may say nothing.
    pub fn of_file(name: &str) -> Self {
        let name = base_name(name).to_ascii_lowercase().replace('_', "-");
        match OTHER_FILES.iter().copied().find(|other| name.contains(other)) {
            _ if name.contains("yarn-site") => Self::Site,
            _ if name.contains("capacity-scheduler") => Self::CapacityScheduler,
            Some(other) => Self::Other(other.into()),
            None => Self::Site,
        }
    }

    /// Going by EMR's classification or Ambari's type, which is always a file's exact name.
    pub fn of_section(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "yarn-site" | "core-site" | "resource-types" => Self::Site,
            "capacity-scheduler" => Self::CapacityScheduler,
            _ => Self::Other(name.into()),
        }
    }

    /// Whether a key takes effect in this file as it would in `yarn-site.xml`.
    pub fn gives(&self, key: &str) -> bool {
        // The preemption policy and the placement rules are handed the scheduler's own configuration.
        const ALSO_CAPACITYS: [&str; 4] = [
            CAPACITY,
            "yarn.resourcemanager.monitor.capacity.",
            "yarn.scheduler.queue-placement-rules",
            "yarn.scheduler.include-port-in-node-name",
        ];
        match self {
            Self::Site => true,
            Self::CapacityScheduler => ALSO_CAPACITYS.iter().any(|it| key.starts_with(it)) || !is_site_key(key),
            Self::Other(_) => false,
        }
    }

    /// What to say of a key that this file does not give; nothing if the key would not count anywhere.
    pub fn warning(&self, key: &str) -> Option<KeyProblem> {
        match self {
            Self::CapacityScheduler if MAXIMUM_ALLOCATION.contains(&key) => Some(KeyProblem::OnlyLowersMaximum),
            Self::CapacityScheduler => Some(KeyProblem::OnlyInYarnSite),
            Self::Other(name) if known::is_site_key(key) || key.starts_with(CAPACITY) => {
                Some(KeyProblem::InUnreadFile(name.clone()))
            }
            _ => None,
        }
    }
}

/// The file in which Hadoop expects a key, without its extension.
pub fn home_of(key: &str) -> &'static str {
    match key {
        _ if key.starts_with(CAPACITY) => "capacity-scheduler",
        _ if key.starts_with("yarn.resource-types") => "resource-types",
        _ => "yarn-site",
    }
}

/// A misspelt key is not among these, so that it draws the warning about its spelling.
fn is_site_key(key: &str) -> bool {
    let prefixes = ["yarn.resourcemanager.", "yarn.nodemanager.", "yarn.resource-types", "yarn.client."];
    known::is_site_key(key) || prefixes.iter().any(|prefix| key.starts_with(prefix))
}

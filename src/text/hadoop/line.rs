//! One line of Hadoop's log, and its layout.

use strum::Display;

use super::values::date_time;
use crate::model::Millis;

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub level: Level,
    pub logger: Logger,
    /// It may have tabs and line breaks.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Level {
    Info,
    Warn,
    Error,
}

/// The class that logs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logger {
    package: &'static str,
    pub class: &'static str,
}

macro_rules! loggers {
    ($($name:ident = $package:literal $class:literal;)*) => {
        impl Logger {
            $(pub(super) const $name: Self = Self {
                package: concat!("org.apache.hadoop.yarn.server.resourcemanager", $package),
                class: $class,
            };)*
        }
    };
}

loggers! {
    AMS_PROCESSOR = "" "DefaultAMSProcessor";
    APP_MANAGER = "" "RMAppManager";
    APP_SUMMARY = "" "RMAppManager$ApplicationSummary";
    AUDIT = "" "RMAuditLogger";
    CLIENT_SERVICE = "" "ClientRMService";
    TRACKER = "" "ResourceTrackerService";
    APP = ".rmapp" "RMAppImpl";
    ATTEMPT = ".rmapp.attempt" "RMAppAttemptImpl";
    ATTEMPT_METRICS = ".rmapp.attempt" "RMAppAttemptMetrics";
    CONTAINER = ".rmcontainer" "RMContainerImpl";
    NODE = ".rmnode" "RMNodeImpl";
    SCHEDULER = ".scheduler" "AbstractYarnScheduler";
    FIFO = ".scheduler.fifo" "FifoScheduler";
    CAPACITY = ".scheduler.capacity" "CapacityScheduler";
    LEAF_QUEUE = ".scheduler.capacity" "AbstractLeafQueue";
    ALLOCATOR = ".scheduler.capacity.allocator" "AbstractContainerAllocator";
    FICA_APP = ".scheduler.common.fica" "FiCaSchedulerApp";
    FICA_NODE = ".scheduler.common.fica" "FiCaSchedulerNode";
    FAIR = ".scheduler.fair" "FairScheduler";
    FAIR_APP = ".scheduler.fair" "FSAppAttempt";
    FAIR_NODE = ".scheduler.fair" "FSSchedulerNode";
    FAIR_PREEMPTION = ".scheduler.fair" "FSPreemptionThread";
}

impl Logger {
    pub(super) const MONITOR: Self =
        Self { package: "org.apache.hadoop.yarn.util", class: "AbstractLivelinessMonitor" };

    pub(super) fn info(self, message: String) -> LogLine {
        LogLine { level: Level::Info, logger: self, message }
    }

    pub(super) fn warn(self, message: String) -> LogLine {
        LogLine { level: Level::Warn, logger: self, message }
    }

    pub(super) fn error(self, message: String) -> LogLine {
        LogLine { level: Level::Error, logger: self, message }
    }
}

impl LogLine {
    /// The line in log4j's layout `%d{ISO8601} %p %c: %m`, which Hadoop's log files have by default.
    pub fn written_at(&self, time: Millis) -> String {
        let Self { level, logger: Logger { package, class }, message } = self;
        let time = date_time(time);
        let (hour, minute, second, milli) = time.as_hms_milli();
        format!("{} {hour:02}:{minute:02}:{second:02},{milli:03} {level} {package}.{class}: {message}", time.date())
    }
}

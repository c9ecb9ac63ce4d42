//! What is known of a cluster and what is guessed, each with the command or the address that would settle it.

use serde::{Deserialize, Serialize};

use crate::config::SchedulerSettings;
use crate::model::units;
use crate::scenario::{Certainty, Plan, Topic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChecklistItem {
    pub topic: Topic,
    pub certainty: Certainty,
    /// What the scenario has for it.
    pub text: String,
    /// `None` once it is known.
    pub command: Option<String>,
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::Queues => "Queues",
            Self::ContainerLimits => "Container sizes",
            Self::NodeCount => "Nodes",
            Self::NodeSize => "Node sizes",
            Self::Workload => "Workload",
            Self::Groups => "Groups",
        }
    }
}

impl Certainty {
    pub fn label(self) -> &'static str {
        match self {
            Self::Guessed => "guessed",
            Self::InPart => "in part",
            Self::Known => "known",
        }
    }
}

/// Empty unless the scenario was imported.
pub fn checklist(plan: &Plan) -> Vec<ChecklistItem> {
    let item = |(&topic, &certainty): (&Topic, &Certainty)| {
        let command = (certainty != Certainty::Known).then(|| command(topic, plan).into());
        ChecklistItem { topic, certainty, text: present_value(topic, plan), command }
    };
    plan.scenario.imported.iter().map(item).collect()
}

fn present_value(topic: Topic, plan: &Plan) -> String {
    let range = |[least, most]: [i64; 2]| match least == most {
        true => units::memory(least),
        false => format!("{} to {}", units::memory(least), units::memory(most)),
    };
    let sizes = || plan.nodes.iter().map(|node| node.size.memory());
    match (topic, &plan.settings.scheduler) {
        (Topic::Queues, SchedulerSettings::Capacity(it)) => {
            format!("{} under Capacity", units::counted(it.queues.len(), "queue"))
        }
        (Topic::Queues, SchedulerSettings::Fair(it)) => {
            format!("{} under Fair", units::counted(it.queues.len(), "queue"))
        }
        (Topic::Queues, SchedulerSettings::Fifo) => "FIFO".into(),
        (Topic::ContainerLimits, _) => {
            range([plan.settings.resources.min.memory(), plan.settings.resources.max.memory()])
        }
        (Topic::NodeCount, _) => units::counted(plan.nodes.len(), "node"),
        (Topic::NodeSize, _) => range([sizes().min(), sizes().max()].map(Option::unwrap_or_default)),
        (Topic::Workload, _) => units::counted(plan.submissions.len(), "application"),
        (Topic::Groups, _) => format!("of {}", units::counted(plan.scenario.groups.len(), "user")),
    }
}

fn command(topic: Topic, plan: &Plan) -> &'static str {
    match topic {
        Topic::Queues if matches!(plan.settings.scheduler, SchedulerSettings::Fair(_)) => {
            "cat $HADOOP_CONF_DIR/fair-scheduler.xml"
        }
        Topic::Queues => "cat $HADOOP_CONF_DIR/{capacity,fair}-scheduler.xml",
        Topic::ContainerLimits => "curl http://RM:8088/conf",
        Topic::NodeCount | Topic::NodeSize => "curl http://RM:8088/ws/v1/cluster/nodes",
        Topic::Workload if plan.scenario.apps.iter().any(|app| app.recorded.is_some()) => {
            "cat $HADOOP_LOG_DIR/*-resourcemanager-*.log"
        }
        Topic::Workload => "curl http://RM:8088/ws/v1/cluster/apps",
        Topic::Groups => "hdfs groups USER...",
    }
}

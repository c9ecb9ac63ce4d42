//! The scenarios in `incidents/`: problems that people have reported, cut down to their cause.

use crate::model::Millis;

pub struct Incident {
    pub name: &'static str,
    /// A scenario with a title and a description.
    pub text: &'static str,
    /// The application to look at, and a moment at which the problem shows.
    pub app: &'static str,
    pub at: Millis,
}

macro_rules! incident {
    ($name:literal, $app:literal, $seconds:literal) => {
        Incident {
            name: $name,
            text: include_str!(concat!("../../incidents/", $name, ".toml")),
            app: $app,
            at: $seconds * 1000,
        }
    };
}

/// By heading.
pub const INCIDENTS: &[(&str, &[Incident])] = &[
    (
        "Stuck in ACCEPTED",
        &[
            incident!("am-limit-blocks-second-app", "second", 120),
            incident!("am-limit-blocks-fifth-app", "notebook-5", 120),
            incident!("fair-max-am-share", "etl-3", 120),
            incident!("fair-launchers-use-up-max-running-apps", "job-1", 120),
            incident!("first-app-holds-everything", "second", 300),
            incident!("guarantee-lent-not-returned", "tests", 300),
            incident!("label-access-without-capacity", "train", 120),
            incident!("queue-stops-below-memory-limit", "small", 120),
            incident!("reserved-memory-sits-unused", "small", 120),
            incident!("no-nodes-registered", "job", 120),
        ],
    ),
    (
        "Tasks wait",
        &[
            incident!("user-limit-leaves-cluster-idle", "train", 120),
            incident!("rounding-leaves-task-out", "job", 120),
            incident!("anti-affinity-too-few-nodes", "service", 120),
        ],
    ),
    (
        "Refused",
        &[
            incident!("master-over-max-allocation", "job", 120),
            incident!("overhead-over-max-allocation", "job", 120),
            incident!("default-queue-missing", "job", 120),
            incident!("constraint-handler-disabled", "service", 120),
            incident!("move-refused-queue-at-max-applications", "job", 120),
            incident!("move-to-ambiguous-queue-name", "by-name", 120),
        ],
    ),
    (
        "Surprises",
        &[
            incident!("vcores-request-ignored", "job", 120),
            incident!("fair-app-lands-in-user-queue", "stream", 120),
            incident!("queue-acl-open-through-root", "outsider", 120),
            incident!("fair-idle-siblings-dilute-share", "urgent", 300),
            incident!("tiny-queue-preempted-when-idle", "query", 60),
        ],
    ),
];

//! What a step of a fix asks an operator to do.

use crate::model::{Millis, Resource, Text};
use crate::why::JobPart;

#[derive(Clone, Debug, PartialEq)]
pub enum Proposal {
    /// One key gets a new value. The key may belong to a queue or a user, its `owner`.
    Vary {
        direction: Direction,
        key: String,
        owner: Option<String>,
        value: String,
    },

    // Several keys, to one end.
    IgnoreVcores,
    IgnoreLocality,
    SortNodes,
    EnablePreemption,
    EnablePreemptionFor(Text),
    PreemptBetweenUsers(Text),
    PreemptFrom(Text),
    PreemptAtOnce,
    PreemptAtOnceFor(Text),
    PreemptForReservations,
    FairOrdering {
        queue: Text,
        with_preemption: bool,
    },
    EnableLabels,
    OpenLabel {
        queue: Text,
        label: Text,
    },
    GiveLabelCapacity {
        queue: Text,
        label: Text,
    },
    AllowContainers {
        size: Resource,
        lacks_only_memory: bool,
    },
    AllowPriority {
        user: String,
        queue: Text,
    },
    AllowSubmission {
        user: String,
        queue: Text,
    },
    StartQueue(Text),
    LiftLifetime(Text),
    PlaceUnknownIn(Text),
    MapUser {
        user: String,
        queue: Text,
    },

    // The application.
    RelaxLocality {
        app: String,
    },
    AllowExecutors {
        max: u32,
        is_fixed: bool,
    },
    SubmitTo {
        app: String,
        is_spark: bool,
        queue: Text,
    },
    MoveTo {
        app: Text,
        queue: Text,
    },
    /// `memory` is what the job's owner writes, which under Spark is the heap. `vcores` are given if they are fewer.
    AskForLess {
        app: String,
        part: JobPart,
        memory: i64,
        spark: Option<crate::scenario::DeployMode>,
        vcores: Option<i64>,
    },
    /// Under Spark, `memory` is the overhead.
    AskForMore {
        app: String,
        part: JobPart,
        memory: i64,
        spark: Option<crate::scenario::DeployMode>,
    },
    AskForNoLifetime {
        app: String,
    },
    AskForNoReservation {
        app: String,
    },
    SubmitAtReservation {
        app: String,
        at: Millis,
    },
    StartReducesLast {
        app: String,
    },

    // The nodes.
    MendNodes {
        names: Vec<String>,
        any_unhealthy: bool,
        any_silent: bool,
    },
    KeepNodes,
    /// Any change to the cluster will do, so the node gets the size that it has.
    UpdateNode {
        node: Text,
        size: Resource,
        at: Millis,
    },
    AddNodes {
        count: i64,
        size: Resource,
        is_larger: bool,
        label: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Raise,
    Lower,
    Set,
}

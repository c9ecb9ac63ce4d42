//! The finer steps of a master's calls and of a move, which a reader of Hadoop's source follows method by method.
//! This module models nothing in Hadoop.

use strum::IntoStaticStr;

use super::{Resource, Text};

/// A step of `DefaultAMSProcessor`. A call that neither asks nor brings anything has none. Each variant converts to the
/// name of Hadoop's method.
#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub enum AllocateStep {
    #[strum(serialize = "handleProgress")]
    Progress(f32),
    #[strum(serialize = "normalizeAndValidateRequests")]
    AsksValidated(usize),
    #[strum(serialize = "validateBlacklistRequest")]
    BlacklistValidated(usize),
    #[strum(serialize = "validateContainerReleaseRequest")]
    ReleasesValidated(usize),
    #[strum(serialize = "validateAndSplitUpdateResourceRequests")]
    UpdatesValidated(usize),
    /// The scheduler has stored so many asks. The attempt's own ask for its master takes this step too.
    #[strum(serialize = "updateResourceRequests")]
    AsksRecorded(usize),
    #[strum(serialize = "handleNodeUpdates")]
    NodeUpdatesAdded(usize),
    #[strum(serialize = "pullJustFinishedContainers")]
    CompletedAdded(usize),
    #[strum(serialize = "generatePreemptionMessage")]
    PreemptionAdded(usize),
}

/// Work that passes between the placement processor, its dispatcher and the algorithm. Numbers count containers.
#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub enum DispatcherStep {
    /// The algorithm takes a second look at its choices.
    #[strum(serialize = "validatePlacement")]
    Validating(usize),
    #[strum(serialize = "cleanTempContainers")]
    TagsCleaned,
    #[strum(serialize = "pullPlacedRequests")]
    PlacedPulled(usize),
    #[strum(serialize = "pullRejectedRequests")]
    UnplacedPulled(i64),
    #[strum(serialize = "clearApplicationState")]
    Cleared,
}

/// A step of the scheduler's bookkeeping for a move, under the name of Hadoop's method.
#[derive(Clone, Debug, IntoStaticStr)]
pub enum TransferStep {
    /// Fair: the limits of this queue and those above it are not checked.
    #[strum(serialize = "findLowestCommonAncestorQueue")]
    CommonAncestor(Text),
    /// Fair: the attempt is taken off the list of this leaf.
    #[strum(serialize = "removeApp")]
    Removed(Text),
    #[strum(serialize = "untrackRunnableApp")]
    Untracked,
    /// Fair: the attempt takes what it uses along.
    #[strum(serialize = "SchedulerApplicationAttempt.move")]
    UsageMoved(Resource),
    #[strum(serialize = "trackRunnableApp")]
    Tracked,
    /// Fair: other applications may run in its place in this leaf.
    #[strum(serialize = "updateRunnabilityOnAppRemoval")]
    Vacated(Text),
    /// Capacity: so many containers are charged to the new leaf.
    #[strum(serialize = "attachContainer")]
    ContainersAttached(usize),
    /// Capacity: the attempt leaves this leaf.
    #[strum(serialize = "finishApplicationAttempt")]
    AttemptLeft(Text),
    /// Capacity: the attempt joins this leaf.
    #[strum(serialize = "submitApplicationAttempt")]
    AttemptJoined(Text),
}

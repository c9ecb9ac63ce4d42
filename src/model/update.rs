//! Changing the size of a container that its AM already holds. Models `UpdateContainerRequest` and `UpdatedContainer`.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Container, ContainerId, Resource};

/// `UpdateContainerRequest`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UpdateContainerRequest {
    pub id: ContainerId,
    /// The version that the master last heard of; a container starts at 0.
    #[serde(default)]
    pub version: i32,
    #[serde(rename = "type")]
    pub kind: ContainerUpdateType,
    pub size: Resource,
}

/// `ContainerUpdateType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ContainerUpdateType {
    #[serde(rename = "INCREASE_RESOURCE")]
    Increase,
    #[serde(rename = "DECREASE_RESOURCE")]
    Decrease,
}

/// A container with its new size and version.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpdatedContainer {
    pub container: Container,
    pub kind: ContainerUpdateType,
    pub version: i32,
}

/// Why one update was turned down, while the rest of the call goes ahead. Each variant converts to Hadoop's name for
/// the reason.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr, thiserror::Error)]
pub enum UpdateContainerError {
    #[strum(serialize = "INVALID_CONTAINER_ID")]
    #[error("the application has no such container")]
    UnknownContainer,
    #[strum(serialize = "INCORRECT_CONTAINER_VERSION_ERROR")]
    #[error("the container is at version {current}, not {given}")]
    WrongVersion { given: i32, current: i32 },
    #[strum(serialize = "UPDATE_OUTSTANDING_ERROR")]
    #[error("another update of the container is under way")]
    Outstanding,
    #[strum(serialize = "RESOURCE_OUTSIDE_ALLOWED_RANGE")]
    #[error("the size is negative, or above the largest container")]
    OutOfRange,
}

/// A step in the life of an update.
#[derive(Clone, Copy, Debug)]
pub enum UpdateStep {
    Refused(UpdateContainerError),
    /// The difference is asked for on the container's node, like a container of its own.
    IncreaseAsked {
        extra: Resource,
    },
    DecreaseAsked {
        size: Resource,
    },
    /// The master is told the new size.
    Applied(UpdatedContainer),
    /// The node has reported the increase.
    Confirmed,
    /// The node has not reported the increase in time, so it is taken back.
    RolledBack {
        size: Resource,
    },
}

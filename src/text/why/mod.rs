//! Why something waits, and what would end the wait, in words.

mod causes;
mod fixes;
mod fullness;
mod remarks;

use std::fmt;

pub use remarks::RequestAnswers;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Worded, Words};
use crate::why::{Cause, Reason, Remark, SettingValue};
use causes::CauseWriter;

impl Words<'_> {
    pub fn cause(self, cause: Cause) -> Worded<Cause> {
        Worded { text: CauseWriter { words: self, cause: &cause }.write(), data: cause }
    }

    pub fn remark(self, remark: Remark) -> Worded<Remark> {
        Worded { text: self.observation(&remark.observation), data: remark }
    }
}

impl Serialize for Worded<Cause> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_struct("Cause", 3)?;
        members.serialize_field("reason", &self.reason)?;
        members.serialize_field("text", &self.text)?;
        members.serialize_field("settings", &self.settings)?;
        members.end()
    }
}

impl Serialize for Worded<Remark> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_struct("Remark", 3)?;
        members.serialize_field("topic", self.topic.code())?;
        members.serialize_field("text", &self.text)?;
        members.serialize_field("settings", &self.settings)?;
        members.end()
    }
}

impl Reason {
    /// A few words for a heading or a legend.
    pub fn label(self) -> &'static str {
        match self {
            Self::NoNodes => "No nodes",
            Self::AmLimit | Self::MaxAmShare => "Limit on masters",
            Self::UserAmLimit => "Limit on one user’s masters",
            Self::MaxRunningApps => "Limit on running applications",
            Self::UserLimit => "Limit on one user",
            Self::QueueMax => "Queue at its maximum",
            Self::ClusterFull => "Cluster full",
            Self::NoNodeFits => "No node has room",
            Self::NodeReserved => "Room is reserved",
            Self::LocalityDelay => "Waiting for a nearer node",
            Self::Label => "Node labels",
            Self::Constraint => "Placement constraint",
            Self::Blacklisted => "Blacklisted nodes",
            Self::OverMaxAllocation => "Request too large",
            Self::OverMemoryLimit => "Killed for its memory",
            Self::Rejected => "Refused",
            Self::MaxExecutors => "Limit on executors",
            Self::MasterSilent => "Master not calling",
            Self::LostReport => "End of a container not reported",
            Self::LostRequest => "Request dropped",
            Self::Recovering => "ResourceManager recovering",
            Self::OthersFirst => "Others go first",
            Self::NextHeartbeat => "Next heartbeat",
            Self::Starting => "Starting",
            Self::Decommissioning => "Nodes are draining",
            Self::Lifetime => "Killed at the end of its lifetime",
            Self::PlanQueue => "Its reservation’s queue has no resources",
            Self::NodeOrder => "Only the first node is tried",
        }
    }
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Written(value) => value,
            Self::Unlimited => "no limit",
            Self::Inherited => "its parent’s",
            Self::Nobody => "nobody",
        })
    }
}

serialize_as_text!(SettingValue);

/// A key by the name that people call it.
fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

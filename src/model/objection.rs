//! Why a submission, a move or a request is turned down.

use std::fmt;

use super::{Text, UserId};

/// The words for a person, and the ground for whoever looks for a remedy.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    pub ground: Ground,
    pub text: Text,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ground {
    /// Nothing that one setting stands behind.
    #[default]
    Other,
    Oversize,
    NoSuchQueue,
    QueueClosed,
    QueueAcl,
    /// With the priority that was asked for.
    PriorityAcl(i32),
    /// Capacity's limits on applications, with their values.
    ClusterApps(i32),
    QueueApps(i32),
    /// Fair's limit on the queue, or on the user if one is named.
    RunningApps(Text, Option<UserId>, i32),
    QueueMaximum,
    LabelsOff,
    LabelClosed(Text),
    ConstraintsOff,
    /// The placement processor has given up.
    NoPlacement,
}

impl Ground {
    pub fn because(self, text: impl Into<Text>) -> Objection {
        Objection { ground: self, text: text.into() }
    }
}

impl From<String> for Objection {
    fn from(text: String) -> Self {
        Ground::Other.because(text)
    }
}

impl From<&str> for Objection {
    fn from(text: &str) -> Self {
        Ground::Other.because(text)
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

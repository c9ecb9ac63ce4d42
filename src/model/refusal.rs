//! Why a submission, a move or a request is turned down. Hadoop has only the messages of its exceptions for this.

use std::fmt;
use std::sync::Arc;

use super::{ExitStatus, RefusalMessage, Text, UserId, units};

/// The words for a person, and the kind for whoever looks for a fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub text: Text,
    /// What Hadoop says instead, where that is modelled.
    pub message: Option<Arc<RefusalMessage>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum RefusalKind {
    /// Nothing that one setting stands behind.
    #[default]
    Other,
    OverMaxAllocation,
    /// Spark's client has found that out before it submitted anything.
    ExecutorTooLarge,
    NoSuchQueue,
    QueueClosed,
    QueueAcl,
    /// The application names a reservation that has not begun, or is over.
    InactiveReservation,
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
    /// The application has been killed at the end of its lifetime.
    Lifetime,
    /// NodeManagers have killed the job's tasks, or else its master, too often.
    OverMemoryLimit {
        over: OverMemoryLimit,
        is_am: bool,
    },
}

/// Why a NodeManager kills a container. The amounts are megabytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverMemoryLimit {
    pub is_virtual: bool,
    pub used: i64,
    pub limit: i64,
    pub container: i64,
}

impl OverMemoryLimit {
    pub fn exit_status(self) -> ExitStatus {
        if self.is_virtual { ExitStatus::KILLED_EXCEEDED_VMEM } else { ExitStatus::KILLED_EXCEEDED_PMEM }
    }

    pub fn refusal(self, is_am: bool) -> Refusal {
        RefusalKind::OverMemoryLimit { over: self, is_am }.because(format!(
            "{} uses {} of {} {} memory, so its NodeManager kills it with exit code {}",
            if is_am { "its master" } else { "each of its containers" },
            units::memory(self.used),
            units::memory(self.limit),
            if self.is_virtual { "virtual" } else { "physical" },
            self.exit_status().0
        ))
    }
}

impl RefusalKind {
    pub fn because(self, text: impl Into<Text>) -> Refusal {
        Refusal { kind: self, text: text.into(), message: None }
    }
}

impl Refusal {
    pub fn told_as(self, message: impl Into<Option<RefusalMessage>>) -> Self {
        Self { message: message.into().map(Arc::new), ..self }
    }
}

impl From<String> for Refusal {
    fn from(text: String) -> Self {
        RefusalKind::Other.because(text)
    }
}

impl From<&str> for Refusal {
    fn from(text: &str) -> Self {
        RefusalKind::Other.because(text)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

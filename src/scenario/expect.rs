//! What a scenario says should happen. `whatif` checks it against a run.

use serde::{Deserialize, Serialize};

use super::{Span, TimeOfDay, is_copy_of, is_within};
use crate::config::rooted_path;
use crate::model::{FinalApplicationStatus, RmAppState};

/// Conditions on the applications that `app` and `queue` select; with neither, on all. Times count from submission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    /// One application, or all its copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// The applications in this queue or below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts_within: Option<Span>,
    /// The application must also succeed, unless `state` or `status` says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_within: Option<Span>,
    /// The same by the scenario's clock, the next time that it shows this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_by: Option<TimeOfDay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_wait_within: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<RmAppState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<FinalApplicationStatus>,
    /// Containers, over all of the applications.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_preempted: Option<u32>,
}

impl Expectation {
    pub(super) fn has_condition(&self) -> bool {
        *self != Self { app: self.app.clone(), queue: self.queue.clone(), ..Self::default() }
    }

    pub fn selects_name(&self, name: &str) -> bool {
        self.app.as_ref().is_none_or(|app| name == app || is_copy_of(name, app))
    }

    /// A leaf may go by its last name alone, as in a submission.
    pub fn selects_queue(&self, path: &str) -> bool {
        self.queue.as_ref().is_none_or(|queue| {
            is_within(&rooted_path(path), &rooted_path(queue)) || path.rsplit('.').next() == Some(queue)
        })
    }
}

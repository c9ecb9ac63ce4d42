//! A reservation, as a scenario describes it.

use serde::{Deserialize, Serialize};

use super::{ActionKind, Extras, Memory, Scenario, Span, is_default, is_one, one};
use crate::model::{Interpreter, ReservationId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReservationSpec {
    /// What applications and actions call it.
    pub name: String,
    /// The full path of a reservable queue.
    pub queue: String,
    #[serde(default = "default_user")]
    pub user: String,
    /// Counted from the start of the run, as `deadline` is.
    pub arrival: Span,
    pub deadline: Span,
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "write_interpreter")]
    pub interpreter: Interpreter,
    pub stages: Vec<ReservedStageSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReservedStageSpec {
    pub count: u32,
    pub memory: Memory,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub vcores: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Extras,
    pub duration: Span,
    /// How many of the containers must run at the same time.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub gang: u32,
}

fn default_user() -> String {
    "user".into()
}

fn write_interpreter<S: serde::Serializer>(interpreter: &Interpreter, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(interpreter)
}

impl Scenario {
    /// Reservations are numbered in the order in which the file has them.
    pub(crate) fn reservations(&self) -> impl Iterator<Item = (ReservationId, &ReservationSpec)> {
        let specs = self.actions.iter().filter_map(|action| match &action.kind {
            ActionKind::Reserve(spec) => Some(&**spec),
            _ => None,
        });
        (1..).map(ReservationId).zip(specs)
    }
}

//! DynoYARN: each application's requests, with the run times of their containers.

use serde_json::Value;

use super::tasks::Tasks;
use super::trace::am;
use super::{MAX_MILLIS, RecordProblem, Recording, amount, quantity};
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AppSpec, MAX_TASKS, Span};

impl Recording {
    pub(super) fn add_dynoyarn_app(&mut self, app: &Value) -> Result<(), RecordProblem> {
        let size = |size: &Value| {
            Ok::<_, RecordProblem>((
                quantity(size, "memoryMB")?.unwrap_or(1024),
                quantity(size, "vcores")?.unwrap_or(1),
            ))
        };
        let mut phases = Vec::new();
        for spec in app["resourceRequestSpecs"].items() {
            let ((megabytes, vcores), times) = (size(&spec["resource"])?, spec["runtimes"].items());
            let count = amount(spec, "numInstances", MAX_TASKS.into())?.map_or(times.len(), |count| count as usize);
            if times.is_empty() && count > 0 {
                return Err(RecordProblem::NoRuntimes);
            }
            // A list that is shorter than the count starts over.
            let tasks = times.iter().enumerate().map(|(index, time)| {
                let millis = time.number().filter(|&time| time >= 0.0).ok_or(RecordProblem::BadRuntime)?;
                let count = (count / times.len() + usize::from(index < count % times.len())) as u32;
                Ok(Tasks { count, megabytes, vcores, millis: (millis as Millis).max(1), ..Tasks::default() })
            });
            phases.push(tasks.collect::<Result<Vec<_>, RecordProblem>>()?);
        }
        let at = Span(amount(app, "submitTime", MAX_MILLIS)?.ok_or(RecordProblem::Missing("submitTime"))?);
        let app =
            AppSpec { at, am: am(size(&app["amResourceRequest"])?), ..self.app_named(app, ["appId", "user", "queue"]) };
        self.with_phases(app, &phases).map(|app| self.add_once(app))
    }
}

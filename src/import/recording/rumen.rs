//! Rumen: a MapReduce job's history, with every attempt of every task.

use serde_json::Value;

use super::tasks::Tasks;
use super::trace::{Sizes, am, recorded};
use super::{MAX_MILLIS, RecordProblem, Recording, RecordingNote, amount};
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AppSpec, Span};

impl Recording {
    pub(super) fn add_rumen_job(&mut self, job: &Value, sizes: &Sizes) -> Result<(), RecordProblem> {
        let mut phases = [Vec::new(), Vec::new()];
        for (phase, list) in phases.iter_mut().zip(["mapTasks", "reduceTasks"]) {
            for attempt in job[list].items().iter().filter_map(|task| task["attempts"].items().last()) {
                // An attempt that never ran has -1 for its times.
                let time = |name: &str| attempt[name].number().filter(|&time| time > 0.0);
                let Some((start, end)) = time("startTime").zip(time("finishTime")) else { continue };
                let host = attempt["hostName"].word().map(|path| self.imply_host(&path, sizes));
                let (megabytes, vcores) = sizes.task;
                phase.push(Tasks {
                    count: 1,
                    megabytes,
                    vcores,
                    millis: ((end - start) as Millis).max(1),
                    host,
                    ..Tasks::default()
                });
            }
        }
        self.note(RecordingNote::RumenTasks { megabytes: sizes.task.0 });
        let at = amount(job, "submitTime", MAX_MILLIS)?.ok_or(RecordProblem::Missing("submitTime"))?;
        let recorded = recorded(at, amount(job, "finishTime", MAX_MILLIS).unwrap_or(None));
        let app =
            AppSpec { at: Span(at), am: am(sizes.am), recorded, ..self.app_named(job, ["jobID", "user", "queue"]) };
        self.with_phases(app, &phases).map(|app| self.add_once(app))
    }
}

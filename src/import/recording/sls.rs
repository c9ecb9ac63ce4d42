//! The JSON of Hadoop's Scheduler Load Simulator (SLS): its jobs, and its file of nodes.

use serde_json::Value;

use super::tasks::Tasks;
use super::trace::{Sizes, am, recorded};
use super::{MAX_MILLIS, RecordProblem, Recording, RecordingNote, amount, node, quantity};
use crate::config::json::Loose;
use crate::scenario::{AmSpec, AppSpec, Extras, MAX_APPS, MAX_NODES, MAX_TASKS, Span};

/// The members under `prefix` that are numbers and none of the format's own.
fn extras(record: &Value, prefix: &str) -> Extras {
    const OWN: [&str; 9] = [
        "memory-mb",
        "vcores",
        "start.ms",
        "end.ms",
        "duration.ms",
        "priority",
        "allocation.id",
        "request.delay",
        "node",
    ];
    let members = record
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(name, value)| Some((name.strip_prefix(prefix)?, value.as_u64()?)));
    members
        .filter(|(name, _)| !OWN.contains(name))
        .map(|(name, amount)| (name.into(), amount.min(u32::MAX.into()) as u32))
        .collect()
}

impl Recording {
    pub(super) fn add_rack(&mut self, rack: &Value, sizes: &Sizes) -> Result<(), RecordProblem> {
        let name = rack["rack"].word().ok_or(RecordProblem::UnnamedRack)?;
        // Hadoop's own sample ends a list with `{}`.
        for entry in rack["nodes"].items().iter().filter(|entry| entry.as_object().is_none_or(|it| !it.is_empty())) {
            let host = entry["node"].word().ok_or(RecordProblem::UnnamedNode)?;
            let (megabytes, vcores) = (quantity(entry, "memory-mb")?, quantity(entry, "vcores")?);
            if megabytes.is_none() {
                self.note_node_size(sizes);
            }
            let mut spec = node(&name, megabytes.unwrap_or(sizes.node.0), vcores.unwrap_or(sizes.node.1));
            spec.resources = extras(entry, "");
            for label in entry["labels"].word().iter().flat_map(|list| list.split(',')) {
                let (label, options) = label.split_once('(').unwrap_or((label, ""));
                self.labels.insert(label.trim().into(), !options.contains("false"));
                if spec.label.get_or_insert(label.trim().into()) != label.trim() {
                    self.note(RecordingNote::SeveralLabels);
                }
            }
            // Racks may use the same names for their nodes.
            let key = if self.hosts.contains_key(&host) { format!("{name}/{host}") } else { host };
            self.hosts.insert(key, spec);
        }
        Ok(())
    }

    pub(super) fn add_sls_job(&mut self, job: &Value, sizes: &Sizes) -> Result<(), RecordProblem> {
        if let Some(count) = amount(job, "num.nodes", MAX_NODES as u64)? {
            self.imply_nodes(count, amount(job, "num.racks", u32::MAX.into())?.unwrap_or(1), sizes);
            if job.get("job.tasks").is_none() {
                return Ok(());
            }
        }
        let mut phases = [Vec::new(), Vec::new()];
        for task in job["job.tasks"].items() {
            let time = |name: &str| amount(task, name, MAX_MILLIS);
            let span = time("container.end.ms")?
                .zip(time("container.start.ms")?)
                .map(|(end, start)| end.saturating_sub(start));
            let tasks = Tasks {
                count: amount(task, "count", MAX_TASKS.into())?.unwrap_or(1).max(1) as u32,
                megabytes: quantity(task, "container.memory-mb")?.unwrap_or(sizes.task.0),
                vcores: quantity(task, "container.vcores")?.unwrap_or(sizes.task.1),
                resources: extras(task, "container."),
                millis: time("container.duration.ms")?.or(time("duration.ms")?).or(span).unwrap_or(0),
                host: task["container.host"].word().map(|path| self.imply_host(&path, sizes)),
            };
            self.note_execution_type(&task["container.execution.type"]);
            match task["container.type"].word().map(|kind| kind.to_ascii_lowercase()).as_deref() {
                None | Some("map") => phases[0].push(tasks),
                Some("reduce") => phases[1].push(tasks),
                Some(_) => self.note(RecordingNote::OtherTaskTypes),
            }
        }
        let at = amount(job, "job.start.ms", MAX_MILLIS)?.unwrap_or(0);
        let size =
            (quantity(job, "am.memory-mb")?.unwrap_or(sizes.am.0), quantity(job, "am.vcores")?.unwrap_or(sizes.am.1));
        let app = AppSpec {
            at: Span(at),
            count: amount(job, "job.count", MAX_APPS as u64)?.unwrap_or(1).max(1) as u32,
            label: job["job.label.expression"].word(),
            am: AmSpec { resources: extras(job, "am."), ..am(size) },
            recorded: recorded(at, amount(job, "job.end.ms", MAX_MILLIS)?),
            ..self.app_named(job, ["job.id", "job.user", "job.queue.name"])
        };
        self.with_phases(app, &phases).map(|app| self.apps.push(app))
    }
}

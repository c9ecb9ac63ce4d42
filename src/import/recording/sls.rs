//! Traces that list every task: SLS JSON with its file of nodes, Rumen and DynoYARN.

use serde_json::Value;

use super::tasks::Tasks;
use super::{MAX_MILLIS, MAX_SPAN, Recording, amount, node, quantity};
use crate::config::Properties;
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AppSpec, Extras, MAX_APPS, MAX_NODES, MAX_TASKS, MasterSpec, Memory, NodeSpec, Recorded, Span};

/// Megabytes and vcores for whatever a trace gives no size.
pub struct Sizes {
    node: (u32, u32),
    pub master: (u32, u32),
    pub task: (u32, u32),
}

impl Sizes {
    pub fn of(keys: &Properties) -> Self {
        let read = |key: &str| keys.get(&format!("yarn.{key}"))?.trim().parse().ok().filter(|&amount: &u32| amount > 0);
        let of_node =
            |own: &str, real: &str| read(&format!("sls.nm.{own}")).or(read(&format!("nodemanager.resource.{real}")));
        Self {
            node: (of_node("memory.mb", "memory-mb").unwrap_or(10_240), of_node("vcores", "cpu-vcores").unwrap_or(10)),
            master: (read("sls.am.container.memory").unwrap_or(1024), read("sls.am.container.vcores").unwrap_or(1)),
            task: (read("sls.container.memory.mb").unwrap_or(1024), read("sls.container.vcores").unwrap_or(1)),
        }
    }

    pub fn node(&self, rack: &str) -> NodeSpec {
        node(rack, self.node.0, self.node.1)
    }
}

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

pub fn master((megabytes, vcores): (u32, u32)) -> MasterSpec {
    MasterSpec { memory: Some(Memory(megabytes.into())), vcores: Some(vcores), ..MasterSpec::default() }
}

fn recorded(start: Millis, end: Option<Millis>) -> Option<Recorded> {
    let run_time = Span(end?.checked_sub(start).filter(|millis| (1..=MAX_SPAN).contains(millis))?);
    Some(Recorded { run_time, memory_seconds: None, vcore_seconds: None })
}

impl Recording {
    pub(super) fn add_rack(&mut self, rack: &Value, sizes: &Sizes) -> Result<(), String> {
        let name = rack["rack"].word().ok_or("this rack has no name")?;
        // Hadoop's own sample ends a list with `{}`.
        for entry in rack["nodes"].items().iter().filter(|entry| entry.as_object().is_none_or(|it| !it.is_empty())) {
            let host = entry["node"].word().ok_or("an entry of `nodes` has no `node`")?;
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
                    self.note("A node can have only one label, so those with several keep the first.");
                }
            }
            // Racks may use the same names for their nodes.
            let key = if self.hosts.contains_key(&host) { format!("{name}/{host}") } else { host };
            self.hosts.insert(key, spec);
        }
        Ok(())
    }

    pub(super) fn note_node_size(&mut self, sizes: &Sizes) {
        let (megabytes, vcores) = sizes.node;
        self.note(format!("A node whose size the trace does not give has {megabytes} MB and {vcores} vcores."));
    }

    /// Takes `/rack/host`, and returns the host.
    fn imply_host(&mut self, path: &str, sizes: &Sizes) -> String {
        let (rack, host) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.implied_hosts.contains_key(host) {
            self.implied_hosts.insert(host.into(), sizes.node(rack));
            self.note_node_size(sizes);
        }
        host.into()
    }

    pub(super) fn imply_nodes(&mut self, count: u64, racks: u64, sizes: &Sizes) {
        (0..count).for_each(|index| {
            _ = self.imply_host(&format!("/rack{}/node{index}", index % racks.clamp(1, count)), sizes)
        });
    }

    pub(super) fn add_sls_job(&mut self, job: &Value, sizes: &Sizes) -> Result<(), String> {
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
            match task["container.type"].word().as_deref() {
                None | Some("map") => phases[0].push(tasks),
                Some("reduce") => phases[1].push(tasks),
                Some(_) => self.note("Tasks that are neither `map` nor `reduce` are left out, as they are in SLS."),
            }
        }
        let at = amount(job, "job.start.ms", MAX_MILLIS)?.unwrap_or(0);
        let size = (
            quantity(job, "am.memory-mb")?.unwrap_or(sizes.master.0),
            quantity(job, "am.vcores")?.unwrap_or(sizes.master.1),
        );
        let app = AppSpec {
            at: Span(at),
            count: amount(job, "job.count", MAX_APPS as u64)?.unwrap_or(1).max(1) as u32,
            label: job["job.label.expression"].word(),
            am: MasterSpec { resources: extras(job, "am."), ..master(size) },
            recorded: recorded(at, amount(job, "job.end.ms", MAX_MILLIS)?),
            ..self.app_named(job, ["job.id", "job.user", "job.queue.name"])
        };
        self.add_phases(app, &phases)
    }

    pub(super) fn note_execution_type(&mut self, kind: &Value) {
        if kind.word().is_some_and(|kind| kind != "GUARANTEED") {
            self.note("Opportunistic containers are not modelled; they run as guaranteed ones.");
        }
    }

    pub(super) fn add_rumen_job(&mut self, job: &Value, sizes: &Sizes) -> Result<(), String> {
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
        self.note(format!(
            "Rumen's tasks take {} MB each and last as long as their last attempt, as in SLS.",
            sizes.task.0
        ));
        let at = amount(job, "submitTime", MAX_MILLIS)?.ok_or("`submitTime` is missing")?;
        let recorded = recorded(at, amount(job, "finishTime", MAX_MILLIS).unwrap_or(None));
        let app = AppSpec {
            at: Span(at),
            am: master(sizes.master),
            recorded,
            ..self.app_named(job, ["jobID", "user", "queue"])
        };
        self.add_phases(app, &phases)
    }

    pub(super) fn add_dynoyarn_app(&mut self, app: &Value) -> Result<(), String> {
        let size = |size: &Value| {
            Ok::<_, String>((quantity(size, "memoryMB")?.unwrap_or(1024), quantity(size, "vcores")?.unwrap_or(1)))
        };
        let mut phases = Vec::new();
        for spec in app["resourceRequestSpecs"].items() {
            let ((megabytes, vcores), times) = (size(&spec["resource"])?, spec["runtimes"].items());
            let count = amount(spec, "numInstances", MAX_TASKS.into())?.map_or(times.len(), |count| count as usize);
            if times.is_empty() && count > 0 {
                return Err("`runtimes` is empty".into());
            }
            // A list that is shorter than the count starts over.
            let tasks = times.iter().enumerate().map(|(index, time)| {
                let millis = time.number().filter(|&time| time >= 0.0).ok_or("`runtimes` must hold milliseconds")?;
                let count = (count / times.len() + usize::from(index < count % times.len())) as u32;
                Ok(Tasks { count, megabytes, vcores, millis: (millis as Millis).max(1), ..Tasks::default() })
            });
            phases.push(tasks.collect::<Result<Vec<_>, String>>()?);
        }
        let at = Span(amount(app, "submitTime", MAX_MILLIS)?.ok_or("`submitTime` is missing")?);
        let app = AppSpec {
            at,
            am: master(size(&app["amResourceRequest"])?),
            ..self.app_named(app, ["appId", "user", "queue"])
        };
        self.add_phases(app, &phases)
    }

    pub(super) fn app_named(&self, record: &Value, [name, user, queue]: [&str; 3]) -> AppSpec {
        AppSpec {
            name: record[name].word().unwrap_or_else(|| format!("job{}", self.apps.len() + 1)),
            user: record[user].word().unwrap_or_else(|| "default".into()),
            queue: record[queue].word().unwrap_or_else(|| "default".into()),
            ..AppSpec::default()
        }
    }

    pub(super) fn add_phases(&mut self, mut app: AppSpec, phases: &[Vec<Tasks>]) -> Result<(), String> {
        for tasks in phases {
            if let Some((stage, factors)) = self.stage(tasks).map_err(|why| format!("{}: {why}", app.name))? {
                app.stages.push(stage);
                app.duration_factors.push(factors);
            }
        }
        if app.stages.is_empty() && !phases.is_empty() {
            return Err(format!("{} has no tasks", app.name));
        } else if app.duration_factors.iter().all(Vec::is_empty) {
            app.duration_factors.clear();
        }
        self.apps.push(app);
        Ok(())
    }
}

//! The ResourceManager's replies about nodes, applications and totals.

use serde_json::Value;

use super::trace::am;
use super::{
    FIRST_DATE, MAX_MILLIS, MAX_SPAN, RecordProblem, Recording, RecordingNote, Treatment, amount, node, quantity,
};
use crate::config::Properties;
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AppSpec, Duration, MAX_NODES, Memory, Recorded, Span, StageSpec};

/// How long an application that never got a container stays, once it does.
pub const UNKNOWN_RUN_TIME: Millis = 60_000;

/// A node's size is what it uses and what it has available, unless the reply gives the total.
const UNKNOWN_USE: [(&str, &str, Treatment); 2] =
    [("memory", "usedMemoryMB", Treatment::NoUsedMemory), ("vCores", "usedVirtualCores", Treatment::NoUsedVcores)];

/// The entries of a list, or the one entry. A list with none is written as `null`, `{}` or an empty element.
fn entries(list: &Value) -> Vec<&Value> {
    list.items().iter().filter(|entry| entry.as_object().is_some_and(|members| !members.is_empty())).collect()
}

/// The replies write -1 for what they do not know.
pub fn known(value: &Value) -> Option<f64> {
    value.number().filter(|&number| number >= 0.0)
}

impl Recording {
    pub(super) fn add_metrics(&mut self, metrics: &Value) -> Result<(), RecordProblem> {
        let count = amount(metrics, "activeNodes", MAX_NODES as u64)?.ok_or(RecordProblem::Missing("activeNodes"))?;
        let total = |name: &str| amount(metrics, name, 1 << 40).map(Option::unwrap_or_default);
        self.node_count = Some(count as u32);
        self.totals.insert(String::new(), (total("totalMB")?, total("totalVirtualCores")?));
        Ok(())
    }

    pub(super) fn add_rest_nodes(&mut self, file: &str, list: &Value) -> Result<(), RecordProblem> {
        if entries(list).is_empty() {
            self.note(RecordingNote::NoNodesIn(file.into()));
        }
        for entry in entries(list) {
            let id = entry["id"].word().or(entry["nodeHostName"].word());
            let id = id.unwrap_or_else(|| format!("node {}", self.hosts.len() + 1));
            if entry["state"].word().is_some_and(|state| !["RUNNING", "NEW"].contains(&&*state.to_ascii_uppercase())) {
                self.note_of(Treatment::NotRunning, &id);
                continue;
            } else if !self.node_ids.insert(id.clone()) {
                self.note_of(Treatment::ListedTwice, &id);
                continue;
            }
            for (total, used, what) in UNKNOWN_USE {
                if entry["totalResource"][total].number().is_none() && entry[used].number().is_none() {
                    self.note_of(what, &id);
                }
            }
            let sum = |parts: [&str; 2]| Some(entry[parts[0]].number().unwrap_or(0.0) + entry[parts[1]].number()?);
            let size = |member: &str, parts| {
                let total = quantity(&entry["totalResource"], member)
                    .map_err(|why| RecordProblem::Of { name: id.clone(), why: Box::new(why) })?;
                Ok::<_, RecordProblem>(
                    total.or(sum(parts).filter(|sum| (1.0..1e9).contains(sum)).map(|sum| sum as u32)),
                )
            };
            let megabytes = size("memory", ["usedMemoryMB", "availMemoryMB"])?
                .ok_or(RecordProblem::NodeWithoutMemory(id.clone()))?;
            let vcores = size("vCores", ["usedVirtualCores", "availableVirtualCores"])?;
            if vcores.is_none() {
                self.note(RecordingNote::VcoresAssumed);
            }
            let mut spec = node(&entry["rack"].word().unwrap_or_default(), megabytes, vcores.unwrap_or(8));
            spec.label = entry["nodeLabels"].items().first().and_then(Loose::word);
            let parts: &[_] = if entry["totalResource"].is_null() {
                &["usedResource", "availableResource"]
            } else {
                &["totalResource"]
            };
            for resource in
                parts.iter().flat_map(|part| entry[part]["resourceInformations"]["resourceInformation"].items())
            {
                let name = resource["name"].word().filter(|name| name != "memory-mb" && name != "vcores");
                if let Some((name, amount)) = name.zip(known(&resource["value"]).filter(|&amount| amount > 0.0)) {
                    let total = spec.resources.entry(name).or_default();
                    *total = total.saturating_add(amount as u32);
                }
            }
            let host = entry["nodeHostName"].word().filter(|host| !self.hosts.contains_key(host));
            self.hosts.insert(host.unwrap_or(id), spec);
        }
        Ok(())
    }

    pub(super) fn add_rest_apps(&mut self, file: &str, list: &Value, keys: &Properties) -> Result<(), RecordProblem> {
        if entries(list).is_empty() {
            self.note(RecordingNote::NoAppsIn(file.into()));
        }
        for entry in entries(list) {
            if let Some(app) = self.rest_app(entry, keys)? {
                self.job_names.extend(entry["name"].word().map(|name| (app.name.clone(), name)));
                self.add_once(app);
            }
        }
        Ok(())
    }

    /// `None` for one that has ended without using anything.
    pub(super) fn rest_app(&mut self, entry: &Value, keys: &Properties) -> Result<Option<AppSpec>, RecordProblem> {
        let step = keys.get("yarn.scheduler.minimum-allocation-mb").and_then(|step| step.trim().parse().ok());
        let step = step.filter(|&step: &u32| step > 0).unwrap_or(1024);
        let mut app = self.app_named(entry, ["id", "user", "queue"]);
        for (member, what) in [("user", Treatment::NoUser), ("queue", Treatment::NoQueue)] {
            if entry[member].word().is_none() {
                self.note_of(what, &app.name);
            }
        }
        let time = |name: &str| {
            known(&entry[name]).filter(|&time| time > 0.0 && time < MAX_MILLIS as f64).map(|time| time as Millis)
        };
        app.at = Span(time("startedTime").ok_or(RecordProblem::NoStartedTime(app.name.clone()))?);
        if (FIRST_DATE / 10..FIRST_DATE).contains(&app.at.0) {
            return Err(RecordProblem::StartedTimeInSeconds(app.name));
        }
        app.priority = entry["priority"].number().filter(|&priority| priority > 0.0).map(|priority| priority as i32);
        app.label = entry["appNodeLabelExpression"].word().filter(|label| !label.starts_with('<'));
        let elapsed = time("elapsedTime").or(time("finishedTime").map(|end| end.saturating_sub(app.at.0)));
        if elapsed.is_none() && known(&entry["elapsedTime"]).is_none() {
            self.note_of(Treatment::NoRunTime, &app.name);
        }
        let run_time = elapsed.unwrap_or(0).min(MAX_SPAN);
        let waited = time("launchTime").map_or(0, |launch| launch.saturating_sub(app.at.0));
        let [memory_seconds, vcore_seconds] = ["memorySeconds", "vcoreSeconds"].map(|name| known(&entry[name]));
        let state = entry["state"].word().unwrap_or_default().to_ascii_uppercase();
        let has_ended = matches!(&*state, "FINISHED" | "FAILED" | "KILLED");
        match memory_seconds {
            Some(0.0) if has_ended => {
                self.note_of(Treatment::NothingUsed, &app.name);
                return Ok(None);
            }
            Some(memory) if memory > 0.0 => {
                if vcore_seconds.is_none() {
                    self.note_of(Treatment::NoVcoreSeconds, &app.name);
                }
                let vcores = vcore_seconds.filter(|&seconds| seconds > 0.0).unwrap_or(memory / f64::from(step));
                shape(&mut app, run_time.saturating_sub(waited) as f64 / 1000.0, memory, vcores, step.into());
                self.note(RecordingNote::ContainersEstimated);
            }
            _ => {
                app.am.linger = Some(Span(if has_ended { run_time } else { UNKNOWN_RUN_TIME }));
                self.note(RecordingNote::AmAlone);
            }
        }
        if has_ended || memory_seconds > Some(0.0) {
            let [memory_seconds, vcore_seconds] =
                [memory_seconds, vcore_seconds].map(|it| it.map(|it| it.min(1e18) as u64));
            app.recorded = Some(Recorded { run_time: Span(run_time), memory_seconds, vcore_seconds });
        }
        if state == "RUNNING" {
            self.note(RecordingNote::StillRunning);
        }
        Ok(Some(app))
    }
}

/// Gives an application containers that use so many MB-seconds and vcore-seconds over `seconds`.
fn shape(app: &mut AppSpec, seconds: f64, memory_seconds: f64, vcore_seconds: f64, step: f64) {
    let rounded = |megabytes: f64| ((megabytes / step).round().max(1.0) * step).min(1e9);
    let millis = |seconds: f64| ((seconds * 1000.0) as Millis).min(MAX_SPAN);
    // The master holds a vcore for as long as it lives, so fewer vcore-seconds than seconds mean that it waited.
    let alive = seconds.max(1.0).min(vcore_seconds);
    let (task_seconds, mean) = (vcore_seconds - alive, memory_seconds / vcore_seconds);
    let has_tasks = task_seconds >= (0.05 * alive).max(1.0);
    let am_size = rounded(if has_tasks { mean.min(2048.0) } else { mean });
    let count = (task_seconds / alive - 0.05).ceil().clamp(1.0, 1e6);
    let duration = if has_tasks { task_seconds / count } else { 0.0 };
    app.am = am((am_size as u32, 1));
    app.am.linger = (alive - duration >= 1.0).then(|| Span(millis((alive - duration).round())));
    app.stages.extend(has_tasks.then(|| StageSpec {
        count: count as u32,
        memory: Some(Memory(rounded((memory_seconds - am_size * alive) / task_seconds) as i64)),
        duration: Duration(Some(millis(duration))),
        ..StageSpec::default()
    }));
}

//! The ResourceManager's replies about nodes, applications and totals.

use serde_json::Value;

use super::trace::master;
use super::{FIRST_DATE, MAX_MILLIS, MAX_SPAN, Recording, amount, node, quantity};
use crate::config::Properties;
use crate::config::json::Loose;
use crate::model::{Millis, units};
use crate::scenario::{AppSpec, Duration, MAX_NODES, Memory, Recorded, Span, StageSpec};

/// How long an application that never got a container stays, once it does.
const UNKNOWN_RUN_TIME: Millis = 60_000;

/// The items of `{"apps": {"app": [...]}}`, or the one of `{"app": ...}`.
fn listed<'a>(reply: &'a Value, item: &str) -> &'a [Value] {
    reply.get(format!("{item}s")).unwrap_or(reply)[item].items()
}

/// The replies write -1 for what they do not know.
pub fn known(value: &Value) -> Option<f64> {
    value.number().filter(|&number| number >= 0.0)
}

impl Recording {
    pub(super) fn add_metrics(&mut self, metrics: &Value) -> Result<(), String> {
        let count = amount(metrics, "activeNodes", MAX_NODES as u64)?.ok_or("`activeNodes` is missing")?;
        let total = |name: &str| amount(metrics, name, 1 << 40).map(Option::unwrap_or_default);
        self.node_count = Some(count as u32);
        self.totals.insert(String::new(), (total("totalMB")?, total("totalVirtualCores")?));
        Ok(())
    }

    pub(super) fn add_rest_nodes(&mut self, reply: &Value) -> Result<(), String> {
        let is_up = |entry: &&Value| entry["state"].word().is_none_or(|state| state == "RUNNING" || state == "NEW");
        let (up, down): (Vec<_>, Vec<_>) = listed(reply, "node").iter().partition(is_up);
        if up.is_empty() {
            return Err("this reply lists no running node".into());
        } else if !down.is_empty() {
            self.note(format!(
                "Left out {} that the reply does not list as running.",
                units::counted(down.len(), "node")
            ));
        }
        for entry in up {
            let id = entry["id"].word().unwrap_or_else(|| format!("node {}", self.hosts.len() + 1));
            let sum = |parts: [&str; 2]| Some(entry[parts[0]].number().unwrap_or(0.0) + entry[parts[1]].number()?);
            let size = |member: &str, parts| {
                let total = quantity(&entry["totalResource"], member).map_err(|why| format!("{id}: {why}"))?;
                Ok::<_, String>(total.or(sum(parts).filter(|sum| (1.0..1e9).contains(sum)).map(|sum| sum as u32)))
            };
            let megabytes = size("memory", ["usedMemoryMB", "availMemoryMB"])?.ok_or(format!("{id} has no memory"))?;
            let vcores = size("vCores", ["usedVirtualCores", "availableVirtualCores"])?;
            if vcores.is_none() {
                self.note("A node whose vcores the reply does not give has 8.");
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

    pub(super) fn add_rest_apps(&mut self, reply: &Value, keys: &Properties) -> Result<(), String> {
        let step = keys.get("yarn.scheduler.minimum-allocation-mb").and_then(|step| step.trim().parse().ok());
        let step = step.filter(|&step: &u32| step > 0).unwrap_or(1024);
        let mut unused = 0;
        for entry in listed(reply, "app") {
            let mut app = self.app_named(entry, ["id", "user", "queue"]);
            let time = |name: &str| {
                known(&entry[name]).filter(|&time| time > 0.0 && time < MAX_MILLIS as f64).map(|time| time as Millis)
            };
            app.at = Span(time("startedTime").ok_or(format!("{} has no `startedTime`", app.name))?);
            if (FIRST_DATE / 10..FIRST_DATE).contains(&app.at.0) {
                return Err(format!("the `startedTime` of {} looks like seconds; it must be milliseconds", app.name));
            }
            app.priority =
                entry["priority"].number().filter(|&priority| priority > 0.0).map(|priority| priority as i32);
            app.label = entry["appNodeLabelExpression"].word().filter(|label| !label.starts_with('<'));
            let elapsed = time("elapsedTime").or(time("finishedTime").map(|end| end.saturating_sub(app.at.0)));
            let run_time = elapsed.unwrap_or(0).min(MAX_SPAN);
            let waited = time("launchTime").map_or(0, |launch| launch.saturating_sub(app.at.0));
            let [memory_seconds, vcore_seconds] = ["memorySeconds", "vcoreSeconds"].map(|name| known(&entry[name]));
            let has_ended = matches!(entry["state"].as_str(), Some("FINISHED" | "FAILED" | "KILLED"));
            match memory_seconds {
                Some(0.0) if has_ended => {
                    unused += 1;
                    continue;
                }
                Some(memory) if memory > 0.0 => {
                    let vcores = vcore_seconds.filter(|&seconds| seconds > 0.0).unwrap_or(memory / f64::from(step));
                    shape(&mut app, run_time.saturating_sub(waited) as f64 / 1000.0, memory, vcores, step.into());
                    self.note("A reply gives no containers, so each application's are estimated: a master, and one wave of equal one-core tasks that add up to its resource-seconds.");
                }
                _ => {
                    app.am.linger = Some(Span(if has_ended { run_time } else { UNKNOWN_RUN_TIME }));
                    self.note(
                        "An application with no recorded use is a master alone, for its run time or else a minute.",
                    );
                }
            }
            if has_ended || memory_seconds > Some(0.0) {
                let [memory_seconds, vcore_seconds] =
                    [memory_seconds, vcore_seconds].map(|it| it.map(|it| it.min(1e18) as u64));
                app.recorded = Some(Recorded { run_time: Span(run_time), memory_seconds, vcore_seconds });
            }
            if entry["state"] == "RUNNING" {
                self.note("An application that was still running ends here when it has done what it had done by then.");
            }
            self.apps.push(app);
        }
        if unused > 0 {
            self.note(format!("Left out {} that ended without using anything.", units::counted(unused, "application")));
        }
        if self.apps.is_empty() { Err("this reply lists no application that ran or waited".into()) } else { Ok(()) }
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
    let master_size = rounded(if has_tasks { mean.min(2048.0) } else { mean });
    let count = (task_seconds / alive - 0.05).ceil().clamp(1.0, 1e6);
    let duration = if has_tasks { task_seconds / count } else { 0.0 };
    app.am = master((master_size as u32, 1));
    app.am.linger = (alive - duration >= 1.0).then(|| Span(millis((alive - duration).round())));
    app.stages.extend(has_tasks.then(|| StageSpec {
        count: count as u32,
        memory: Some(Memory(rounded((memory_seconds - master_size * alive) / task_seconds) as i64)),
        duration: Duration(Some(millis(duration))),
        ..StageSpec::default()
    }));
}

//! What the readers of all traces share: default sizes, the nodes that tasks imply, and the making of an application.

use serde_json::Value;

use super::tasks::Tasks;
use super::{MAX_SPAN, RecordProblem, Recording, RecordingNote, node};
use crate::config::Properties;
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AmSpec, AppSpec, Memory, NodeSpec, Recorded, Span};

const MAX_JOB_MEGABYTES: usize = 128;
/// Roughly, and the same on every platform.
const BYTES_PER_STAGE: usize = 256;
const BYTES_PER_HOST: usize = 24;

/// Megabytes and vcores for whatever a trace gives no size.
pub struct Sizes {
    pub node: (u32, u32),
    pub am: (u32, u32),
    pub task: (u32, u32),
}

impl Sizes {
    pub fn of(keys: &Properties) -> Self {
        let read = |key: &str| keys.get(&format!("yarn.{key}"))?.trim().parse().ok().filter(|&amount: &u32| amount > 0);
        let of_node =
            |own: &str, real: &str| read(&format!("sls.nm.{own}")).or(read(&format!("nodemanager.resource.{real}")));
        Self {
            node: (of_node("memory.mb", "memory-mb").unwrap_or(10_240), of_node("vcores", "cpu-vcores").unwrap_or(10)),
            am: (read("sls.am.container.memory").unwrap_or(1024), read("sls.am.container.vcores").unwrap_or(1)),
            task: (read("sls.container.memory.mb").unwrap_or(1024), read("sls.container.vcores").unwrap_or(1)),
        }
    }

    pub fn node(&self, rack: &str) -> NodeSpec {
        node(rack, self.node.0, self.node.1)
    }
}

pub fn am((megabytes, vcores): (u32, u32)) -> AmSpec {
    AmSpec { memory: Some(Memory(megabytes.into())), vcores: Some(vcores), ..AmSpec::default() }
}

pub fn recorded(start: Millis, end: Option<Millis>) -> Option<Recorded> {
    let run_time = Span(end?.checked_sub(start).filter(|millis| (1..=MAX_SPAN).contains(millis))?);
    Some(Recorded { run_time, memory_seconds: None, vcore_seconds: None })
}

impl Recording {
    pub(super) fn note_node_size(&mut self, sizes: &Sizes) {
        let (megabytes, vcores) = sizes.node;
        self.note(RecordingNote::NodeSizeAssumed { megabytes, vcores });
    }

    /// Takes `/rack/host`, and returns the host.
    pub(super) fn imply_host(&mut self, path: &str, sizes: &Sizes) -> String {
        let (rack, host) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.implied_hosts.contains_key(host) {
            self.implied_hosts.insert(host.into(), sizes.node(rack));
            self.note_node_size(sizes);
        }
        host.into()
    }

    pub(super) fn imply_nodes(&mut self, count: u64, racks: u64, sizes: &Sizes) {
        for index in 0..count {
            self.imply_host(&format!("/rack{}/node{index}", index % racks.clamp(1, count)), sizes);
        }
    }

    pub(super) fn note_execution_type(&mut self, kind: &Value) {
        if kind.word().is_some_and(|kind| kind != "GUARANTEED") {
            self.note(RecordingNote::Opportunistic);
        }
    }

    pub(super) fn app_named(&self, record: &Value, [name, user, queue]: [&str; 3]) -> AppSpec {
        AppSpec {
            name: record[name].word().unwrap_or_else(|| format!("job{}", self.apps.len() + 1)),
            user: record[user].word().unwrap_or_else(|| "default".into()),
            queue: record[queue].word().unwrap_or_else(|| "default".into()),
            ..AppSpec::default()
        }
    }

    /// A few lines can stand for very many tasks.
    fn spend(&mut self, bytes: usize) -> Result<(), RecordProblem> {
        self.bytes_of_jobs = self.bytes_of_jobs.saturating_add(bytes);
        if self.bytes_of_jobs > MAX_JOB_MEGABYTES << 20 {
            return Err(RecordProblem::JobsTooLarge { megabytes: MAX_JOB_MEGABYTES });
        }
        Ok(())
    }

    pub(super) fn with_phases(&mut self, mut app: AppSpec, phases: &[Vec<Tasks>]) -> Result<AppSpec, RecordProblem> {
        self.spend(app.name.len() + app.user.len() + app.queue.len())?;
        for tasks in phases {
            if let Some((stage, factors)) =
                self.stage(tasks).map_err(|why| RecordProblem::Of { name: app.name.clone(), why: Box::new(why) })?
            {
                let hosts: usize = stage.hosts.iter().map(|host| BYTES_PER_HOST + host.len()).sum();
                self.spend(BYTES_PER_STAGE + hosts + 8 * factors.len())?;
                app.stages.push(stage);
                app.duration_factors.push(factors);
            }
        }
        if app.stages.is_empty() && !phases.is_empty() {
            return Err(RecordProblem::NoTasks(app.name));
        } else if app.duration_factors.iter().all(Vec::is_empty) {
            app.duration_factors.clear();
        }
        Ok(app)
    }
}

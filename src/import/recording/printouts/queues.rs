//! `yarn queue -status` and `mapred queue -list`, under the Capacity scheduler.

use indexmap::IndexMap;

use super::super::{RecordProblem, Recording, RecordingNote};
use super::{Located, numbered};
use crate::config::{CAPACITY, MONITOR_SWITCH, rooted_path};
use crate::import::files::ConfigFile;

/// The queue that stands for the siblings that are not shown.
const OTHERS: &str = "others";

#[derive(Default)]
struct Queue {
    line: u32,
    capacity: Option<f64>,
    keys: Vec<(&'static str, String)>,
}

/// Hadoop prints floats such as 30.000002 and .0, with a comma in some locales.
fn percent(text: &str) -> Option<f64> {
    let number: f64 = text.trim().trim_end_matches('%').replace(',', ".").parse().ok()?;
    (0.0..=100.001).contains(&number).then(|| (number * 1000.0).round() / 1000.0)
}

impl Queue {
    fn read(&mut self, name: &str, value: &str) {
        match name {
            "Capacity" => self.capacity = percent(value),
            "Maximum Capacity" | "MaximumCapacity" => {
                self.keys.extend(percent(value).map(|it| ("maximum-capacity", it.to_string())))
            }
            "State" | "Queue State" if !value.eq_ignore_ascii_case("running") => {
                self.keys.push(("state", "STOPPED".into()))
            }
            "Preemption" => self.keys.push(("disable_preemption", (value == "disabled").to_string())),
            "Scheduling Info" => value
                .split(", ")
                .filter_map(|part| part.split_once(": "))
                .for_each(|(name, value)| self.read(name.trim(), value)),
            _ => {}
        }
    }
}

/// By path. `mapred queue -list` shows a child by indenting it.
fn queues_in(text: &str) -> IndexMap<String, Queue> {
    let (mut queues, mut parents) = (IndexMap::<String, Queue>::new(), Vec::<(usize, String)>::new());
    for ((line, trimmed), whole) in numbered(text).zip(text.lines()) {
        match trimmed.split_once(" :").map(|(name, value)| (name.trim(), value.trim())) {
            Some(("Queue Name", name)) => {
                let depth = whole.len() - whole.trim_start().len();
                parents.retain(|(outer, _)| *outer < depth);
                let path = parents
                    .last()
                    .filter(|_| !name.starts_with("root."))
                    .map_or(rooted_path(name), |(_, parent)| format!("{parent}.{name}"));
                parents.push((depth, path.clone()));
                queues.shift_remove(&path);
                queues.insert(path, Queue { line, ..Queue::default() });
            }
            Some(("Queue Path", path)) => {
                queues.pop().into_iter().for_each(|(_, queue)| _ = queues.insert(rooted_path(path), queue))
            }
            Some((name, value)) => queues.last_mut().into_iter().for_each(|(_, queue)| queue.read(name, value)),
            None => {}
        }
    }
    queues
}

impl Recording {
    pub(super) fn add_queue_list(&mut self, file: &str, text: &str) -> Result<(), Located> {
        let (mut keys, mut families) = (Vec::new(), IndexMap::<String, IndexMap<String, Option<f64>>>::new());
        for (path, queue) in queues_in(text).into_iter().filter(|(path, _)| path != "root") {
            let capacity = queue.capacity.ok_or((queue.line, RecordProblem::Missing("Capacity")))?;
            let parts: Vec<_> = path.split('.').take(60).collect();
            for depth in 1..parts.len() {
                let share =
                    families.entry(parts[..depth].join(".")).or_default().entry(parts[depth].into()).or_default();
                *share = (depth + 1 == parts.len()).then_some(capacity).or(*share);
            }
            if queue.keys.contains(&("disable_preemption", "false".into())) {
                self.defaults.push((MONITOR_SWITCH.into(), "true".into()));
            }
            keys.extend(queue.keys.into_iter().map(|(name, value)| (format!("{CAPACITY}{path}.{name}"), value)));
        }
        for (parent, mut children) in families {
            let rest = 100.0 - children.values().flatten().sum::<f64>();
            if rest > 0.05 && children.values().all(Option::is_some) {
                children.entry(OTHERS.into()).or_default();
            }
            let unknown = children.values().filter(|share| share.is_none()).count() as f64;
            for (name, share) in &children {
                let capacity = share.unwrap_or((rest.max(0.0) / unknown * 1000.0).round() / 1000.0);
                if share.is_none() {
                    self.note(RecordingNote::QueueUnlisted { path: format!("{parent}.{name}"), percent: capacity });
                }
                keys.push((format!("{CAPACITY}{parent}.{name}.capacity"), capacity.to_string()));
            }
            keys.push((format!("{CAPACITY}{parent}.queues"), Vec::from_iter(children.into_keys()).join(",")));
        }
        let queues =
            ConfigFile::of_keys(&format!("queues of {file}"), keys.iter().map(|(key, value)| (&**key, &**value)));
        self.queue_file = Some(queues.map_err(|problem| (1, RecordProblem::QueueFile(problem.cause)))?);
        self.note(RecordingNote::LimitsUnlisted);
        Ok(())
    }
}

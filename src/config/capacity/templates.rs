//! The settings of a queue that is made on demand. The parent's templates are laid out as the queue's own keys, which
//! are then read like any other queue's. Models `AutoCreatedQueueTemplate`.

use std::collections::BTreeMap;

use super::amounts::{CapacityUnit, uniform_vector};
use super::auto_creation::{FLEXIBLE, MANAGED_TEMPLATE};
use super::partitions::ConfiguredLabels;
use super::priorities::HIGHEST_PRIORITY;
use super::queues::{Keys, MAX_DEPTH, QueueReader};
use super::{AutoCreation, QueueProblem, QueueSettings, QueueSource};
use crate::config::reader::Reader;
use crate::config::{CAPACITY, Hadoop, Origin, Problem, Problems, Properties, ResourceTypes};
use crate::model::ResourceCalculator;

/// The settings that only a template can give, as a key of the queue's own is ignored.
const ACLS: [&str; 2] = ["acl_submit_applications", "acl_administer_queue"];
/// A flexible leaf's defaults. Quirk: `AbstractLeafQueue.parseAndSetDynamicTemplates` writes these over the leaf's own
/// keys, and such a key still keeps a template from applying.
const LEAF_DEFAULTS: [(&str, &str); 2] = [("user-limit-factor", "-1"), ("maximum-am-resource-percent", "1")];

#[derive(Clone, Debug)]
pub struct Templates {
    /// Every key of the scheduler, and the cap on priorities; none if no queue makes others.
    values: BTreeMap<String, String>,
    resources: ResourceTypes,
    calculator: ResourceCalculator,
    legacy_mode: bool,
    labels: ConfiguredLabels,
    hadoop: Hadoop,
}

/// For each setting of a queue, the key that gives it.
type Sources<'a> = BTreeMap<&'a str, &'a str>;

/// A queue as it was read, with the keys that it was read from and what is wrong with them.
struct ReadQueue<'a> {
    queue: QueueSettings,
    used: Vec<&'a str>,
    problems: Vec<Problem>,
}

impl Templates {
    pub(super) fn read(reader: &mut QueueReader, queues: &[std::sync::Arc<QueueSettings>]) -> Self {
        let makers: Vec<_> = queues.iter().filter(|queue| queue.creation.makes_queues()).collect();
        let keys =
            reader.reader.keys_under(CAPACITY).into_iter().chain([HIGHEST_PRIORITY]).filter(|_| !makers.is_empty());
        let values = keys.filter_map(|key| Some((key.to_owned(), reader.reader.properties.get(key)?))).collect();
        let templates = Self {
            values,
            resources: reader.resources.clone(),
            calculator: reader.calculator,
            legacy_mode: reader.legacy_mode,
            labels: reader.configured_labels.clone(),
            hadoop: reader.reader.properties.hadoop,
        };
        makers.into_iter().for_each(|maker| templates.check(maker, reader.reader));
        templates
    }

    /// Reads a child that stands for all, to find the faults that Hadoop would only run into at a submission.
    fn check(&self, parent: &QueueSettings, reader: &mut Reader) {
        let mut try_child = |parent: &QueueSettings, is_leaf| {
            let ReadQueue { queue, used, problems } = self.read_child(parent, "*", is_leaf);
            for key in used {
                reader.text(key);
            }
            for problem in problems {
                let key = problem.key.clone().unwrap_or_default();
                reader.warn(&key, QueueProblem::InTemplate { parent: parent.path.clone(), problem: Box::new(problem) });
            }
            queue
        };
        try_child(parent, true);
        let levels = if parent.creation.managed.is_none() { parent.creation.max_depth } else { 1 };
        let mut above = parent.clone();
        for _ in 1..levels.min(MAX_DEPTH as i32) {
            above = try_child(&above, false);
            try_child(&above, true);
        }
    }

    /// The settings of a new child of `parent`.
    pub fn child(&self, parent: &QueueSettings, name: &str, is_leaf: bool) -> Result<QueueSettings, Problems> {
        if parent.depth() >= MAX_DEPTH {
            return Err(Origin::default().problem(QueueProblem::ChildTooDeep { limit: MAX_DEPTH }).into());
        }
        let ReadQueue { queue, problems, .. } = self.read_child(parent, name, is_leaf);
        if problems.is_empty() { Ok(queue) } else { Err(Problems(problems)) }
    }

    /// The keys that start with `prefix`, by what follows it.
    fn under(&self, prefix: String) -> impl Iterator<Item = (&str, &str)> {
        let keys = self.values.range(prefix.clone()..).map(|(key, _)| key.as_str());
        keys.map_while(move |key| Some((key.strip_prefix(&prefix)?, key)))
    }

    /// The nearer a template's path is to the parent's, the more the template counts. Templates for leaves or for
    /// parents count more than templates for both.
    fn flexible_sources(&self, parent: &QueueSettings, is_leaf: bool) -> Sources<'_> {
        let depth = parent.creation.max_depth.max(0) as usize;
        let parts: Vec<_> = parent.path.split('.').collect();
        let mut sources = Sources::new();
        for kind in ["template", if is_leaf { "leaf-template" } else { "parent-template" }] {
            for stars in (0..=depth.min(parent.depth())).rev() {
                let path = parts[..parts.len() - stars].join(".") + &".*".repeat(stars);
                sources.extend(self.under(Keys(&path).of(&format!("{FLEXIBLE}.{kind}."))));
            }
        }
        sources
    }

    fn read_child(&self, parent: &QueueSettings, name: &str, is_leaf: bool) -> ReadQueue<'_> {
        let path = format!("{}.{name}", parent.path);
        let (keys, is_managed) = (Keys(&path), parent.creation.managed.is_some());
        let own: Vec<_> = self.under(keys.of("")).filter(|(setting, _)| !ACLS.contains(setting)).collect();
        let template = if is_managed { MANAGED_TEMPLATE.into() } else { format!("{FLEXIBLE}.template") };
        let template = format!("{}.{template}", parent.path);
        let mut properties = Properties::default();
        properties.hadoop = self.hadoop;
        let mut sources = if is_managed { Sources::new() } else { self.flexible_sources(parent, is_leaf) };
        sources.extend(own.iter().copied());
        if is_managed {
            sources.extend(self.under(Keys(&template).of("")));
        } else {
            for (setting, value) in LEAF_DEFAULTS.into_iter().filter(|_| is_leaf) {
                properties.set(&keys.of(setting), value, Origin::default());
                sources.retain(|other, _| *other != setting || own.iter().all(|(own, _)| *own != setting));
            }
        }
        let (queue_keys, past_them) = (format!("{CAPACITY}root."), format!("{CAPACITY}root/"));
        for (key, value) in self.values.range(..queue_keys).chain(self.values.range(past_them..)) {
            properties.set(key, value, Origin::default());
        }
        sources
            .iter()
            .for_each(|(setting, &key)| properties.set(&keys.of(setting), &self.values[key], Origin::default()));
        let mut reader = Reader::new(&properties);
        let labels =
            Some(self.labels.of(&template)).filter(|labels| labels.len() > 1).unwrap_or_else(|| self.labels.of(&path));
        let Self { ref resources, calculator, legacy_mode, labels: ref configured_labels, .. } = *self;
        let mut queues = QueueReader { reader: &mut reader, resources, calculator, legacy_mode, configured_labels };
        let mut partitions = queues.partitions(keys, labels, Some(parent));
        for partition in partitions.iter_mut().filter(|partition| partition.vector.is_none()) {
            if is_managed {
                partition.vector = Some(uniform_vector(CapacityUnit::Percent, 0.0));
            } else {
                partition.weight = Some(1.0);
                partition.vector = Some(uniform_vector(CapacityUnit::Weight, 1.0));
                partition.max_vector = uniform_vector(CapacityUnit::Percent, 100.0);
            }
        }
        let queue = QueueSettings {
            source: if is_managed { QueueSource::Managed } else { QueueSource::Flexible },
            creation: if is_leaf {
                let is_kept_idle = queues.is_kept_idle(keys);
                AutoCreation { max_depth: parent.creation.max_depth, is_kept_idle, ..AutoCreation::default() }
            } else {
                queues.creation(keys, true)
            },
            ..queues.queue(path.as_str().into(), Some(parent), partitions, is_leaf)
        };
        queues.check_sizes(&queue, Some(parent), &[]);
        let used =
            sources.iter().filter(|(setting, _)| reader.has_used(&keys.of(setting))).map(|(_, &key)| key).collect();
        let source_of = |key: &str| Some(sources.get(key.strip_prefix(&keys.of(""))?)?.to_string());
        let trace =
            |problem: Problem| Problem { key: problem.key.as_deref().and_then(source_of).or(problem.key), ..problem };
        ReadQueue { queue, used, problems: reader.errors.into_iter().map(trace).collect() }
    }
}

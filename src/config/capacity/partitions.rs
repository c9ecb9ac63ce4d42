//! What a queue is given of each partition of the cluster, and which node labels it may use. Models
//! `ConfiguredNodeLabels` and `QueueNodeLabelsSettings`.

use std::collections::{BTreeMap, BTreeSet};

use super::amounts::{self, CapacityUnit, CapacityVector, uniform_vector};
use super::queues::{Keys, QueueReader};
use super::{QueueProblem, QueueSettings, global};
use crate::config::reader::{self, Reader};
use crate::config::{CAPACITY, Change, Expected};
use crate::model::{Resource, Text};

const LABELS: &str = "accessible-node-labels";
const MAX_WEIGHT: f32 = 10_000.0;

/// A queue's settings for the nodes of one label. Each capacity is kept in all the forms in which Hadoop reads it.
#[derive(Clone, Debug)]
pub struct PartitionSettings {
    /// Empty for the nodes without a label.
    pub label: Text,
    /// `capacity` and `maximum-capacity` as the file has them.
    pub written: [Option<Text>; 2],
    /// Fractions of the parent's guarantee and of the parent's maximum, if given as percentages.
    pub capacity: f32,
    pub max_capacity: f32,
    pub weight: Option<f32>,
    /// Whether the capacity is given as absolute resources.
    pub is_absolute: bool,
    /// Zero unless given as absolute resources.
    pub min_size: Resource,
    pub max_size: Resource,
    /// These two count when the legacy queue mode is off.
    pub vector: Option<CapacityVector>,
    pub max_vector: CapacityVector,
    pub max_am_percent: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueueLabels {
    /// `None` for `*`.
    pub accessible: Option<BTreeSet<String>>,
    /// The label of requests that name none.
    pub default: Option<String>,
}

impl QueueLabels {
    /// The labels of a queue that knows nothing of labels.
    pub const NONE: &Self = &Self { accessible: Some(BTreeSet::new()), default: None };

    pub fn allows(&self, label: &str) -> bool {
        label.is_empty() || self.accessible.as_ref().is_none_or(|labels| labels.contains(label))
    }
}

impl PartitionSettings {
    /// A plain percentage, as the scheduler gives to the queues that it manages.
    pub fn percentage(label: Text, capacity: f32, max_capacity: f32) -> Self {
        Self {
            label,
            written: [None, None],
            capacity,
            max_capacity,
            weight: None,
            is_absolute: false,
            min_size: Resource::ZERO,
            max_size: Resource::ZERO,
            vector: Some(uniform_vector(CapacityUnit::Percent, capacity * 100.0)),
            max_vector: uniform_vector(CapacityUnit::Percent, max_capacity * 100.0),
            max_am_percent: 0.0,
        }
    }
}

/// The labels that keys mention, by the path before `accessible-node-labels`. Root has them all.
#[derive(Clone, Debug, Default)]
pub(super) struct ConfiguredLabels(BTreeMap<String, BTreeSet<Text>>);

impl ConfiguredLabels {
    pub fn read(reader: &mut Reader) -> Self {
        let mut labels = BTreeMap::<String, BTreeSet<Text>>::new();
        for key in reader.keys_under(CAPACITY) {
            let Some((path, rest)) = key[CAPACITY.len()..].split_once(&format!(".{LABELS}.")) else { continue };
            match rest.split_once('.') {
                Some((label, _)) => {
                    for path in [path].into_iter().chain(reader.has(Change::RootHasEveryLabel).then_some("root")) {
                        labels.entry(path.into()).or_default().insert(label.into());
                    }
                }
                None => reader.refuse(key, QueueProblem::LabelWithoutSetting(rest.into())),
            }
        }
        Self(labels)
    }

    /// The unlabelled partition comes first.
    pub fn of(&self, path: &str) -> Vec<Text> {
        let labels = self.0.get(path).into_iter().flatten().filter(|label| !label.is_empty());
        std::iter::once("".into()).chain(labels.cloned()).collect()
    }
}

impl Keys<'_> {
    pub fn labelled(self, label: &str, setting: &str) -> String {
        if label.is_empty() { self.of(setting) } else { self.of(&format!("{LABELS}.{label}.{setting}")) }
    }
}

impl QueueReader<'_, '_> {
    pub fn labels(&mut self, keys: Keys, parent: Option<&QueueSettings>, is_leaf: bool) -> QueueLabels {
        let (key, default_key) = (keys.of(LABELS), keys.of("default-node-label-expression"));
        let listed: Option<BTreeSet<_>> = self.reader.text(&key).map(|text| {
            text.split(',').map(reader::trim).filter(|label| !label.is_empty()).map(str::to_owned).collect()
        });
        let mut default = self.reader.text(&default_key).map(|text| reader::trim(&text).to_owned());
        let Some(QueueSettings { labels: inherited, path: parent, .. }) = parent else {
            if listed.is_some_and(|labels| !labels.contains("*")) {
                self.reader.warn(&key, QueueProblem::LabelsOfRoot);
            }
            return QueueLabels { accessible: None, default };
        };
        let beyond: Vec<_> = listed.iter().flatten().filter(|label| !inherited.allows(label)).cloned().collect();
        if !beyond.is_empty() {
            self.reader.refuse(&key, QueueProblem::LabelsBeyondParent { parent: parent.clone(), labels: beyond });
        }
        let accessible = match listed {
            Some(labels) => (!labels.contains("*")).then_some(labels),
            None => inherited.accessible.clone(),
        };
        if accessible == inherited.accessible {
            default = default.or_else(|| inherited.default.clone());
        }
        let labels = QueueLabels { accessible, default };
        let mut wanted = labels.default.iter().flat_map(|expression| expression.split("&&")).map(reader::trim);
        if let Some(label) = wanted.find(|label| is_leaf && !labels.allows(label)) {
            let key = if self.reader.properties.contains(&default_key) { default_key } else { key };
            self.reader.refuse(&key, QueueProblem::DefaultLabelClosed { path: keys.0.into(), label: label.into() });
        }
        labels
    }

    pub fn partitions(
        &mut self,
        keys: Keys,
        labels: Vec<Text>,
        parent: Option<&QueueSettings>,
    ) -> Vec<PartitionSettings> {
        let read = |label| {
            let mut partition = self.partition(keys, label, parent.is_none());
            // A queue with absolute resources and no maximum takes its parent's.
            if partition.max_size == Resource::ZERO && partition.min_size != Resource::ZERO {
                partition.max_size =
                    parent.and_then(|it| it.partition(&partition.label)).map_or(Resource::ZERO, |it| it.max_size);
            }
            partition
        };
        let partitions: Vec<_> = labels.into_iter().map(read).collect();
        let odd = partitions.iter().find(|partition| partition.is_absolute != partitions[0].is_absolute);
        if let Some(odd) = odd.filter(|_| self.legacy_mode && parent.is_some()) {
            let label = if odd.is_absolute { &*odd.label } else { "" };
            let message = QueueProblem::LabelsMixKinds { path: keys.0.into(), label: odd.label.clone() };
            self.reader.refuse(&keys.labelled(label, "capacity"), message);
        }
        partitions
    }

    pub fn partition(&mut self, keys: Keys, label: Text, is_root: bool) -> PartitionSettings {
        let (key, max_key) = (keys.labelled(&label, "capacity"), keys.labelled(&label, "maximum-capacity"));
        let written = [&key, &max_key].map(|key| self.reader.text(key).map(Text::from));
        let [text, max_text] = [0, 1].map(|index| written[index].as_deref().unwrap_or_default());
        for (key, text) in [(&key, text), (&max_key, max_text)] {
            let needs_weights = text.ends_with('w') || (amounts::is_bracketed(text) && !amounts::is_size(text));
            if needs_weights && !is_root && !self.reader.has(Change::QueueWeights) {
                self.reader.refuse_without(Change::QueueWeights, key);
            }
        }
        let is_plain = |text: &str| !text.is_empty() && !text.ends_with('w') && !amounts::is_bracketed(text);
        let capacity = match is_root {
            true => 100.0,
            false => is_plain(text).then(|| self.percent(&key)).flatten().unwrap_or(0.0),
        };
        let max_capacity = match label.is_empty() {
            true if !amounts::is_bracketed(max_text) => self.reader.float(&max_key).filter(|&percent| percent != -1.0),
            false if !is_root && is_plain(max_text) => self.percent(&max_key),
            _ => None,
        };
        let (min_size, vector) = self.amounts(&key, text);
        let (max_size, max_vector) = self.amounts(&max_key, max_text);
        let (vector, max_vector) = if is_root { (None, None) } else { (vector, max_vector) };
        if !self.legacy_mode && vector.is_some() && max_vector.iter().flatten().any(|it| it.0 == CapacityUnit::Weight) {
            self.reader.refuse(&max_key, QueueProblem::WeightAsMaximum);
        }
        let types = self.resources.names.len();
        let same_weight =
            |vector: &CapacityVector| vector[..types].iter().all(|&it| it == (CapacityUnit::Weight, vector[0].1));
        let fraction = "maximum-am-resource-percent";
        let fractions = [global(fraction), keys.of(fraction), keys.labelled(&label, fraction)];
        PartitionSettings {
            capacity: capacity / 100.0,
            max_capacity: max_capacity.unwrap_or(100.0) / 100.0,
            weight: self.weight(&key, text).or(vector.filter(same_weight).map(|vector| vector[0].1 as f32)),
            is_absolute: amounts::is_size(text),
            min_size,
            max_size,
            vector,
            max_vector: max_vector.unwrap_or(uniform_vector(CapacityUnit::Absolute, 0.0)),
            max_am_percent: fractions.iter().fold(0.1, |default, key| self.reader.float(key).unwrap_or(default)),
            written,
            label,
        }
    }

    fn percent(&mut self, key: &str) -> Option<f32> {
        let expected = Expected::Capacity;
        let expected = if key.ends_with(".capacity") { expected } else { Expected::Percentage };
        self.reader.parsed(key, expected, |text| reader::float(text).filter(|percent| (0.0..=100.0).contains(percent)))
    }

    fn weight(&mut self, key: &str, text: &str) -> Option<f32> {
        let (number, _) = text.split_once('w').filter(|_| text.ends_with('w'))?;
        let weight = reader::float(reader::trim(number)).filter(|&it| it == -1.0 || (0.0..=MAX_WEIGHT).contains(&it));
        if weight.is_none() {
            self.reader.refuse(key, QueueProblem::BadWeight { text: text.into(), limit: MAX_WEIGHT });
        }
        weight.filter(|&weight| weight >= 0.0)
    }

    fn amounts(&mut self, key: &str, text: &str) -> (Resource, Option<CapacityVector>) {
        for name in amounts::unknown_types(text, self.resources) {
            self.reader.warn(key, QueueProblem::UnknownResourceType(name));
        }
        let both =
            amounts::size(text, self.resources).and_then(|size| Ok((size, amounts::vector(text, self.resources)?)));
        if self.legacy_mode
            && amounts::is_bracketed(text)
            && both.as_ref().is_ok_and(|(size, _)| *size == Resource::ZERO)
        {
            let message = QueueProblem::VectorInLegacyMode;
            if text.contains(['%', 'w']) {
                self.reader.warn(key, message);
            }
        }
        both.map_err(|why| self.reader.refuse(key, why)).unwrap_or_default()
    }
}

//! The legacy queue mode's rules for the children of one parent: one kind of capacity, and the right total.

use super::queues::{Keys, QueueReader};
use super::{PartitionSettings, QueueSettings};
use crate::model::units;

/// How far the children's capacities may be from adding up to the whole.
const SUM_TOLERANCE: f32 = 0.0005;

/// The kinds of capacity that some queues use.
#[derive(Clone, Copy, Default)]
struct Modes {
    percent: bool,
    weight: bool,
    absolute: bool,
}

impl Modes {
    /// Only the labels that `parent` has settings for count. Quirk: absolute resources hide earlier percentages.
    fn of<'a>(queues: impl IntoIterator<Item = &'a QueueSettings>, parent: &QueueSettings) -> Self {
        let partitions = queues.into_iter().flat_map(|queue| &queue.partitions);
        partitions.filter(|it| parent.partition(&it.label).is_some()).fold(Self::default(), |modes, it| Self {
            percent: (modes.percent || it.capacity > 0.0) && !it.is_absolute,
            weight: modes.weight || it.weight.is_some(),
            absolute: modes.absolute || it.is_absolute,
        })
    }

    fn is_mixed(self) -> bool {
        u8::from(self.percent) + u8::from(self.weight) + u8::from(self.absolute) > 1
    }

    fn is_absolute(self) -> bool {
        self.absolute && !self.weight
    }

    fn is_percent(self) -> bool {
        !self.absolute && !self.weight
    }
}

pub(super) fn of_label(partition: &PartitionSettings) -> String {
    if partition.label.is_empty() { String::new() } else { format!(" for the label `{}`", partition.label) }
}

/// Each capacity that the queues set, as written.
fn written(queues: &[&QueueSettings]) -> String {
    let each = queues.iter().flat_map(|queue| {
        queue
            .partitions
            .iter()
            .filter_map(|it| Some(format!("{} {}{}", queue.name(), it.written[0].as_ref()?, of_label(it))))
    });
    each.collect::<Vec<_>>().join(", ")
}

impl QueueReader<'_, '_> {
    pub fn check_siblings(&mut self, parent: &QueueSettings, children: &[&QueueSettings]) {
        let (path, key) = (&parent.path, Keys(&parent.path).of("queues"));
        let may_be_zero = self.reader.flag(&Keys(path).of("allow-zero-capacity-sum")).unwrap_or(false);
        let (own, theirs, is_root) =
            (Modes::of([parent], parent), Modes::of(children.iter().copied(), parent), parent.depth() == 0);
        let way_out = "use one kind, or set legacy-queue-mode.enabled to false";
        let faults: Vec<_> = if !self.legacy_mode {
            return;
        } else if theirs.is_mixed() {
            vec![format!(
                "{path}'s children mix percentages, weights or absolute resources ({}); {way_out}",
                written(children)
            )]
        } else if own.is_mixed() && !is_root {
            vec![format!("{path} mixes percentages, weights or absolute resources ({}); {way_out}", written(&[parent]))]
        } else if own.is_absolute() != theirs.is_absolute() && !is_root {
            vec![format!("either {path} and its children all have absolute resources, or none of them; {way_out}")]
        } else {
            let is_strict = own.is_percent() && !may_be_zero;
            let fault = |partition| check_sum(parent, partition, children, is_strict).filter(|_| theirs.is_percent());
            let strays = children.iter().flat_map(|child| child.partitions.iter().map(move |it| (child, it)));
            let strays = strays.filter(|(_, it)| it.is_absolute && parent.partition(&it.label).is_none());
            let stray = |(child, it): (&&QueueSettings, _)| {
                format!("{} has absolute resources{}, and {path} has none", child.path, of_label(it))
            };
            parent.partitions.iter().filter_map(fault).chain(strays.map(stray)).collect()
        };
        faults.into_iter().for_each(|fault| self.reader.refuse(&key, fault));
    }
}

/// Percentages add up to 100 or to 0; if `is_strict`, to 0 exactly when the parent has none.
fn check_sum(
    parent: &QueueSettings,
    own: &PartitionSettings,
    children: &[&QueueSettings],
    is_strict: bool,
) -> Option<String> {
    let share = |child: &QueueSettings| child.partition(&own.label).map_or(0.0, |it| it.capacity);
    let sum: f32 = children.iter().map(|child| share(child)).sum();
    let parts: Vec<_> =
        children.iter().map(|child| format!("{} {}", child.name(), units::percent(share(child)))).collect();
    let (path, parts, label) = (&parent.path, parts.join(" + "), of_label(own));
    if (1.0 - sum).abs() <= SUM_TOLERANCE {
        (own.capacity <= 0.0 && is_strict)
            .then(|| format!("{path} has no capacity{label}, so its children can have none: {parts}"))
    } else if sum > SUM_TOLERANCE || (own.capacity > SUM_TOLERANCE && is_strict) {
        let sum = (f64::from(sum) * 1e4).round() / 100.0;
        Some(format!("the capacities of {path}'s children{label} add up to {sum}%, not 100%: {parts}"))
    } else {
        None
    }
}

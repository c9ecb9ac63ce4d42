//! Parents under which queues are made on demand, in either of Hadoop's two ways, and reservable queues. Models the
//! settings of `ParentQueue`, `ManagedParentQueue` and `PlanQueue`.

use super::queues::{Keys, QueueReader};
use super::{LeafSettings, PartitionSettings, QueueProblem, QueueSettings, global};
use crate::config::{Change, Expected};
use crate::model::{Resource, Text};

pub(super) const FLEXIBLE: &str = "auto-queue-creation-v2";
pub(super) const MANAGED_TEMPLATE: &str = "leaf-queue-template";
const MANAGED: &str = "auto-create-child-queue";
const DEFAULT_MAX_QUEUES: i32 = 1000;

/// What brought a queue about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueueSource {
    Listed,
    /// A submission under `auto-queue-creation-v2`.
    Flexible,
    /// A submission under `auto-create-child-queue`.
    Managed,
    /// A reservable queue, which has a default leaf and a leaf for each reservation.
    Reservation,
}

/// The children that a queue gets without listing them.
#[derive(Clone, Debug, Default)]
pub struct AutoCreation {
    /// For a queue that creates children the flexible way: how many it may have, listed children included.
    pub flexible: Option<i32>,
    /// How many levels may be made below the queue that way, and how many a template's path may leave open.
    pub max_depth: i32,
    pub managed: Option<ManagedCreation>,
    pub is_reservable: bool,
    /// Whether the queue stays although it is idle, if it was itself made on demand.
    pub is_kept_idle: bool,
}

#[derive(Clone, Debug)]
pub struct ManagedCreation {
    pub max_queues: i32,
    /// Whether a leaf that the parent's guarantee does not cover is refused, instead of being given none.
    pub fails_when_full: bool,
    pub template: Vec<PartitionSettings>,
}

impl AutoCreation {
    pub fn makes_queues(&self) -> bool {
        self.flexible.is_some() || self.managed.is_some()
    }
}

impl QueueReader<'_, '_> {
    /// A parent that was itself created always creates.
    pub fn creation(&mut self, keys: Keys, is_created: bool) -> AutoCreation {
        let mut is_on = |setting: &str| self.reader.flag(&keys.of(setting)) == Some(true);
        let is_flexible = is_on(&format!("{FLEXIBLE}.enabled")) || is_created;
        let (is_managed, is_reservable) = (is_on(&format!("{MANAGED}.enabled")), is_on("reservable"));
        let depth = format!("{FLEXIBLE}.maximum-queue-depth");
        let max_depth = [global(&depth), keys.of(&depth)].iter().fold(2, |it, key| self.reader.int(key).unwrap_or(it));
        let max_queues = keys.of(&format!("{FLEXIBLE}.max-queues"));
        let flexible = is_flexible.then(|| self.reader.int(&max_queues).unwrap_or(DEFAULT_MAX_QUEUES));
        AutoCreation {
            flexible,
            max_depth,
            managed: (is_managed && !is_created).then(|| self.managed(keys)),
            is_reservable,
            is_kept_idle: self.is_kept_idle(keys),
        }
    }

    pub fn is_kept_idle(&mut self, keys: Keys) -> bool {
        self.reader.flag(&keys.of(&format!("{FLEXIBLE}.queue-auto-removal.enable"))) == Some(false)
    }

    fn managed(&mut self, keys: Keys) -> ManagedCreation {
        let key = |setting: &str| keys.of(&format!("{MANAGED}.{setting}"));
        let expected = Expected::ManagementPolicy;
        let is_usual = |class: &str| class.ends_with(".queuemanagement.GuaranteedOrZeroCapacityOverTimePolicy");
        self.reader.parsed(&key("management-policy"), expected, |class| is_usual(class).then_some(()));
        let path = format!("{}.{MANAGED_TEMPLATE}", keys.0);
        let labels = self.configured_labels.of(&path);
        ManagedCreation {
            max_queues: self.reader.int(&key("max-queues")).unwrap_or(DEFAULT_MAX_QUEUES),
            fails_when_full: self.reader.flag(&key("fail-on-exceeding-parent-capacity")).unwrap_or(false),
            template: labels.into_iter().map(|label| self.partition(Keys(&path), label, false)).collect(),
        }
    }

    pub fn check_creation(&mut self, queue: &QueueSettings, lists_children: bool) {
        let (path, creation) = (&queue.path, &queue.creation);
        if creation.is_reservable && (lists_children || creation.makes_queues()) {
            self.reader.refuse(&Keys(path).of("reservable"), QueueProblem::ReservableParent(path.clone()));
        }
        let is_plain = |part: &PartitionSettings| (part.capacity > 0.0) == part.label.is_empty();
        if creation.is_reservable
            && !self.reader.has(Change::ReservableAnyCapacity)
            && !queue.partitions.iter().all(is_plain)
        {
            let why = QueueProblem::ReservableNeedsPercentage(self.reader.properties.hadoop.release);
            self.reader.refuse(&Keys(path).of("reservable"), why);
        }
        let template_path = format!("{path}.{MANAGED_TEMPLATE}");
        for template in creation.managed.iter().flat_map(|managed| &managed.template) {
            let (label, key) = (&template.label, Keys(&template_path).labelled(&template.label, "capacity"));
            let takes_sizes = self.reader.has(Change::AbsoluteTemplates);
            if takes_sizes && template.min_size != Resource::ZERO && !queue.is_absolute(self.legacy_mode) {
                self.reader.refuse(&key, QueueProblem::AbsoluteTemplate(path.clone()));
            }
            if !queue.labels.allows(label) {
                self.reader
                    .refuse(&key, QueueProblem::TemplateLabelClosed { path: path.clone(), label: label.clone() });
            } else if queue.labels.accessible.is_none() && queue.partition(label).is_none() {
                self.reader.refuse(
                    &key,
                    QueueProblem::TemplateLabelWithoutCapacity { path: path.clone(), label: label.clone() },
                );
            }
        }
    }

    /// The leaf that takes a reservable queue's applications when they name no reservation.
    pub fn reservation_leaf(&mut self, plan: &mut QueueSettings) -> QueueSettings {
        for partition in &mut plan.partitions {
            let PartitionSettings { vector, max_vector, .. } =
                PartitionSettings::percentage(Text::default(), partition.capacity, partition.max_capacity);
            partition.vector = vector;
            partition.max_vector = max_vector;
        }
        let path = format!("{}.{}-default", plan.path, plan.name());
        // Quirk: `PlanQueue.initializeDefaultInternalQueue` makes a leaf whose limit on masters is zero, so the leaf
        // runs one application at a time; yet preemption spares masters up to its whole guarantee.
        let partitions = vec![PartitionSettings::percentage(Text::default(), 1.0, 1.0)];
        let mut queue = self.queue(path.into(), Some(plan), partitions, true);
        let (min_user_limit_percent, user_limit_factor) = self.user_limits(Keys(&plan.path));
        queue.leaf = queue.leaf.map(|leaf| LeafSettings {
            min_user_limit_percent,
            user_limit_factor,
            max_am_percent: 1.0,
            ..leaf
        });
        QueueSettings { source: QueueSource::Reservation, ..queue }
    }
}

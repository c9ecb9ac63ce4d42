//! Problems with `capacity-scheduler.xml`.

use std::fmt;

use crate::config::{
    CAPACITY, JsonRuleProblem, MAPPING_RULE_JSON, MappingProblem, NamedSize, PriorityAclProblem, QueueProblem,
    ShareProblem, TargetProblem, WrittenCapacity,
};
use crate::model::units;

const WAY_OUT: &str = "use one kind, or set legacy-queue-mode.enabled to false";

impl fmt::Display for QueueProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NeedsDominantCalculator => {
                write!(f, "extra resource types need {CAPACITY}resource-calculator to be DominantResourceCalculator")
            }
            Self::NoUnlimitedFactor(release) => {
                write!(
                    f,
                    "in Hadoop {} a factor of -1 does not mean unlimited, and leaves users next to nothing",
                    release.version()
                )
            }
            Self::OneSchedulingThread => write!(f, "one scheduling thread is modelled, however many are set"),
            Self::SortingPolicyWithoutClass(name) => {
                write!(f, "`{name}` has no class; set {CAPACITY}multi-node-sorting.policy.{name}.class")
            }
            Self::UnknownSortingPolicy(class) => {
                write!(f, "`{class}` is not ResourceUsageMultiNodeLookupPolicy, the only policy that is modelled")
            }
            Self::DefaultLifetimeOverMaximum { default, maximum } => {
                write!(f, "the default lifetime of {default} s is over the maximum of {maximum} s")
            }
            Self::BadParallelApps(text) => write!(f, "`{text}` is not a whole number (spaces count here)"),
            Self::NoQueues => write!(f, "root lists no queues; it needs at least one, such as `default`"),
            Self::ListedTwice(name) => write!(f, "`{name}` is listed twice"),
            Self::DotInName(name) => write!(f, "`{name}` has a dot in it; list each level under its own parent"),
            Self::TooManyQueues { limit } => write!(f, "over the limit of {limit} queues"),
            Self::TooDeep { limit } => write!(f, "queues nest deeper than the limit of {limit}"),
            Self::RunningUnderStopped => write!(f, "a queue cannot be RUNNING while its parent is STOPPED"),
            Self::UnknownState(other) => write!(f, "`{other}` is not RUNNING or STOPPED (spaces count here)"),
            Self::AboveClusterAllocation(cluster) => {
                let cluster = units::size(*cluster, &["memory-mb", "vcores"]);
                write!(f, "larger than the cluster's largest container ({cluster})")
            }
            Self::UserWeightOutOfRange { weight, heaviest } => {
                write!(f, "{weight} is not between 0 and {heaviest}, which is 100 / minimum-user-limit-percent")
            }
            Self::NotAWholeAmount { value, name } => {
                write!(f, "`{value}` is not a whole amount of {name} (spaces count here)")
            }
            Self::NotAnAmount { value, name } => write!(f, "`{value}` is not an amount of {name}"),
            Self::UnknownResourceType(name) => write!(f, "`{name}` is not a resource type, so Hadoop ignores it"),
            Self::BadWeight { text, limit } => write!(f, "`{text}` is not a weight from 0w to {limit}w"),
            Self::WeightAsMaximum => write!(f, "a maximum cannot be a weight"),
            Self::VectorInLegacyMode => {
                write!(
                    f,
                    "this counts as no amount; percentages and weights in brackets need legacy-queue-mode.enabled to be false"
                )
            }
            Self::LabelWithoutSetting(label) => {
                write!(f, "a setting must follow the label, as in `accessible-node-labels.{label}.capacity`")
            }
            Self::LabelsOfRoot => write!(f, "root may use every label, so Hadoop ignores this"),
            Self::LabelsBeyondParent { parent, labels } => {
                let labels = labels.join(",");
                write!(f, "its parent, {parent}, may not use `{labels}`")
            }
            Self::DefaultLabelClosed { path, label } => {
                write!(f, "the default label of {path} is `{label}`, which is not in its accessible-node-labels")
            }
            Self::LabelsMixKinds { path, label } => {
                write!(f, "{path} must use absolute resources for all its labels or for none, and `{label}` differs")
            }
            Self::PriorityAcl { group, why } => write!(f, "in `[{group}]`, {why}"),
            Self::ReservableNeedsPercentage(release) => {
                write!(
                    f,
                    "in Hadoop {} a reservable queue needs a percentage above 0, and none for labels",
                    release.version()
                )
            }
            Self::ReservableParent(path) => write!(f, "only a leaf can be reservable, and {path} is a parent"),
            Self::AbsoluteTemplate(path) => {
                write!(f, "a template can have absolute resources only if {path} has them too")
            }
            Self::TemplateLabelClosed { path, label } => {
                write!(f, "`{label}` is not among the accessible-node-labels of {path}")
            }
            Self::TemplateLabelWithoutCapacity { path, label } => {
                write!(f, "{path} has no capacity for the label `{label}` to hand on")
            }
            Self::ChildTooDeep { limit } => write!(f, "queues would nest deeper than the limit of {limit}"),
            Self::InTemplate { parent, problem } => {
                write!(f, "no queue can be created under {parent}: {}", problem.message())
            }
            Self::AmPercentOutOfRange(part) => {
                write!(f, "despite its name this is a fraction, so {part} means {}", units::percent(*part))
            }
            Self::UserLimitFactorNotPositive(factor) => {
                write!(f, "{factor} leaves a user no share of the queue; it is -1 that lifts the limit")
            }
            Self::UserLimitPercentOutOfRange(percent) => write!(f, "{percent} is not a percentage from 0 to 100"),
            Self::NegativeWeight => write!(f, "a negative weight counts as none"),
            Self::MaximumBelowGuarantee { path, maximum, guarantee } => {
                let maximum = units::percent(*maximum);
                let guarantee = units::percent(*guarantee);
                write!(f, "{path} may use {maximum} of the cluster, less than its guarantee of {guarantee}")
            }
        }
    }
}

impl fmt::Display for ShareProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ChildrenMixKinds { path, written } => {
                let written = capacities(written);
                write!(f, "{path}'s children mix percentages, weights or absolute resources ({written}); {WAY_OUT}")
            }
            Self::MixesKinds { path, written } => {
                let written = capacities(written);
                write!(f, "{path} mixes percentages, weights or absolute resources ({written}); {WAY_OUT}")
            }
            Self::AbsoluteOnOneLevel { path } => {
                write!(f, "either {path} and its children all have absolute resources, or none of them; {WAY_OUT}")
            }
            Self::AbsoluteOnlyInChild { path, child, label } => {
                let label = of_label(label);
                write!(f, "{child} has absolute resources{label}, and {path} has none")
            }
            Self::ParentWithoutCapacity { path, label, parts } => {
                let label = of_label(label);
                let parts = sum_of(parts);
                write!(f, "{path} has no capacity{label}, so its children can have none: {parts}")
            }
            Self::WrongSum { path, label, sum, parts } => {
                let label = of_label(label);
                let sum = (f64::from(*sum) * 1e4).round() / 100.0;
                let parts = sum_of(parts);
                write!(f, "the capacities of {path}'s children{label} add up to {sum}%, not 100%: {parts}")
            }
            Self::AboveParentMaximum { path, max, ceiling } => {
                write!(f, "{path} may have {max}, more than its parent's maximum of {ceiling}")
            }
            Self::AboveOwnMaximum { path, min, max } => {
                write!(f, "{path} is guaranteed {min}, more than its maximum of {max}")
            }
            Self::ChildrenAboveParent { path, label, sum, whole } => {
                let label = of_label(label);
                write!(f, "{path}'s children are guaranteed {sum}{label}, more than its own {whole}")
            }
        }
    }
}

impl fmt::Display for PriorityAclProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotAWholeNumber(value) => write!(f, "`{value}` is not a whole number"),
            Self::UnknownField(field) => write!(f, "`{field}` is not user, group, max_priority or default_priority"),
            Self::NobodyNamed => write!(f, "no user or group is named"),
            Self::NoMaximum => write!(f, "max_priority is missing"),
        }
    }
}

impl fmt::Display for MappingProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownFormat(other) => write!(f, "`{other}` is not `legacy` or `json` (spaces count here)"),
            Self::UnknownEngine(other) => write!(f, "`{other}` is not modelled; use `user-group` or `app-name`"),
            Self::EngineTwice => write!(f, "a rule is listed twice"),
            Self::BadUserRule(text) => write!(f, "`{text}` is not `u:USER:QUEUE` or `g:GROUP:QUEUE`"),
            Self::BadNameRule(text) => write!(f, "`{text}` is not `NAME:QUEUE`"),
            Self::FileNotRead => write!(f, "no other file is read here; put its text in {MAPPING_RULE_JSON}"),
            Self::Json(error) => write!(f, "{error} of the value"),
            Self::JsonRule { number, why } => write!(f, "rule {number} {why}"),
            Self::Target { number, target, why } => write!(f, "rule {number} places in `{target}`, but {why}"),
        }
    }
}

impl fmt::Display for JsonRuleProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::EmptyMatches => write!(f, "has an empty `matches`"),
            Self::AnyGroup => write!(f, "matches the group `*`, which only a user rule can"),
            Self::NoValue => write!(f, "needs a `value`"),
            Self::NoCustomPlacement => write!(f, "needs a `customPlacement`"),
        }
    }
}

impl fmt::Display for TargetProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownOrAmbiguous(target) => write!(f, "`{target}` is not the name of exactly one queue"),
            Self::NotALeaf(path) => write!(f, "{path} is not a leaf"),
            Self::NotManaged(path) => write!(f, "{path} does not have auto-create-child-queue.enabled"),
            Self::NotAParent(path) => write!(f, "{path} has no child queues"),
        }
    }
}

impl fmt::Display for NamedSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&units::size(self.size, &self.types))
    }
}

fn of_label(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" for the label `{label}`") }
}

fn capacities(written: &[WrittenCapacity]) -> String {
    let each =
        written.iter().map(|WrittenCapacity { queue, label, value }| format!("{queue} {value}{}", of_label(label)));
    each.collect::<Vec<_>>().join(", ")
}

fn sum_of(parts: &[(String, f32)]) -> String {
    parts.iter().map(|(queue, share)| format!("{queue} {}", units::percent(*share))).collect::<Vec<_>>().join(" + ")
}

//! Problems with the Fair scheduler's settings.

use std::fmt;

use crate::config::{ElementHint, FairKeyProblem, FairProblem, FairRuleProblem, FairSizeProblem};

impl fmt::Display for FairProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotAllocations { top } => write!(f, "expected <allocations>, found <{top}>"),
            Self::Doctype => write!(f, "Hadoop allows no DOCTYPE in this file"),
            Self::WrittenAgain => write!(f, "it is written again further down; the last one wins"),
            Self::Ignored { tag, hint } => {
                let hint = hint.map(element_hint).unwrap_or_default();
                write!(f, "Hadoop ignores <{tag}> here{hint}")
            }
            Self::EmptyAcl => write!(f, "Hadoop cannot read an empty element; one space means nobody"),
            Self::EmptyElement => write!(f, "Hadoop cannot read an empty element; give it a value, or leave it out"),
            Self::BesideRoot => write!(f, "once root is written out, every other queue must be inside it"),
            Self::RootInOtherCase(name) => write!(f, "`{name}` is not `root`, so Hadoop ignores all settings in it"),
            Self::Unnamed { tag } => write!(f, "a <{tag}> in it has no name"),
            Self::DotInName(name) => write!(f, "the name `{name}` has a dot; nest the queues instead"),
            Self::TooDeep { limit } => write!(f, "queues nest over {limit} deep"),
            Self::TooManyQueues { limit } => write!(f, "over the limit of {limit} queues"),
            Self::QueueTwice => write!(f, "this queue is written twice; Hadoop merges the two"),
            Self::OnlyForLeaves { path, tag } => write!(f, "{path} is a parent, and only a leaf may have <{tag}>"),
            Self::FifoAsDefault => write!(f, "fifo is only for leaves, so it cannot be the default; use fair or drf"),
            Self::FifoParent => write!(f, "fifo is only for leaves, so Hadoop creates nothing from here down"),
            Self::PolicyUnderParent { own, parent, theirs } => {
                let own = own.name();
                let theirs = theirs.name();
                write!(f, "Hadoop does not create this queue: {own} is not allowed under {parent}'s {theirs}")
            }
            Self::NegativeWeight => write!(f, "a negative weight leaves the queue no fair share"),
            Self::NotAFlag => write!(f, "Hadoop takes anything but `true` for false here"),
            Self::AmShareAboveOne(share) => {
                write!(f, "this is a fraction, so Hadoop takes {share} as 1, the whole share")
            }
            Self::NegativeAmShare => {
                write!(f, "a negative share leaves no room for a master; it is -1 that lifts the limit")
            }
            Self::NoVcores => write!(f, "it leaves out vcores, which Hadoop 3.5.0 takes to mean none; add `vcores=`"),
            Self::PercentageIgnored => {
                write!(f, "Hadoop ignores a percentage here; write an amount such as `8192 mb, 4 vcores`")
            }
            Self::MaximumBelowMinimum => write!(f, "this is below minResources, so Hadoop raises it to that"),
            Self::ReservationSystem => write!(f, "the reservation system is not modelled; this has no effect here"),
            Self::ReservableQueue => {
                write!(f, "reservations are not modelled; applications run in its `-default` child")
            }
            Self::MaxAssignUnused => write!(f, "this counts only with assignmultiple on and dynamic.max.assign off"),
            Self::IncrementOverridden { key } => write!(f, "ignored, since {key} is set"),
            Self::IncrementNotPositive => write!(f, "the increment must be above 0"),
            Self::LocalityThresholdUnused => {
                write!(f, "continuous scheduling ignores this; locality-delay-*-ms counts instead")
            }
            Self::LocalityDelayUnused => {
                write!(f, "only continuous scheduling reads this; on heartbeats locality.threshold.* counts")
            }
            Self::OneLocalityThreshold => {
                write!(f, "no request waits for locality unless the node and rack thresholds are both set")
            }
        }
    }
}

impl fmt::Display for FairSizeProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotASize(text) => {
                write!(f, "`{text}` is not a size; write `8192 mb, 4 vcores`, `memory-mb=8192, vcores=4` or `50%`")
            }
            Self::NotAPart(text) => {
                write!(f, "`{text}` is not a part of the cluster; write `50%` or `50% memory, 25% cpu`")
            }
            Self::NotAPercentage(value) => write!(f, "`{value}` is not a percentage, as the others are"),
            Self::NotAWholeNumber(value) => write!(f, "`{value}` is not a whole number of at least 0, without a unit"),
            Self::NotAPair(item) => write!(f, "`{item}` is not name=amount"),
            Self::UnknownType { name, types } => {
                let types = types.join(", ");
                write!(f, "`{name}` is not a resource type; there are {types}")
            }
        }
    }
}

impl fmt::Display for FairRuleProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoRules => write!(f, "it is empty; list rules in it, or leave it out"),
            Self::Unreachable { next, terminal } => {
                write!(f, "the rule `{next}` is never reached, since `{terminal}` before it always decides")
            }
            Self::NoTerminal => write!(f, "the last rule must always decide; end with `default` or `reject`"),
            Self::NoParentRule => write!(f, "`nestedUserQueue` needs a rule inside it to choose the parent queue"),
            Self::UnwantedParentRule(name) => write!(f, "`{name}` takes no rule inside it"),
            Self::UnfitParentRule { name, parent } => {
                write!(f, "`{parent}` cannot choose the parent queue for `{name}`")
            }
            Self::Unnamed => write!(f, "this <rule> has no name"),
            Self::Unknown { name, meant } => write!(f, "there is no rule `{name}`; did you mean `{meant}`?"),
        }
    }
}

impl fmt::Display for FairKeyProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoPrefix => write!(f, "a key of the allocation file starts with `fair.`"),
            Self::NotUnderRoot(rest) => write!(f, "a queue's path starts with root, as in fair.root.{rest}"),
            Self::TooDeep { limit } => write!(f, "queues nest over {limit} deep"),
            Self::BadName => write!(f, "a queue's name cannot be empty, nor start or end with a space"),
            Self::Unknown { tag, meant } => write!(f, "there is no setting `{tag}` here; did you mean `{meant}`?"),
            Self::RootRemoved => write!(f, "root cannot be removed"),
            Self::NotAFlag(other) => write!(f, "`{other}` is neither true nor false"),
            Self::NotAType(other) => write!(f, "`{other}` is neither parent nor leaf"),
            Self::NoRules => write!(f, "write the rules as in the file, such as <rule name=\"user\"/>"),
        }
    }
}

fn element_hint(hint: ElementHint) -> String {
    match hint {
        ElementHint::Misspelt(likely) => format!("; did you mean <{likely}>?"),
        ElementHint::Spark => "; it belongs in Spark's own pool file, which is not for YARN".into(),
        ElementHint::InsideQueue => "; it belongs inside a <queue>".into(),
        ElementHint::AtTop => "; it belongs directly inside <allocations>".into(),
    }
}

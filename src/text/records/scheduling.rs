//! A scheduler's search in words: a sentence for the log, and a label and figures for a picture.

use super::Words;
use crate::model::{
    AppId, Candidate, Check, LastRound, Limit, NodeId, NodeType, OrderRule, Resource, Schedulable, SchedulingStep,
    Standing, queue_path, units,
};

/// How many of an order's candidates its sentence names.
const NAMED_CANDIDATES: usize = 4;

impl OrderRule {
    /// Who comes first.
    pub fn text(self) -> &'static str {
        match self {
            Self::Utilization => "least used of its guarantee first",
            Self::PriorityUtilization => "below its guarantee first, then highest priority, then least used",
            Self::PriorityThenSubmission => "highest priority first, then earliest submitted",
            Self::LeastMemory { size_based_weight: false } => "least memory in use first",
            Self::LeastMemory { size_based_weight: true } => "least memory in use first, favouring large applications",
            Self::FairShare => "below its minimum share first, then least memory for its weight",
            Self::DominantShare => "below its minimum share first, then least dominant share for its weight",
            Self::Submission => "earliest submitted first",
        }
    }
}

impl Check {
    pub fn label(&self) -> &'static str {
        match self {
            Self::QueueMax { .. } | Self::MaxResources { .. } => "queue’s maximum",
            Self::UserLimit { .. } => "user limit",
            Self::Headroom { .. } => "queue’s headroom",
            Self::AmLimit { .. } => "masters’ limit",
            Self::Locality { .. } => "locality",
            Self::Room { .. } => "room on the node",
        }
    }
}

impl Limit {
    /// The name of the check that has failed.
    pub fn label(&self) -> &'static str {
        match self {
            Self::NodeFull { .. } | Self::NodeTooSmall { .. } | Self::NoRoom { .. } | Self::NoNodes => {
                "room on the node"
            }
            Self::NodeReserved { .. } | Self::NothingToUnreserve { .. } | Self::AlreadyReserved { .. } => "reservation",
            Self::Blacklisted => "blacklist",
            Self::Constraint(_) => "constraint",
            Self::StrictLocality | Self::LocalityDelay { .. } | Self::LocalityWait { .. } => "locality",
            Self::Decommissioning => "draining",
            Self::NotFirstNode => "order of nodes",
            Self::Stale(_) => "stale proposal",
            Self::QueueMax { .. } => "queue’s maximum",
            Self::QueueHeadroom { .. } => "queue’s headroom",
            Self::User { .. } | Self::UserForgotten { .. } => "user limit",
            Self::AmLimit { .. } | Self::MaxAmShare { .. } => "masters’ limit",
            Self::UserAmLimit { .. } => "user’s masters’ limit",
            Self::MaxRunningApps { .. } => "running applications",
            Self::OtherLabel { .. }
            | Self::NoNodeWithLabel { .. }
            | Self::LabelClosed { .. }
            | Self::AmCannotBorrow { .. }
            | Self::BorrowingDelay { .. } => "node label",
        }
    }
}

impl Words<'_> {
    pub(super) fn scheduling_step(self, node: Option<NodeId>, app: Option<AppId>, step: &SchedulingStep) -> String {
        let host = node.map_or("the node", |node| self.place(node));
        match step {
            &SchedulingStep::Offered { free, is_lent } => {
                let to = if is_lent { " to requests without a label" } else { "" };
                format!("The scheduler offers {host}’s free {}{to}.", self.amount(free))
            }
            &SchedulingStep::OfferedPartition { nodes, is_lent } => {
                let to = if is_lent { " to requests without a label" } else { "" };
                format!("The scheduler offers all {nodes} nodes of {host}’s partition at once{to}.")
            }
            SchedulingStep::OfferedToHolder => {
                format!("{host} is reserved, so the holder of the reservation is asked first.")
            }
            SchedulingStep::Sorted(order) => {
                let named = order.candidates.iter().take(NAMED_CANDIDATES);
                let names: Vec<_> = named.map(|candidate| self.schedulable(&candidate.who)).collect();
                let rest = if order.candidates.len() > NAMED_CANDIDATES { ", and so on" } else { "" };
                format!("In {}, the order is {}: {}{rest}.", order.queue, order.rule.text(), names.join(", "))
            }
            SchedulingStep::Checked(check) => {
                let of = app.map(|app| format!(" for {}", self.app(app))).unwrap_or_default();
                format!("The scheduler checks the {}{of}: {}.", check.label(), self.check_figures(check))
            }
            &SchedulingStep::Stopped(why) => {
                format!("{host} gets no more in this heartbeat: {}.", self.last_round(why))
            }
        }
    }

    /// A queue by the last part of its path.
    pub fn schedulable(self, who: &Schedulable) -> String {
        match who {
            Schedulable::Queue(path) => queue_path::name(path).into(),
            Schedulable::App(app) => self.app(*app),
        }
    }

    /// The numbers that have given a candidate its place.
    pub fn standing(self, Candidate { used, standing, .. }: &Candidate, rule: OrderRule) -> String {
        let amount = self.amount(*used);
        match *standing {
            Standing::Capacity { guaranteed: Resource::ZERO, .. } => format!("uses {amount}, and has no guarantee"),
            Standing::Capacity { guaranteed, used_capacity, priority } => {
                let priority = (rule == OrderRule::PriorityUtilization).then(|| format!(", priority {priority}"));
                let (percent, guaranteed) = (units::percent(used_capacity), self.amount(guaranteed));
                format!("{percent}: uses {amount}, guaranteed {guaranteed}{}", priority.unwrap_or_default())
            }
            Standing::Priority(priority) => format!("priority {priority}, uses {amount}"),
            Standing::Fair { lacks_min_share: Some(least), .. } => {
                format!("uses {amount}, below its minimum share of {}", self.amount(least))
            }
            Standing::Fair { weight, dominant_share, .. } if rule == OrderRule::DominantShare => {
                format!("dominant share {} ÷ weight {weight}", units::percent(dominant_share))
            }
            Standing::Fair { weight, fair_share, .. } if rule == OrderRule::FairShare => {
                let [used, share] = [*used, fair_share].map(|size| units::memory(size.memory()));
                format!("uses {used} ÷ weight {weight}; its fair share is {share}")
            }
            Standing::Fair { .. } | Standing::Nothing => format!("uses {amount}"),
        }
    }

    /// The arithmetic of a check.
    pub fn check_figures(self, check: &Check) -> String {
        let amount = |size| self.amount(size);
        let calculator = self.calculator();
        match *check {
            Check::QueueMax { ref queue, used, limit } => {
                let excuse = if calculator.fits_in(limit, used) { ", but it can give up a reservation" } else { "" };
                format!("{queue} uses {}; its maximum and the free room allow {}{excuse}", amount(used), amount(limit))
            }
            Check::UserLimit { user, used, limit } => {
                format!("{} uses {}, and is stopped only above {}", self.user(user), amount(used), amount(limit))
            }
            Check::Headroom { need, headroom } => format!("needs {}, may grow by {}", amount(need), amount(headroom)),
            Check::MaxResources { ref queue, used, need, max } => {
                format!("{queue} uses {} + {} ≤ {}", self.size(used), self.size(need), self.size(max))
            }
            Check::AmLimit { need, used, limit } if calculator.fits_in(used + need, limit) => {
                format!("masters count for {} + {} ≤ {}", amount(used), amount(need), amount(limit))
            }
            Check::AmLimit { need, limit, .. } => {
                format!("{} is over {}, but a queue’s first master always passes", amount(need), amount(limit))
            }
            Check::Locality { names_places: false, .. } => "any node will do".into(),
            Check::Locality { granted: NodeType::Node, .. } => "a host that it named".into(),
            Check::Locality { granted: NodeType::Rack, .. } => "a rack that it named".into(),
            Check::Locality { granted: NodeType::OffSwitch, .. } => "it has waited long enough, and takes any".into(),
            Check::Room { need, free, fits } => {
                format!("needs {}, {}{} is free", amount(need), if fits { "" } else { "but only " }, amount(free))
            }
        }
    }

    /// Why a heartbeat places no further container, as a fragment.
    pub fn last_round(self, why: LastRound) -> String {
        match why {
            LastRound::NodeFull { free } if free.memory() == 0 => "the node is full".into(),
            LastRound::NodeFull { free } => format!("the {} that is left is too little", self.amount(free)),
            LastRound::NobodyTakes => "nobody else wants its room, or may have it".into(),
            LastRound::Reserved => "the node is reserved".into(),
            LastRound::MaxAssignments(most) => {
                format!("one heartbeat assigns at most {most} (maximum-container-assignments)")
            }
            LastRound::MaxOffSwitch(most) => format!(
                "one heartbeat assigns at most {} that could go anywhere (maximum-offswitch-assignments)",
                units::counted(most, "container")
            ),
            LastRound::MaxAssign(1) => "one heartbeat assigns one container (assignmultiple, max.assign)".into(),
            LastRound::MaxAssign(most) => format!("one heartbeat assigns at most {most} (max.assign)"),
            LastRound::HalfOfFree => "it has assigned over half of what was free (dynamic.max.assign)".into(),
        }
    }
}

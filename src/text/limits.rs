//! Limits in words, with their arithmetic and the setting behind them.

use super::Words;
use crate::model::{ConstraintViolation, Limit, NodeType, Staleness, TagNamespace, UserLimit, units};
use crate::trace::ReachedLimit;

impl Words<'_> {
    /// Why the limit holds, as a fragment. `node` is the one on offer, if any was.
    pub fn limit(self, reached: &ReachedLimit, node: &str) -> String {
        let amount = |size| self.amount(size);
        let user_name = |user| self.user(user);
        let on = |label| self.on_partition(label);
        match reached.limit {
            Limit::OtherLabel { wanted, offered } => {
                format!("it asks for {}, and {node} is one of the {}", self.partition(wanted), self.partition(offered))
            }
            Limit::NoNodeWithLabel { label } => format!("it asks for {}, and there are none", self.partition(label)),
            Limit::LabelClosed { ref queue, label, is_accessible } => {
                let name = self.names().label(label);
                let why = match is_accessible {
                    true => format!(
                        "may have nothing of them (accessible-node-labels.{name}.capacity and .maximum-capacity)"
                    ),
                    false => "may not use them (accessible-node-labels)".into(),
                };
                format!("it asks for {}, and {queue} {why}", self.partition(label))
            }
            Limit::AmCannotBorrow { label } => format!(
                "a master without a label may not borrow {} such as {node} (am.allow-non-exclusive-allocation)",
                self.partition(label)
            ),
            Limit::BorrowingDelay { label, offers, threshold } => format!(
                "it may borrow {} only once it has been offered as many nodes as there are, {threshold}; {node} is offer {offers}",
                self.partition(label)
            ),
            Limit::NoNodes => "there are no nodes".into(),
            Limit::NodeFull { free } => {
                format!("{node} has {} free, too little for even the smallest container", amount(free))
            }
            Limit::NodeTooSmall { need, size } => {
                format!("it needs {}, and all of {node} is {}", amount(need), amount(size))
            }
            Limit::NoRoom { need, free } => format!("it needs {}, and {node} has {} free", amount(need), amount(free)),
            Limit::NodeReserved { container, need, free } => {
                let holder = self.app(container.app());
                format!(
                    "{node} is saving up {} for {holder} and has {} so far; until then it takes nothing else",
                    amount(need),
                    amount(free)
                )
            }
            Limit::NothingToUnreserve { need } => {
                format!(
                    "it could have {} on {node} only in exchange for a reservation, and it has none that large",
                    amount(need)
                )
            }
            Limit::AlreadyReserved { .. } => {
                "it has reservations for all that it wants, and reservations-continue-look-all-nodes is off".into()
            }
            Limit::Blacklisted => format!("it has blacklisted {node}"),
            Limit::StrictLocality => format!("it accepts only the nodes that it named, and {node} is not one of them"),
            Limit::LocalityDelay { offered, missed, threshold } => {
                let better = if offered == NodeType::Rack { "host" } else { "host or rack" };
                format!(
                    "it would rather wait for a {better} that it named; {node} is offer {missed} of the {threshold} that it lets pass"
                )
            }
            Limit::LocalityWait { offered, waited, delay } => {
                let (better, key) = if offered == NodeType::Rack { ("host", "node") } else { ("host or rack", "rack") };
                format!(
                    "it would rather wait for a {better} that it named, and has waited {} of {} (locality-delay-{key}-ms)",
                    units::duration(waited),
                    units::duration(delay)
                )
            }
            Limit::Decommissioning => format!("{node} is being decommissioned, and takes no new containers"),
            Limit::NotFirstNode => format!(
                "multi-node placement has no sorting policy, so it tries only the first node, which is not {node} (multi-node-sorting.policy)"
            ),
            Limit::Stale(Staleness::AttemptEnded) => "its attempt has ended since the search".into(),
            Limit::Stale(Staleness::NodeGone) => format!("{node} has left the cluster since the search"),
            Limit::Stale(Staleness::NoLongerWanted) => "its request has been met or withdrawn since the search".into(),
            Limit::Stale(Staleness::NodeReserved) => format!("{node} has been reserved since the search"),
            Limit::Stale(Staleness::ReservationGone) => format!("its reservation on {node} has gone since the search"),
            Limit::QueueMax { ref queue, used, limit } => {
                format!("{queue} uses {}, and may have at most {} just now", amount(used), amount(limit))
            }
            Limit::QueueHeadroom { ref queue, need, headroom } => {
                format!("it needs {}, and {queue} may grow by only {}", amount(need), amount(headroom))
            }
            Limit::User { ref queue, user, used, ref limit } => {
                format!(
                    "{} uses {} in {queue}, which is over the user limit of {}",
                    user_name(user),
                    amount(used),
                    self.user_limit(limit, reached.is_user_share)
                )
            }
            Limit::UserForgotten { ref queue, user } => {
                format!(
                    "{queue} has dropped its record of {}, and gives nothing to a user without one",
                    user_name(user)
                )
            }
            Limit::AmLimit { ref queue, label, need, used, percent, base, limit } => format!(
                "masters in {queue}{} may use {} of {}, rounded up to {} (maximum-am-resource-percent); they count for {}, so another {} does not fit",
                on(label),
                units::percent(percent),
                amount(base),
                amount(limit),
                amount(used),
                amount(need),
            ),
            Limit::UserAmLimit { ref queue, label, user, need, used, limit } => format!(
                "{}’s masters in {queue}{} may use {} (the queue’s guarantee × maximum-am-resource-percent × one user’s part); they count for {}, so another {} does not fit",
                user_name(user),
                on(label),
                amount(limit),
                amount(used),
                amount(need),
            ),
            Limit::MaxAmShare { ref queue, need, used, share, base, limit } => format!(
                "masters in {queue} may use {} of {}, which is {} (maxAMShare); they hold {}, so another {} does not fit",
                units::percent(share),
                amount(base),
                amount(limit),
                amount(used),
                amount(need),
            ),
            Limit::MaxRunningApps { ref queue, user, running, limit } => {
                let who = user.map_or(&**queue, user_name);
                format!("{who} already runs {}, and may run {limit} at once", units::counted(running, "application"))
            }
            Limit::Constraint(ref violation) => self.violation(violation, node),
        }
    }

    /// Why `node` does not satisfy a placement constraint.
    pub(super) fn violation(self, violation: &ConstraintViolation, node: &str) -> String {
        match *violation {
            ConstraintViolation::Attribute(ref name) => format!("{node} has no attribute `{name}`"),
            ConstraintViolation::Cardinality { scope, place, target, found, min, max } => {
                let whose = match target.namespace {
                    TagNamespace::Own => "this application",
                    TagNamespace::Others => "other applications",
                    TagNamespace::All => "any application",
                };
                let bound = match i64::from(found) {
                    found if found < min.into() => format!("at least {min}"),
                    _ if max == 0 => "none".into(),
                    _ => format!("at most {max}"),
                };
                let (place, tag, found) =
                    (self.place(place), self.names().tag(target.tag), units::counted(found, "container"));
                format!("{scope} {place} has {found} tagged `{tag}` of {whose}, and must have {bound}")
            }
        }
    }

    fn user_limit(self, user: &UserLimit, is_user_share: bool) -> String {
        let source = match is_user_share {
            true => "an equal part among the active users, or minimum-user-limit-percent".into(),
            false if user.factor == -1.0 => "the queue’s maximum".into(),
            false => format!("the queue’s guarantee × user-limit-factor {}", user.factor),
        };
        let weight = if user.weight == 1.0 { String::new() } else { format!(", × weight {}", user.weight) };
        format!("{} ({source}{weight})", self.amount(user.limit))
    }
}

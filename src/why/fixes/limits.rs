//! Candidates against a configured limit: raise it, just far enough.

use super::Direction::{Raise, Set};
use super::Proposal;
use super::candidates::{FixCandidates, doubling};
use crate::config::{LABELS_ENABLED, PLACEMENT_HANDLER};
use crate::model::queue_path::upwards;
use crate::model::{Label, Limit, RefusalKind, Resource};
use crate::why::diagnosis::BlockedRequest;
use crate::why::settings::{
    AM_PERCENT, AMS_BORROW, LOCALITY_WAITS, MAX_MEMORY, MAX_VCORES, NODE_SORTING, USER_FACTOR, USER_PERCENT, global,
};

/// A percentage that is just enough may come out a megabyte short.
const ROUNDING: f32 = 0.001;

const BY_USAGE: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";

/// Fractions from `needed` up to 1, in steps of 0.05.
fn fractions(needed: f32) -> impl Iterator<Item = f64> {
    doubling((needed * 20.0 - 0.001).ceil() as i64, 20).map(|twentieths| twentieths as f64 / 20.0)
}

fn below_root(queue: &str) -> impl Iterator<Item = &str> {
    upwards(queue).filter(|path| path.contains('.'))
}

impl FixCandidates<'_> {
    pub(super) fn ratio(&self, part: Resource, whole: Resource) -> f32 {
        self.world.rm.scheduler.cluster.scale.calculator.ratio(part, whole)
    }

    pub(super) fn guarantee(&self, queue: &str, label: Label) -> Resource {
        self.keys.view(queue, label).map_or(Resource::ZERO, |view| view.guaranteed)
    }

    /// A size as `name=amount`, with the name that the scheduler's file has for memory.
    pub(super) fn written(&self, size: Resource) -> String {
        let types = self.world.rm.settings.resources.names.iter().zip(size.0).enumerate();
        let pairs = types.map(|(index, (name, amount))| match index {
            0 if !self.keys.is_fair() => format!("memory={amount}"),
            _ => format!("{name}={amount}"),
        });
        pairs.collect::<Vec<_>>().join(",")
    }

    fn raise_am_limit(&mut self, queue: &str, label: Label, needed: f32) {
        let labelled = self.keys.labelled(queue, label, AM_PERCENT);
        let key = if self.keys.get(&labelled).is_some() { labelled } else { self.keys.of(queue, AM_PERCENT) };
        let now = self.keys.am_percent(queue, label).value.parse().unwrap_or(0.0);
        self.vary(Raise, &key, queue, fractions(needed).filter(|&fraction| fraction > now));
    }

    fn raise_user_factor(&mut self, queue: &str, label: Label, needed: f32) {
        let (size, guarantee) = (self.world.rm.scheduler.cluster.labels[label].size, self.guarantee(queue, label));
        let tenths = |factor: f32| (factor.min(1000.0) * 10.0 - 0.001).ceil() as i64;
        let factors = doubling(tenths(needed), tenths(self.ratio(size, guarantee).max(needed)));
        self.vary(Raise, &self.keys.of(queue, USER_FACTOR), queue, factors.map(|tenths| tenths as f64 / 10.0));
    }

    fn raise_user_percent(&mut self, queue: &str) {
        let now = self.keys.user_percent(queue).value.parse().unwrap_or(100.0);
        let percents = [50, 75, 100].into_iter().filter(|&percent| f64::from(percent) > now);
        self.vary(Raise, &self.keys.of(queue, USER_PERCENT), queue, percents);
    }

    pub(super) fn against_limit(&mut self, limit: &Limit, blocked: &BlockedRequest) {
        let (names, label) = (&self.world.rm.kernel.names, blocked.label);
        match *limit {
            Limit::AmLimit { ref queue, label, need, used, base, .. } => {
                self.raise_am_limit(queue, label, self.ratio(used + need, base));
            }
            Limit::UserAmLimit { ref queue, label, need, used, limit, .. } => {
                let growth = self.ratio(used + need, limit);
                let [percent, factor] = [self.keys.am_percent(queue, label), self.keys.user_factor(queue)]
                    .map(|setting| setting.value.parse::<f32>().unwrap_or(1.0));
                self.raise_am_limit(queue, label, percent * growth);
                if factor > 0.0 {
                    self.raise_user_factor(queue, label, factor * growth);
                }
                self.raise_user_percent(queue);
            }
            Limit::MaxAmShare { ref queue, need, used, base, share, .. } => {
                let shares = fractions(self.ratio(used + need, base)).filter(|&it| it > f64::from(share) + 0.001);
                self.vary(Set, &self.keys.of(queue, "maxAMShare"), queue, shares.chain([-1.0]));
            }
            Limit::MaxRunningApps { ref queue, user, running, .. } => {
                let (running, all) = (running as i64, self.world.jobs.len() as i64);
                let limits = doubling(1, (all - running).max(1)).map(|more| running + more);
                self.vary(
                    Raise,
                    &self.keys.running_apps(queue, user),
                    user.map_or(queue, |user| names.user(user)),
                    limits,
                );
            }
            Limit::User { ref queue, used, ref limit, .. } => {
                if limit.factor > 0.0 {
                    let needed = self.ratio(used + blocked.need.times(blocked.count), self.guarantee(queue, label))
                        / limit.weight;
                    self.raise_user_factor(queue, label, needed.max(limit.factor + 0.1));
                }
                self.raise_user_percent(queue);
            }
            Limit::QueueMax { ref queue, .. } | Limit::QueueHeadroom { ref queue, .. } => {
                self.lift_maxima(queue, label)
            }
            Limit::LabelClosed { label, is_accessible: true, .. } => self.give_label(label),
            Limit::LabelClosed { label, .. } => self.open_label(names.label(label)),
            Limit::NoNodeWithLabel { label: Label::NONE } | Limit::OtherLabel { wanted: Label::NONE, .. } => {
                let labels = self.world.rm.scheduler.cluster.labels.iter().skip(1).filter(|(_, it)| it.nodes > 0);
                let (queue, key) = (self.queue.clone(), self.keys.of(&self.queue, "default-node-label-expression"));
                labels.take(2).for_each(|(label, _)| self.vary(Set, &key, &queue, [names.label(label)]));
            }
            Limit::AmCannotBorrow { .. } => self.vary(Set, AMS_BORROW, "", [true]),
            Limit::LocalityDelay { .. } => {
                let (keys, value) = match self.keys.is_fair() {
                    true => (["node", "rack"].map(|it| format!("yarn.scheduler.fair.locality.threshold.{it}")), "-1"),
                    false => (["node-locality-delay", "rack-locality-additional-delay"].map(global), "0"),
                };
                self.set(Proposal::IgnoreLocality, keys.map(|key| (key, value.into())));
            }
            Limit::LocalityWait { .. } => {
                self.set(Proposal::IgnoreLocality, LOCALITY_WAITS.map(|key| (key.into(), "0".into())))
            }
            Limit::NotFirstNode => {
                let keys = [("", "resource-based"), (".names", "resource-based"), (".resource-based.class", BY_USAGE)];
                self.set(
                    Proposal::SortNodes,
                    keys.map(|(part, value)| (format!("{NODE_SORTING}{part}"), value.into())),
                );
            }
            Limit::AlreadyReserved { .. } => {
                self.vary(Set, &global("reservations-continue-look-all-nodes"), "", [true])
            }
            Limit::NodeReserved { .. } | Limit::NoRoom { .. } => self.make_room(blocked),
            _ => {}
        }
    }

    pub(super) fn raise_maximum(&mut self, queue: &str, used: Resource, blocked: &BlockedRequest) {
        let (wanted, whole) = (used + blocked.need.times(blocked.count), self.world.rm.scheduler.cluster.size());
        let Some(view) = self.keys.view(queue, blocked.label) else { return };
        let above =
            upwards(queue).nth(1).and_then(|parent| self.keys.view(parent, blocked.label)).map_or(whole, |it| it.max);
        let sizes = [wanted, wanted.times(2), above]
            .map(|size| size.componentwise_max(view.max).componentwise_min(above.componentwise_max(wanted)));
        let key = self.keys.labelled(queue, blocked.label, "maximum-capacity");
        if self.keys.is_fair() {
            self.vary(Raise, &self.keys.of(queue, "maxResources"), queue, sizes.map(|size| self.written(size)));
        } else if self.keys.get(&key).is_some_and(|value| value.starts_with('[')) {
            self.vary(
                Raise,
                &key,
                queue,
                sizes.map(|size| format!("[{}]", self.written(size.componentwise_min(above)))),
            );
        } else {
            self.vary(
                Raise,
                &key,
                queue,
                fractions(self.ratio(wanted, above) + ROUNDING).map(|part| (part * 100.0).round()),
            );
        }
    }

    /// Each maximum from the queue upwards, lifted.
    pub(super) fn lift_maxima(&mut self, queue: &str, label: Label) {
        for path in below_root(queue) {
            let now = self.keys.maximum(path, label);
            match () {
                () if now.is_default => {}
                () if self.keys.is_fair() => self.vary(Raise, &self.keys.of(path, "maxResources"), path, ["100%"]),
                () if self.keys.get(&now.key).is_some_and(|value| value.starts_with('[')) => {
                    let whole = self.written(self.world.rm.scheduler.cluster.labels[label].size);
                    self.vary(Raise, &now.key, path, [format!("[{whole}]")]);
                }
                () => self.vary(Raise, &now.key, path, [100]),
            }
        }
    }

    /// The shares of siblings must add up to 100, so a queue gets what they leave, or else only a maximum.
    fn give_label(&mut self, label: Label) {
        let (views, name) = (self.keys.views(label), self.world.rm.kernel.names.label(label));
        let share = |path: &str| self.keys.get(&self.keys.labelled(path, label, "capacity"));
        let keys = below_root(&self.queue).filter_map(|path| {
            let parent = upwards(path).nth(1);
            let siblings = views.iter().filter(|view| upwards(&view.path).nth(1) == parent);
            let is_taken = siblings.filter_map(|view| share(&view.path)).any(|value| value.parse() != Ok(0.0));
            let has_maximum = views.iter().any(|view| *view.path == *path && view.max != Resource::ZERO);
            match (is_taken, has_maximum) {
                (false, _) => Some((self.keys.labelled(path, label, "capacity"), "100".into())),
                (true, false) => Some((self.keys.labelled(path, label, "maximum-capacity"), "100".into())),
                (true, true) => None,
            }
        });
        let keys: Vec<_> = keys.collect();
        self.set(Proposal::GiveLabelCapacity { queue: self.queue.clone(), label: name.clone() }, keys);
    }

    fn open_label(&mut self, label: &str) {
        let keys = below_root(&self.queue).filter_map(|path| {
            let key = self.keys.of(path, "accessible-node-labels");
            let listed =
                self.keys.get(&key).filter(|list| list.split(',').all(|it| ![label, "*"].contains(&it.trim())))?;
            Some((key, if listed.is_empty() { label.into() } else { format!("{listed},{label}") }))
        });
        let keys: Vec<_> = keys.collect();
        self.set(Proposal::OpenLabel { queue: self.queue.clone(), label: label.into() }, keys);
    }

    pub(super) fn allow_larger(&mut self) {
        let (resources, asked) = (&self.world.rm.settings.resources, self.largest_request());
        let step = resources.min.memory().max(1);
        let needed = asked.componentwise_max(Resource::new((asked.memory() + step - 1) / step * step, 0));
        let cap = self.world.rm.scheduler.policy().max_allocation(&self.queue).unwrap_or(resources.max);
        let short = resources.names.iter().enumerate().filter(|&(index, _)| asked.0[index] > resources.max.0[index]);
        let cluster = short.map(|(index, name)| {
            let typed = format!("yarn.resource-types.{name}.maximum-allocation");
            let plain = [MAX_MEMORY, MAX_VCORES].get(index).filter(|_| self.keys.get(&typed).is_none());
            (plain.map_or(typed, |&key| key.into()), needed.0[index].to_string())
        });
        let own = self.keys.container_caps(&self.queue).into_iter().filter(|_| !asked.fits_in(cap)).map(|setting| {
            let size = needed.componentwise_max(cap);
            let value = match setting.key.rsplit('-').next() {
                Some("mb") => size.memory().to_string(),
                Some("vcores") => size.vcores().to_string(),
                _ => self.written(size),
            };
            (setting.key, value)
        });
        let keys: Vec<_> = cluster.chain(own).collect();
        let lacks_only_memory =
            (asked - Resource::new(asked.memory(), 0)).fits_in(cap.componentwise_min(resources.max));
        self.set(Proposal::AllowContainers { size: needed, lacks_only_memory }, keys);
    }

    pub(super) fn against_refusal(&mut self, kind: &RefusalKind, queue: &str) {
        let (user, all) = (&self.job.plan.spec.user, self.world.jobs.len() as i64);
        let above = |now: i32| doubling(i64::from(now) + 1, all.max(now.into()) + 1);
        match *kind {
            RefusalKind::ConstraintsOff | RefusalKind::NoPlacement => {
                self.vary(Set, PLACEMENT_HANDLER, "placement-constraints", ["scheduler", "placement-processor"]);
            }
            // Physical memory is really used, so no setting makes it safe to use more.
            RefusalKind::OverMemoryLimit { over, .. } if over.is_virtual => {
                self.vary(Raise, crate::config::VMEM_RATIO, "", [over.used / over.container.max(1) + 1]);
                self.vary(Set, crate::config::VMEM_CHECK, "", [false]);
            }
            RefusalKind::Lifetime => {
                let keys = self.keys.lifetimes(queue).into_iter().map(|setting| (setting.key, "-1".into()));
                self.set(Proposal::LiftLifetime(queue.into()), keys);
            }
            RefusalKind::LabelsOff => self.set(Proposal::EnableLabels, [(LABELS_ENABLED.into(), "true".into())]),
            RefusalKind::LabelClosed(ref label) => self.open_label(label),
            RefusalKind::PriorityAcl(priority) => {
                let key = self.keys.of(queue, "acl_application_max_priority");
                let value = self.keys.get(&key).unwrap_or_default() + &format!("[user={user} max_priority={priority}]");
                self.set(Proposal::AllowPriority { user: user.clone(), queue: queue.into() }, [(key, value)]);
            }
            RefusalKind::QueueAcl => {
                let key =
                    self.keys.of(queue, if self.keys.is_fair() { "aclSubmitApps" } else { "acl_submit_applications" });
                let listed = self.world.configuration.get(&key).unwrap_or_default();
                let comma = if listed.starts_with(' ') || listed.is_empty() { "" } else { "," };
                let value = format!("{user}{comma}{listed}").trim_end().into();
                self.set(Proposal::AllowSubmission { user: user.clone(), queue: queue.into() }, [(key, value)]);
            }
            RefusalKind::ClusterApps(now) => self.vary(Raise, &global("maximum-applications"), "", above(now)),
            RefusalKind::QueueApps(now) => {
                self.vary(Raise, &self.keys.of(queue, "maximum-applications"), queue, above(now).chain([100 * all]));
            }
            RefusalKind::RunningApps(ref queue, whose, now) => {
                self.vary(Raise, &self.keys.running_apps(queue, whose), whose.map_or(&**queue, |_| user), above(now));
            }
            RefusalKind::QueueClosed => {
                let keys =
                    upwards(queue).map(|path| self.keys.of(path, "state")).filter(|key| self.keys.get(key).is_some());
                let keys: Vec<_> = keys.map(|key| (key, "RUNNING".into())).collect();
                self.set(Proposal::StartQueue(queue.into()), keys);
            }
            RefusalKind::InactiveReservation => {}
            RefusalKind::QueueMaximum => self.lift_maxima(queue, Label::NONE),
            _ if self.job.has_ended() && self.job.attempt.is_none() => {
                self.roomiest_queues(Label::NONE).iter().for_each(|to| self.send_to(to));
            }
            _ => {}
        }
    }

    /// Has a rule put the user's applications into a queue that exists.
    fn send_to(&mut self, queue: &str) {
        let user = &self.job.plan.spec.user;
        if self.keys.is_fair() {
            let last = format!("<rule name=\"default\" queue=\"{}\"/>", crate::config::xml::escaped(queue));
            let rules = format!("<rule name=\"specified\" create=\"false\"/>{last}");
            self.set(Proposal::PlaceUnknownIn(queue.into()), [("fair.queuePlacementPolicy".into(), rules)]);
            return;
        }
        let key = global("queue-mappings");
        let others = self.keys.get(&key).map(|rules| format!(",{rules}")).unwrap_or_default();
        let mapping = (key, format!("u:{user}:{queue}{others}"));
        let overrides =
            (self.job.plan.spec.queue != "default").then(|| (global("queue-mappings-override.enable"), "true".into()));
        self.set(Proposal::MapUser { user: user.clone(), queue: queue.into() }, [mapping].into_iter().chain(overrides));
    }

    pub(super) fn lift_each_limit(&mut self) {
        let (queue, all) = (self.queue.clone(), self.world.jobs.len());
        let Some(app) = self.job.app.and_then(|id| self.world.rm.scheduler.cluster.apps.get(&id)) else { return };
        if self.world.rm.scheduler.cluster.nodes.is_empty() {
            return;
        } else if self.keys.is_fair() {
            self.vary(Set, &self.keys.of(&queue, "maxAMShare"), &queue, [-1]);
        } else if self.keys.capacity().is_some() {
            self.raise_am_limit(&queue, app.am_label, 1.0);
            self.raise_user_factor(&queue, app.am_label, 100.0);
            self.raise_user_percent(&queue);
        } else {
            return;
        }
        self.lift_maxima(&queue, app.am_label);
        let owners = upwards(&queue).map(|path| (path, None)).chain([(&*self.job.plan.spec.user, Some(app.user))]);
        for (owner, user) in
            owners.filter(|&(owner, user)| !self.keys.running_limit(owner, user).is_default).collect::<Vec<_>>()
        {
            self.vary(Raise, &self.keys.running_apps(owner, user), owner, [all]);
        }
    }
}

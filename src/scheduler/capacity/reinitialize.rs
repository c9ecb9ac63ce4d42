//! Taking on a new configuration while running (`yarn rmadmin -refreshQueues`). Models
//! `CapacitySchedulerQueueManager.reinitializeQueues`.
//!
//! Transcript: `tests/transcripts/capacity/refresh_queues.txt`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::CapacityScheduler;
use super::plan_queue::default_queue_of;
use super::queue_manager::ROOT;
use crate::config::{
    CapacitySettings, Change, PartitionSettings, Problems, QueueSettings, QueueSource, SchedulerSettings, SizeRules,
};
use crate::kernel::Kernel;
use crate::model::{Names, QueueState, Refusal, RefusalMessage, Text, units};
use crate::scheduler::{Cluster, QueueId};

/// Each queue's children in a configuration, by the parent's path.
type Children<'a> = FxHashMap<&'a str, Vec<&'a Arc<QueueSettings>>>;

impl CapacityScheduler {
    /// Quirk: `CapacityScheduler.reinitialize` undoes a refused refresh by refreshing to the old configuration. That
    /// does not restart a queue whose state the old configuration leaves open. It can also be refused in turn, which
    /// leaves the queues as far as they got.
    pub fn reinitialize(
        &mut self,
        new: Result<&SchedulerSettings, &Problems>,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let new = match new {
            Ok(SchedulerSettings::Capacity(settings)) => Ok(settings),
            Ok(other) => Err(format!("changing to the {} scheduler takes a restart", other.name())),
            Err(problems) => Err(problems.to_string()),
        };
        self.queues.clear_caches();
        let applied = new.map_err(Refusal::from).and_then(|new| {
            self.reinitialize_queues(new, cluster, kernel)?;
            new.mappings.error.as_ref().map_or(Ok(new), |why| Err(why.to_string().into()))
        });
        match applied {
            Ok(new) => {
                self.settings = new.clone();
                self.update_runnability_on_reload(cluster, kernel);
                Ok(())
            }
            Err(why) if !cluster.has(Change::RefreshRollsBack) => Err(why),
            Err(why) => match self.reinitialize_queues(&self.settings.clone(), cluster, kernel) {
                Ok(()) => Err(why),
                Err(stuck) => Err(format!("{why}; and going back to the old configuration failed too: {stuck}").into()),
            },
        }
    }

    fn reinitialize_queues(
        &mut self,
        new: &CapacitySettings,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), Refusal> {
        let mut children = Children::default();
        for queue in &new.queues {
            if let Some(parent) = queue.parent {
                children.entry(&new.queues[parent].path).or_default().push(queue);
            }
        }
        let rules =
            SizeRules { scale: cluster.scale, types: &cluster.settings.resources.names, legacy_mode: new.legacy_mode };
        for queue in &new.queues {
            let below: Vec<_> = children.get(&*queue.path).into_iter().flatten().map(|child| child.as_ref()).collect();
            if let Some((_, why)) = rules.errors(queue, queue.parent.map(|parent| &*new.queues[parent]), &below).pop() {
                return Err(format!("{why}, going by shares of the cluster as it now is").into());
            }
        }
        self.validate_queue_hierarchy(new)?;
        let updated = self.reinitialize_queue(ROOT, &new.queues[ROOT], (new, &children), cluster, kernel);
        self.queues.index_names();
        Ok(updated.map(|()| self.update_cluster_resource_from_root(new, cluster, kernel))?)
    }

    /// `validateQueueHierarchy`: a queue must be stopped, before or by this refresh, to be removed or to be given its
    /// first children.
    fn validate_queue_hierarchy(&self, new: &CapacitySettings) -> Result<(), Refusal> {
        let by_path: FxHashMap<_, _> = new.queues.iter().map(|queue| (&queue.path, queue)).collect();
        for queue in self.queues.iter() {
            let QueueSettings { path, source, creation, .. } = &*queue.settings;
            let (change, message) = match by_path.get(path) {
                _ if matches!(source, QueueSource::Managed | QueueSource::Reservation) => continue,
                Some(new) if queue.leaf.is_none() && creation.managed.is_some() != new.creation.managed.is_some() => {
                    return Err(
                        format!("auto-create-child-queue.enabled cannot be changed for the parent {path}").into()
                    );
                }
                _ if queue.state == QueueState::Stopped => continue,
                None if *source == QueueSource::Listed && !new.stopped_paths.contains(&**path) => {
                    ("be removed", RefusalMessage::RunningQueueRemoved(path.clone(), queue.state))
                }
                Some(new) if queue.leaf.is_some() && new.leaf.is_none() && new.state != QueueState::Stopped => {
                    ("become a parent", RefusalMessage::RunningLeafConverted(path.clone(), queue.state))
                }
                _ => continue,
            };
            let why = format!("{path} is {}, and only a STOPPED queue can {change}", queue.state);
            return Err(Refusal::from(why).told_as(message));
        }
        Ok(())
    }

    /// `CSQueue.reinitialize`: gives a queue and its descendants their new settings.
    fn reinitialize_queue(
        &mut self,
        id: QueueId,
        new: &Arc<QueueSettings>,
        (all, children): (&CapacitySettings, &Children),
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), String> {
        let names = &mut kernel.names;
        self.queues.check_leaves_covered(id, new)?;
        let queue = &mut self.queues[id];
        if queue.leaf.is_some() && !queue.settings.max_allocation.fits_in(new.max_allocation) {
            let size =
                |queue: &QueueSettings| units::size(queue.max_allocation, &cluster.settings.resources.names[..2]);
            return Err(format!(
                "the largest container of {} cannot shrink from {} to {}",
                new.path,
                size(&queue.settings),
                size(new)
            ));
        }
        let mut settings = new.clone();
        // Quirk: `ReservationQueue.reinitialize` keeps the fractions that were derived from the leaf's rounded sizes,
        // so each refresh can shrink the leaf.
        if new.source == QueueSource::Reservation && !all.legacy_mode {
            for partition in &mut Arc::make_mut(&mut settings).partitions {
                let part = &queue.partitions[names.intern_label(&partition.label)];
                let kept = PartitionSettings::percentage(partition.label.clone(), part.capacity, part.max_capacity);
                partition.vector = kept.vector;
                partition.max_vector = kept.max_vector;
                partition.capacity = part.capacity;
            }
        }
        queue.configure(settings, names);
        self.queues.update_absolute_capacities(id, all.legacy_mode);
        self.update_queue_state(id)?;
        if let (Some(leaf), Some(settings)) = (&mut self.queues[id].leaf, new.leaf) {
            leaf.reconfigure(settings);
            // Quirk: these figures from `setupQueueConfigs` stand if the refresh gets stuck before
            // `updateClusterResource`. A limit of -1 then shuts the leaf.
            leaf.max_apps = settings.max_apps.or(all.max_apps_per_queue).unwrap_or(-1);
            leaf.cached_limit_for_headroom = cluster.size();
            leaf.queue_current_limit = cluster.size();
            leaf.users.update_user_weights(&new.user_weights);
            if !cluster.has(Change::SharesBeforeLimits) {
                self.queues[id].update_maximum_applications(all, cluster);
                self.queues[id].activate_applications(cluster, kernel);
            }
        }
        self.reinitialize_children(id, new, (all, children), cluster, kernel)
    }

    /// `AbstractParentQueue.reinitialize`: the children that stay keep their order, and new children follow.
    fn reinitialize_children(
        &mut self,
        id: QueueId,
        new: &Arc<QueueSettings>,
        (all, children): (&CapacitySettings, &Children),
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<(), String> {
        let old = self.queues[id].children.iter().enumerate();
        let old: FxHashMap<_, _> =
            old.map(|(place, &child)| (self.queues[child].settings.path.clone(), (place, child))).collect();
        let mut listed = Vec::new();
        let is_listed = |path: &Text| children.get(&*new.path).into_iter().flatten().any(|child| child.path == *path);
        let has_followed_plan = new.creation.is_reservable && self.queues.find(&default_queue_of(&new.path)).is_some();
        // Queues that were made on demand stay, and take on the new templates.
        for (place, child) in self.queues[id].children.clone().into_iter().enumerate() {
            let made = self.queues[child].settings.clone();
            if has_followed_plan && made.source == QueueSource::Reservation {
                listed.push((place, child));
            } else if matches!(made.source, QueueSource::Flexible | QueueSource::Managed) && !is_listed(&made.path) {
                let remade = Arc::new(
                    all.templates.child(new, made.name(), made.leaf.is_some()).map_err(|why| why.to_string())?,
                );
                self.reinitialize_queue(child, &remade, (all, children), cluster, kernel)?;
                listed.push((place, child));
            }
        }
        let made = listed.len();
        for &child in children.get(&*new.path).into_iter().flatten().filter(|_| !has_followed_plan) {
            listed.push(match old.get(&child.path) {
                Some(&(place, kept)) if self.queues[kept].leaf.is_some() == child.leaf.is_some() => {
                    self.reinitialize_queue(kept, child, (all, children), cluster, kernel)?;
                    (place, kept)
                }
                converted => (
                    converted.map_or(usize::MAX, |&(place, _)| place),
                    self.add_subtree(id, child, children, &mut kernel.names),
                ),
            });
        }
        let lacks_weight = |&(_, child): &(usize, QueueId)| {
            self.queues[child].settings.partitions.iter().any(|it| it.capacity > 0.0 || it.is_absolute)
        };
        if all.legacy_mode && made > 0 && new.creation.managed.is_none() && listed[made..].iter().any(lacks_weight) {
            return Err(format!("queues have been created under {}, so its children must keep to weights", new.path));
        }
        listed.sort_by_key(|&(place, _)| place);
        self.queues[id].children = listed.into_iter().map(|(_, child)| child).collect();
        self.queues.reinitialize_managed_leaves(id, all.legacy_mode, cluster, &kernel.names);
        Ok(())
    }

    /// Makes a queue and its descendants.
    fn add_subtree(
        &mut self,
        parent: QueueId,
        settings: &Arc<QueueSettings>,
        children: &Children,
        names: &mut Names,
    ) -> QueueId {
        let id = self.queues.add(settings.clone(), Some(parent), names);
        let below = children.get(&*settings.path).into_iter().flatten();
        self.queues[id].children = below.map(|child| self.add_subtree(id, child, children, names)).collect();
        id
    }

    /// `QueueStateHelper.setQueueState`: a queue whose state is not configured keeps the state that it has.
    fn update_queue_state(&mut self, id: QueueId) -> Result<(), String> {
        let queue = &self.queues[id];
        match (queue.state, queue.settings.state) {
            _ if !queue.settings.state_is_set => {}
            (QueueState::Running, QueueState::Stopped) => self.stop_queue(id),
            (QueueState::Stopped | QueueState::Draining, QueueState::Running) => {
                if let Some(parent) =
                    self.queues.upwards(id).nth(1).filter(|parent| parent.state != QueueState::Running)
                {
                    return Err(format!("{} cannot run while its parent is {}", queue.settings.path, parent.state));
                }
                self.queues[id].state = QueueState::Running;
            }
            _ => {}
        }
        Ok(())
    }

    /// `stopQueue`: a queue that still has applications drains first.
    fn stop_queue(&mut self, id: QueueId) {
        let queue = &mut self.queues[id];
        queue.state = if queue.num_applications() > 0 { QueueState::Draining } else { QueueState::Stopped };
        for child in queue.children.clone() {
            self.stop_queue(child);
        }
    }
}

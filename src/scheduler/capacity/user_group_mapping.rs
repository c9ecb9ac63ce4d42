//! Choosing a queue in the releases that lack [`Change::MappingRules`](crate::config::Change). Models
//! `UserGroupMappingPlacementRule` and `AppNameMappingPlacementRule`.
//!
//! In each of the two, the first mapping that matches decides, even if it leads nowhere.

use super::CapacityScheduler;
use crate::config::{Groups, MappingAction, MappingRule, MappingSubject};
use crate::kernel::Kernel;
use crate::model::{Refusal, Text, queue_path};
use crate::scheduler::{Cluster, PlacementContext, QueueId};

/// The parent that a mapping names, if any, and its leaf.
fn target_of(rule: &MappingRule) -> (Option<&str>, &str) {
    let MappingAction::Place(target) = &rule.action else { return (None, "") };
    target.rsplit_once('.').map_or((None, target), |(parent, leaf)| (Some(parent), leaf))
}

impl CapacityScheduler {
    /// `getPlacementForApp`. A mapping applies to an application that names `default` or the very leaf, and to any other
    /// with `queue-mappings-override.enable`.
    pub(super) fn placement_by_queue_mappings(
        &self,
        context: PlacementContext,
        groups: &Groups,
    ) -> Result<Option<Text>, String> {
        let mappings = &self.settings.mappings;
        let is_by_name = |rule: &MappingRule| rule.subject == MappingSubject::Application;
        for rules in mappings.rules.chunk_by(|a, b| is_by_name(a) == is_by_name(b)) {
            let path = match is_by_name(&rules[0]) {
                true => self.placement_for_name(rules, context.name)?,
                false => self.placement_for_user(rules, context.user, groups)?,
            };
            let applies =
                |path: &Text| mappings.overrides || ["default", queue_path::name(path)].contains(&context.queue);
            if let Some(path) = path.filter(applies) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn placement_for_name(&self, rules: &[MappingRule], name: &str) -> Result<Option<Text>, String> {
        let Some(rule) = rules.iter().find(|rule| ["%application", name].contains(&&*rule.matches)) else {
            return Ok(None);
        };
        let (parent, leaf) = target_of(rule);
        let leaf = if (&*rule.matches, leaf) == ("%application", "%application") { name } else { leaf };
        Ok(Some(match parent {
            Some(parent) => format!("{parent}.{leaf}").into(),
            None => self.check_unambiguous(leaf)?.into(),
        }))
    }

    fn placement_for_user(&self, rules: &[MappingRule], user: &str, groups: &Groups) -> Result<Option<Text>, String> {
        let groups = || groups.get(user).filter(|groups| !groups.is_empty()).ok_or(format!("{user} has no group"));
        let group_for = |variable| -> Result<Option<&str>, String> {
            let group = match variable {
                "%primary_group" => groups()?.first(),
                _ => groups()?[1..].iter().find(|group| self.queues.find(group).is_some()),
            };
            Ok(group.map(String::as_str))
        };
        for rule in rules {
            let matches = match rule.subject {
                MappingSubject::User => rule.matches == user,
                MappingSubject::Group => groups()?.contains(&rule.matches),
                MappingSubject::Anyone | MappingSubject::Application => true,
            };
            let (parent, leaf) = match (rule.subject, target_of(rule)) {
                _ if !matches => continue,
                (MappingSubject::Anyone, (Some(group @ ("%primary_group" | "%secondary_group")), "%user")) => {
                    let Some(group) = group_for(group)?.filter(|group| self.queues.find(group).is_some()) else {
                        return Ok(None);
                    };
                    let leaf = self
                        .leaf_below(group, user)
                        .filter(|path| self.queues.find(path).is_none() || self.is_leaf(path));
                    return leaf.map(Some).ok_or(format!("the queue of the group {group} has no leaf for {user}"));
                }
                (MappingSubject::Anyone | MappingSubject::Group, (parent, "%user")) => (parent, Some(user)),
                (
                    MappingSubject::Anyone | MappingSubject::User,
                    (parent, group @ ("%primary_group" | "%secondary_group")),
                ) => (parent, group_for(group)?),
                (_, (parent, leaf)) => (parent, Some(leaf)),
            };
            return Ok(match (parent, leaf) {
                (_, None) => None,
                (Some(parent), Some(leaf)) => self.leaf_below(parent, leaf),
                (None, Some(leaf)) => self.queue_path(self.check_unambiguous(leaf)?),
            });
        }
        Ok(None)
    }

    /// `getPlacementContextWithParent`: the path of a child that exists, or that a managed parent would make.
    fn leaf_below(&self, parent: &str, leaf: &str) -> Option<Text> {
        let parent = &self.queues[self.queues.find(parent)?].settings;
        let path = format!("{}.{leaf}", parent.path);
        (parent.creation.managed.is_some() || self.queues.find(&path).is_some()).then(|| path.into())
    }

    fn check_unambiguous<'a>(&self, leaf: &'a str) -> Result<&'a str, String> {
        if self.queues.is_ambiguous(leaf) { Err(self.queues.why_no_queue(leaf).text.to_string()) } else { Ok(leaf) }
    }

    /// `getOrCreateQueueFromPlacementContext`, without [`Change::QueuePaths`](crate::config::Change). Only the last part
    /// of a mapping's path is looked up, so it may find another queue of that name, or be ambiguous. Only a mapping has
    /// a queue made.
    pub(super) fn find_by_short_name(
        &mut self,
        name: &str,
        is_mapped: bool,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let looked_up = if is_mapped { queue_path::name(name) } else { name };
        let parent = queue_path::parent(name).and_then(|parent| self.queues.find(parent));
        match self.queues.find(looked_up) {
            Some(queue) => Ok(queue),
            None if is_mapped && parent.is_some_and(|id| self.queues[id].settings.creation.managed.is_some()) => {
                self.find_or_create_queue(name, cluster, kernel)
            }
            None => Err(self.queues.why_no_queue(looked_up)),
        }
    }
}

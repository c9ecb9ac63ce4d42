//! Choosing a queue by the mapping rules (`queue-mappings`, or `mapping-rule-json`). Models `CSMappingPlacementRule`.
//!
//! Transcript: `tests/transcripts/capacity/queue_mappings.txt`.

use super::CapacityScheduler;
use super::queue_manager::QueueManager;
use crate::config::{Change, Groups, MappingAction, MappingFallback, MappingRule, MappingSubject, Mappings};
use crate::model::Text;
use crate::scheduler::PlacementContext;

/// `VariableContext`: what the variables of a rule stand for.
struct VariableContext<'a> {
    context: PlacementContext<'a>,
    groups: &'a [String],
    default: String,
    tree: &'a QueueManager,
}

impl CapacityScheduler {
    /// `getPlacementForApp`: the queue that the first conclusive rule chooses, or why that rule turns the application
    /// away.
    /// An application that names a queue skips the rules, unless `queue-mappings-override.enable` is on.
    pub fn placement_for_app(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        if !self.hadoop.has(Change::MappingRules) {
            return self.placement_by_queue_mappings(context, groups);
        }
        let mappings = &self.settings.mappings;
        if context.queue != "default" && !mappings.overrides {
            return Ok(None);
        }
        let groups = groups.get(context.user).map_or(&[][..], Vec::as_slice);
        let mut variables = VariableContext { context, groups, default: "root.default".into(), tree: &self.queues };
        for (number, rule) in (1..).zip(&mappings.rules) {
            let path = match &rule.action {
                _ if !variables.matches(rule) => continue,
                MappingAction::Place(target) => variables.replace_path_variables(target),
                MappingAction::Reject => return Err(format!("mapping rule {number} rejects it")),
                MappingAction::SetDefault(value) => {
                    variables.default = variables.replace_variables(value);
                    continue;
                }
            };
            let miss = format!("mapping rule {number} chooses `{path}`, which is not a leaf queue");
            return match (variables.leaf(&path, rule.creates), rule.fallback) {
                (Some(leaf), _) => Ok(Some(leaf)),
                (None, MappingFallback::Skip) => continue,
                (None, MappingFallback::Reject) => Err(miss),
                (None, MappingFallback::PlaceDefault) => {
                    let default = &variables.default;
                    variables
                        .leaf(default, false)
                        .map(Some)
                        .ok_or_else(|| format!("{miss}, and nor is the default, `{default}`"))
                }
            };
        }
        Ok(None)
    }
}

/// `cleanName`: a name as one part of a path.
fn without_dots(name: &str) -> String {
    name.replace('.', "_dot_")
}

impl VariableContext<'_> {
    fn value(&self, name: &str) -> Option<String> {
        match name {
            "%user" => Some(without_dots(self.context.user)),
            "%primary_group" => self.groups.first().map(|group| without_dots(group)),
            // For a user with several groups, the value depends on the rest of the path.
            "%secondary_group" => (self.groups.len() == 1).then(String::new),
            "%application" => Some(self.context.name.into()),
            "%specified" => Some(if self.context.queue == "default" { "" } else { self.context.queue }.into()),
            "%default" => Some(self.default.clone()),
            _ => None,
        }
    }

    /// `replaceVariables`: replaces variables anywhere in a text.
    fn replace_variables(&self, text: &str) -> String {
        /// Far above any queue's path; rules that feed `%default` to itself would otherwise grow without bound.
        const MAX_LENGTH: usize = 4096;
        let longest_first = ["%secondary_group", "%primary_group", "%application", "%specified", "%default", "%user"];
        longest_first.into_iter().fold(text.into(), |text, name| match self.value(name) {
            Some(value) => text.replace(name, &value).chars().take(MAX_LENGTH).collect(),
            None => text,
        })
    }

    /// `replacePathVariables`: replaces the parts of a path that are variables. `%secondary_group` is the first such
    /// group that has a queue at that place.
    fn replace_path_variables(&self, target: &str) -> String {
        let mut path = String::new();
        for part in target.trim_end_matches('.').split('.') {
            let value = if part == "%secondary_group" && self.groups.len() > 1 {
                let mut others = self.groups[1..].iter().map(|group| without_dots(group));
                others.find(|group| self.tree.find(&format!("{path}{group}")).is_some()).unwrap_or_default()
            } else {
                self.value(part).unwrap_or_else(|| part.into())
            };
            path += &value;
            path.push('.');
        }
        path.pop();
        path
    }

    fn matches(&self, rule: &MappingRule) -> bool {
        let name = self.replace_variables(&rule.matches);
        match rule.subject {
            MappingSubject::Anyone => true,
            MappingSubject::User => name == self.context.user,
            MappingSubject::Group => self.groups.contains(&name),
            MappingSubject::Application => name == self.context.name,
        }
    }

    /// `validateAndNormalizeQueue`: the full path of the leaf, if the leaf exists or may be created.
    fn leaf(&self, path: &str, creates: bool) -> Option<Text> {
        Mappings::resolve(path, creates, |name| Some(&*self.tree[self.tree.find(name)?].settings)).ok()
    }
}

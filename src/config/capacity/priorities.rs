//! Who may use which priority in a leaf queue. Models `AppPriorityACLsManager`.

use std::cmp::Reverse;

use super::{PriorityAclProblem, QueueProblem};
use crate::config::reader::Reader;
use crate::config::{Acl, Groups};

pub(super) const HIGHEST_PRIORITY: &str = "yarn.cluster.max-application-priority";

/// Highest priority first. Without any grant, everybody may use every priority.
#[derive(Clone, Debug, Default)]
pub struct PriorityAcl(Vec<PriorityAclGroup>);

#[derive(Clone, Debug)]
struct PriorityAclGroup {
    to: Acl,
    max: i32,
    default: i32,
}

impl PriorityAcl {
    /// Reads groups such as `[user=alice group=dev max_priority=5 default_priority=2]`.
    pub(super) fn read(reader: &mut Reader, key: &str) -> Self {
        let Some(text) = reader.text(key) else { return Self::default() };
        let highest = reader.int(HIGHEST_PRIORITY).unwrap_or(0);
        let mut grants = Vec::new();
        let bracketed = text.split(']').filter_map(|part| Some(part.split_once('[')?.1.trim()));
        for group in bracketed.filter(|group| !group.is_empty()) {
            match PriorityAclGroup::parse(group) {
                Ok(grant) => grants.push(PriorityAclGroup { max: grant.max.min(highest), ..grant }),
                Err(why) => reader.refuse(key, QueueProblem::PriorityAcl { group: group.into(), why }),
            }
        }
        grants.sort_by_key(|grant| Reverse(grant.max));
        Self(grants)
    }

    pub fn allows(&self, user: &str, groups: &Groups, priority: i32) -> bool {
        self.0.is_empty() || self.0.iter().any(|grant| priority <= grant.max && grant.to.allows(user, groups))
    }

    /// Quirk: of several grants to a user, `AppPriorityACLsManager.getDefaultPriority` takes the lowest grant's
    /// default.
    pub fn default_for(&self, user: &str, groups: &Groups) -> Option<i32> {
        self.0.iter().rfind(|grant| grant.to.allows(user, groups)).map(|grant| grant.default)
    }
}

impl PriorityAclGroup {
    fn parse(text: &str) -> Result<Self, PriorityAclProblem> {
        let (mut names, mut max, mut default) = (Vec::new(), None, 0);
        for (field, value) in text.split(' ').filter_map(|pair| pair.split_once('=')).filter(|pair| !pair.1.is_empty())
        {
            let number = || value.parse::<i32>().map_err(|_| PriorityAclProblem::NotAWholeNumber(value.into()));
            match field.trim().to_ascii_lowercase().as_str() {
                // Quirk: `AppPriorityACLConfigurationParser.createACLStringForPriority` takes the first list for users
                // and the second for groups, whatever they are called.
                "user" | "group" => names.push(value.trim()),
                "max_priority" => max = Some(number()?),
                "default_priority" => default = number()?.max(0),
                _ => return Err(PriorityAclProblem::UnknownField(field.into())),
            }
        }
        if names.is_empty() {
            return Err(PriorityAclProblem::NobodyNamed);
        }
        names.truncate(2);
        Ok(Self { to: Acl::parse(&names.join(" ")), max: max.ok_or(PriorityAclProblem::NoMaximum)?, default })
    }
}

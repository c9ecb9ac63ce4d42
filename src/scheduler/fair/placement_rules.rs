//! Which queue a new application goes to, and whether that takes it. Models the `FSPlacementRule`s.

use super::FairScheduler;
use super::queue_manager::paths_upwards;
use crate::config::{FairRule, FairRuleKind, Groups, rooted_path};
use crate::kernel::Kernel;
use crate::model::{AppAddedEvent, Millis, Refusal, RefusalKind, Text};
use crate::scheduler::{Cluster, PlacementContext, QueueAccess, QueueId};

impl FairScheduler {
    pub fn placement_for_app(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        if context.queue.is_empty() {
            return Err("no queue is named".into());
        }
        let chosen =
            self.rules.iter().find_map(|rule| self.apply_rule(rule, context, groups).transpose()).transpose()?;
        // Quirk: a path that differs from the one asked for only in case does not replace it.
        Ok(chosen.map(|path| if path.eq_ignore_ascii_case(context.queue) { context.queue } else { &path }.into()))
    }

    /// The path that one rule chooses, or `None` to go on to the next.
    fn apply_rule(
        &self,
        rule: &FairRule,
        context: PlacementContext,
        groups: &Groups,
    ) -> Result<Option<String>, String> {
        let PlacementContext { user, queue: asked, .. } = context;
        let no_group = || format!("a placement rule goes by group, and {user} is in none");
        let usable = |path: &String| {
            (rule.create && rule.kind != FairRuleKind::SecondaryGroup)
                || self.queues.find(path).is_some_and(|id| !self.queues[id].dynamic)
        };
        let names: Vec<&str> = match &rule.kind {
            FairRuleKind::Reject => return Ok(None),
            FairRuleKind::Default(path) => return Ok(Some(path.clone()).filter(usable)),
            FairRuleKind::Specified if asked.trim().trim_matches('.') != asked => {
                return Err(format!("`{asked}` is not a queue name: it starts or ends with a dot or a space"));
            }
            // Clients send `default` when the user names no queue.
            FairRuleKind::Specified => return Ok((asked != "default").then(|| rooted_path(asked)).filter(usable)),
            FairRuleKind::User => vec![user],
            FairRuleKind::PrimaryGroup => vec![groups.get(user).and_then(|own| own.first()).ok_or_else(no_group)?],
            // Quirk: despite its name, it tries the primary group too.
            FairRuleKind::SecondaryGroup => groups.get(user).ok_or_else(no_group)?.iter().map(|name| &**name).collect(),
        };
        let parent = match rule.parent.as_ref().map(|parent| self.apply_rule(parent, context, groups)).transpose()? {
            None => None,
            Some(Some(path)) if !self.queues.find(&path).is_some_and(|id| self.queues[id].is_leaf) => Some(path),
            Some(_) => return Ok(None),
        };
        let path_of = |name: &str| {
            let name = name.trim().replace('.', "_dot_");
            parent.as_ref().map_or_else(|| rooted_path(&name), |parent| format!("{parent}.{name}"))
        };
        Ok(names.into_iter().map(path_of).find(usable))
    }

    pub(super) fn assign_to_queue(
        &mut self,
        added: &AppAddedEvent,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Result<QueueId, Refusal> {
        if !added.placed_by_rule {
            return Err("the placement rules reject it".into());
        }
        let (path, user) = (rooted_path(&added.queue), kernel.names.user(added.user));
        let id = self.get_or_create_leaf_queue(&path, cluster, kernel.now)?;
        // Quirk: this check is made even while `yarn.acl.enable` is off.
        if !self.may_submit(&path, user, &cluster.groups) {
            return Err(RefusalKind::QueueAcl.because(format!("the ACLs of {path} do not let {user} submit")));
        }
        added.am_resource.map_or(Ok(()), |size| self.queues[id].validate_against_queue_max(size, cluster))?;
        Ok(id)
    }

    /// `addApplication` after a restart, which checks nothing. An application whose queue has become a parent goes to
    /// `root.recovery`.
    pub fn add_application_on_recovery(
        &mut self,
        added: &AppAddedEvent,
        cluster: &Cluster,
        kernel: &Kernel,
    ) -> Result<QueueId, Refusal> {
        self.changes.note_all();
        let own = self.get_or_create_leaf_queue(&rooted_path(&added.queue), cluster, kernel.now);
        own.or_else(|_| self.get_or_create_leaf_queue("root.recovery", cluster, kernel.now))
    }

    /// The leaf at a full path, which is created if there is no such queue.
    fn get_or_create_leaf_queue(&mut self, path: &str, cluster: &Cluster, now: Millis) -> Result<QueueId, Refusal> {
        let is_new = self.queues.find(path).is_none();
        // A failure may leave new parents behind, and Hadoop does not recompute the steady shares for those.
        if paths_upwards(path).nth(1).is_some_and(|parent| self.queues.find(parent).is_none()) {
            self.queues.update_stale_steady_shares(cluster);
        }
        let id = self.queues.get_or_create_queue(path, true, &self.settings, now)?;
        self.queues.has_stale_steady_shares |= is_new;
        if self.queues[id].is_leaf {
            Ok(id)
        } else {
            Err(format!("{path} is a parent, and only a leaf takes applications").into())
        }
    }

    /// A queue that does not exist has no administrators, and takes submissions if the one it would be made in does.
    pub fn check_access(&self, queue: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        let path = rooted_path(queue);
        match access {
            _ if self.queues.find(&path).is_some() => self.acls_allow(&path, access, user, groups),
            QueueAccess::Submit => self.may_submit(&self.queues[self.queues.nearest(&path)].path, user, groups),
            QueueAccess::Administer => false,
        }
    }

    fn may_submit(&self, path: &str, user: &str, groups: &Groups) -> bool {
        [QueueAccess::Submit, QueueAccess::Administer].iter().any(|&access| self.acls_allow(path, access, user, groups))
    }

    /// Access to a queue is access to everything below it.
    fn acls_allow(&self, path: &str, access: QueueAccess, user: &str, groups: &Groups) -> bool {
        paths_upwards(path).filter_map(|path| self.acls.get(path)).any(|queue| match access {
            QueueAccess::Submit => queue.submitters.allows(user, groups),
            QueueAccess::Administer => queue.administrators.allows(user, groups),
        })
    }
}

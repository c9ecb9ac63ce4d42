//! Which queue a new application goes to, and whether that queue takes it. Models the subclasses of `FSPlacementRule`,
//! and the checks of `FairScheduler.addApplication`.
//!
//! Transcript: `tests/transcripts/fair/placement_rules.txt`.

use super::FairScheduler;
use super::queue_manager::paths_upwards;
use crate::config::{Change, FairRule, FairRuleKind, Groups, rooted_path};
use crate::kernel::{Checklist, Kernel};
use crate::model::{
    AppAddedEvent, AppInQueue, CheckStage, Condition, Millis, Refusal, RefusalKind, RefusalMessage, Text,
};
use crate::scheduler::{Cluster, PlacementContext, QueueId};

impl FairScheduler {
    /// `PlacementManager.placeApplication`: the first rule that chooses a queue decides.
    pub fn placement_for_app(&self, context: PlacementContext, groups: &Groups) -> Result<Option<Text>, String> {
        if context.queue.is_empty() {
            return Err("no queue is named".into());
        }
        let chosen =
            self.rules.iter().find_map(|rule| self.apply_rule(rule, context, groups).transpose()).transpose()?;
        // Quirk: `copyPlacementQueueToSubmissionContext` ignores case, so a path that differs from the requested path
        // only in case does not replace it.
        Ok(chosen.map(|path| if path.eq_ignore_ascii_case(context.queue) { context.queue } else { &path }.into()))
    }

    /// `getPlacementForApp`: the path that one rule chooses, or `None` to go on to the next rule. A rule that may not
    /// `create` chooses only a queue that the allocation file declares.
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
            // Quirk: despite its name, `SecondaryGroupExistingPlacementRule` tries the primary group too.
            FairRuleKind::SecondaryGroup => {
                let skipped = usize::from(!self.hadoop.has(Change::PrimaryAmongSecondaryGroups));
                groups.get(user).ok_or_else(no_group)?.iter().skip(skipped).map(|name| &**name).collect()
            }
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

    /// `addApplication`: finds or creates the leaf, and checks its ACLs.
    pub(super) fn assign_to_queue(
        &mut self,
        added: &AppAddedEvent,
        cluster: &Cluster,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let list = Checklist { app: added.app, stage: CheckStage::Admission };
        if !list.check(kernel, added.placed_by_rule, || Condition::PlacedByRule { queue: added.queue.clone() }) {
            let message = RefusalMessage::RejectedByPlacementRules {
                app: added.app,
                user: kernel.names.user(added.user).clone(),
            };
            return Err(Refusal::from("the placement rules reject it").told_as(message));
        }
        let path = rooted_path(&added.queue);
        let user = kernel.names.user(added.user).clone();
        let leaf = self.get_or_create_leaf_queue(&path, cluster, kernel.now);
        list.check(kernel, leaf.is_ok(), || Condition::QueueIsLeaf { queue: path.as_str().into() });
        let id = leaf.map_err(|why| why.told_as(RefusalMessage::FairNonLeafQueue(added.queue.clone())))?;
        let queue = &self.queues[id];
        // Quirk: `addApplication` checks the ACLs even while `yarn.acl.enable` is off.
        let acl = || Condition::QueueAcl { queue: queue.path.clone(), user: user.clone() };
        if !list.check(kernel, self.may_submit(&path, &user, &cluster.groups), acl) {
            let why = RefusalKind::QueueAcl.because(format!("the ACLs of {path} do not let {user} submit"));
            return Err(why.told_as(RefusalMessage::FairSubmitDenied(AppInQueue {
                app: added.app,
                user,
                queue: added.queue.clone(),
            })));
        }
        if let Some(need) = added.am_resource {
            let verdict = queue.validate_against_queue_max(need, cluster);
            let types =
                || Condition::AmResourceTypes { queue: queue.path.clone(), need, max: queue.max_share(cluster) };
            list.check(kernel, verdict.is_ok(), types);
            verdict?;
        }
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

    /// `QueueManager.getLeafQueue`: the leaf at a full path, which is created if there is no such queue.
    fn get_or_create_leaf_queue(&mut self, path: &str, cluster: &Cluster, now: Millis) -> Result<QueueId, Refusal> {
        let is_new = self.queues.find(path).is_none();
        // A failure may leave new parents behind, for which Hadoop does not recompute the steady shares.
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
}

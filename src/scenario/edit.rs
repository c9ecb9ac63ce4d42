//! Changes to a scenario's set-up that must keep the rest of it meaningful.

use super::{ActionKind, AppSpec, NodeSpec, Overrides, Scenario};
use crate::config::Origin;

impl Scenario {
    /// What the page and an import start from. It has the settings that older files leave off to keep their timing.
    pub(crate) fn empty() -> Self {
        Self::parse("", "version = 1\nout_of_band_heartbeats = true").expect("a scenario needs only its version")
    }

    /// A copy to make changes to.
    pub(crate) fn draft(&self) -> Self {
        let mut draft = self.clone();
        draft.source.forget_text();
        draft
    }

    pub(crate) fn override_keys(&mut self, overrides: Overrides) {
        // Keys of a Fair file are applied in order, so a key that is set again moves to the end.
        for (key, value) in overrides {
            self.config.set.shift_remove(&key);
            self.config.set.insert(key, value);
        }
    }

    /// The same for keys from elsewhere than the scenario's text, which problems with them should name.
    pub(crate) fn override_keys_from(&mut self, overrides: Overrides, origin: &Origin) {
        if !overrides.is_empty() {
            self.source.own_keys.get_or_insert_with(|| self.config.set.clone());
        }
        self.source.foreign_keys.extend(overrides.keys().map(|key| (key.clone(), origin.clone())));
        self.override_keys(overrides);
    }

    /// Every description of applications, in the set-up and in actions.
    pub(crate) fn app_specs(&self) -> impl Iterator<Item = &AppSpec> {
        let submitted = self.actions.iter().filter_map(|action| match &action.kind {
            ActionKind::Submit(spec) => Some(&**spec),
            _ => None,
        });
        self.apps.iter().chain(submitted)
    }

    pub(crate) fn app_specs_mut(&mut self) -> impl Iterator<Item = &mut AppSpec> {
        let submitted = self.actions.iter_mut().filter_map(|action| match &mut action.kind {
            ActionKind::Submit(spec) => Some(&mut **spec),
            _ => None,
        });
        self.apps.iter_mut().chain(submitted)
    }

    /// Whether the application is drawn from the seed, and so has no description of its own.
    pub(crate) fn generates(&self, name: &str) -> bool {
        self.generate.iter().any(|generator| super::is_copy_of(name, &generator.name))
    }

    /// Replaces the description that `name` belongs to, or removes it.
    /// Actions on copies that are gone go too, and so do expectations of them and waits for them.
    pub(crate) fn replace_app(&mut self, name: &str, new: Option<AppSpec>) {
        let Some(old) = self.app_specs_mut().find(|spec| spec.name == name) else { return };
        let kept: Vec<_> = new.iter().flat_map(AppSpec::names).collect();
        let gone: Vec<_> = old.names().filter(|name| !kept.contains(name)).collect();
        let new_name = new.as_ref().map(|new| new.name.clone());
        match new {
            Some(new) => *old = new,
            None => {
                self.apps.retain(|spec| spec.name != name);
                self.actions.retain(|action| !matches!(&action.kind, ActionKind::Submit(spec) if spec.name == name));
            }
        }
        self.actions.retain(|action| action.kind.app().is_none_or(|app| !gone.iter().any(|name| name == app)));
        for app in &mut self.apps {
            let heir = |awaited: String| {
                if awaited == name { new_name.clone() } else { Some(awaited).filter(|it| !gone.contains(it)) }
            };
            app.after = std::mem::take(&mut app.after).into_iter().filter_map(heir).collect();
        }
        self.expect.retain(|expectation| {
            let is_concerned = expectation.app.as_ref().is_some_and(|app| app == name || gone.contains(app));
            !is_concerned || kept.iter().any(|name| expectation.selects_name(name))
        });
    }

    /// Takes an action back, together with the actions that concern what it brought in.
    pub(crate) fn forget_action(&mut self, index: usize) {
        self.pin_node_names();
        match self.actions.get(index).map(|action| action.kind.clone()) {
            Some(ActionKind::Submit(spec)) => self.replace_app(&spec.name, None),
            Some(ActionKind::AddNodes(spec)) => {
                self.actions.remove(index);
                (spec.first.unwrap_or(1)..)
                    .take(spec.count as usize)
                    .for_each(|number| self.replace_node(number, None));
            }
            Some(ActionKind::Reserve(spec)) => {
                self.actions.remove(index);
                let deletion = ActionKind::DeleteReservation { name: spec.name.clone() };
                self.actions.retain(|action| action.kind != deletion);
                self.app_specs_mut().for_each(|app| _ = app.reservation.take_if(|name| *name == spec.name));
            }
            Some(_) => {
                self.actions.remove(index);
            }
            None => {}
        }
    }

    /// Writes out every group's first number, so that adding or removing nodes renames no others.
    /// Returns the next free number.
    pub(crate) fn pin_node_names(&mut self) -> u32 {
        let added = self.actions.iter_mut().filter_map(|action| match &mut action.kind {
            ActionKind::AddNodes(spec) => Some(&mut **spec),
            _ => None,
        });
        let (mut next, mut highest_name) = (1, 0);
        for spec in self.nodes.iter_mut().chain(added) {
            next = (*spec.first.get_or_insert(next) + spec.count).max(next);
            // A real host may be called `n7` too.
            let numbers = spec.names.iter().filter_map(|name| name.strip_prefix('n')?.parse::<u16>().ok());
            highest_name = numbers.fold(highest_name, u16::max);
        }
        next.max(u32::from(highest_name) + 1)
    }

    /// Of the nodes in the set-up.
    pub(crate) fn node_names(&self) -> Vec<String> {
        let mut pinned = self.clone();
        pinned.pin_node_names();
        let names = pinned.nodes.iter().flat_map(|spec| {
            (0..spec.count).map(|index| spec.name_at(index, spec.first.unwrap_or(1).saturating_add(index)))
        });
        names.take(super::MAX_NODES).collect()
    }

    /// The place of the node's group in the set-up.
    pub(crate) fn group_of_node(&self, number: u32) -> Option<usize> {
        let mut pinned = self.clone();
        pinned.pin_node_names();
        pinned.nodes.iter().position(|spec| spec.includes(number))
    }

    /// The description of one node, on its own.
    pub(crate) fn node_spec(&self, number: u32) -> Option<NodeSpec> {
        let mut pinned = self.clone();
        pinned.pin_node_names();
        let added = pinned.actions.iter().filter_map(|action| match &action.kind {
            ActionKind::AddNodes(spec) => Some(&**spec),
            _ => None,
        });
        let group = pinned.nodes.iter().chain(added).find(|spec| spec.includes(number))?;
        Some(group.part(number, 1))
    }

    /// Puts other nodes in place of all, and drops every mention of the old nodes.
    pub(crate) fn replace_nodes(&mut self, nodes: Vec<NodeSpec>) {
        self.nodes = nodes;
        self.actions.retain(|action| !action.kind.is_on_nodes() && !matches!(action.kind, ActionKind::AddNodes(_)));
        for stage in self.app_specs_mut().flat_map(|spec| &mut spec.stages) {
            stage.hosts.clear();
            stage.strict = false;
        }
    }

    /// The same for applications.
    pub(crate) fn replace_apps(&mut self, apps: Vec<AppSpec>) {
        use ActionKind::{QueryContainer, ResizeContainer, StopContainer, Submit};
        self.apps = apps;
        self.generate.clear();
        self.expect.clear();
        self.actions.retain(|action| match &action.kind {
            Submit(_) | QueryContainer { .. } | StopContainer { .. } | ResizeContainer { .. } => false,
            other => other.app().is_none(),
        });
    }

    /// Replaces one node, or removes it together with every mention of it.
    pub(crate) fn replace_node(&mut self, number: u32, new: Option<NodeSpec>) {
        self.pin_node_names();
        if let (None, Some(old)) = (&new, self.node_spec(number)) {
            let name = old.name_at(0, number);
            self.actions.retain(|action| action.kind.node() != Some(&name));
            self.actions.retain_mut(|action| {
                let Some(nodes) = action.kind.nodes_mut() else { return true };
                nodes.retain(|node| *node != name);
                !nodes.is_empty()
            });
            for stage in self.app_specs_mut().flat_map(|spec| &mut spec.stages) {
                stage.hosts.retain(|host| *host != name);
                stage.strict &= !stage.hosts.is_empty();
            }
        }
        self.nodes = self.nodes.iter().flat_map(|spec| spec.with_replaced(number, new.as_ref())).collect();
        let split = self.actions.iter().flat_map(|action| match &action.kind {
            ActionKind::AddNodes(spec) => {
                let parts = spec.with_replaced(number, new.as_ref()).into_iter();
                parts
                    .map(|part| super::Action { kind: ActionKind::AddNodes(Box::new(part)), ..action.clone() })
                    .collect()
            }
            _ => vec![action.clone()],
        });
        self.actions = split.collect();
    }
}

impl NodeSpec {
    fn includes(&self, number: u32) -> bool {
        self.first.is_some_and(|first| (first..first + self.count).contains(&number))
    }

    /// So many of the group's nodes, from the one with the number `first`.
    fn part(&self, first: u32, count: u32) -> Self {
        let names = self.names.iter().skip((first - self.first.unwrap_or(first)) as usize).take(count as usize);
        Self { count, first: Some(first), names: names.cloned().collect(), ..self.clone() }
    }

    /// The group split around one of its nodes, with `new` in that node's place.
    fn with_replaced(&self, number: u32, new: Option<&Self>) -> Vec<Self> {
        let Some(first) = self.first.filter(|_| self.includes(number)) else { return vec![self.clone()] };
        let (before, after) =
            (self.part(first, number - first), self.part(number + 1, first + self.count - number - 1));
        [Some(before), new.cloned(), Some(after)].into_iter().flatten().filter(|part| part.count > 0).collect()
    }
}

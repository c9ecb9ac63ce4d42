//! Adding, editing and removing a queue of either scheduler.

use serde::{Deserialize, Serialize};

use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::config::{CAPACITY, SchedulerSettings, value_for_hadoop};
use crate::model::Text;
use crate::scenario::{ActionKind, QueueEdit, is_within};
use crate::sim::World;
use crate::text::strings;

pub const FAIR_POLICIES: &[(&str, &str)] =
    &[("fair", "Fair, by memory"), ("drf", "DRF, by dominant resource"), ("fifo", "FIFO")];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum QueueForm {
    AddUnder(Text),
    Edit(Text),
    Remove(Text),
}

fn is_fair(world: &World) -> bool {
    matches!(world.plan.settings.scheduler, SchedulerSettings::Fair(_))
}

impl QueueForm {
    fn path(&self, input: &Input) -> String {
        match self {
            Self::AddUnder(_) => format!("{}.{}", input.get("parent"), input.get("name").trim()),
            Self::Edit(path) | Self::Remove(path) => path.to_string(),
        }
    }

    /// What has to change besides the fields: the parent's list, and the siblings' shares.
    fn edit<'a>(&self, path: &'a str, input: &Input, world: &'a World) -> QueueEdit<'a> {
        let mut edit = QueueEdit::new(&world.configuration, is_fair(world), path);
        let capacity =
            value_for_hadoop(&format!("{CAPACITY}{path}.capacity"), input.get("capacity")).unwrap_or_default();
        match self {
            Self::AddUnder(_) => edit.add(&capacity),
            Self::Edit(_) => {}
            Self::Remove(_) => edit.remove(),
        }
        match self {
            _ if is_fair(world) || input.get("rebalance") == "false" => {}
            Self::Remove(_) => edit.rebalance("0", &input.typed_earlier),
            Self::Edit(_) if !input.is_changed("capacity") => {}
            _ => edit.rebalance(&capacity, &input.typed_earlier),
        }
        edit
    }
}

impl Form for QueueForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let (path, queues) = (self.path(input), world.queues());
        let edit = self.edit(&path, input, world);
        let is_leaf = queues.iter().all(|queue| *queue.path != *path || queue.is_leaf);
        let (mut fields, limits) =
            if is_fair(world) { fair_fields(world, &path, is_leaf) } else { capacity_fields(world, &path, is_leaf) };
        let (title, submit) = match self {
            Self::AddUnder(parent) => {
                let parents: Vec<_> = queues.iter().map(|queue| (&*queue.path, &*queue.path)).collect();
                if let Some(capacity) = fields.iter_mut().find(|field| field.id == "capacity") {
                    capacity.initial = edit.suggested_capacity();
                }
                fields.splice(
                    ..0,
                    [Field::text("name", "Name", "adhoc"), Field::select("parent", "Under", parent, &parents)],
                );
                ("Add a queue".into(), "Add")
            }
            Self::Edit(_) => (format!("Edit {path}"), "Apply"),
            Self::Remove(_) => {
                let heirs = queues.iter().filter(|queue| queue.is_leaf && !is_within(&queue.path, &path));
                let heirs: Vec<_> = heirs.map(|queue| (&*queue.path, &*queue.path)).collect();
                let parent = path.rsplit_once('.').map_or("root", |(parent, _)| parent);
                fields = if input.is_now() {
                    vec![Field::prose("On a live cluster, Capacity removes only a queue that has been stopped.")]
                } else {
                    vec![Field::select(
                        "heir",
                        "Its applications go to",
                        heirs.first().map_or(parent, |heir| heir.0),
                        &heirs,
                    )]
                };
                (format!("Remove {path}"), "Remove")
            }
        };
        if !edit.rebalanced.is_empty() || input.get("rebalance") == "false" {
            let rebalance = Field::check("rebalance", "Rebalance its siblings, so that all add up to 100%", true);
            fields.push(rebalance.hint(strings(&edit.rebalanced).join(", ")).wide());
        }
        let mut sections = vec![Section::open("", fields)];
        sections.extend((!matches!(self, Self::Remove(_))).then(|| Section::folded("Limits and access", limits)));
        sections.push(Section::when(false));
        Sheet::new(title, submit, sections)
    }

    fn path_of(&self, field: &Field, _: &World) -> Option<String> {
        field.key.clone().filter(|_| matches!(self, Self::Edit(_)))
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let (path, queues) = (self.path(input), world.queues());
        if matches!(self, Self::AddUnder(_)) {
            let name = input.get("name").trim();
            if name.is_empty() || name.contains(|letter: char| letter.is_whitespace() || ".,".contains(letter)) {
                input.refuse("name", "a queue’s name is one word, without dots or commas");
            } else if queues.iter().any(|queue| *queue.path == *path) {
                input.refuse("name", &format!("there is already a queue {path}"));
            }
        }
        let QueueEdit { mut keys, rebalanced, .. } = self.edit(&path, input, world);
        let mut details = strings(rebalanced);
        keys.extend(input.overrides());
        if input.is_now() {
            return Some(FormOutcome::Now(ActionKind::RefreshQueues { set: keys }));
        }
        let mut scenario = world.plan.scenario.draft();
        // The form shows the queues as refreshes have left them, so those become part of the set-up.
        scenario.absorb_refreshes(&world.configuration);
        if scenario.actions != world.plan.scenario.actions {
            details.push("What refreshes had changed until now is part of the set-up.".into());
        }
        scenario.override_keys(keys);
        let verb = match self {
            Self::AddUnder(_) => {
                let parent = queues.iter().find(|queue| queue.is_leaf && *queue.path == *input.get("parent"));
                details.extend(parent.map(|parent| format!("The applications of {} go to {path}.", parent.path)));
                scenario.redirect_apps(parent.into_iter(), &path);
                "Added"
            }
            Self::Edit(_) => "Changed",
            Self::Remove(_) => {
                scenario.redirect_apps(queues.iter().filter(|queue| is_within(&queue.path, &path)), input.get("heir"));
                "Removed"
            }
        };
        Some(FormOutcome::SetUp(Box::new(scenario), format!("{verb} {path}."), details))
    }
}

/// Names a field by the end of its key, so that it keeps its value while a new queue's name is typed.
fn short(field: Field) -> Field {
    Field { id: field.id.rsplit('.').next().unwrap_or_default().into(), ..field }
}

fn capacity_fields(world: &World, path: &str, is_leaf: bool) -> (Vec<Field>, Vec<Field>) {
    let key = |name: &str| format!("{CAPACITY}{path}.{name}");
    let setting = |name, label, otherwise| short(Field::setting(world, &key(name), label, otherwise));
    let choice = |name, label, options| short(Field::choice(world, &key(name), label, options));
    let mut shares = Vec::new();
    if path != "root" {
        shares.push(setting("capacity", "Guarantee", "").hint("Percent of its parent; or 2w, or [memory=8192]."));
        shares.push(setting("maximum-capacity", "Maximum", "100").hint("How far it may borrow."));
    }
    let mut limits = vec![choice("state", "State", &[("RUNNING", "Running"), ("STOPPED", "Stopped")])];
    if is_leaf {
        shares.push(setting("user-limit-factor", "One user’s ceiling", "1").hint("Times the guarantee."));
        shares.push(setting("maximum-am-resource-percent", "Masters’ share", "the cluster’s").hint("10%, or 0.1."));
        limits.extend([
            choice(
                "ordering-policy",
                "Order of applications",
                &[("fifo", "First come, first served"), ("fair", "Least served first")],
            ),
            setting("minimum-user-limit-percent", "Each user’s least share (%)", "100"),
            setting("maximum-applications", "Most applications", "by guarantee"),
            choice("reservable", "Takes reservations", &[("false", "No"), ("true", "Yes")])
                .hint("Turn the reservation system on in Settings too."),
        ]);
    }
    limits.extend([
        setting("maximum-application-lifetime", "Longest lifetime (s)", "no limit"),
        setting("max-parallel-apps", "Most running at once", "no limit"),
        setting("maximum-allocation-mb", "Largest container (MB)", "the cluster’s"),
        setting("accessible-node-labels", "Labels it may use", "its parent’s"),
        setting("acl_submit_applications", "Who may submit", "alice,bob dev"),
        setting("acl_administer_queue", "Who administers it", "alice,bob dev"),
    ]);
    (shares, limits)
}

fn fair_fields(world: &World, path: &str, is_leaf: bool) -> (Vec<Field>, Vec<Field>) {
    let key = |name: &str| format!("fair.{path}.{name}");
    let setting = |name, label, otherwise| short(Field::setting(world, &key(name), label, otherwise));
    let policies: Vec<_> = [("", "The default")].iter().chain(FAIR_POLICIES).copied().collect();
    let shares = vec![
        setting("weight", "Weight", "1"),
        short(Field::choice(world, &key("schedulingPolicy"), "Policy", &policies)),
        setting("minResources", "Minimum share", "4096 mb, 2 vcores"),
        setting("maxResources", "Maximum share", "50%"),
    ];
    let mut limits = vec![setting("maxRunningApps", "Most running at once", "no limit")];
    limits.extend(is_leaf.then(|| setting("maxAMShare", "Masters’ share", "0.5")));
    limits.extend([
        setting("minSharePreemptionTimeout", "Preempt for its minimum after (s)", "never"),
        setting("fairSharePreemptionTimeout", "Preempt for its share after (s)", "never"),
        setting("aclSubmitApps", "Who may submit", "alice,bob dev"),
        setting("aclAdministerApps", "Who administers it", "alice,bob dev"),
    ]);
    (shares, limits)
}

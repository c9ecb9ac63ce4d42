//! Why a key has no effect: misspelt, on a queue that nobody lists, or Hadoop's own and not modelled.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::known::{Known, bears_on_scheduling, queue_settings, site_keys};
use super::reader::Reader;
use super::spelling::likely;
use super::{
    ASYNCHRONOUS, CAPACITY, Hadoop, KeyProblem, MONITOR_SWITCH, MULTI_NODE, Problem, Properties, RESERVATION_SYSTEM,
    SchedulerSettings,
};

const TEMPLATES: [&str; 4] = [
    "leaf-queue-template.",
    "auto-queue-creation-v2.template.",
    "auto-queue-creation-v2.leaf-template.",
    "auto-queue-creation-v2.parent-template.",
];
const LEAF_SETTINGS: [&str; 6] = [
    "minimum-user-limit-percent",
    "user-limit-factor",
    "maximum-am-resource-percent",
    "maximum-applications",
    "default-application-priority",
    "acl_application_max_priority",
];
const LABEL_SETTINGS: [&str; 3] = ["capacity", "maximum-capacity", "maximum-am-resource-percent"];
/// Past the limit on queues, so that a file which is refused for that is still looked over quickly.
const MAX_PATHS: usize = 30_000;
const MAX_DEPTH: usize = 64;
/// Past so many warnings about keys, one more says that the rest are not looked at.
const MAX_WARNINGS: usize = 5000;

/// The queues that Capacity's keys list, whether or not Hadoop would accept them.
pub struct QueueTree(IndexSet<String, FxBuildHasher>);

impl QueueTree {
    pub fn of(properties: &Properties) -> Self {
        let (mut paths, mut next) = (IndexSet::from_iter(["root".to_owned()]), 0);
        while let Some(parent) = paths.get_index(next).filter(|_| paths.len() < MAX_PATHS).cloned() {
            let listed = properties.get(&format!("{CAPACITY}{parent}.queues")).unwrap_or_default();
            let names = listed
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty() && parent.matches('.').count() < MAX_DEPTH);
            paths.extend(names.take(MAX_PATHS).map(|name| format!("{parent}.{name}")));
            next += 1;
        }
        Self(paths)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Parents before their children.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Splits what follows Capacity's prefix into the deepest listed queue and the rest.
    pub fn split<'a>(&self, key: &'a str) -> Option<(&'a str, &'a str)> {
        let end = key.match_indices('.').map(|(at, _)| at).take_while(|&at| self.has(&key[..at])).last()?;
        Some((&key[..end], &key[end + 1..]))
    }
}

/// The queue that a Capacity key is meant for, going by its spelling alone.
pub fn queue_named_by(key: &str) -> Option<&str> {
    let rest = key.strip_prefix(CAPACITY).filter(|rest| rest.starts_with("root."))?;
    let end = rest.match_indices('.').take(MAX_DEPTH).map(|(at, _)| at).find(|&at| is_setting(&rest[at + 1..]))?;
    Some(&rest[..end])
}

/// What a setting sets, without the wildcard, template or label that it does so for.
fn innermost(setting: &str) -> &str {
    let setting = setting.trim_start_matches("*.");
    let setting = TEMPLATES.iter().find_map(|template| setting.strip_prefix(template)).unwrap_or(setting);
    let labelled = setting.strip_prefix("accessible-node-labels.").and_then(|rest| rest.split_once('.'));
    labelled.map_or(setting, |(_, inner)| innermost_of_label(inner))
}

fn innermost_of_label(setting: &str) -> &str {
    setting.strip_prefix(TEMPLATES[0]).unwrap_or(setting)
}

/// Whether a queue has this setting for each label, such as `accessible-node-labels.gpu.capacity`.
fn is_for_label(setting: &str) -> bool {
    setting.contains("accessible-node-labels.")
}

fn is_setting(setting: &str) -> bool {
    let inner = innermost(setting);
    if is_for_label(setting) {
        return LABEL_SETTINGS.contains(&inner);
    }
    find(queue_settings(), inner).is_some() || (inner.starts_with("user-settings.") && inner.ends_with(".weight"))
}

fn find(table: &'static [Known], name: &str) -> Option<&'static Known> {
    table.iter().find(|known| known.name == name)
}

fn names(table: &'static [Known]) -> impl Iterator<Item = &'static str> {
    table.iter().map(|known| &*known.name)
}

struct Lint<'a> {
    properties: &'a Properties,
    tree: QueueTree,
}

impl Lint<'_> {
    fn problem(&self, key: &str, cause: KeyProblem) -> Problem {
        self.properties.origin(key).cloned().unwrap_or_default().problem(cause).about(key)
    }

    fn is_on(&self, key: &str) -> bool {
        self.properties.get(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    /// Why Hadoop itself passes over a key, if that shows in its name.
    fn mistake(&self, key: &str) -> Option<KeyProblem> {
        if find(site_keys(), key).is_some() {
            return None;
        }
        let near = |slips| likely(key, names(site_keys()), slips).map(str::to_owned);
        let Some(rest) = key.strip_prefix(CAPACITY) else {
            let rooted = key.find(".root.").filter(|&at| likely(&key[..=at], [CAPACITY], 3).is_some());
            let meant = rooted.map(|at| format!("{CAPACITY}{}", &key[at + 1..])).or_else(|| near(2));
            return meant.map(|meant| KeyProblem::Unknown(Some(meant)));
        };
        let Some((path, setting)) = self.tree.split(rest) else {
            let is_per_user = rest.starts_with("user.") && rest.ends_with(".max-parallel-apps");
            let rooted = Some(format!("{CAPACITY}root.{rest}")).filter(|rooted| queue_named_by(rooted).is_some());
            return (!is_per_user && !rest.starts_with("multi-node-sorting."))
                .then(|| KeyProblem::Unknown(near(3).or(rooted)));
        };
        if is_setting(setting) {
            return None;
        }
        let unlisted = format!("{CAPACITY}root.{setting}");
        let unlisted = queue_named_by(&unlisted).filter(|path| !path.contains(".accessible-node-labels"));
        match unlisted.map(|unlisted| &unlisted["root".len()..]) {
            Some(_) if self.is_on(&format!("{CAPACITY}{path}.auto-queue-creation-v2.enabled")) => None,
            Some(_) if key.ends_with(".state") && self.properties.raw(key) == Some("STOPPED") => {
                Some(KeyProblem::UnlistedAndStopped)
            }
            Some(below) => Some(self.unlisted(path, &below[1..])),
            None => {
                let before = &key[..key.len() - innermost(setting).len()];
                let meant = meant_setting(innermost(setting));
                let meant = meant.filter(|meant| !is_for_label(setting) || LABEL_SETTINGS.contains(meant));
                Some(KeyProblem::Unknown(meant.map(|meant| format!("{before}{meant}"))))
            }
        }
    }

    fn unlisted(&self, parent: &str, name: &str) -> KeyProblem {
        let listed = self.properties.get(&format!("{CAPACITY}{parent}.queues")).unwrap_or_default();
        let meant = likely(name, listed.split(',').take(1000).map(str::trim), (name.len() / 4).min(2));
        let meant = meant.map(|meant| format!("{parent}.{meant}"));
        KeyProblem::UnlistedQueue { path: format!("{parent}.{name}"), meant }
    }

    /// What to say of a well-spelt key that the settings did not read; nothing if it would change nothing.
    fn unread(&self, key: &str, scheduler: &SchedulerSettings) -> Option<KeyProblem> {
        let on_queue = key.strip_prefix(CAPACITY).and_then(|rest| self.tree.split(rest));
        let known = on_queue.map_or(find(site_keys(), key), |(_, setting)| find(queue_settings(), setting));
        let value = self.properties.get(key).unwrap_or_default();
        let is_fairs = ["yarn.scheduler.fair.", "yarn.scheduler.increment-"].iter().any(|it| key.starts_with(it));
        let is_monitors = [".monitor.", "preemption", "queue-expiration-time"].iter().any(|part| key.contains(part));
        let is_parent = |path: &str| self.properties.contains(&format!("{CAPACITY}{path}.queues"));
        let hadoop = self.properties.hadoop;
        Some(match on_queue {
            _ if known.is_some_and(|known| known.is_idle_at(&value)) || value.trim().is_empty() => return None,
            _ if key.starts_with("yarn.scheduler.configuration.") => return None,
            _ if let Some(change) = hadoop.lacks_for(key) => {
                KeyProblem::NotInRelease { release: hadoop.release, change }
            }
            _ if is_fairs && !matches!(scheduler, SchedulerSettings::Fair(_)) => {
                KeyProblem::OtherScheduler { scheduler: scheduler.name(), more: 0 }
            }
            _ if is_monitors && !is_fairs && !self.is_on(MONITOR_SWITCH) => KeyProblem::NeedsMonitor,
            _ if let Some(switch) = key_that_enables(key).filter(|switch| !self.is_on(switch)) => {
                KeyProblem::NeedsKey(switch)
            }
            Some((path, setting)) if is_parent(path) && LEAF_SETTINGS.contains(&setting) => {
                KeyProblem::OnlyForLeaves { path: path.into() }
            }
            Some((path, "allow-zero-capacity-sum")) if !is_parent(path) => return None,
            Some((path, setting))
                if switch_of(setting).is_some_and(|it| !self.is_on(&format!("{CAPACITY}{path}.{it}"))) =>
            {
                KeyProblem::NeedsSwitch { switch: switch_of(setting)?, path: path.into() }
            }
            None if key.ends_with(".mapping-rule-json") => KeyProblem::NeedsJsonFormat,
            None if key.ends_with(".mapping-rule-json-file") => KeyProblem::PathNotRead,
            None if known.is_none() && is_fairs => KeyProblem::Unknown(None),
            _ => KeyProblem::NotModelled,
        })
    }

    /// One warning for all the keys of the schedulers that MapReduce had before YARN.
    fn hadoop_1(&self) -> Option<Problem> {
        let prefixes = ["mapred.capacity-scheduler.", "mapred.fairscheduler.", "mapred.queue."];
        let keys: Vec<_> = self.properties.keys().filter(|key| prefixes.iter().any(|it| key.starts_with(it))).collect();

        let queues =
            keys.iter().filter_map(|key| key.strip_prefix("mapred.capacity-scheduler.queue.")?.split('.').next());
        let queues = queues.collect::<IndexSet<_>>().into_iter().map(str::to_owned).collect();
        Some(self.problem(keys.first()?, KeyProblem::Hadoop1 { keys: keys.len(), queues }))
    }

    /// Limits per heartbeat mean nothing when threads do the scheduling, as they do by default in the latest release.
    fn per_heartbeat(&self, key: &str, scheduler: Option<&SchedulerSettings>) -> Option<KeyProblem> {
        let value = self.properties.get(key).filter(|_| key.contains(".per-node-heartbeat."))?;
        if find(site_keys(), key)?.is_idle_at(&value) {
            return None;
        } else if scheduler?.is_asynchronous() {
            return Some(KeyProblem::LimitPerHeartbeat);
        }
        let is_unsaid = self.properties.hadoop == Hadoop::default() && !self.properties.contains(ASYNCHRONOUS);
        is_unsaid.then_some(KeyProblem::UnlikeLatestRelease)
    }
}

/// The key that turns on the mechanism which `key` tunes.
fn key_that_enables(key: &str) -> Option<&'static str> {
    let mechanisms = [
        (".schedule-asynchronously.", ASYNCHRONOUS),
        (".multi-node-sorting.", MULTI_NODE),
        (".skip-allocate-on-nodes-", MULTI_NODE),
        (".reservation-", RESERVATION_SYSTEM),
        (".average-capacity", RESERVATION_SYSTEM),
        (".instantaneous-max-capacity", RESERVATION_SYSTEM),
    ];
    let is_threshold = key.contains(".reservation-threshold.");
    mechanisms.into_iter().find(|(part, _)| key.contains(part) && !is_threshold).map(|(_, switch)| switch)
}

/// The setting that turns on the kind of auto-creation which `setting` tunes.
fn switch_of(setting: &str) -> Option<&'static str> {
    match setting.split('.').next()? {
        "auto-create-child-queue" | "leaf-queue-template" => Some("auto-create-child-queue.enabled"),
        "auto-queue-creation-v2" if !setting.contains("template") => Some("auto-queue-creation-v2.enabled"),
        _ => None,
    }
}

fn meant_setting(setting: &str) -> Option<&'static str> {
    let renamed = [("acl_submit_jobs", "acl_submit_applications"), ("acl_administer_jobs", "acl_administer_queue")];
    let successor = renamed.into_iter().find(|(old, _)| *old == setting).map(|(_, new)| new);
    let shortened = setting.replace("max-", "maximum-").replace("min-", "minimum-");
    let near = |setting: &str| likely(setting, names(queue_settings()), (setting.len() / 4).clamp(1, 3));
    successor.or_else(|| near(setting)).or_else(|| near(&shortened))
}

/// Each misspelt key, with what it was probably meant to be.
pub fn respelt(properties: &Properties) -> Vec<(&str, String)> {
    let lint = Lint { properties, tree: QueueTree::of(properties) };
    let meant = |key| if let KeyProblem::Unknown(meant) = lint.mistake(key)? { Some((key, meant?)) } else { None };
    properties.keys().take(MAX_PATHS).filter_map(meant).take(MAX_WARNINGS).collect()
}

/// The reader's own warnings, and one for each key that has no effect. Without a `scheduler` the files were
/// refused, perhaps half read, so only what shows in a key's name is reported.
pub(super) fn warnings(reader: Reader, scheduler: Option<&SchedulerSettings>) -> Vec<Problem> {
    let lint = Lint { properties: reader.properties, tree: QueueTree::of(reader.properties) };
    let mut unread_capacity = reader.properties.keys().filter(|key| key.starts_with(CAPACITY));
    let other = scheduler.filter(|scheduler| !matches!(scheduler, SchedulerSettings::Capacity(_)));
    let mut found = Vec::from_iter(other.zip(unread_capacity.next()).map(|(other, first)| {
        lint.problem(first, KeyProblem::OtherScheduler { scheduler: other.name(), more: unread_capacity.count() })
    }));
    for key in reader.properties.keys().filter(|key| other.is_none() || !key.starts_with(CAPACITY)) {
        if found.len() == MAX_WARNINGS {
            found.push(lint.problem(key, KeyProblem::TooManyWarnings { limit: MAX_WARNINGS }));
            break;
        }
        let cause = match scheduler {
            _ if reader.has_used(key) => lint.per_heartbeat(key, scheduler),
            // Without a list under root every queue is unlisted, and the refusal says so once.
            None if lint.tree.0.len() == 1 && queue_named_by(key).is_some() => None,
            Some(scheduler) if bears_on_scheduling(key) || find(site_keys(), key).is_some() => {
                lint.mistake(key).or_else(|| lint.unread(key, scheduler))
            }
            _ => lint.mistake(key),
        };
        found.extend(cause.map(|cause| lint.problem(key, cause)));
    }
    found.extend(lint.hadoop_1());
    found.extend(reader.warnings);
    found.sort_by(|a, b| (&a.origin.file, a.origin.line).cmp(&(&b.origin.file, b.origin.line)));
    found
}

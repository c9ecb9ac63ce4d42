//! The body of a PUT to `/ws/v1/cluster/scheduler-conf`: read as a change to earlier files, and written.
//! Models `ConfigurationUpdateAssembler`.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::form::named_value;
use super::json::{Json, Loose};
use super::lint::QueueTree;
use super::xml::escaped;
use super::{CAPACITY, Change, Origin, Problem, Properties, UpdateProblem};

const PARTS: [&str; 4] = ["remove-queue", "add-queue", "update-queue", "global-updates"];
const ORDERING_POLICY: &str = "ordering-policy";

pub fn is_update(top: &Value) -> bool {
    PARTS.iter().chain(&["sched-conf"]).any(|part| top.get(part).is_some())
}

/// Takes the parts in Hadoop's order.
pub fn apply(file: &str, text: &str, properties: &mut Properties) -> Result<(), Problem> {
    let json = Json::or_xml(file, text)?;
    let Some((_, top)) = json.values.first() else { return Ok(()) };
    let (body, origin) = (top.get("sched-conf").unwrap_or(top), Origin::new(file));
    for part in PARTS {
        for item in body[part].items() {
            if part == "global-updates" {
                entries(item).for_each(|(key, value)| properties.set(&key, value, origin.clone()));
                continue;
            }
            let path = item.word().or_else(|| item["queue-name"].word()).unwrap_or_default();
            let refuse = |why: UpdateProblem| origin.clone().problem(why).about(part);
            let (parent, name) = path.rsplit_once('.').unwrap_or_default();
            let (list, prefix) = (format!("{CAPACITY}{parent}.queues"), format!("{CAPACITY}{path}."));
            let listed = properties.get(&list).unwrap_or_default();
            let mut siblings: Vec<_> = listed.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
            match (part, siblings.contains(&name)) {
                ("update-queue", _) if path == "root" => {}
                _ if !path.starts_with("root.") => return Err(refuse(UpdateProblem::NotBelowRoot(path.clone()))),
                ("add-queue", true) => return Err(refuse(UpdateProblem::QueueExists(path.clone()))),
                ("add-queue", false) => siblings.push(name),
                (_, false) => {
                    return Err(refuse(UpdateProblem::NoSuchQueue(path.clone())));
                }
                ("remove-queue", true) => {
                    if !is_stopped(properties, &path) {
                        let why = UpdateProblem::NotStopped(path.clone());
                        properties.warnings.push(refuse(why));
                    }
                    siblings.retain(|sibling| *sibling != name);
                    properties.retain(|key| !key.starts_with(&prefix));
                }
                _ => {}
            }
            if part != "update-queue" {
                // A queue that turns from leaf to parent, or back, loses its ordering policy.
                if siblings.len() == usize::from(part == "add-queue") {
                    let policy = format!("{CAPACITY}{parent}.{ORDERING_POLICY}");
                    if properties.origin(&policy) == Some(&origin) {
                        let why = UpdateProblem::PolicyUnset;
                        properties.warnings.push(origin.clone().problem(why).about(&policy));
                    }
                    properties.set(&policy, "", origin.clone());
                }
                properties.set(&list, siblings.join(","), origin.clone());
            }
            for (key, value) in item["params"].items().iter().flat_map(entries) {
                properties.set(&format!("{prefix}{key}"), value, origin.clone());
            }
        }
    }
    Ok(())
}

/// An entry without a value unsets its key.
fn entries(map: &Value) -> impl Iterator<Item = (String, String)> {
    map["entry"]
        .items()
        .iter()
        .filter_map(|entry| named_value(entry).or_else(|| Some((entry["key"].word()?, "".into()))))
}

/// By its own `state`, or by that of a queue above it.
fn is_stopped(properties: &Properties, path: &str) -> bool {
    let mut lineage = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]);
    lineage
        .any(|it| properties.get(&format!("{CAPACITY}{it}.state")).is_some_and(|it| it.eq_ignore_ascii_case("STOPPED")))
}

/// The requests that turn one configuration of Capacity's into another.
pub struct Requests {
    /// The running queues that go away or get their first children, which Hadoop allows only of stopped queues.
    pub stop_first: Vec<String>,
    /// The request that stops them.
    pub stop: String,
    pub update: String,
    /// The keys that should be unset, which this Hadoop would refuse the whole request for.
    pub still_set: Vec<String>,
}

/// Settings by queue path. An empty value unsets a setting.
type Params<'a> = IndexMap<&'a str, Vec<(&'a str, &'a str)>>;

pub fn write(old: &Properties, new: &Properties) -> Requests {
    let (before, after) = (QueueTree::of(old), QueueTree::of(new));
    let is_gone = |path: &str| before.has(path) && !after.has(path);
    let is_parent = |keys: &Properties, path: &str| keys.contains(&format!("{CAPACITY}{path}.queues"));
    let becomes_parent = |path: &str| !is_parent(old, path) && is_parent(new, path) && after.has(path);
    let mut added: Params = after.paths().filter(|path| !before.has(path)).map(|path| (path, Vec::new())).collect();
    let (mut updated, mut global, mut still_set) = (Params::new(), Vec::new(), Vec::new());
    for (key, value) in old.changes_to(new) {
        let (Some(rest), value) = (key.strip_prefix(CAPACITY), value.unwrap_or("")) else { continue };
        match after.split(rest) {
            _ if before.split(rest).is_some_and(|(path, _)| is_gone(path)) => {}
            // Hadoop keeps the lists of children itself, and the policies follow below.
            Some((_, "queues" | ORDERING_POLICY)) => {}
            Some((path, setting)) => {
                added.get_mut(path).unwrap_or_else(|| updated.entry(path).or_default()).push((setting, value))
            }
            None if value.is_empty() && !new.hadoop.has(Change::GlobalKeysUnset) => still_set.push(key.to_owned()),
            None => global.push((key, value)),
        }
    }
    // Hadoop unsets a queue's policy when it adds the first child or removes the last, and updates come after both.
    let kept = before.paths().filter(|path| after.has(path));
    let keeps_a_child: FxHashSet<_> = kept.filter_map(|path| Some(path.rsplit_once('.')?.0)).collect();
    for path in after.paths() {
        let key = format!("{CAPACITY}{path}.{ORDERING_POLICY}");
        let is_unset = (is_parent(old, path) || is_parent(new, path)) && !keeps_a_child.contains(path);
        if new.raw(&key) != old.raw(&key).filter(|_| !is_unset) {
            updated.entry(path).or_default().push((ORDERING_POLICY, new.raw(&key).unwrap_or("")));
        }
    }
    let stop_first: Vec<_> =
        before.paths().filter(|path| (is_gone(path) || becomes_parent(path)) && !is_stopped(old, path)).collect();
    for &path in stop_first.iter().filter(|path| after.has(path) && !is_stopped(new, path)) {
        let params = updated.entry(path).or_default();
        params.retain(|(setting, _)| *setting != "state");
        params.push(("state", "RUNNING"));
    }
    // Removing a queue removes all below it.
    let removed = before.paths().filter(|path| is_gone(path) && !is_gone(path.rsplit_once('.').unwrap_or_default().0));
    let removed: String = removed.map(|path| format!("  <remove-queue>{}</remove-queue>\n", escaped(path))).collect();
    let mut update = removed + &queue_elements("add-queue", &added) + &queue_elements("update-queue", &updated);
    if !global.is_empty() {
        update += &format!("  <global-updates>\n{}  </global-updates>\n", entry_elements("    ", &global));
    }
    let stopped = stop_first.iter().map(|&path| (path, vec![("state", "STOPPED")])).collect();
    let [stop, update] =
        [queue_elements("update-queue", &stopped), update].map(|body| format!("<sched-conf>\n{body}</sched-conf>\n"));
    Requests { stop_first: stop_first.into_iter().map(str::to_owned).collect(), stop, update, still_set }
}

fn queue_elements(tag: &str, queues: &Params) -> String {
    let element = |(path, params): (&&str, &Vec<_>)| {
        let (path, params) = (escaped(path), entry_elements("      ", params));
        format!("  <{tag}>\n    <queue-name>{path}</queue-name>\n    <params>\n{params}    </params>\n  </{tag}>\n")
    };
    queues.iter().map(element).collect()
}

fn entry_elements(indent: &str, entries: &[(&str, &str)]) -> String {
    let element = |(key, value): &(&str, &str)| {
        format!("{indent}<entry><key>{}</key><value>{}</value></entry>\n", escaped(key), escaped(value))
    };
    entries.iter().map(element).collect()
}

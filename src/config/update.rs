//! The body of a PUT to `/ws/v1/cluster/scheduler-conf`: read as a change to earlier files, and written.

use indexmap::IndexMap;
use serde_json::Value;

use super::form::named_value;
use super::json::{Json, Loose};
use super::lint::QueueTree;
use super::xml::escaped;
use super::{CAPACITY, Origin, Problem, Properties};

const PARTS: [&str; 4] = ["remove-queue", "add-queue", "update-queue", "global-updates"];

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
            let refuse = |why: String| origin.clone().problem(why).about(part);
            let (parent, name) = path.rsplit_once('.').unwrap_or_default();
            let (list, prefix) = (format!("{CAPACITY}{parent}.queues"), format!("{CAPACITY}{path}."));
            let listed = properties.get(&list).unwrap_or_default();
            let mut siblings: Vec<_> = listed.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
            match (part, siblings.contains(&name)) {
                ("update-queue", _) if path == "root" => {}
                _ if !path.starts_with("root.") => return Err(refuse(format!("`{path}` is not a path below root"))),
                ("add-queue", true) => return Err(refuse(format!("there is already a queue {path}"))),
                ("add-queue", false) => siblings.push(name),
                (_, false) => {
                    return Err(refuse(format!("there is no queue {path}; give the files that this update changes")));
                }
                ("remove-queue", true) => {
                    siblings.retain(|sibling| *sibling != name);
                    properties.retain(|key| !key.starts_with(&prefix));
                }
                _ => {}
            }
            if part != "update-queue" {
                // A queue that turns from leaf to parent, or back, loses its ordering policy.
                if siblings.len() == usize::from(part == "add-queue") {
                    properties.set(&format!("{CAPACITY}{parent}.ordering-policy"), "", origin.clone());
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

/// The update that turns the Capacity keys of `old` into those of `new`.
pub fn write(old: &Properties, new: &Properties) -> String {
    let (before, after) = (QueueTree::of(old), QueueTree::of(new));
    let is_gone = |path: &str| before.has(path) && !after.has(path);
    let mut xml = "<sched-conf>\n".to_owned();
    // Removing a queue removes all below it.
    for path in before.paths().filter(|path| is_gone(path) && !is_gone(path.rsplit_once('.').unwrap_or_default().0)) {
        xml += &format!("  <remove-queue>{}</remove-queue>\n", escaped(path));
    }
    let mut queues: IndexMap<_, _> =
        after.paths().filter(|path| !before.has(path)).map(|it| (it, String::new())).collect();
    let mut global = String::new();
    for (key, value) in old.changes_to(new) {
        let Some(rest) = key.strip_prefix(CAPACITY) else { continue };
        let entry = |key: &str| {
            format!("<entry><key>{}</key><value>{}</value></entry>\n", escaped(key), escaped(value.unwrap_or("")))
        };
        match after.split(rest) {
            _ if before.split(rest).is_some_and(|(path, _)| is_gone(path)) => {}
            // Hadoop keeps the lists of children itself.
            Some((_, "queues")) => {}
            Some((path, setting)) => *queues.entry(path).or_default() += &format!("      {}", entry(setting)),
            None => global += &format!("    {}", entry(key)),
        }
    }
    for (path, params) in queues {
        let (tag, path) = (if before.has(path) { "update-queue" } else { "add-queue" }, escaped(path));
        xml += &format!(
            "  <{tag}>\n    <queue-name>{path}</queue-name>\n    <params>\n{params}    </params>\n  </{tag}>\n"
        );
    }
    if !global.is_empty() {
        xml += &format!("  <global-updates>\n{global}  </global-updates>\n");
    }
    xml + "</sched-conf>\n"
}

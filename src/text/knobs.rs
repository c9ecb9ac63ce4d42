//! What a knob is called, and how its values are shown.

use crate::config::CAPACITY;
use crate::model::units;
use crate::scenario::magnitude;

/// For a knob that has no label: the path without what all of its kind begin with.
pub fn knob_label(path: &str) -> String {
    if let Some(field) = path.strip_prefix("nodes.") {
        let (group, field) = field
            .rsplit_once('.')
            .map_or((String::new(), field), |(group, field)| (format!(" in group {group}"), field));
        return if field == "count" { format!("Nodes{group}") } else { format!("Each node’s {field}{group}") };
    }
    if [&format!("{CAPACITY}maximum-am-resource-percent"), "fair.queueMaxAMShareDefault"].contains(&path) {
        return "Masters’ share of a queue".into();
    }
    let prefixes = [CAPACITY, "fair.", "yarn.scheduler.", "yarn.resourcemanager."];
    let rest = prefixes.iter().find_map(|prefix| path.strip_prefix(prefix)).unwrap_or(path);
    let of_queue = || rest.strip_prefix("root.")?.rsplit_once('.');
    let of_app = || path.strip_prefix("apps.").filter(|rest| !rest.starts_with(['"', '\'']))?.split_once('.');
    of_queue().or_else(of_app).map_or(rest.into(), |(owner, setting)| format!("{owner}’s {setting}"))
}

pub fn knob_value(path: &str, value: &str) -> String {
    match (magnitude(path, value), value.parse::<f64>()) {
        _ if value.is_empty() => "not set".into(),
        (Some(megabytes), _) if path.ends_with("memory") || path.ends_with("-mb") => units::memory(megabytes as i64),
        (_, Ok(0.0..)) if path.ends_with("capacity") || path.ends_with("user-limit-percent") => format!("{value}%"),
        (_, Ok(share @ 0.0..)) if path.ends_with("am-resource-percent") || path.contains("AMShare") => {
            units::percent(share as f32)
        }
        (_, Ok(_)) if path.ends_with("PreemptionTimeout") => format!("{value}s"),
        // A class is known by its last name.
        _ if value.starts_with("org.") => value.rsplit('.').next().unwrap_or(value).into(),
        _ => value.into(),
    }
}

//! Cloudera Manager's templates and API replies, which give Hadoop's keys names of their own.

use serde_json::Value;

use super::form::named_value;
use super::json::{Json, Loose};
use super::xml::escaped;
use super::{AllocationFile, Problem, Properties, known};

/// The names that are not simply Hadoop's key with underscores.
const RENAMED: &[(&str, &str)] = &[
    ("resourcemanager_fair_scheduler_assign_multiple", "yarn.scheduler.fair.assignmultiple"),
    ("resourcemanager_fair_scheduler_preemption", "yarn.scheduler.fair.preemption"),
    ("resourcemanager_fair_scheduler_size_based_weight", "yarn.scheduler.fair.sizebasedweight"),
    ("resourcemanager_fair_scheduler_user_as_default_queue", "yarn.scheduler.fair.user-as-default-queue"),
    ("yarn_resourcemanager_am_max_retries", "yarn.resourcemanager.am.max-attempts"),
];
/// The Fair scheduler's pools, as JSON inside a string.
const POOLS: &str = "yarn_fs_scheduled_allocations";

fn is_yarn_name(name: &str) -> bool {
    ["yarn_", "resourcemanager_", "nodemanager_"].iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_yarn_setting(object: &Value) -> bool {
    named_value(object).is_some_and(|(name, _)| is_yarn_name(&name))
}

pub fn read(json: &Json, into: &mut Properties) -> Result<Option<AllocationFile>, Problem> {
    let (mut pools, mut allocations) = (None, None);
    for (name, value) in json.objects().into_iter().filter_map(named_value).filter(|(name, _)| is_yarn_name(name)) {
        let origin = json.origin_of(&name);
        // Lines inside a string are not the file's.
        let relocate = |problem: Problem| origin.clone().problem(problem.message).about(&name);
        let inner_file = || format!("{} ({name})", origin.file);
        if value.contains("<allocations") {
            allocations = Some(AllocationFile::parse(&inner_file(), &value).map_err(relocate)?);
        } else if name == POOLS {
            let parsed = Json::parse("", &value).map_err(relocate)?;
            let xml = element("allocations", parsed.values.first().map_or(&Value::Null, |(_, pools)| pools));
            pools = Some(AllocationFile::parse(&inner_file(), &xml).map_err(relocate)?);
        } else if value.contains("<property") {
            let is_whole = value.contains("<configuration");
            let xml = if is_whole { value.trim().into() } else { format!("<configuration>{value}</configuration>") };
            let mut inner = Properties::default();
            inner.read_xml("", &xml).map_err(relocate)?;
            inner.pairs().for_each(|(key, value)| into.add(key, value, origin.clone(), false));
            into.warnings.extend(inner.warnings.into_iter().map(|it| Problem { origin: origin.clone(), ..it }));
        } else if let Some(key) = hadoop_key(&name) {
            into.add(key, &value, origin, false);
        } else if name.contains("scheduler") && !name.contains("address") && !name.contains("thread") {
            into.warnings
                .push(origin.problem("this setting of Cloudera's is not read; it has no effect here").about(name));
        }
    }
    // A safety valve takes the place of the pools.
    Ok(allocations.or(pools))
}

fn hadoop_key(name: &str) -> Option<&'static str> {
    let renamed = RENAMED.iter().find(|(theirs, _)| *theirs == name).map(|(_, key)| *key);
    renamed.or_else(|| {
        known::site_keys().iter().map(|known| &*known.name).find(|key| key.replace(['.', '-'], "_") == name)
    })
}

/// The pools' JSON follows the allocation file member for element, but for its lists and sizes.
fn element(tag: &str, value: &Value) -> String {
    let is_attribute = |name: &str| matches!(name, "name" | "type") || (tag == "rule" && name != "rules");
    let members = value.as_object().into_iter().flatten().filter(|(name, _)| is_attribute(name));
    let attributes: String =
        members.filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", escaped(&value.scalar()?)))).collect();
    format!("<{tag}{attributes}>\n{}</{tag}>\n", content(value, &is_attribute))
}

fn content(value: &Value, skips: &dyn Fn(&str) -> bool) -> String {
    let mut xml = String::new();
    for (name, value) in value.as_object().into_iter().flatten().filter(|(name, _)| !skips(name)) {
        let each = |tag: &str| value.items().iter().map(|item| element(tag, item)).collect::<String>();
        xml += &match name.as_str() {
            _ if value.is_null() => continue,
            "queues" => each("queue"),
            "users" => each("user"),
            "rules" => each("rule"),
            "queuePlacementRules" => format!("<queuePlacementPolicy>\n{}</queuePlacementPolicy>\n", each("rule")),
            "schedulablePropertiesList" => {
                let is_usual = |it: &&Value| it["scheduleName"] == "default";
                let schedule = value.items().iter().find(is_usual).or(value.items().first());
                content(schedule.unwrap_or(&Value::Null), &|name| name == "scheduleName" || name.starts_with("impala"))
            }
            _ => match value.scalar().or_else(|| size(value)) {
                Some(text) => format!("<{name}>{}</{name}>\n", escaped(&text)),
                None => continue,
            },
        };
    }
    xml
}

fn size(size: &Value) -> Option<String> {
    let absolute = || Some(format!("{} mb, {} vcores", size["memory"].number()?, size["vcores"].number()?));
    let relative =
        || Some(format!("{}% memory, {}% cpu", size["memoryPercent"].number()?, size["cpuPercent"].number()?));
    absolute().or_else(relative).or_else(|| Some(format!("{}%", size["clusterResourcePercent"].number()?)))
}

//! Cloudera Manager's templates and API replies, which give Hadoop's keys names of their own.

use serde_json::Value;

use super::hadoop_file::HadoopFile;
use super::json::{Json, Loose};
use super::xml::escaped;
use super::{AllocationFile, KeyProblem, Origin, Problem, Properties, known};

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
    let has_value = ["value", "default", "variable"].iter().any(|member| object.get(member).is_some());
    has_value && object["name"].as_str().is_some_and(is_yarn_name)
}

/// Each of YARN's settings among `objects` with its value, or else Cloudera's default, or else a template's variable.
fn settings(json: &Json, objects: Vec<&Value>) -> Vec<(String, Option<String>)> {
    let variables: Vec<_> = json.values.iter().flat_map(|(_, top)| top["instantiator"]["variables"].items()).collect();
    let setting = |object: &Value| {
        let variable = variables.iter().find(|it| object["variable"].is_string() && it["name"] == object["variable"]);
        let value = object["value"].scalar().or(object["default"].scalar()).or_else(|| variable?["value"].scalar());
        Some((object["name"].word()?, value))
    };
    objects.into_iter().filter(|object| is_yarn_setting(object)).filter_map(setting).collect()
}

/// The file that a setting's XML goes into.
fn file_of_valve(name: &str) -> HadoopFile {
    match name {
        _ if name.contains("capacity_scheduler") => HadoopFile::CapacityScheduler,
        _ if name.contains("mapred") => HadoopFile::Other("mapred-site".into()),
        _ if name.contains("client") => HadoopFile::Other("the clients' yarn-site".into()),
        _ => HadoopFile::Site,
    }
}

pub fn read(json: &Json, into: &mut Properties) -> Result<Option<AllocationFile>, Problem> {
    read_settings(json, settings(json, json.objects()), into)
}

/// The keys that one of a template's `roleConfigGroups` gives its NodeManagers. [`read`] reports its faults.
pub(super) fn keys_of_role_group(json: &Json, name: &str) -> Properties {
    let groups = json.objects().into_iter().filter(|object| object["refName"] == name);
    let mut keys = Properties::default();
    _ = read_settings(json, settings(json, groups.flat_map(|group| group["configs"].items()).collect()), &mut keys);
    keys
}

fn read_settings(
    json: &Json,
    settings: Vec<(String, Option<String>)>,
    into: &mut Properties,
) -> Result<Option<AllocationFile>, Problem> {
    let (mut pools, mut allocations, mut valves) = (None, None, Vec::new());
    for (name, value) in settings {
        let origin = json.origin_of(&name);
        let Some(value) = value else {
            let why = KeyProblem::NoValue;
            into.warnings.extend(hadoop_key(&name).map(|_| origin.problem(why).about(name)));
            continue;
        };
        // Lines inside a string are not the file's.
        let relocate = |problem: Problem| origin.clone().problem(problem.cause).about(&name);
        let inner_file = || format!("{} ({name})", origin.file);
        if value.contains("<allocations") {
            allocations = Some(AllocationFile::parse(&inner_file(), &value).map_err(relocate)?);
        } else if name == POOLS {
            let parsed = Json::parse("", &value).map_err(relocate)?;
            let given = parsed.values.first().map(|(_, pools)| pools).filter(|pools| **pools != serde_json::json!({}));
            let parse = |pools| AllocationFile::parse(&inner_file(), &element("allocations", pools));
            pools = given.map(parse).transpose().map_err(relocate)?;
        } else if value.contains("<property") {
            valves.push((name.clone(), valve(&value, &origin).map_err(relocate)?));
        } else if let Some(key) = hadoop_key(&name) {
            into.set(key, value, origin);
        } else if name.contains("scheduler") && !name.contains("address") && !name.contains("thread") {
            into.warnings.push(origin.problem(KeyProblem::ClouderaOnly).about(name));
        }
    }
    // A safety valve goes over the settings, and a role's over the service's.
    valves.sort_by_key(|(name, _)| !name.starts_with("yarn_"));
    for (name, mut keys) in valves {
        keys.retain(|key| !name.starts_with("nodemanager_") || key.starts_with("yarn.nodemanager."));
        let file = file_of_valve(&name);
        for (key, value) in keys.pairs().filter(|(key, _)| file.gives(key)) {
            if let Some(earlier) = into.raw(key).filter(|earlier| *earlier != value) {
                let why = KeyProblem::SafetyValve { value: value.into(), earlier: earlier.into() };
                into.warnings.push(json.origin_of(&name).problem(why).about(key));
                into.set(key, "", Origin::default());
            }
        }
        into.merge(keys, &file);
    }
    // A safety valve takes the place of the pools.
    Ok(allocations.or(pools))
}

/// The `<property>` elements in a setting, each placed at the setting's `origin`.
fn valve(value: &str, origin: &Origin) -> Result<Properties, Problem> {
    let is_whole = value.contains("<configuration");
    let xml = if is_whole { value.trim().into() } else { format!("<configuration>{value}</configuration>") };
    let (mut inner, mut keys) = (Properties::default(), Properties::default());
    inner.read_xml("", &xml)?;
    inner.pairs().for_each(|(key, value)| keys.set(key, value, origin.clone()));
    keys.warnings.extend(inner.warnings.into_iter().map(|it| Problem { origin: origin.clone(), ..it }));
    Ok(keys)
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

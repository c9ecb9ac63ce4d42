//! What differs between two scenarios, as they are written.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use serde_json::Value;

use crate::config::SCHEDULER_CLASS;
use crate::scenario::Plan;

/// A configuration key, or a field such as `apps.etl.stages[0].count`. `None` is where it is not set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub key: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

type Listing<T> = IndexMap<String, T, FxBuildHasher>;

/// The configuration comes first, and is compared after merging: it is the same whichever file a key stands in.
pub fn between(from: &Plan, to: &Plan) -> Vec<Difference> {
    let keys = paired(settings(from), settings(to)).filter(|(_, from, to)| from != to);
    let mut differences: Vec<_> = keys.map(|(key, from, to)| Difference { key, from, to }).collect();
    differences.sort_by_key(|difference| difference.key != SCHEDULER_CLASS);
    descend("", Some(set_up(from)), Some(set_up(to)), &mut differences);
    differences
}

fn paired<T>(from: Listing<T>, mut to: Listing<T>) -> impl Iterator<Item = (String, Option<T>, Option<T>)> {
    let mut pairs: Vec<_> = from.into_iter().map(|(key, old)| (key, Some(old), None)).collect();
    let mut added = Vec::new();
    let places: Listing<usize> = pairs.iter().map(|(key, ..)| key.clone()).zip(0..).collect();
    for (key, new) in to.drain(..) {
        match places.get(&key) {
            Some(&place) => pairs[place].2 = Some(new),
            None => added.push((key, None, Some(new))),
        }
    }
    pairs.into_iter().chain(added)
}

fn settings(plan: &Plan) -> Listing<String> {
    let configuration = &plan.configuration;
    let keys = configuration.properties.keys().filter_map(|key| Some((key.to_owned(), configuration.get(key)?)));
    let mut listing: Listing<_> =
        keys.chain(configuration.allocations.iter().flat_map(|file| file.listing())).collect();
    let class = listing.entry(SCHEDULER_CLASS.into()).or_insert_with(|| "CapacityScheduler".into());
    *class = class.trim().rsplit('.').next().unwrap_or_default().into();
    listing
}

fn set_up(plan: &Plan) -> Value {
    let mut fields = serde_json::to_value(&plan.scenario).unwrap_or_default();
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|key, _| {
            !["config", "title", "description", "expect", "knobs", "imported"].contains(&key.as_str())
        });
    }
    fields
}

fn descend(path: &str, from: Option<Value>, to: Option<Value>, differences: &mut Vec<Difference>) {
    let is_table = |value: &Value| value.is_object() || value.get(0).is_some_and(Value::is_object);
    let is_list = |value: &Option<Value>| value.as_ref().is_none_or(|value| value.is_array() && is_table(value));
    if from == to {
    } else if [&from, &to].iter().all(|value| value.as_ref().is_some_and(is_table)) || (is_list(&from) && is_list(&to))
    {
        for (step, from, to) in paired(parts(from), parts(to)) {
            descend(format!("{path}{step}").trim_start_matches('.'), from, to, differences);
        }
    } else {
        let show = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        differences.push(Difference { key: path.into(), from: from.map(show), to: to.map(show) });
    }
}

/// Entries of a list go by their names where they have any, so that one more does not shift the rest.
fn parts(value: Option<Value>) -> Listing<Value> {
    let step =
        |index: usize, entry: &Value| entry["name"].as_str().map_or(format!("[{index}]"), |name| format!(".{name}"));
    match value {
        Some(Value::Object(fields)) => fields.into_iter().map(|(key, value)| (format!(".{key}"), value)).collect(),
        Some(Value::Array(list)) => (0..).zip(list).map(|(index, entry)| (step(index, &entry), entry)).collect(),
        _ => Listing::default(),
    }
}

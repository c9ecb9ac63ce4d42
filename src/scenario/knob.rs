//! Knobs: the paths that a scenario offers for turning, and the values that are worth trying at a path.

use serde::{Deserialize, Serialize};

use super::value_list::number_and_unit;
use super::{Grain, PathProblem, Plan, Scenario, is_field, parse_values};
use crate::config::{CAPACITY, Cause, SchedulerSettings};
use crate::model::units;

/// How many queues get a knob in a scenario that names none.
const MAX_DEFAULT_QUEUES: usize = 3;

/// By the end of a path: what it is unless it is set, and the values to offer.
const KNOWN: &[(&str, Option<&str>, Option<&str>)] = &[
    (".maximum-capacity", Some("100"), Some("5..100:5")),
    (".capacity", None, Some("5..95:5")),
    (".user-limit-factor", Some("1"), Some("0.25..5:0.25")),
    (".minimum-user-limit-percent", Some("100"), Some("5..100:5")),
    (".maximum-am-resource-percent", Some("0.1"), Some("0.05..1:0.05")),
    (".node-locality-delay", Some("40"), Some("0..80:5")),
    (".ordering-policy", Some("fifo"), Some("fifo,fair")),
    (".max-parallel-apps", None, Some("1..20")),
    (".weight", Some("1"), Some("0.5..8:0.5")),
    (".maxAMShare", Some("0.5"), Some("0.05..1:0.05")),
    (".queueMaxAMShareDefault", Some("0.5"), Some("0.05..1:0.05")),
    (".maxRunningApps", None, Some("1..20")),
    (".userMaxAppsDefault", None, Some("1..20")),
    ("PreemptionTimeout", None, Some("5..120:5")),
    (".schedulingPolicy", Some("fair"), Some("fair,drf,fifo")),
    (".monitor.enable", Some("false"), None),
    (".fair.preemption", Some("false"), None),
    (".assignmultiple", Some("false"), None),
    (".minimum-allocation-mb", Some("1024"), Some("256,512,1024,2048,4096,8192")),
    (".maximum-allocation-mb", Some("8192"), None),
    (".maximum-allocation-vcores", Some("4"), None),
    (".executors.max", None, Some("1..100")),
    (".count", Some("1"), None),
    (".vcores", Some("1"), None),
    (".at", Some("0s"), None),
    (".every", Some("0s"), None),
];

/// A slider, a switch or a list, in the page and in figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knob {
    pub path: String,
    /// As [`parse_values`] reads them. Without any, they are chosen around the present value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

impl Knob {
    pub fn at(path: impl Into<String>) -> Self {
        Self { path: path.into(), values: None, label: None }
    }
}

impl Scenario {
    /// The knob takes the place of any other with its path.
    pub(crate) fn put_knob_first(&mut self, knob: Knob) {
        self.knobs.retain(|other| other.path != knob.path);
        self.knobs.insert(0, knob);
    }
}

fn known(path: &str) -> (Option<&'static str>, Option<&'static str>) {
    KNOWN.iter().find(|(end, ..)| path.ends_with(end)).map_or((None, None), |&(_, default, values)| (default, values))
}

/// The size of a value, for putting the values of one path in order. `None` for a word.
pub fn magnitude(path: &str, value: &str) -> Option<f64> {
    if path.ends_with("memory") || path.ends_with("-mb") {
        return units::parse_memory(value).ok().map(|megabytes| megabytes as f64);
    }
    let is_fraction = path.ends_with("am-resource-percent") || path.contains("AMShare");
    match (units::parse_duration(value), number_and_unit(value)) {
        (Ok(millis), _) if path.ends_with("PreemptionTimeout") => Some(millis as f64 / 1000.0),
        (Ok(millis), _) => Some(millis as f64),
        (_, Some((percent, "%"))) if is_fraction => Some(percent / 100.0),
        (_, number) => number.map(|(number, _)| number),
    }
}

/// Whether two texts give a path the same value.
pub fn is_same_value(path: &str, one: &str, other: &str) -> bool {
    match (magnitude(path, one), magnitude(path, other)) {
        (Some(one), Some(other)) => (one - other).abs() < 1e-9,
        _ => one.trim().eq_ignore_ascii_case(other.trim()),
    }
}

/// From next to nothing up to three times `present`, in round steps.
fn around(path: &str, present: &str) -> Option<String> {
    if ["true", "false"].contains(&&*present.to_ascii_lowercase()) {
        return Some("false,true".into());
    }
    let size = magnitude(path, present).filter(|&size| size >= 0.0)?;
    let is_memory = path.ends_with("memory") || path.ends_with("-mb");
    let (size, unit, least) = match number_and_unit(present) {
        _ if is_memory => (size / 1024.0, " GB", 8.0),
        _ if units::parse_duration(present).is_ok() && size >= 600_000.0 => (size / 60_000.0, "m", 60.0),
        _ if units::parse_duration(present).is_ok() && present != "0" => (size / 1000.0, "s", 60.0),
        Some((number, _)) if number.fract() != 0.0 && number < 1.0 => return Some("0.05..1:0.05".into()),
        other => (size, other?.1, 10.0),
    };
    let top = (3.0 * size).max(least).ceil();
    let rounds = (0..12).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    let step = rounds.into_iter().find(|step| top / step <= 60.0)?;
    let first = if size == 0.0 || path.ends_with(".at") { 0.0 } else { step };
    Some(format!("{first}{unit}..{top}{unit}:{step}"))
}

impl Plan {
    /// The value in force at a path; `None` for a default that cannot be written, or is not known.
    pub fn value_at(&self, path: &str) -> Result<Option<String>, PathProblem> {
        let set = if is_field(path) { self.scenario.field_at(path)? } else { self.configuration.get(path) };
        let inherited = || match path.rsplit('.').next()? {
            name @ "maximum-am-resource-percent" => self.configuration.get(&format!("{CAPACITY}{name}")),
            "maxAMShare" => self.configuration.get("fair.queueMaxAMShareDefault"),
            _ => None,
        };
        let value = set.filter(|text| !text.is_empty()).or_else(inherited);
        Ok(value.map(|text| text.trim().into()).or(known(path).0.map(Into::into)))
    }

    /// The values that are worth trying at a path, as a list or a range, unless there is no telling.
    pub fn suggested_values(&self, path: &str) -> Option<String> {
        let present = self.value_at(path).ok()?;
        // A capacity may be a weight or an amount, and not the percentage that the table is for.
        let has_unit = present.as_ref().is_some_and(|it| it.starts_with('[') || it.ends_with('w'));
        known(path).1.filter(|_| !has_unit).map(Into::into).or_else(|| around(path, &present?))
    }

    pub fn values_of(&self, knob: &Knob) -> Result<Vec<String>, Cause> {
        self.value_at(&knob.path)?;
        let text = knob.values.clone().or_else(|| self.suggested_values(&knob.path)).ok_or(PathProblem::NoValues)?;
        Ok(parse_values(&text, Grain::Fine)?)
    }

    /// The scenario's own knobs, or else the cluster's size and the shares of its top queues.
    pub fn knobs(&self) -> Vec<Knob> {
        if !self.scenario.knobs.is_empty() {
            return self.scenario.knobs.clone();
        }
        let shares: Vec<_> = match &self.settings.scheduler {
            SchedulerSettings::Fifo => Vec::new(),
            SchedulerSettings::Capacity(_) => {
                let names = self.configuration.get(&super::root_queues()).unwrap_or_default();
                names.split(',').map(|name| format!("{CAPACITY}root.{}.capacity", name.trim())).collect()
            }
            SchedulerSettings::Fair(fair) => {
                let top = fair.queues.iter().filter(|queue| queue.path.matches('.').count() == 1);
                top.map(|queue| format!("fair.{}.weight", queue.path)).collect()
            }
        };
        let masters = match self.settings.scheduler {
            SchedulerSettings::Fifo => None,
            SchedulerSettings::Capacity(_) => Some(format!("{CAPACITY}maximum-am-resource-percent")),
            SchedulerSettings::Fair(_) => Some("fair.queueMaxAMShareDefault".into()),
        };
        // The last queue has what the others leave.
        let shares = shares.iter().take(MAX_DEFAULT_QUEUES.min(shares.len().saturating_sub(1))).cloned();
        let nodes = if self.scenario.nodes.len() > 1 { "nodes.1.count" } else { "nodes.count" };
        let paths = [nodes.into()].into_iter().chain(shares).chain(masters);
        paths.filter(|path| self.suggested_values(path).is_some()).map(Knob::at).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::queues::tests::first_look;

    #[test]
    fn suggested_values_lie_around_the_present_one_and_in_its_unit() {
        let plan = Plan::new(first_look()).unwrap();
        for (path, values) in [
            ("nodes.count", Some("1..10:1")),
            ("nodes.memory", Some("1 GB..24 GB:1")),
            ("apps.ingest.at", Some("0s..60s:1")),
            ("apps.train.stages.duration", Some("2s..75s:2")),
            ("yarn.resourcemanager.scheduler.monitor.enable", Some("false,true")),
            ("yarn.scheduler.capacity.root.ml.capacity", Some("5..95:5")),
            ("apps.train.user", None),
            ("apps.nobody.at", None),
        ] {
            assert_eq!(plan.suggested_values(path).as_deref(), values, "{path}");
        }
        let share = plan.value_at("yarn.scheduler.capacity.root.ml.maximum-am-resource-percent").unwrap();
        assert!(is_same_value("maximum-am-resource-percent", &share.unwrap(), "20%"));
    }
}

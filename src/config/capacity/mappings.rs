//! The rules that choose a queue for an application, in the legacy syntax or as JSON. Models `MappingRuleCreator` and
//! `MappingRuleValidationContextImpl`.

use std::sync::Arc;

use serde::Deserialize;

use super::{JsonRuleProblem, MappingProblem, QueueSettings, TargetProblem, global};
use crate::config::reader::{self, Reader};
use crate::config::{Change, Problems};
use crate::model::Text;

const BY_USER: &str = "yarn.scheduler.capacity.queue-mappings";
const BY_NAME: &str = "yarn.scheduler.queue-placement-rules.app-name";
const ENGINES: &str = "yarn.scheduler.queue-placement-rules";
const FORMAT: &str = "yarn.scheduler.capacity.mapping-rule-format";
pub const MAPPING_RULE_JSON: &str = "yarn.scheduler.capacity.mapping-rule-json";
const JSON_FILE: &str = "yarn.scheduler.capacity.mapping-rule-json-file";
const VARIABLES: [&str; 6] = ["%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"];

#[derive(Clone, Debug, Default)]
pub struct Mappings {
    pub rules: Vec<MappingRule>,
    /// Whether the rules also apply to an application that names a queue other than `default`.
    pub overrides: bool,
    /// Why the rules were refused, in settings that a refresh is to apply up to that point.
    pub error: Option<Problems>,
}

#[derive(Clone, Debug)]
pub struct MappingRule {
    pub subject: MappingSubject,
    /// What the subject must be called. The name may hold variables.
    pub matches: String,
    pub action: MappingAction,
    /// Whether the rule may choose a queue that has yet to be created.
    pub creates: bool,
    pub fallback: MappingFallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MappingSubject {
    User,
    Group,
    Application,
    #[serde(skip)]
    Anyone,
}

#[derive(Clone, Debug)]
pub enum MappingAction {
    /// A path, any part of which may be a variable.
    Place(String),
    SetDefault(String),
    Reject,
}

/// What happens when a rule matches, but its path is not a leaf queue.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MappingFallback {
    #[default]
    Skip,
    Reject,
    PlaceDefault,
}

impl Mappings {
    /// The keys whose values can be at fault.
    pub const KEYS: [&str; 6] = [BY_USER, BY_NAME, ENGINES, FORMAT, MAPPING_RULE_JSON, JSON_FILE];

    pub(super) fn read(reader: &mut Reader, queues: &[Arc<QueueSettings>]) -> Self {
        let tree_is_sound = reader.errors.is_empty();
        check_engines(reader);
        let has_rules = reader.has(Change::MappingRules);
        let check_target = if has_rules { check_target } else { check_queue_mapping };
        let parsed = match reader.text(FORMAT).as_deref() {
            _ if !has_rules => {
                keys_of_engines(reader).into_iter().map(|key| (key, legacy_rules(key, reader.text(key)))).collect()
            }
            None | Some("legacy") => [BY_USER, BY_NAME].map(|key| (key, legacy_rules(key, reader.text(key)))).into(),
            Some("json") => vec![json_source(reader)],
            Some(other) => vec![(FORMAT, Err(MappingProblem::UnknownFormat(other.into())))],
        };
        let mut rules = Vec::new();
        for (key, parsed) in parsed {
            let parsed = parsed.map_err(|why| reader.refuse(key, why)).unwrap_or_default();
            for (number, rule) in (1..).zip(&parsed).filter(|_| tree_is_sound) {
                if let MappingAction::Place(target) = &rule.action
                    && let Err(why) = check_target(target, queues)
                {
                    reader.refuse(key, MappingProblem::Target { number, target: target.clone(), why });
                }
            }
            rules.extend(parsed);
        }
        Self { rules, overrides: reader.flag(&global("queue-mappings-override.enable")) == Some(true), error: None }
    }

    /// The full path of the leaf that a rule's `target` stands for. The target may start at any queue that `find` knows
    /// by its short name and, if the rule `creates`, end in one or two queues that a parent would make.
    pub fn resolve<'a>(
        target: &str,
        creates: bool,
        find: impl Fn(&str) -> Option<&'a QueueSettings>,
    ) -> Result<Text, TargetProblem> {
        let unknown = || TargetProblem::UnknownOrAmbiguous(target.into());
        let path = full_path(target, &find).filter(|path| !path.split('.').any(str::is_empty)).ok_or_else(unknown)?;
        if let Some(queue) = find(&path) {
            return queue.leaf.map(|_| queue.path.clone()).ok_or_else(|| TargetProblem::NotALeaf(queue.path.clone()));
        }
        let mut above = path.rmatch_indices('.').map(|(dot, _)| find(&path[..dot]));
        let is_creatable = match (above.next().flatten(), above.next().flatten()) {
            (Some(parent), _) => parent.creation.makes_queues(),
            (None, grandparent) => grandparent.is_some_and(|queue| queue.creation.flexible.is_some()),
        };
        if creates && is_creatable { Ok(path.into()) } else { Err(unknown()) }
    }
}

fn full_path<'a>(path: &str, find: impl Fn(&str) -> Option<&'a QueueSettings>) -> Option<String> {
    let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
    Some(format!("{}{rest}", find(first)?.path))
}

fn check_engines(reader: &mut Reader) {
    let engines = reader.list(ENGINES);
    if let Some(other) = engines.iter().find(|engine| !["user-group", "app-name"].contains(&engine.as_str())) {
        reader.refuse(ENGINES, MappingProblem::UnknownEngine(other.clone()));
    } else if engines.len() > 2 || (engines.len() == 2 && engines[0] == engines[1]) {
        reader.refuse(ENGINES, MappingProblem::EngineTwice);
    }
}

/// Without [`Change::MappingRules`], each engine that is listed reads its own key, in turn.
fn keys_of_engines(reader: &mut Reader) -> Vec<&'static str> {
    let keys: Vec<_> = reader.list(ENGINES).iter().map(|it| if it == "app-name" { BY_NAME } else { BY_USER }).collect();
    if keys.is_empty() { vec![BY_USER] } else { keys }
}

fn find_queue<'a>(name: &str, queues: &'a [Arc<QueueSettings>]) -> Option<&'a QueueSettings> {
    let mut namesakes = queues.iter().filter(|queue| queue.name() == name);
    let only = namesakes.next().filter(|_| namesakes.next().is_none());
    queues.iter().find(|queue| *queue.path == *name).or(only).map(Arc::as_ref)
}

/// `UserGroupMappingPlacementRule.initialize`, without [`Change::MappingRules`]: a target is a leaf by its name or its
/// full path. If it names a parent otherwise, that must be a managed parent or the user's group.
fn check_queue_mapping(target: &str, queues: &[Arc<QueueSettings>]) -> Result<(), TargetProblem> {
    let (parent, leaf) = target.rsplit_once('.').map_or((None, target), |(parent, leaf)| (Some(parent), leaf));
    let is_static = !VARIABLES[..3].iter().any(|variable| leaf.contains(variable));
    match (find_queue(target, queues).filter(|_| is_static), parent) {
        (Some(queue), _) => queue.leaf.map(drop).ok_or_else(|| TargetProblem::NotALeaf(queue.path.clone())),
        (None, None) if is_static => Err(TargetProblem::UnknownOrAmbiguous(target.into())),
        (None, None | Some("%primary_group" | "%secondary_group")) => Ok(()),
        (None, Some(parent)) => {
            let managed = find_queue(parent, queues).and_then(|queue| queue.creation.managed.as_ref());
            managed.map(drop).ok_or_else(|| TargetProblem::NotManaged(parent.into()))
        }
    }
}

/// The part of a target before its first variable must be a parent, and a target without a variable must be a leaf.
/// Neither has to exist yet, if a parent would create it.
fn check_target(target: &str, queues: &[Arc<QueueSettings>]) -> Result<(), TargetProblem> {
    let find = |name: &str| find_queue(name, queues);
    let parts: Vec<_> = target.trim_end_matches('.').split('.').collect();
    let variable = parts.iter().position(|part| VARIABLES.contains(part));
    let fixed = parts[..variable.unwrap_or(parts.len())].join(".");
    let queue = |path: &str| find(&full_path(path, find)?);
    let is_creatable =
        || fixed.rsplit_once('.').and_then(|(parent, _)| queue(parent)).is_some_and(|it| it.creation.makes_queues());
    match (queue(&fixed), variable) {
        (_, Some(0)) => Ok(()),
        (_, None) => Mappings::resolve(&fixed, true, find).map(drop),
        (Some(queue), _) if queue.leaf.is_some() => Err(TargetProblem::NotAParent(queue.path.clone())),
        (None, _) if !is_creatable() => Err(TargetProblem::UnknownOrAmbiguous(fixed)),
        _ => Ok(()),
    }
}

fn legacy_rules(key: &str, text: Option<String>) -> Result<Vec<MappingRule>, MappingProblem> {
    let rule = |text: &str| {
        let fields: Vec<_> = text.split(':').map(reader::trim).filter(|field| !field.is_empty()).collect();
        let (subject, matches, target) = match (key, fields.as_slice()) {
            (BY_USER, &["u", "%user", target]) => (MappingSubject::Anyone, "", target),
            (BY_USER, &["u", user, target]) => (MappingSubject::User, user, target),
            (BY_USER, &["g", group, target]) => (MappingSubject::Group, group, target),
            (BY_USER, _) => return Err(MappingProblem::BadUserRule(text.into())),
            (_, &[name, target]) => (MappingSubject::Application, name, target),
            _ => return Err(MappingProblem::BadNameRule(text.into())),
        };
        let action = MappingAction::Place(target.into());
        Ok(MappingRule {
            subject,
            matches: matches.into(),
            action,
            creates: true,
            fallback: MappingFallback::PlaceDefault,
        })
    };
    text.unwrap_or_default().split([',', '\n']).map(reader::trim).filter(|text| !text.is_empty()).map(rule).collect()
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `rules`")]
struct JsonRules {
    #[serde(default)]
    rules: Vec<JsonRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a rule with `type`, `matches` and `policy`")]
struct JsonRule {
    r#type: MappingSubject,
    matches: String,
    policy: JsonPolicy,
    parent_queue: Option<String>,
    fallback_result: Option<MappingFallback>,
    create: Option<bool>,
    value: Option<String>,
    custom_placement: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum JsonPolicy {
    Specified,
    Reject,
    DefaultQueue,
    User,
    PrimaryGroup,
    SecondaryGroup,
    PrimaryGroupUser,
    SecondaryGroupUser,
    ApplicationName,
    SetDefaultQueue,
    Custom,
}

fn json_source(reader: &mut Reader) -> (&'static str, Result<Vec<MappingRule>, MappingProblem>) {
    match reader.text(MAPPING_RULE_JSON) {
        Some(text) => (MAPPING_RULE_JSON, json_rules(&text)),
        None if reader.text(JSON_FILE).is_some() => (JSON_FILE, Err(MappingProblem::FileNotRead)),
        None => (MAPPING_RULE_JSON, Ok(Vec::new())),
    }
}

fn json_rules(text: &str) -> Result<Vec<MappingRule>, MappingProblem> {
    // Hadoop does not look at what follows the first value.
    let parsed = JsonRules::deserialize(&mut serde_json::Deserializer::from_str(text));
    let rules = parsed.map_err(|error| MappingProblem::Json(error.to_string()))?.rules;
    (1..)
        .zip(rules)
        .map(|(number, rule)| rule.convert().map_err(|why| MappingProblem::JsonRule { number, why }))
        .collect()
}

impl JsonRule {
    fn convert(self) -> Result<MappingRule, JsonRuleProblem> {
        let subject = match (self.r#type, self.matches.as_str()) {
            (_, "") => return Err(JsonRuleProblem::EmptyMatches),
            (MappingSubject::Group, "*") => return Err(JsonRuleProblem::AnyGroup),
            (MappingSubject::User, "*") => MappingSubject::Anyone,
            (subject, _) => subject,
        };
        let under_parent = |path: &str| {
            MappingAction::Place(self.parent_queue.as_ref().map_or(path.into(), |parent| format!("{parent}.{path}")))
        };
        let action = match self.policy {
            JsonPolicy::Specified => MappingAction::Place("%specified".into()),
            JsonPolicy::Reject => MappingAction::Reject,
            JsonPolicy::DefaultQueue => MappingAction::Place("%default".into()),
            JsonPolicy::User => under_parent("%user"),
            JsonPolicy::PrimaryGroup => under_parent("%primary_group"),
            JsonPolicy::SecondaryGroup => under_parent("%secondary_group"),
            JsonPolicy::PrimaryGroupUser => under_parent("%primary_group.%user"),
            JsonPolicy::SecondaryGroupUser => under_parent("%secondary_group.%user"),
            JsonPolicy::ApplicationName => under_parent("%application"),
            JsonPolicy::SetDefaultQueue => MappingAction::SetDefault(self.value.ok_or(JsonRuleProblem::NoValue)?),
            JsonPolicy::Custom => {
                MappingAction::Place(self.custom_placement.ok_or(JsonRuleProblem::NoCustomPlacement)?)
            }
        };
        let creates = self.create != Some(false) && !matches!(self.policy, JsonPolicy::DefaultQueue);
        Ok(MappingRule {
            subject,
            matches: self.matches,
            action,
            creates,
            fallback: self.fallback_result.unwrap_or_default(),
        })
    }
}

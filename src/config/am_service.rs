//! The settings of the masters' service: its processor chain, placement constraints and resource profiles. Models the
//! reading that `ApplicationMasterService` and `ResourceProfilesManagerImpl` do.

use indexmap::IndexMap;
use serde_json::Value;

use super::reader::Reader;
use super::{FileProblem, Origin, Problem, ProfileProblem, ResourceTypes, SiteProblem};
use crate::model::{IteratorType, Resource, Text};

pub const PROCESSORS: &str = "yarn.resourcemanager.application-master-service.processors";
pub const PLACEMENT_HANDLER: &str = "yarn.resourcemanager.placement-constraints.handler";
pub const PLACEMENT_ALGORITHM: &str = "yarn.resourcemanager.placement-constraints.algorithm.class";
const BATCH_ORDER: &str = "yarn.resourcemanager.placement-constraints.algorithm.iterator";
const ROUNDS: &str = "yarn.resourcemanager.placement-constraints.retry-attempts";
const HADOOP: &str = "org.apache.hadoop.yarn.server.resourcemanager.";

#[derive(Clone, Debug)]
pub struct AmServiceSettings {
    /// The links that a call passes, first to last.
    pub chain: Vec<AmsProcessor>,
    /// The placement processor's algorithm, unless it is Hadoop's.
    pub algorithm: Option<Class>,
    pub batch_order: IteratorType,
    /// How often the placement processor tries a request before rejecting it.
    pub placement_rounds: i32,
    /// Whether nodes hear of an increase from the ResourceManager, rather than from the master.
    pub auto_update: bool,
    pub profiles_enabled: bool,
}

/// A link of the processor chain.
#[derive(Clone, Debug, PartialEq)]
pub enum AmsProcessor {
    /// Refuses whatever uses placement constraints.
    DisabledPlacement,
    /// Leaves scheduling requests to the Capacity scheduler.
    SchedulerPlacement,
    /// Chooses nodes for scheduling requests itself.
    PlacementProcessor,
    /// Provisions CSI volumes. No request here has any, so it passes everything on.
    Volumes,
    Custom(Class),
    /// Talks to the scheduler, and passes nothing on.
    Default,
}

/// A class that is not Hadoop's, and where it is named.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: Text,
    pub origin: Origin,
}

impl AmsProcessor {
    /// The name of its class.
    pub fn name(&self) -> &str {
        match self {
            Self::DisabledPlacement => "DisabledPlacementProcessor",
            Self::SchedulerPlacement => "SchedulerPlacementProcessor",
            Self::PlacementProcessor => "PlacementConstraintProcessor",
            Self::Volumes => "VolumeAMSProcessor",
            Self::Custom(class) => &class.name,
            Self::Default => "DefaultAMSProcessor",
        }
    }
}

impl AmServiceSettings {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let mut chain: Vec<_> = classes(reader, PROCESSORS).into_iter().filter_map(|it| listed(it, reader)).collect();
        chain.extend(handler(reader));
        chain.push(AmsProcessor::Default);
        let has_processor = chain.contains(&AmsProcessor::PlacementProcessor);
        let is_custom = |it: &Class| {
            it.name.strip_prefix(HADOOP) != Some("scheduler.constraint.algorithm.DefaultPlacementAlgorithm")
        };
        let batch_order = match reader.text(BATCH_ORDER).as_deref() {
            Some("POPULAR_TAGS") => IteratorType::PopularTags,
            Some(other) if other != "SERIAL" && has_processor => {
                reader.refuse(BATCH_ORDER, SiteProblem::UnknownIterator(other.into()));
                IteratorType::Serial
            }
            _ => IteratorType::Serial,
        };
        let placement_rounds = reader.int(ROUNDS).unwrap_or(3);
        if placement_rounds < 1 {
            reader.warn(ROUNDS, SiteProblem::NoPlacementRounds);
        }
        Self {
            chain,
            algorithm: classes(reader, PLACEMENT_ALGORITHM)
                .into_iter()
                .next()
                .filter(|it| has_processor && is_custom(it)),
            batch_order,
            placement_rounds,
            auto_update: reader.flag("yarn.resourcemanager.auto-update.containers").unwrap_or(false),
            profiles_enabled: reader.flag("yarn.resourcemanager.resource-profiles.enabled").unwrap_or(false),
        }
    }
}

fn classes(reader: &mut Reader, key: &str) -> Vec<Class> {
    let origin = reader.properties.origin(key).cloned().unwrap_or_default();
    let names = reader.list(key).into_iter().filter(|name| !name.is_empty());
    names.map(|name| Class { name: name.into(), origin: origin.clone() }).collect()
}

fn listed(class: Class, reader: &mut Reader) -> Option<AmsProcessor> {
    let Some(path) = class.name.strip_prefix(HADOOP) else { return Some(AmsProcessor::Custom(class)) };
    let handlers =
        [AmsProcessor::DisabledPlacement, AmsProcessor::SchedulerPlacement, AmsProcessor::PlacementProcessor];
    match path.strip_prefix("scheduler.constraint.processor.") {
        Some(name) if handlers.iter().any(|link| link.name() == name) => {
            reader.warn(PROCESSORS, SiteProblem::HandlerInChain(name.into()));
            None
        }
        _ if path == "DefaultAMSProcessor" => Some(AmsProcessor::Default),
        _ if path == "volume.csi.processor.VolumeAMSProcessor" => Some(AmsProcessor::Volumes),
        _ => Some(AmsProcessor::Custom(class)),
    }
}

fn handler(reader: &mut Reader) -> Option<AmsProcessor> {
    match reader.text(PLACEMENT_HANDLER).as_deref() {
        None | Some("disabled") => Some(AmsProcessor::DisabledPlacement),
        Some("scheduler") => Some(AmsProcessor::SchedulerPlacement),
        Some("placement-processor") => Some(AmsProcessor::PlacementProcessor),
        Some(other) => {
            reader.warn(PLACEMENT_HANDLER, SiteProblem::UnknownHandler(other.into()));
            None
        }
    }
}

/// Named container sizes that masters may ask for.
pub type Profiles = IndexMap<Text, Resource>;

/// Reads `resource-profiles.json`, and adds the two profiles that Hadoop derives from the limits on containers.
pub fn read_profiles(file: &str, text: Option<&str>, types: &ResourceTypes) -> Result<Profiles, Problem> {
    let derived = [("minimum".into(), types.min), ("maximum".into(), types.max)];
    let Some(text) = text else { return Ok(derived.into()) };
    let written: IndexMap<Text, IndexMap<String, Value>> = serde_json::from_str(text).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        Origin::new(file)
            .at(error.line() as u32, error.column() as u32)
            .problem(FileProblem::Parser(error.to_string().replace(&place, "")))
    })?;
    let mut profiles = Profiles::new();
    for (name, amounts) in written {
        let origin =
            text.find(&format!("\"{name}\"")).map_or(Origin::new(file), |at| Origin::new(file).at_offset(text, at));
        let size = if name.is_empty() || derived.iter().any(|(reserved, _)| *reserved == name) {
            Err(ProfileProblem::ReservedName)
        } else {
            profile(&amounts, types)
        };
        profiles.insert(name.clone(), size.map_err(|why| origin.problem(why).about(&*name))?);
    }
    if !profiles.contains_key("default") {
        return Err(Origin::new(file).problem(ProfileProblem::NoDefault));
    }
    profiles.extend(derived);
    Ok(profiles)
}

fn profile(amounts: &IndexMap<String, Value>, types: &ResourceTypes) -> Result<Resource, ProfileProblem> {
    if let Some(missing) = types.names[..2].iter().find(|name| !amounts.contains_key(&***name)) {
        return Err(ProfileProblem::Missing(missing.clone()));
    }
    let mut size = Resource::ZERO;
    for (name, amount) in amounts {
        let index = types.index_of(name).ok_or_else(|| ProfileProblem::UnknownType(name.clone()))?;
        let number = amount.as_i64().or_else(|| amount.as_str()?.parse().ok());
        size.0[index] = number.ok_or_else(|| ProfileProblem::NotAWholeNumber(amount.to_string()))?;
    }
    Ok(size)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Properties, Settings};

    #[test]
    fn listed_processors_come_first_and_a_placement_processor_among_them_is_ignored() {
        let mut properties = Properties::default();
        let list = format!("a.First, {HADOOP}scheduler.constraint.processor.PlacementConstraintProcessor, b.Second");
        properties.set(PROCESSORS, list, Origin::new("site.xml").at_line(4));
        let mut reader = Reader::new(&properties);
        let chain = AmServiceSettings::read(&mut reader).chain;
        let names: Vec<_> = chain.iter().map(AmsProcessor::name).collect();
        assert_eq!(names, ["a.First", "b.Second", "DisabledPlacementProcessor", "DefaultAMSProcessor"]);
        assert_eq!(
            reader.warnings[0].to_string(),
            format!(
                "site.xml:4: {PROCESSORS}: PlacementConstraintProcessor is ignored here; choose it with {PLACEMENT_HANDLER}"
            )
        );
    }

    #[test]
    fn a_broken_profile_is_refused_with_its_place() {
        let read = |text| read_profiles("p.json", Some(text), &Settings::default().resources);
        let profiles = read(r#"{"default": {"memory-mb": 2048, "vcores": "2"}}"#).unwrap();
        assert_eq!(profiles.values().map(|size| size.memory()).collect::<Vec<_>>(), [2048, 1024, 8192]);
        for (text, refusal) in [
            ("{\n\"big\": {\"vcores\": 1}}", "p.json:2:1: big: `memory-mb` is missing"),
            ("{}", "p.json: there must be a profile named `default`"),
            ("{\"default\" 1}", "p.json:1:12: expected `:`"),
        ] {
            assert_eq!(read(text).unwrap_err().to_string(), refusal);
        }
    }
}

//! A scenario's files and keys, merged into what the ResourceManager is started with.

use super::{FileSpec, Overrides, Scenario};
use crate::config::{
    AllocationFile, CAPACITY, Groups, LEGACY_MODE, Origin, Problem, Problems, Properties, SCHEDULER_CLASS,
    SchedulerSettings, Settings, read_profiles,
};
use crate::model::Millis;
use crate::rm::{ConfigFile, StartCall};

const SCHEDULER_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

/// What a file is, going by its content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Scenario,
    /// A Hadoop file that lists Capacity's queues, or has nothing but Capacity's keys.
    Capacity,
    Allocations,
    Profiles,
    /// Any other Hadoop file.
    Site,
}

impl FileKind {
    pub fn of(file: &str, text: &str) -> Result<Self, Problem> {
        let start = text.trim_start();
        if is_profiles_file(text) {
            return Ok(Self::Profiles);
        } else if !start.starts_with('<') && !start.is_empty() && !file.to_ascii_lowercase().ends_with(".xml") {
            return Ok(Self::Scenario);
        } else if is_allocation_file(file, text) {
            return Ok(Self::Allocations);
        }
        let mut properties = Properties::default();
        properties.read_xml(file, text)?;
        let only_capacity =
            properties.keys().next().is_some() && properties.keys().all(|key| key.starts_with(CAPACITY));
        Ok(if only_capacity || properties.contains(&root_queues()) { Self::Capacity } else { Self::Site })
    }
}

fn is_allocation_file(file: &str, text: &str) -> bool {
    text.contains("<allocations") && AllocationFile::parse(file, text).is_ok()
}

fn is_profiles_file(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"memory-mb\"") && !text.contains("\"version\"")
}

fn root_queues() -> String {
    format!("{CAPACITY}root.queues")
}

/// How a master's node client treats a node that does not answer.
#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    pub interval: Millis,
    pub max_wait: Millis,
}

#[derive(Clone, Debug, Default)]
pub struct Configuration {
    pub properties: Properties,
    pub allocations: Option<AllocationFile>,
    /// The name and the text of `resource-profiles.json`.
    profiles: Option<(String, String)>,
}

impl Configuration {
    /// The class name of `capacity`, `fair` or `fifo`.
    pub fn scheduler_class(scheduler: &str) -> String {
        format!("{SCHEDULER_PACKAGE}{scheduler}.{}{}Scheduler", scheduler[..1].to_uppercase(), &scheduler[1..])
    }

    pub fn of(scenario: &Scenario) -> Result<Self, Problems> {
        let mut configuration = Self::default();
        for (index, file) in scenario.config.files.iter().enumerate() {
            match file {
                FileSpec::Inline { name, text } => configuration.add_file(name, text)?,
                FileSpec::Path(name) => {
                    let why = format!("the text of `{name}` is missing; import that file together with the scenario");
                    return Err(scenario.source.problem(&format!("config.files[{index}]"), why).into());
                }
            }
        }
        let paths: Vec<_> = scenario.config.set.keys().map(|key| vec!["config", "set", key]).collect();
        for ((key, value), origin) in scenario.config.set.iter().zip(scenario.source.origins(&paths)) {
            configuration.set(key, &value.0, scenario.source.foreign_keys.get(key).cloned().unwrap_or(origin))?;
        }
        configuration.choose_scheduler();
        configuration.add_default_queue();
        Ok(configuration)
    }

    pub fn add_file(&mut self, name: &str, text: &str) -> Result<(), Problem> {
        if is_profiles_file(text) {
            self.profiles = Some((name.into(), text.into()));
            return Ok(());
        } else if !is_allocation_file(name, text) {
            return self.properties.read_xml(name, text);
        }
        match self.allocations.replace(AllocationFile::parse(name, text)?) {
            Some(_) => {
                Err(Origin::new(name).problem("this is a second allocation file; the Fair scheduler reads only one"))
            }
            None => Ok(()),
        }
    }

    fn set(&mut self, key: &str, value: &str, origin: Origin) -> Result<(), Problem> {
        if key.starts_with("fair.") {
            return self.allocations.get_or_insert_default().set(key, value, origin);
        }
        self.properties.set(key, value, origin);
        Ok(())
    }

    /// A key's value, `fair.` keys included.
    pub fn get(&self, key: &str) -> Option<String> {
        if key.starts_with("fair.") { self.allocations.as_ref()?.get(key) } else { self.properties.get(key) }
    }

    pub fn with(&self, overrides: &Overrides) -> Result<Self, Problems> {
        let mut changed = self.clone();
        overrides.iter().try_for_each(|(key, value)| changed.set(key, &value.0, Origin::default()))?;
        Ok(changed)
    }

    /// An allocation file selects the Fair scheduler, unless a class is set.
    pub fn choose_scheduler(&mut self) {
        if self.allocations.is_some() && !self.properties.contains(SCHEDULER_CLASS) {
            self.properties.set(SCHEDULER_CLASS, Self::scheduler_class("fair"), Origin::default());
        }
    }

    /// Gives the Capacity scheduler one queue, `default`, if nothing lists any.
    pub fn add_default_queue(&mut self) {
        let is_capacity = self.properties.get(SCHEDULER_CLASS).is_none_or(|class| class.contains("CapacityScheduler"));
        if is_capacity && !self.properties.contains(&root_queues()) {
            self.properties.set(&root_queues(), "default", Origin::default());
            let capacity = format!("{CAPACITY}root.default.capacity");
            if !self.properties.contains(&capacity) {
                self.properties.set(&capacity, "100", Origin::default());
            }
        }
    }

    pub fn settings(&self) -> Result<Settings, Problems> {
        let settings =
            Settings::read(&self.properties, self.allocations.as_ref().unwrap_or(&AllocationFile::default()))?;
        if settings.masters.profiles_enabled {
            let (name, text) = self.profiles.as_ref().map(|(name, text)| (name.as_str(), text.as_str())).unzip();
            read_profiles(name.unwrap_or("resource-profiles.json"), text, &settings.resources)?;
        }
        Ok(settings)
    }

    pub fn retry_policy(&self) -> Result<RetryPolicy, Problem> {
        let millis = |name: &str, default: Millis| {
            let key = format!("yarn.client.nodemanager-connect.{name}-ms");
            let Some(text) = self.properties.get(&key) else { return Ok(default) };
            let millis =
                text.trim().parse::<i64>().ok().filter(|&millis| millis > 0 || (millis, name) == (-1, "max-wait"));
            let origin = self.properties.origin(&key).cloned().unwrap_or_default();
            // -1 waits for ever, and so does anything past a few centuries.
            let capped = millis.map(|millis| (millis as Millis).min(1 << 44));
            capped
                .ok_or_else(|| origin.problem(format!("`{}` is not a number of milliseconds", text.trim())).about(key))
        };
        Ok(RetryPolicy { interval: millis("retry-interval", 10_000)?, max_wait: millis("max-wait", 180_000)? })
    }

    /// Only keys that bear on scheduling go in, so that no address or path can keep the call from replaying on Hadoop.
    pub fn start_call(&self, settings: &Settings, groups: &Groups) -> StartCall {
        // An ordinary cluster has the queues' file on its class path, which for the queue mode is as if the site set it.
        let is_for_site = |key: &&str| !key.starts_with(CAPACITY) || *key == LEGACY_MODE;
        let site = settings.relevant_keys.iter().map(String::as_str).filter(is_for_site);
        let (capacity_scheduler, fair_scheduler) = self.queue_files(&settings.scheduler);
        let resource_profiles = self.profiles.as_ref().map(|(_, text)| text.clone());
        StartCall {
            yarn_site: Some(self.file_of(site)),
            capacity_scheduler,
            fair_scheduler,
            resource_profiles,
            groups: groups.clone(),
        }
    }

    /// The Capacity and the Fair scheduler's file, whichever applies.
    pub fn queue_files(&self, scheduler: &SchedulerSettings) -> (Option<ConfigFile>, Option<String>) {
        match scheduler {
            SchedulerSettings::Capacity(_) => {
                (Some(self.file_of(self.properties.keys().filter(|key| key.starts_with(CAPACITY)))), None)
            }
            SchedulerSettings::Fair(_) => (None, self.allocations.as_ref().map(AllocationFile::to_xml)),
            SchedulerSettings::Fifo => (None, None),
        }
    }

    fn file_of<'a>(&self, keys: impl Iterator<Item = &'a str>) -> ConfigFile {
        ConfigFile::Keys(keys.filter_map(|key| Some((key.to_owned(), self.properties.get(key)?.into()))).collect())
    }
}

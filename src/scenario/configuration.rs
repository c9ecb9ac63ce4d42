//! A scenario's files and keys, merged into what the ResourceManager is started with.

use super::{Overrides, Scenario, ScenarioProblem};
use crate::config::{
    ASYNCHRONOUS, AllocationFile, CAPACITY, Change, Expected, FileProblem, Form, Groups, Hadoop, Includes,
    LABELS_ENABLED, LEGACY_MODE, Origin, Problem, Problems, Properties, SCHEDULER_CLASS, SchedulerSettings, Settings,
    ValueProblem, read_profiles,
};
use crate::model::Millis;
use crate::rm::{ConfigFile, StartCall};

/// From the order to launch a master until its node has accepted the container.
pub const LAUNCH_TIME: Millis = 200;

pub const AM_LABEL: &str = "yarn.resourcemanager.node-labels.am.default-node-label-expression";
const SCHEDULER_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

/// Which scheduler's queues a file holds, going by its content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Capacity,
    Allocations,
    Other,
}

impl FileKind {
    pub fn of(file: &str, text: &str) -> Result<Self, Problems> {
        let Configuration { properties, allocations, .. } = Configuration::of_files(&[(file, text)])?;
        Ok(match allocations {
            Some(_) => Self::Allocations,
            None if properties.contains(&root_queues()) => Self::Capacity,
            None if properties.keys().map(|key| key.starts_with(CAPACITY)).min() == Some(true) => Self::Capacity,
            None => Self::Other,
        })
    }
}

pub fn root_queues() -> String {
    format!("{CAPACITY}root.queues")
}

/// Whether the key chooses the scheduler, or stands for anything in either scheduler's own file.
pub fn is_scheduler_key(key: &str) -> bool {
    key.starts_with(CAPACITY) || key.starts_with("fair.") || key == SCHEDULER_CLASS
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
    pub(super) profiles: Option<(String, String)>,
    /// The keys of each refresh that has led here from the scenario's set-up.
    pub(super) refreshes: Vec<Overrides>,
}

impl Configuration {
    /// The class name of `capacity`, `fair` or `fifo`.
    pub fn scheduler_class(scheduler: &str) -> String {
        format!("{SCHEDULER_PACKAGE}{scheduler}.{}{}Scheduler", scheduler[..1].to_ascii_uppercase(), &scheduler[1..])
    }

    pub fn of(scenario: &Scenario) -> Result<Self, Problems> {
        let mut configuration = Self::of_files(&scenario.inline_files()?)?;
        let hadoop = Hadoop::from(scenario.hadoop);
        configuration.properties.hadoop = scenario.backports.iter().copied().fold(hadoop, Hadoop::with);
        let paths: Vec<_> = scenario.config.set.keys().map(|key| vec!["config", "set", key]).collect();
        for ((key, value), origin) in scenario.config.set.iter().zip(scenario.source.origins(&paths)) {
            configuration.set(key, &value.0, scenario.source.foreign_keys.get(key).cloned().unwrap_or(origin))?;
        }
        configuration.choose_scheduler();
        if scenario.has_labels() {
            configuration.properties.set(LABELS_ENABLED, "true", Origin::default());
        }
        configuration.adopt_emr_label();
        configuration.add_default_queue();
        Ok(configuration)
    }

    /// Later files go over earlier files. Every file that cannot be read is reported.
    pub fn of_files(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self, Problems> {
        let files: Vec<_> = files.iter().map(|(name, text)| (name.as_ref(), text.as_ref())).collect();
        let (mut configuration, mut includes) = (Self::default(), Includes::among(&files));
        let included = includes.unread();
        let others = files.iter().filter(|(name, _)| !included.contains(name));
        Problems::gather(others.map(|(name, text)| configuration.add_file(name, text, &mut includes)))?;
        // What is left includes itself, or is named only by a fallback that does not count.
        for name in included {
            if let Some((name, text)) = includes.take(name) {
                configuration.add_file(name, text, &mut includes)?;
            }
        }
        Ok(configuration)
    }

    fn add_file(&mut self, name: &str, text: &str, includes: &mut Includes) -> Result<(), Problem> {
        let unknown = || Origin::new(name).problem(ScenarioProblem::UnknownForm);
        let form = Form::of(name, text)?.ok_or_else(unknown)?;
        if form == Form::Profiles {
            self.profiles = Some((name.into(), text.into()));
        }
        let Some(allocations) = form.read(name, text, &mut self.properties, includes)? else { return Ok(()) };
        match self.allocations.replace(allocations) {
            Some(_) => Err(Origin::new(name).problem(ScenarioProblem::SecondAllocationFile)),
            None => Ok(()),
        }
    }

    fn set(&mut self, key: &str, value: &str, origin: Origin) -> Result<(), Problem> {
        if key.starts_with("fair.") {
            return self.allocations.get_or_insert_default().set(key, value, origin);
        }
        if key.chars().chain(value.chars()).any(|c| c < ' ' && !matches!(c, '\t' | '\n' | '\r')) {
            return Err(origin.problem(FileProblem::ControlCharacters).about(key));
        }
        self.properties.set(key, value, origin);
        Ok(())
    }

    /// A key's value, `fair.` keys included.
    pub fn get(&self, key: &str) -> Option<String> {
        if key.starts_with("fair.") { self.allocations.as_ref()?.get(key) } else { self.properties.get(key) }
    }

    /// Every key with its value as written, `fair.` keys included.
    pub fn listing(&self) -> Vec<(String, String)> {
        let keys = self.properties.pairs().map(|(key, value)| (key.to_owned(), value.to_owned()));
        keys.chain(self.allocations.iter().flat_map(AllocationFile::listing)).collect()
    }

    pub fn with(&self, overrides: &Overrides) -> Result<Self, Problems> {
        let mut changed = self.clone();
        overrides.iter().try_for_each(|(key, value)| changed.set(key, &value.0, Origin::default()))?;
        changed.refreshes.push(overrides.clone());
        Ok(changed)
    }

    /// An allocation file selects the Fair scheduler, unless a class is set.
    pub fn choose_scheduler(&mut self) {
        if self.allocations.is_some() && !self.properties.contains(SCHEDULER_CLASS) {
            self.properties.set(SCHEDULER_CLASS, Self::scheduler_class("fair"), Origin::default());
        }
    }

    /// EMR has a key of its own for the masters' label, older than Hadoop's. So EMR has that feature in every release.
    pub fn adopt_emr_label(&mut self) {
        let emr = "yarn.node-labels.am.default-node-label-expression";
        if let (Some(label), false) = (self.properties.get(emr), self.properties.contains(AM_LABEL)) {
            self.properties.hadoop = self.properties.hadoop.with(Change::AmLabels);
            self.properties.set(AM_LABEL, label.trim(), self.properties.origin(emr).cloned().unwrap_or_default());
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
        if settings.am_service.profiles_enabled {
            let (name, text) = self.profiles.as_ref().map(|(name, text)| (name.as_str(), text.as_str())).unzip();
            read_profiles(name.unwrap_or("resource-profiles.json"), text, &settings.resources)?;
        }
        Ok(settings)
    }

    /// The warnings about a configuration that is refused.
    pub fn warnings(&self) -> Vec<Problem> {
        Settings::warnings(&self.properties, self.allocations.as_ref().unwrap_or(&AllocationFile::default()))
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
            capped.ok_or_else(|| {
                origin
                    .problem(ValueProblem::Unreadable { text: text.trim().into(), expected: Expected::Millis })
                    .about(key)
            })
        };
        Ok(RetryPolicy { interval: millis("retry-interval", 10_000)?, max_wait: millis("max-wait", 180_000)? })
    }

    /// Hadoop starts with any timeout for launches. With too little, it gives every master up and tries again for ever.
    pub fn check_launches(&self, settings: &Settings) -> Result<(), Problem> {
        let (timeout, needed) =
            (settings.container_allocation_expiry, (LAUNCH_TIME + 1).next_multiple_of(settings.node_heartbeat));
        if timeout >= needed {
            return Ok(());
        }
        let keys = ["rm.container-allocation.expiry-interval-ms", "nodemanagers.heartbeat-interval-ms"];
        let [expiry, heartbeat] = keys.map(|key| format!("yarn.resourcemanager.{key}"));
        let key = if self.properties.get(&expiry).is_some() { expiry } else { heartbeat };
        let why = ScenarioProblem::LaunchesExpire { timeout, needed };
        Err(self.properties.origin(&key).cloned().unwrap_or_default().problem(why).about(key))
    }

    /// Only keys that bear on scheduling go in, so that no address or path can keep the call from replaying on Hadoop.
    pub fn start_call(&self, settings: &Settings, groups: &Groups) -> StartCall {
        // An ordinary cluster has the queues' file on its class path, which for the queue mode is as if the site set
        // it.
        let is_for_site = |key: &&str| !key.starts_with(CAPACITY) || *key == LEGACY_MODE;
        let site = settings.relevant_keys.iter().map(String::as_str).filter(is_for_site);
        let (capacity_scheduler, fair_scheduler) = self.queue_files(&settings.scheduler);
        let resource_profiles = self.profiles.as_ref().map(|(_, text)| text.clone());
        let by_default = settings.scheduler.is_asynchronous() && !self.properties.contains(ASYNCHRONOUS);
        let asynchronous = by_default.then(|| (ASYNCHRONOUS.to_owned(), "true".to_owned()));
        StartCall {
            hadoop: Some(settings.hadoop.release).filter(|_| settings.hadoop != Hadoop::default()),
            backports: settings.hadoop.backports().collect(),
            yarn_site: Some(file_of(self.values_of(site).chain(asynchronous))),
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
                let own = self.values_of(self.properties.keys().filter(|key| key.starts_with(CAPACITY)));
                (Some(file_of(own.chain(self.properties.capacity_maximums.iter().cloned()))), None)
            }
            SchedulerSettings::Fair(_) => (None, self.allocations.as_ref().map(AllocationFile::to_xml)),
            SchedulerSettings::Fifo => (None, None),
        }
    }

    fn values_of<'a>(&self, keys: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (String, String)> {
        keys.filter_map(|key| Some((key.to_owned(), self.properties.get(key)?)))
    }
}

fn file_of(pairs: impl Iterator<Item = (String, String)>) -> ConfigFile {
    ConfigFile::Keys(pairs.map(|(key, value)| (key, value.into())).collect())
}

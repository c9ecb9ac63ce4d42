//! Puts new files together with the scenario that they are dropped on.

use indexmap::IndexSet;

use super::assign_queues::{QueueAssigner, is_sample};
use super::checklist::Evidence;
use super::excludes::ExcludeFile;
use super::files::{self, ConfigFile, Role};
use super::jobs::spark_submit::SparkSubmit;
use super::jobs::{self, PLAIN_SPARK_JOB};
use super::recording::{Printout, Recording, first_log_time};
use super::{
    ErrorsAndWarnings, Imported, Note, Reach, ReleaseSign, check, estimated_queues, labels, nodes, unused, unwarned,
};
use crate::config::json::Json;
use crate::config::{
    CAPACITY, DOMINANT_CALCULATOR, FairRule, FairRuleKind, Groups, MONITOR_SWITCH, MappingSubject, Origin, Problems,
    SCHEDULER_CLASS, STATIC_GROUPS, SchedulerSettings, Settings, parse_static_groups,
};
use crate::scenario::{
    ActionKind, AppSpec, Certainty, Configuration, Loss, Plan, Scalar, Scenario, Span, Topic, is_scheduler_key,
};

/// A job that is asked about comes when the applications that a list shows have taken their room.
const AFTER_THE_OTHERS: Span = Span(30_000);

/// The new files, by kind. Recordings and printouts come with their files' names.
#[derive(Default)]
pub struct Given<'a> {
    pub configuration: Vec<ConfigFile>,
    pub recordings: Vec<(&'a str, Json)>,
    pub printouts: Vec<(Vec<Printout>, &'a str, String)>,
    pub commands: Vec<SparkSubmit>,
    pub excludes: Vec<ExcludeFile>,
    pub release: Option<ReleaseSign>,
}

impl Given<'_> {
    pub fn is_empty(&self) -> bool {
        self.configuration.is_empty()
            && self.recordings.is_empty()
            && self.printouts.is_empty()
            && self.commands.is_empty()
            && self.excludes.is_empty()
            && self.release.is_none()
    }
}

struct Assembly {
    scenario: Scenario,
    notes: Vec<Note>,
}

pub fn assemble(
    current: Option<&Scenario>,
    Given { configuration: mut new, recordings, mut printouts, commands, excludes, release }: Given,
    notes: Vec<Note>,
) -> Result<Imported, ErrorsAndWarnings> {
    let scenario = current.map_or_else(Scenario::empty, Scenario::draft);
    // A scenario that somebody has written is not a guess at any cluster.
    let keeps_checklist = scenario.nodes.is_empty() || !scenario.imported.is_empty();
    let mut assembly = Assembly { scenario, notes };
    let is_amended = release.is_some() || !excludes.is_empty();
    if let Some(sign) = release {
        assembly.scenario.hadoop = Some(sign.release);
        assembly.notes.push(Note::Release(sign));
    }
    unused::set_aside(&mut new, &assembly.files().map_err(unwarned)?, &mut assembly.notes);
    files::sort(&mut new);
    assembly.take_files(&new).map_err(unwarned)?;
    let keys = Configuration::of(&assembly.scenario).map_err(unwarned)?.properties;
    let mut recording = Recording::default();
    Problems::gather(recordings.iter().map(|(name, json)| recording.add(name, json, &keys))).map_err(unwarned)?;
    // The parts of a log that has rolled over are read in the order of their times, whatever their names.
    printouts.sort_by_cached_key(|(_, _, text)| first_log_time(text));
    let log = printouts.iter().find(|(kinds, ..)| kinds.contains(&Printout::Log)).map(|&(_, name, _)| name);
    let printouts = printouts.iter().flat_map(|(kinds, name, text)| kinds.iter().map(move |&kind| (kind, name, text)));
    Problems::gather(printouts.map(|(kind, name, text)| recording.add_printout(kind, name, text))).map_err(unwarned)?;
    recording.finish(&keys).map_err(|why| unwarned(Origin::new(log.unwrap_or_default()).problem(why)))?;
    assembly.notes.extend(recording.notes.drain(..).map(Note::Recording));
    if let Some(current) = current.filter(|_| new.is_empty() && recording.is_empty() && commands.is_empty()) {
        assembly.drain(&excludes);
        let scenario =
            if is_amended { Plan::new(assembly.scenario).map_err(unwarned)?.scenario } else { current.clone() };
        return Ok(Imported { notes: assembly.notes, reach: Reach::Settings, ..scenario.into() });
    }
    let (passed_over, is_recorded) = (unused::notes(&new), !recording.is_empty());
    let mut evidence = Evidence::of(&new, &recording);
    match recording.queue_file.take() {
        Some(_) if new.iter().any(|file| file.roles().contains(&Role::Queues)) => {
            assembly.notes.push(Note::ReplyQueuesUnused);
        }
        Some(file) => {
            assembly.take_files(std::slice::from_ref(&file)).map_err(unwarned)?;
            new.push(file);
        }
        None => {}
    }
    for (key, value) in std::mem::take(&mut recording.defaults).into_iter().filter(|(key, _)| !keys.contains(key)) {
        assembly.scenario.config.set.insert(key, Scalar(value));
    }
    assembly.take_groups(&new);
    // A recorded workload says more than its frameworks' defaults do.
    let telling = if recording.apps.is_empty() { &new[..] } else { &[] };
    let jobs = jobs::described(&commands, telling, &assembly.files().map_err(unwarned)?, &mut assembly.notes)
        .map_err(unwarned)?;
    assembly.allow_gpus(&jobs).map_err(unwarned)?;
    let settings = assembly.settings(&new)?;
    evidence.has_jobs = !jobs.is_empty();
    let is_only_settings =
        !is_recorded && jobs.is_empty() && new.iter().all(|file| !file.roles().contains(&Role::Queues));
    assembly.populate(recording, jobs, &new, settings).map_err(unwarned)?;
    assembly.drain(&excludes);
    let files = assembly.files().map_err(unwarned)?;
    evidence.record(&mut assembly.scenario, &files, &assembly.notes);
    if !keeps_checklist {
        assembly.scenario.imported.clear();
    }
    let scenario = Plan::new(assembly.scenario).map_err(unwarned)?.scenario;
    let losses = current.map_or(Vec::new(), |old| losses(old, &scenario));
    Ok(Imported {
        scenario,
        reach: if is_only_settings { Reach::Settings } else { Reach::Cluster },
        has_losses: !losses.is_empty(),
        notes: losses.into_iter().map(Note::Loss).chain(assembly.notes).chain(passed_over).collect(),
    })
}

/// What was only guessed is no loss.
fn losses(old: &Scenario, new: &Scenario) -> Vec<Loss> {
    let is_guessed = |topic| old.imported.get(&topic) == Some(&Certainty::Guessed);
    let mut losses = [old.configuration_lost_in(new), old.work_lost_in(new), old.dependents_lost_in(new)].concat();
    losses.retain(|loss| match loss {
        Loss::Files(names) => *names != [estimated_queues::FILE],
        Loss::SetKeys(keys) => {
            !(is_guessed(Topic::ContainerLimits) && keys.iter().all(|(key, _)| key.contains(".maximum-allocation-")))
        }
        Loss::Apps(_) => !old.apps.iter().all(is_sample) || !old.generate.is_empty(),
        Loss::Nodes(_) => !is_guessed(Topic::NodeCount),
        _ => true,
    });
    losses
}

impl Assembly {
    fn files(&self) -> Result<Vec<ConfigFile>, Problems> {
        ConfigFile::read_all(&self.scenario.inline_files()?)
    }

    /// Takes files in place of any of their kind, and of the keys that were set over the old files.
    fn take_files(&mut self, new: &[ConfigFile]) -> Result<(), Problems> {
        let all = files::replace(self.files()?, new)?;
        let (has_pools, has_queues) =
            (new.iter().any(|it| it.allocations.is_some()), new.iter().any(ConfigFile::has_capacity_queues));
        let is_stale = |key: &str| {
            // Hadoop does not start with Capacity's monitor under Fair.
            (key == MONITOR_SWITCH && has_pools)
                || (is_scheduler_key(key) && (has_pools || has_queues))
                || new.iter().any(|file| file.properties.contains(key))
        };
        let Scenario { config, actions, .. } = &mut self.scenario;
        config.set.retain(|key, _| !is_stale(key));
        if has_pools || has_queues {
            // A refresh would write its keys, which were meant for the old queues, over the new queues.
            actions.retain(|action| !matches!(action.kind, ActionKind::RefreshQueues { .. }));
        }
        let wanted = Configuration::scheduler_class(if has_pools { "fair" } else { "capacity" });
        let chooser = all.iter().rev().find_map(|file| Some((&file.name, file.properties.get(SCHEDULER_CLASS)?)));
        let is_chosen_anew = new.iter().any(|file| file.properties.contains(SCHEDULER_CLASS));
        if let Some((name, _)) =
            chooser.filter(|(_, class)| (has_pools || has_queues) && !is_chosen_anew && class.trim() != wanted)
        {
            self.notes.push(Note::SchedulerOverridden(name.clone()));
            config.set.insert(SCHEDULER_CLASS.into(), Scalar(wanted));
        }
        let is_kept = |name: &String| all.iter().any(|it| it.name == *name) && new.iter().all(|it| it.name != *name);
        config.repairs.retain(|repair| repair.files.iter().any(is_kept));
        config.files = all.into_iter().map(ConfigFile::into_spec).collect();
        Ok(())
    }

    fn drain(&mut self, excludes: &[ExcludeFile]) {
        excludes.iter().for_each(|file| file.drain(&mut self.scenario, &mut self.notes));
    }

    fn take_groups(&mut self, new: &[ConfigFile]) {
        let listed = new.iter().filter_map(|file| file.properties.get(STATIC_GROUPS));
        let groups: Groups =
            listed.flat_map(|text| parse_static_groups(&text)).filter(|(_, own)| !own.is_empty()).collect();
        if !groups.is_empty() {
            self.notes.push(Note::StaticGroups(groups.keys().cloned().collect()));
            self.scenario.groups.extend(groups);
        }
    }

    fn settings(&self, new: &[ConfigFile]) -> Result<Settings, ErrorsAndWarnings> {
        // A scenario without queues gets `default`, which would hide that these files list none.
        if new.iter().any(ConfigFile::has_capacity_queues)
            && !new.iter().any(|it| it.properties.contains(&crate::scenario::root_queues()))
        {
            check::validate(new, self.scenario.hadoop)?;
        }
        let configuration = Configuration::of(&self.scenario).map_err(unwarned)?;
        configuration.settings().map_err(|errors| (check::locate(errors, new), configuration.warnings()))
    }

    /// Settles the nodes and the applications.
    fn populate(
        &mut self,
        mut recording: Recording,
        jobs: Vec<AppSpec>,
        new: &[ConfigFile],
        mut settings: Settings,
    ) -> Result<(), Problems> {
        let are_listed =
            nodes::choose_nodes(&mut self.scenario, &mut recording, &jobs, new, &settings, &mut self.notes);
        let is_recorded = !recording.apps.is_empty();
        if is_recorded {
            let asked_about: Vec<_> = self.scenario.apps.iter().filter(|app| app.as_submitted).cloned().collect();
            self.scenario.replace_apps(recording.apps);
            self.scenario.clock = recording.clock.or(self.scenario.clock);
            self.allow_recorded_sizes(&settings)?;
            self.add_jobs(asked_about);
        }
        if !recording.actions.is_empty() {
            self.scenario.actions.retain(|action| !action.kind.is_on_nodes());
            self.scenario.actions.extend(recording.actions);
        }
        let has_new_jobs = !jobs.is_empty();
        self.add_jobs(jobs);
        // With her yarn-site.xml at hand, a container that is too large is the answer and not a gap in the files.
        if has_new_jobs && !self.has_site_file()? {
            self.allow_recorded_sizes(&settings)?;
        }
        nodes::drop_unknown_resources(&mut self.scenario, &settings, &mut self.notes);
        labels::declare_labels(&mut self.scenario, &recording.labels, &settings, are_listed, &mut self.notes);
        let mut assigner = QueueAssigner::new(&self.scenario, &settings)?;
        let has_own_queues = self
            .files()?
            .iter()
            .any(|file| file.name != estimated_queues::FILE && file.roles().contains(&Role::Queues));
        let is_capacity = matches!(settings.scheduler, SchedulerSettings::Capacity(_));
        let has_only_new_jobs = has_new_jobs && self.scenario.apps.iter().all(|app| app.as_submitted);
        if (is_recorded || has_only_new_jobs)
            && is_capacity
            && !has_own_queues
            && !self.scenario.apps.iter().all(|app| assigner.has_queue_for(app))
        {
            let names = estimated_queues::named_in(&self.scenario);
            self.take_files(&[estimated_queues::file(&names, &recording.shares, &settings)?])?;
            self.notes.push(Note::QueuesEstimated(names));
            settings = Configuration::of(&self.scenario)?.settings()?;
            assigner = QueueAssigner::new(&self.scenario, &settings)?;
        }
        let is_set = |key: &str| key.starts_with("fair.root.") || key == crate::scenario::root_queues();
        if !has_own_queues && self.scenario.config.set.keys().any(|key| is_set(key)) {
            self.notes.push(Note::QueuesKept);
        }
        if self.scenario.groups.is_empty() && places_by_group(&settings.scheduler) {
            self.notes.push(Note::NoGroups);
        }
        let has_no_work = self.scenario.app_specs_mut().next().is_none() && self.scenario.generate.is_empty();
        if has_no_work {
            self.scenario.apps = assigner.sample_apps();
            self.notes.push(Note::SampleApps);
        } else if !is_recorded && !has_new_jobs && !self.scenario.apps.is_empty() {
            let names = self.scenario.apps.iter().map(|app| app.name.clone()).collect();
            self.notes.push(Note::AppsKept(names));
        }
        let adjustments = assigner.assign(&mut self.scenario, is_recorded);
        // The samples are ours, so fitting them to the queues changes nothing of the user's.
        if !has_no_work {
            self.notes.extend(adjustments);
        }
        self.notes.extend(assigner.remarks(&self.scenario));
        Ok(())
    }

    fn has_site_file(&self) -> Result<bool, Problems> {
        Ok(self.files()?.iter().any(|file| file.roles().contains(&Role::Site)))
    }

    /// A job takes the place of any with its name, of the samples, and of the job that Spark's defaults stood for.
    fn add_jobs(&mut self, jobs: Vec<AppSpec>) {
        let has_spark = jobs.iter().any(|job| job.executors.is_some());
        let is_replaced = |app: &&AppSpec| {
            let stands_in = is_sample(app) || (has_spark && app.as_submitted && app.name == PLAIN_SPARK_JOB);
            jobs.iter().any(|job| job.name == app.name || stands_in)
        };
        for name in self.scenario.apps.iter().filter(is_replaced).map(|app| app.name.clone()).collect::<Vec<_>>() {
            self.scenario.replace_app(&name, jobs.iter().find(|job| job.name == name).cloned());
        }
        let known: IndexSet<_> = self.scenario.apps.iter().map(|app| app.name.clone()).collect();
        self.scenario.apps.extend(jobs.into_iter().filter(|job| !known.contains(&job.name)));
        if self.scenario.apps.iter().any(|app| !app.as_submitted) {
            let first_in_line = self.scenario.apps.iter_mut().filter(|app| app.as_submitted && app.at.0 == 0);
            first_in_line.for_each(|job| job.at = AFTER_THE_OTHERS);
        }
    }

    /// A job that is pasted alone comes from a cluster that has what it asks for.
    fn allow_gpus(&mut self, jobs: &[AppSpec]) -> Result<(), Problems> {
        let wanted =
            jobs.iter().flat_map(|job| job.executors.iter().map(|it| &it.resources).chain([&job.am.resources]));
        let types: IndexSet<_> = wanted.flat_map(|resources| resources.keys().cloned()).collect();
        if !types.is_empty() && self.scenario.nodes.is_empty() && !self.has_site_file()? {
            let set = &mut self.scenario.config.set;
            set.entry("yarn.resource-types".into()).or_insert(Scalar(Vec::from_iter(types).join(",")));
            set.entry(format!("{CAPACITY}resource-calculator")).or_insert(Scalar(DOMINANT_CALCULATOR.into()));
        }
        Ok(())
    }

    /// The recorded cluster allowed these containers, so its limit was at least as high.
    fn allow_recorded_sizes(&mut self, settings: &Settings) -> Result<(), Problems> {
        let largest = nodes::largest_container(&self.scenario.apps);
        let keys = Configuration::of(&self.scenario)?.properties;
        for (index, suffix) in ["mb", "vcores"].into_iter().enumerate() {
            let key = format!("yarn.scheduler.maximum-allocation-{suffix}");
            if largest[index] > settings.resources.max.0[index] && !keys.contains(&key) {
                self.notes.push(Note::MaximumRaised { key: key.clone(), amount: largest[index] });
                self.scenario.config.set.insert(key, Scalar(largest[index].to_string()));
            }
        }
        Ok(())
    }
}

fn places_by_group(scheduler: &SchedulerSettings) -> bool {
    let is_by_group = |rule: &FairRule| matches!(rule.kind, FairRuleKind::PrimaryGroup | FairRuleKind::SecondaryGroup);
    match scheduler {
        SchedulerSettings::Fifo => false,
        SchedulerSettings::Capacity(it) => it.mappings.rules.iter().any(|rule| rule.subject == MappingSubject::Group),
        SchedulerSettings::Fair(fair) => {
            let mut rules = fair.rules.iter().flat_map(|rules| rules.iter());
            rules.any(|rule| is_by_group(rule) || rule.parent.as_deref().is_some_and(is_by_group))
        }
    }
}

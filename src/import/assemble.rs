//! Puts new files together with the scenario that they are dropped on.

use indexmap::{IndexMap, IndexSet};

use super::assign_queues::QueueAssigner;
use super::files::{self, ConfigFile, Role};
use super::recording::Recording;
use super::{ErrorsAndWarnings, Imported, Note, check, labels, nodes, unused, unwarned};
use crate::config::json::Json;
use crate::config::{
    CAPACITY, FairRule, FairRuleKind, Groups, MappingSubject, Problem, Problems, SCHEDULER_CLASS, STATIC_GROUPS,
    SchedulerSettings, Settings, parse_static_groups,
};
use crate::scenario::{ActionKind, AppSpec, Configuration, Plan, Scalar, Scenario, divide, is_scheduler_key};

/// The file for queues that are known only by name. Any other queues take its place.
const ESTIMATED_QUEUES: &str = "estimated-queues.xml";

struct Assembly {
    scenario: Scenario,
    notes: Vec<Note>,
}

pub fn assemble(
    current: Option<&Scenario>,
    mut new: Vec<ConfigFile>,
    recordings: &[(&str, Json)],
    notes: Vec<Note>,
) -> Result<Imported, ErrorsAndWarnings> {
    let scenario =
        current.map_or_else(|| Scenario::parse("", "version = 1"), |current| Ok(current.draft())).map_err(unwarned)?;
    let mut assembly = Assembly { scenario, notes };
    unused::set_aside(&mut new, &assembly.files().map_err(unwarned)?, &mut assembly.notes);
    files::sort(&mut new);
    assembly.take_files(&new).map_err(unwarned)?;
    let keys = Configuration::of(&assembly.scenario).map_err(unwarned)?.properties;
    let mut recording = Recording::default();
    Problems::gather(recordings.iter().map(|(name, json)| recording.add(name, json, &keys))).map_err(unwarned)?;
    recording.finish();
    assembly.notes.extend(recording.notes.drain(..).map(Note::Recording));
    if let Some(current) = current.filter(|_| new.is_empty() && recording.is_empty()) {
        return Ok(Imported { notes: assembly.notes, ..current.clone().into() });
    }
    let passed_over = unused::notes(&new);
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
    let settings = assembly.settings(&new)?;
    let has_new_queues = new.iter().any(|file| file.roles().contains(&Role::Queues));
    assembly.populate(recording, &new, settings).map_err(unwarned)?;
    let scenario = Plan::new(assembly.scenario).map_err(unwarned)?.scenario;
    let losses = current.map_or(Vec::new(), |old| {
        [old.configuration_lost_in(&scenario), old.work_lost_in(&scenario), old.dependents_lost_in(&scenario)].concat()
    });
    Ok(Imported {
        scenario,
        has_new_queues,
        has_losses: !losses.is_empty(),
        notes: losses.into_iter().map(Note::Loss).chain(assembly.notes).chain(passed_over).collect(),
    })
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
            (is_scheduler_key(key) && (has_pools || has_queues)) || new.iter().any(|file| file.properties.contains(key))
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
            check::validate(new)?;
        }
        let configuration = Configuration::of(&self.scenario).map_err(unwarned)?;
        configuration.settings().map_err(|errors| (check::locate(errors, new), configuration.warnings()))
    }

    /// Settles the nodes and the applications.
    fn populate(
        &mut self,
        mut recording: Recording,
        new: &[ConfigFile],
        mut settings: Settings,
    ) -> Result<(), Problems> {
        let are_listed = nodes::choose_nodes(&mut self.scenario, &mut recording, new, &settings, &mut self.notes);
        let is_recorded = !recording.apps.is_empty();
        if is_recorded {
            self.scenario.replace_apps(recording.apps);
            self.allow_recorded_sizes(&settings)?;
        }
        nodes::drop_unknown_resources(&mut self.scenario, &settings, &mut self.notes);
        labels::declare_labels(&mut self.scenario, &recording.labels, &settings, are_listed, &mut self.notes);
        let mut assigner = QueueAssigner::new(&self.scenario, &settings)?;
        let has_own_queues =
            self.files()?.iter().any(|file| file.name != ESTIMATED_QUEUES && file.roles().contains(&Role::Queues));
        let is_capacity = matches!(settings.scheduler, SchedulerSettings::Capacity(_));
        if is_recorded
            && is_capacity
            && !has_own_queues
            && !self.scenario.apps.iter().all(|app| assigner.has_queue_for(app))
        {
            self.take_files(&[queues_for(&self.scenario.apps)?])?;
            let names = Vec::from_iter(self.scenario.apps.iter().map(|app| app.queue.clone()).collect::<IndexSet<_>>());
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
        } else if !is_recorded && !self.scenario.apps.is_empty() {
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

    /// The recorded cluster allowed these containers, so its limit was at least as high.
    fn allow_recorded_sizes(&mut self, settings: &Settings) -> Result<(), Problems> {
        let sizes = self.scenario.apps.iter().flat_map(|app| {
            let tasks = app.stages.iter().map(|stage| (stage.memory, stage.vcores));
            tasks
                .chain([(app.am.memory, app.am.vcores.unwrap_or(1))])
                .map(|(memory, vcores)| [memory.map_or(0, |it| it.0), vcores.into()])
        });
        let largest = sizes.fold([0, 0], |most, size| [most[0].max(size[0]), most[1].max(size[1])]);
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

fn queues_for(apps: &[AppSpec]) -> Result<ConfigFile, Problem> {
    let mut children = IndexMap::<String, IndexSet<&str>>::new();
    for queue in apps.iter().map(|app| app.queue.strip_prefix("root.").unwrap_or(&app.queue)).collect::<IndexSet<_>>() {
        let names = queue.split('.').filter(|name| !name.is_empty() && !name.contains(','));
        names.fold("root".to_owned(), |parent, name| {
            children.entry(parent.clone()).or_default().insert(name);
            format!("{parent}.{name}")
        });
    }
    let mut keys =
        vec![("user-limit-factor".to_owned(), "-1".to_owned()), ("maximum-am-resource-percent".into(), "0.5".into())];
    for (parent, names) in children {
        let shares = names.iter().zip(divide(100.0, &vec![1.0; names.len()]));
        keys.extend(shares.map(|(name, share)| (format!("{parent}.{name}.capacity"), share.to_string())));
        keys.push((format!("{parent}.queues"), Vec::from_iter(names).join(",")));
    }
    keys.iter_mut().for_each(|(key, _)| key.insert_str(0, CAPACITY));
    ConfigFile::of_keys(ESTIMATED_QUEUES, keys.iter().map(|(key, value)| (&**key, &**value)))
}

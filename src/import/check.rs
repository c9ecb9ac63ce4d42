//! Hadoop's verdict on configuration files, taken as they are.

use super::files::{self, ConfigFile};
use super::{ErrorsAndWarnings, File, Imported, Note, Repair, repair, unused, unwarned};
use crate::config::{Problem, Problems, Release, SchedulerSettings, Settings};
use crate::rm::Extensions;
use crate::scenario::{Configuration, Scenario, root_queues};

/// Why a ResourceManager would not start.
#[derive(Debug)]
pub struct StartupErrors {
    pub errors: Problems,
    pub warnings: Vec<Problem>,
    pub repair: Option<Box<Repair>>,
}

impl From<Problems> for StartupErrors {
    fn from(errors: Problems) -> Self {
        Self { errors, warnings: Vec::new(), repair: None }
    }
}

/// What a ResourceManager would start with.
#[derive(Debug)]
pub struct Checked {
    pub settings: Settings,
    /// What was assumed or passed over.
    pub notes: Vec<Note>,
}

pub fn check(given: &[File], release: Option<Release>) -> Result<Checked, StartupErrors> {
    let mut notes = Vec::new();
    let given = &super::unpack::all(given, &mut notes).map_err(|errors| StartupErrors {
        errors,
        warnings: Vec::new(),
        repair: None,
    })?;
    let given = &unused::without_backups(given, &mut notes);
    let judged = |given: &[File]| validate(&read(given).map_err(unwarned)?, release);
    let (configuration, settings) = judged(given).map_err(|(errors, warnings)| {
        let repair = repair::find(given, &[], &|files| judged(files).err().map(|(errors, _)| errors));
        StartupErrors { errors, warnings, repair }
    })?;
    notes.extend(unused::notes(&read(given)?));
    let is_stock = configuration.properties.origin(&root_queues()).is_some_and(|origin| origin.file.is_empty());
    if is_stock && matches!(settings.scheduler, SchedulerSettings::Capacity(_)) {
        let key = root_queues();
        notes.push(Note::StockQueues { key });
    }
    Ok(Checked { settings, notes })
}

/// A scenario that holds the files and nothing else, whether or not Hadoop would start on them.
pub fn as_scenario(given: &[File]) -> Result<Imported, Problems> {
    let mut notes = Vec::new();
    let given = &super::unpack::all(given, &mut notes)?;
    let given = &unused::without_backups(given, &mut notes);
    let mut scenario = Scenario::parse("", "version = 1")?;
    scenario.config.files = read(given)?.into_iter().map(ConfigFile::into_spec).collect();
    Ok(Imported { notes, ..scenario.into() })
}

pub(super) fn read(given: &[File]) -> Result<Vec<ConfigFile>, Problems> {
    let mut files = ConfigFile::read_all(given)?;
    files::sort(&mut files);
    Ok(files)
}

/// A refusal comes with the warnings that hold regardless.
pub(super) fn validate(
    files: &[ConfigFile],
    release: Option<Release>,
) -> Result<(Configuration, Settings), ErrorsAndWarnings> {
    let mut configuration = Configuration::of_files(&files::pairs(files)).map_err(unwarned)?;
    configuration.properties.hadoop = release.into();
    configuration.choose_scheduler();
    configuration.adopt_emr_label();
    // A yarn-site.xml on its own stands beside Hadoop's stock queue file. Capacity's own file must make a whole tree.
    if !files.iter().any(ConfigFile::is_capacity_file) {
        configuration.add_default_queue();
    }
    let settings = configuration.settings();
    match settings.and_then(|settings| Extensions::default().check(&settings).map(|()| settings)) {
        Ok(settings) => Ok((configuration, settings)),
        Err(errors) => Err((locate(errors, files), configuration.warnings())),
    }
}

/// A key that is missing has no place of its own, so it gets the file in which it is due.
pub(super) fn locate(mut problems: Problems, files: &[ConfigFile]) -> Problems {
    let due = files.iter().find(|file| file.is_capacity_file()).or(files.first());
    for problem in problems.0.iter_mut().filter(|problem| problem.origin.file.is_empty()) {
        problem.origin.file = due.map_or("", |file| &file.name).into();
    }
    problems
}

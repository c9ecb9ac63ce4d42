//! The job that a framework's settings, or a command, describe.

mod mapreduce;
mod spark;
pub mod spark_submit;

use std::str::FromStr;

use indexmap::IndexMap;

use super::files::ConfigFile;
use super::{ImportProblem, Note};
use crate::config::{JobSetting, Problem, is_about_frameworks};
use crate::scenario::AppSpec;
use spark_submit::SparkSubmit;

/// What had to be assumed of a job, or has no part in it.
#[derive(Clone, Debug, PartialEq)]
pub enum JobNote {
    Spark {
        name: String,
        executors: u32,
        is_fixed: bool,
        is_limit_assumed: bool,
        container: i64,
        is_client: bool,
        am: i64,
    },
    /// With the number of tasks, and the megabytes of each.
    MapReduce {
        name: String,
        maps: (u32, i64),
        reduces: (u32, i64),
    },
    NotOnYarn {
        name: String,
        master: String,
    },
    LateOptions {
        name: String,
        options: Vec<String>,
    },
    PropertiesFile {
        name: String,
        file: String,
    },
    NotModelled {
        name: String,
        keys: Vec<String>,
    },
}

/// The last value of each key. Reading a key takes it out, so that what is left is what has not been used.
struct JobSettings(IndexMap<String, JobSetting>);

impl JobSettings {
    fn of<'a>(settings: impl Iterator<Item = &'a JobSetting>, is_own: fn(&str) -> bool) -> Self {
        Self(settings.filter(|it| is_own(&it.key)).map(|it| (it.key.clone(), it.clone())).collect())
    }

    /// The first of the keys that is set. `expected` completes "is not ...".
    fn read<T>(
        &mut self,
        keys: &[&str],
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let given: Vec<_> = keys.iter().filter_map(|key| self.0.shift_remove(*key)).collect();
        let Some(JobSetting { key, value, origin }) = given.into_iter().next() else { return Ok(None) };
        let refusal =
            || origin.clone().problem(ImportProblem::BadJobValue { value: value.clone(), expected }).about(&key);
        parse(value.trim()).map(Some).ok_or_else(refusal)
    }

    fn number<T: FromStr>(&mut self, key: &str) -> Result<Option<T>, Problem> {
        self.read(&[key], "a whole number in range", |text| text.parse().ok())
    }

    fn positive(&mut self, key: &str) -> Result<Option<u32>, Problem> {
        self.read(&[key], "a whole number from 1 to 1,000,000", |text| {
            text.parse().ok().filter(|it| (1..=1_000_000).contains(it))
        })
    }

    fn text(&mut self, key: &str) -> Option<String> {
        self.0.shift_remove(key).map(|setting| setting.value.trim().into())
    }

    fn unused(self, name: &str) -> Option<JobNote> {
        (!self.0.is_empty()).then(|| JobNote::NotModelled { name: name.into(), keys: self.0.into_keys().collect() })
    }
}

/// Whether a file says anything of what a job asks of YARN.
pub fn is_described_by(file: &ConfigFile) -> bool {
    file.properties.job_settings.iter().any(|setting| is_about_frameworks(&setting.key))
}

/// A job for each command; and one for each framework of which the `new` files tell, unless a command stands for it.
/// The defaults come from `all` the files.
pub fn described(
    commands: &[SparkSubmit],
    new: &[ConfigFile],
    all: &[ConfigFile],
    notes: &mut Vec<Note>,
) -> Result<Vec<AppSpec>, Problem> {
    let defaults = || all.iter().flat_map(|file| &file.properties.job_settings);
    let is_told = |is_own: fn(&str) -> bool| {
        new.iter()
            .flat_map(|file| &file.properties.job_settings)
            .any(|it| is_own(&it.key) && is_about_frameworks(&it.key))
    };
    let (mut jobs, mut own_notes) = (Vec::new(), Vec::new());
    let bare = (commands.is_empty() && is_told(spark::has_key)).then(SparkSubmit::default);
    for command in commands.iter().chain(&bare) {
        let settings = JobSettings::of(defaults().chain(&command.settings), spark::has_key);
        jobs.push(spark::job(settings, command, &jobs, &mut own_notes)?);
    }
    if is_told(mapreduce::has_key) {
        jobs.push(mapreduce::job(JobSettings::of(defaults(), mapreduce::has_key), &mut own_notes)?);
    }
    notes.extend(own_notes.into_iter().map(Note::Job));
    Ok(jobs)
}

/// The name of the job that `spark-defaults.conf` alone describes. A command takes its place.
pub const PLAIN_SPARK_JOB: &str = "spark";

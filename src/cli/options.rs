//! The options that several commands share, and the plan that a scenario and `--set` amount to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::sink::Sink;
use super::{Failure, files};
use crate::config::Origin;
use crate::controller::batch::{Axis, RunLimits, lesson_runs};
use crate::model::{Millis, units};
use crate::scenario::{Grain, Plan, Scalar, Scenario, parse_values};

pub fn key_and_value(text: &str) -> Result<(String, Scalar), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or("expected PATH=VALUE")?;
    Ok((key.trim().into(), Scalar(value.into())))
}

/// Reads `PATH=VALUES`.
pub fn axis(text: &str, grain: Grain) -> Result<Axis, String> {
    let (path, values) = key_and_value(text)?;
    Ok(Axis { path, values: parse_values(&values.0, grain).map_err(|why| why.to_string())? })
}

/// Reads a scenario, sets paths over it, and prints its warnings.
pub fn plan(path: &Path, set: &[(String, Scalar)]) -> Result<Arc<Plan>, Failure> {
    let plan = Plan::new(scenario(path, &files::read_text(path)?, set)?)?;
    super::warn(&plan.settings.warnings);
    Ok(Arc::new(plan))
}

/// The same for each run of a lesson. The warnings are those of the first.
pub fn lesson_plans(path: &Path, set: &[(String, Scalar)]) -> Result<Vec<Arc<Plan>>, Failure> {
    let text = files::read_text(path)?;
    let plans = lesson_runs(&path.display().to_string(), &text, scenario(path, &text, set)?)?;
    super::warn(&plans[0].settings.warnings);
    Ok(plans)
}

pub fn scenario(path: &Path, text: &str, set: &[(String, Scalar)]) -> Result<Scenario, Failure> {
    let mut scenario = files::parse_scenario(path, text)?;
    scenario.set_paths(set.iter().cloned().collect(), &Origin::new("--set"))?;
    Ok(scenario)
}

/// How often and how far `compare`, `sweep` and `solve` run each scenario.
#[derive(Args)]
pub struct Effort {
    /// How many seeds to run, counting up from the scenario's own
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=1000))]
    seeds: u32,
    /// Stop each run at this virtual time at the latest, such as 90s or 5m
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = units::parse_duration)]
    until: Millis,
}

impl Effort {
    pub fn limits(&self) -> RunLimits {
        RunLimits { seeds: self.seeds, until: self.until }
    }
}

/// What `compare` and `sweep` share.
#[derive(Args)]
pub struct Study {
    #[command(flatten)]
    pub effort: Effort,
    /// Also write every figure as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

impl Study {
    pub fn open_csv(&self) -> Result<Option<Sink>, Failure> {
        self.csv.clone().map(Sink::create).transpose()
    }
}

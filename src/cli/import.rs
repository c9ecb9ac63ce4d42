//! `import`: an operator's files to a scenario.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::table::printable;
use super::{Failure, files};
use crate::config::Problems;
use crate::import::{self, File, ImportError, Imported, Repair};
use crate::model::units;
use crate::scenario::{Plan, Scenario};
use crate::text::{checklist, strings};

#[derive(Args)]
pub struct Import {
    /// Configuration in any form, a spark-submit line, what `yarn` printed, diagnostics, a log, replies of the REST API,
    /// traces, and a scenario to add them to; - is stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the scenario here instead of printing it; as JSON if the name ends in .json
    #[arg(short, long, value_name = "SCENARIO")]
    output: Option<PathBuf>,
    /// Make the obvious repair if the files are refused; they themselves are left as they are
    #[arg(long)]
    repair: bool,
    /// Write only the keys about scheduling and frameworks, and not the whole files with any passwords in them
    #[arg(long)]
    scheduling_keys_only: bool,
}

/// A scenario on its own is taken as it is; anything more is imported.
pub fn load(scenario: Option<Scenario>, given: &[File]) -> Result<Imported, ImportError> {
    match scenario {
        Some(scenario) if given.is_empty() => Ok(scenario.into()),
        scenario => import::import(given, scenario.as_ref()),
    }
}

/// A refusal that offers the repair, if there is one.
pub fn offer(problems: Problems, repair: Option<Box<Repair>>) -> Failure {
    match repair {
        Some(repair) => Failure::Repairable(problems, repair.to_string()),
        None => problems.into(),
    }
}

pub fn write_notes(notes: &[impl ToString]) {
    notes.iter().for_each(|note| _ = writeln!(io::stderr(), "note: {}", printable(&note.to_string())));
}

fn write_checklist(plan: &Plan) {
    for item in checklist(plan) {
        let command = item.command.map(|command| format!("; to settle it, add: {command}")).unwrap_or_default();
        _ = writeln!(io::stderr(), "{}: {}: {}{command}", item.certainty.label(), item.topic.label(), item.text);
    }
}

impl Import {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (plan, mut notes) = match self.plan() {
            Ok(imported) => imported,
            Err(ImportError { problems, repair }) => {
                if json {
                    let what = repair.as_ref().map(|repair| repair.to_string());
                    super::write_json(out, &json!({ "ok": false, "errors": problems.0, "repair": what }))?;
                }
                return Err(offer(problems, repair));
            }
        };
        let (scenario, warnings) = (&plan.scenario, &plan.settings.warnings);
        if let Some(path) = &self.output {
            notes.extend(path.is_file().then(|| format!("This replaces the earlier {}.", path.display())));
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            files::write(path, &if is_json { format!("{:#}\n", json!(scenario)) } else { scenario.to_toml() }, &[])?;
        }
        let (nodes, apps) = (plan.nodes.len(), plan.submissions.len());
        if json {
            let scenario = self.output.is_none().then_some(scenario);
            let report = json!({ "ok": true, "nodes": nodes, "apps": apps, "notes": notes, "warnings": warnings, "checklist": checklist(&plan), "scenario": scenario });
            return super::write_json(out, &report);
        }
        super::warn(warnings);
        write_notes(&notes);
        write_checklist(&plan);
        let Some(path) = self.output else { return Ok(write!(out, "{}", scenario.to_toml())?) };
        let (nodes, apps, scheduler) =
            (units::counted(nodes, "node"), units::counted(apps, "application"), plan.settings.scheduler.name());
        Ok(writeln!(out, "Wrote {}: {nodes} and {apps}, under the {scheduler} scheduler.", path.display())?)
    }

    fn plan(&self) -> Result<(Plan, Vec<String>), ImportError> {
        let (current, given) = files::read_all(&self.files)?;
        let Imported { mut scenario, notes, .. } = match load(current.clone(), &given) {
            Err(ImportError { repair: Some(repair), .. }) if self.repair => repair.import(current.as_ref())?,
            other => other?,
        };
        let mut notes = strings(notes);
        if self.scheduling_keys_only {
            let shared = scenario.for_sharing()?;
            notes.extend(shared.left_out.iter().map(|what| format!("Left out {what}.")));
            scenario = shared.scenario;
        }
        Ok((Plan::new(scenario)?, notes))
    }
}

//! `import` and `export`: an operator's files to a scenario, and its configuration back to files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::table::{self, printable};
use super::{Failure, files};
use crate::config::{Origin, Problems};
use crate::import::{self, Beside, File, Imported, QueueReplay, Rejected, Repair};
use crate::model::units;
use crate::scenario::{FileSpec, Plan, Scalar, Scenario};

#[derive(Args)]
pub struct Import {
    /// Configuration in any form, replies of the REST API, traces, and a scenario to add them to
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the scenario here instead of printing it; as JSON if the name ends in .json
    #[arg(short, long, value_name = "SCENARIO")]
    output: Option<PathBuf>,
    /// Make the obvious repair if the files are refused; they themselves are left as they are
    #[arg(long)]
    repair: bool,
}

#[derive(Args)]
pub struct Export {
    /// A scenario, or anything that `import` takes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change a key as well; an empty value removes it; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = super::run::key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Write the files into this folder; without it only the changes are listed
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn load(scenario: Option<Scenario>, given: &[File]) -> Result<Imported, Rejected> {
    match scenario {
        Some(scenario) if given.is_empty() => Ok(Imported { scenario, notes: Vec::new() }),
        scenario => import::import(given, scenario.as_ref()),
    }
}

pub fn offer(problems: Problems, repair: Option<Repair>) -> Failure {
    match repair {
        Some(repair) => Failure::Repairable(problems, repair.what),
        None => problems.into(),
    }
}

pub fn write_notes(notes: &[String]) {
    notes.iter().for_each(|note| _ = writeln!(io::stderr(), "note: {}", printable(note)));
}

impl Import {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (plan, notes) = match self.plan() {
            Ok(imported) => imported,
            Err(Rejected { problems, repair }) => {
                if json {
                    let what = repair.as_ref().map(|repair| &repair.what);
                    super::write_json(out, &json!({ "ok": false, "errors": problems.0, "repair": what }))?;
                }
                return Err(offer(problems, repair));
            }
        };
        let (scenario, warnings) = (&plan.scenario, &plan.settings.warnings);
        if let Some(path) = &self.output {
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            files::write(
                path,
                &if is_json { format!("{:#}\n", json!(scenario)) } else { scenario.to_toml() },
                &self.files,
            )?;
        }
        let (nodes, apps) = (plan.nodes.len(), plan.submissions.len());
        if json {
            let scenario = self.output.is_none().then_some(scenario);
            let report = json!({ "ok": true, "nodes": nodes, "apps": apps, "notes": notes, "warnings": warnings, "scenario": scenario });
            return super::write_json(out, &report);
        }
        super::warn(warnings);
        write_notes(&notes);
        let Some(path) = self.output else { return Ok(write!(out, "{}", scenario.to_toml())?) };
        let (nodes, apps, scheduler) =
            (units::counted(nodes, "node"), units::counted(apps, "application"), plan.settings.scheduler.name());
        Ok(writeln!(out, "Wrote {}: {nodes} and {apps}, under the {scheduler} scheduler.", path.display())?)
    }

    fn plan(&self) -> Result<(Plan, Vec<String>), Rejected> {
        let (current, given) = files::read_all(&self.files)?;
        let Imported { scenario, notes } = match load(current.clone(), &given) {
            Err(Rejected { repair: Some(repair), .. }) if self.repair => {
                let mut imported = load(current, &repair.files)?;
                imported.notes.insert(0, format!("Repaired: {}", repair.what));
                imported
            }
            other => other?,
        };
        Ok((Plan::new(scenario)?, notes))
    }
}

impl Export {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (scenario, given) = files::read_all(&self.files)?;
        let mut scenario = match scenario {
            // The files are taken as they are, since the keys to set may be what mends them.
            None if given.iter().all(import::is_configuration) => import::as_scenario(&given)?,
            scenario => load(scenario, &given).map_err(|it| offer(it.problems, it.repair))?.scenario,
        };
        scenario.override_keys_from(self.set.into_iter().collect(), &Origin::new("--set"));
        let export = import::export(&scenario)?;
        if let Some(folder) = &self.output {
            let beside = self.files.iter().flat_map(|path| {
                let names =
                    scenario.config.files.iter().map(|(FileSpec::Path(name) | FileSpec::Inline { name, .. })| name);
                names.map(|name| path.parent().unwrap_or(Path::new("")).join(name))
            });
            let inputs: Vec<_> = beside.chain(self.files.iter().cloned()).collect();
            std::fs::create_dir_all(folder).map_err(|error| files::io_problem(folder, "create", &error))?;
            export.files.iter().try_for_each(|file| files::write(&folder.join(&file.name), &file.text, &inputs))?;
        }
        if json {
            return super::write_json(out, &export);
        }
        if export.changes.is_empty() {
            writeln!(out, "Nothing has changed.")?;
        }
        for change in &export.changes {
            for (sign, value) in [('-', &change.old), ('+', &change.new)] {
                value.iter().try_for_each(|value| {
                    writeln!(out, "{sign} {}", printable(&format!("{} = {value}", change.key)))
                })?;
            }
        }
        let Some(folder) = self.output else { return Ok(()) };
        writeln!(out)?;
        for file in &export.files {
            let state = if file.changed { "" } else { ", unchanged" };
            writeln!(out, "Wrote {}{state}.", printable(&folder.join(&file.name).display().to_string()))?;
        }
        Ok(())
    }
}

pub fn write_replay(out: &mut impl Write, replay: &[QueueReplay]) -> io::Result<()> {
    if replay.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nSimulated / recorded, summed over the applications that have ended:\n")?;
    let pair = |sums: Option<Beside>| sums.map_or("-".into(), |sums| format!("{} / {}", sums.simulated, sums.recorded));
    let rows = replay.iter().map(|row| {
        let [simulated, recorded] = [row.run_time_ms.simulated, row.run_time_ms.recorded].map(|millis| millis / 1000);
        let sums = [Some(Beside { simulated, recorded }), row.memory_seconds, row.vcore_seconds].map(pair);
        [&[row.queue.to_string(), row.apps.to_string(), row.left_out.to_string()][..], &sums].concat()
    });
    table::write(out, &["QUEUE", "ENDED", "LEFT OUT", "RUN TIME (S)", "MB-SECONDS", "VCORE-SECONDS"], rows.collect())
}

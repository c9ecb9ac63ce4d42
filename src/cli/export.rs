//! `export`: a scenario's configuration back to an operator's files.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::import::{load, offer, write_notes};
use super::options::key_and_value;
use super::table::printable;
use super::{Failure, files};
use crate::config::{Origin, Problem};
use crate::import::{self, Imported};
use crate::scenario::{FileSpec, Plan, Scalar, Scenario};

#[derive(Args)]
pub struct Export {
    /// A scenario, or anything that `import` takes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change a key as well; an empty value removes it; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, Scalar)>,
    /// Write the files into this folder; without it only the changes are listed
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

/// A misspelt key would otherwise go into the files unremarked.
fn warnings_of_set(scenario: &Scenario) -> Vec<Problem> {
    let warnings = Plan::new(scenario.clone()).map(|plan| plan.settings.warnings).unwrap_or_default();
    let is_warned_of =
        |warning: &Problem| warning.key.as_ref().is_some_and(|key| scenario.config.set.contains_key(key));
    warnings.into_iter().filter(is_warned_of).collect()
}

impl Export {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (scenario, given) = files::read_all(&self.files)?;
        let Imported { mut scenario, notes, .. } = match scenario {
            // The files are taken as they are, since the keys to set may be what mends them.
            None if given.iter().all(import::is_configuration) => import::as_scenario(&given)?,
            scenario => load(scenario, &given).map_err(|it| offer(it.problems, it.repair))?,
        };
        write_notes(&notes);
        scenario.set_paths(self.set.into_iter().collect(), &Origin::new("--set"))?;
        let export = import::export(&scenario)?;
        super::warn(&warnings_of_set(&scenario));
        let is_there = |name: &str| self.output.as_ref().is_some_and(|folder| folder.join(name).exists());
        let replaced: Vec<_> = export.files.iter().map(|file| is_there(&file.name)).collect();
        if let Some(folder) = &self.output {
            let beside = self.files.iter().flat_map(|path| {
                let names = scenario.config.files.iter().map(FileSpec::name);
                names.map(|name| path.parent().unwrap_or(Path::new("")).join(name))
            });
            let inputs: Vec<_> = beside.collect();
            std::fs::create_dir_all(folder).map_err(|error| files::io_problem(folder, "create", &error))?;
            export.files.iter().try_for_each(|file| files::write(&folder.join(&file.name), &file.text, &inputs))?;
        }
        if json {
            return super::write_json(out, &export);
        }
        write_notes(&export.notes);
        if export.is_unchanged() {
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
        for (file, has_replaced) in export.files.iter().zip(replaced) {
            let over = if has_replaced { ", over the file that was there" } else { "" };
            let state = if file.changed { "" } else { ", unchanged" };
            writeln!(out, "Wrote {}{state}{over}.", printable(&folder.join(&file.name).display().to_string()))?;
        }
        Ok(())
    }
}

//! `convert`: the Fair scheduler's configuration as the Capacity scheduler's.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;
use serde_json::json;

use super::import::{load, offer, write_notes};
use super::table::printable;
use super::{Failure, files};
use crate::import::{self, Converted, Note};
use crate::model::units;

#[derive(Args)]
pub struct Convert {
    /// fair-scheduler.xml, yarn-site.xml, and anything else that `import` takes; or a scenario
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the files into this folder; without it only what is lost is listed
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

impl Convert {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let (scenario, given) = files::read_all(&self.files)?;
        let imported = load(scenario, &given).map_err(|it| offer(it.problems, it.repair))?;
        let Converted { scenario, export, lost } =
            import::convert(&imported).inspect_err(|_| write_notes(&imported.notes))?;
        let has_workload = !imported.notes.contains(&Note::SampleApps);
        let mut outputs: Vec<_> = export.files.into_iter().map(|file| (file.name, file.text)).collect();
        if has_workload {
            outputs.extend([
                ("fair.toml".into(), imported.scenario.to_toml()),
                ("capacity.toml".into(), scenario.to_toml()),
            ]);
        }
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(|error| files::io_problem(folder, "create", &error))?;
            outputs.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text, &[]))?;
        }
        if json {
            let lost: Vec<_> = lost.iter().map(|(key, loss)| json!({ "key": key, "text": loss.to_string() })).collect();
            let files: Vec<_> = outputs.iter().map(|(name, text)| json!({ "name": name, "text": text })).collect();
            return super::write_json(out, &json!({ "lost": lost, "files": files, "notes": export.notes }));
        }
        write_notes(if has_workload { &imported.notes[..] } else { &[] });
        write_notes(&export.notes);
        let mut keys_by_loss = IndexMap::<String, Vec<&str>>::new();
        lost.iter().for_each(|(key, loss)| keys_by_loss.entry(loss.to_string()).or_default().push(key));
        writeln!(
            out,
            "{}",
            if lost.is_empty() {
                "Nothing is lost.".into()
            } else {
                format!("{} not carried over exactly:", units::counted(lost.len(), "setting"))
            }
        )?;
        for (loss, keys) in keys_by_loss {
            writeln!(out, "\n{loss}")?;
            keys.iter().try_for_each(|key| writeln!(out, "  {}", printable(key)))?;
        }
        let Some(folder) = self.output else { return Ok(()) };
        let path = |name: &str| printable(&folder.join(name).display().to_string());
        writeln!(out)?;
        outputs.iter().try_for_each(|(name, _)| writeln!(out, "Wrote {}.", path(name)))?;
        if has_workload {
            writeln!(
                out,
                "\nTo see who gains and who loses: yarn-playground compare {} {}",
                path("fair.toml"),
                path("capacity.toml")
            )?;
        }
        Ok(())
    }
}

//! `convert`: the Fair scheduler's configuration as the Capacity scheduler's.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use indexmap::IndexMap;
use serde_json::json;

use super::explain::paragraph;
use super::import::{load, offer, write_notes};
use super::options::Effort;
use super::table::{self, printable};
use super::{Failure, files, progress};
use crate::controller::batch::{QueueMigration, migration};
use crate::import::{self, Converted, Note};
use crate::model::units;
use crate::scenario::Plan;

#[derive(Args)]
pub struct Convert {
    /// fair-scheduler.xml, yarn-site.xml, and anything else that `import` takes; or a scenario
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the files into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Give each queue's verdict only, without the reruns that look for fixes
    #[arg(long)]
    no_fixes: bool,
    #[command(flatten)]
    effort: Effort,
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
        let plans = [Arc::new(Plan::new(imported.scenario)?), Arc::new(Plan::new(scenario)?)];
        let queues = || match has_workload {
            true => migration(plans, self.effort.limits(), !self.no_fixes, progress::finish),
            false => Ok(Vec::new()),
        };
        if json {
            let lost: Vec<_> = lost.iter().map(|(key, loss)| json!({ "key": key, "text": loss.to_string() })).collect();
            let files: Vec<_> = outputs.iter().map(|(name, text)| json!({ "name": name, "text": text })).collect();
            return super::write_json(
                out,
                &json!({ "lost": lost, "files": files, "notes": export.notes, "queues": queues()? }),
            );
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
        writeln!(out)?;
        for (folder, (name, _)) in self.output.iter().flat_map(|folder| std::iter::repeat(folder).zip(&outputs)) {
            writeln!(out, "Wrote {}.", printable(&folder.join(name).display().to_string()))?;
        }
        // The files are not to wait for the runs.
        out.flush()?;
        Ok(write_queues(out, &queues()?)?)
    }
}

fn write_queues(out: &mut impl Write, queues: &[QueueMigration]) -> io::Result<()> {
    if queues.is_empty() {
        return writeln!(out, "Add a workload, such as a log or /ws/v1/cluster/apps, to see who gains and who loses.");
    }
    writeln!(out, "\nThe workload under Capacity, against Fair:")?;
    table::write_verdict(out, &queues.iter().map(|queue| queue.verdict.line()).collect::<Vec<_>>())?;
    for QueueMigration { verdict, why, with_fix } in queues {
        let (Some(app), Some(why)) = (&verdict.worst_app, why) else { continue };
        writeln!(out, "\n{}", printable(&format!("For {}, where {app} is set back most", verdict.queue)))?;
        why.write_causes(out)?;
        why.write_fixes(out)?;
        if let Some(own) = with_fix.iter().find(|other| other.queue == verdict.queue) {
            let losers = with_fix.iter().filter(|other| other.loss() > 0.0).map(|other| &other.queue);
            let losers = Some(units::some_of(losers, 6)).filter(|names| !names.is_empty()).unwrap_or("none".into());
            let text =
                format!("With the first setting, against Fair: {}. Queues that lose then: {losers}.", own.line().text);
            paragraph(out, "Proof", &text)?;
        }
    }
    Ok(())
}

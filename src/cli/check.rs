//! `check`: would a ResourceManager start on these files, and with which queues?

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::{Failure, files, table};
use crate::config::{Origin, SchedulerSettings, Settings};
use crate::import::{self, Faults, Imported, Refresh};
use crate::model::{QueueState, Text, units};
use crate::scenario::Plan;

#[derive(Serialize)]
struct Queue {
    path: Text,
    leaf: bool,
    #[serde(flatten)]
    share: Share,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Share {
    /// Percentages: of the parent, and `absolute_` of the cluster.
    Capacity {
        state: QueueState,
        capacity: f64,
        absolute_capacity: f64,
        maximum_capacity: f64,
    },
    Fair {
        weight: f32,
    },
}

#[derive(Args)]
pub struct Check {
    /// Configuration files in any form; or a scenario, or anything else that `import` takes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Say whether a ResourceManager that runs on the files would accept a refresh to these
    #[arg(long, value_name = "NEW", num_args = 1..)]
    to: Vec<PathBuf>,
}

impl Check {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let outcome = if self.to.is_empty() {
            read(&self.files).map(|(settings, notes)| write_queues(&settings, &notes, json, out))
        } else {
            let [old, new] = [&self.files, &self.to].map(|paths| files::read_configuration(paths));
            let refresh = old.and_then(|old| import::check_refresh(&old, &new?));
            refresh.map(|refresh| write_refresh(&refresh, &self.to[0], json, out)).map_err(Faults::from)
        };
        outcome.unwrap_or_else(|Faults { errors, warnings, repair }| {
            let what = repair.as_ref().map(|repair| &repair.what);
            if json {
                super::write_json(
                    out,
                    &json!({ "ok": false, "errors": errors.0, "warnings": warnings, "repair": what }),
                )?;
            } else {
                super::warn(&warnings);
            }
            Err(super::import::offer(errors, repair))
        })
    }
}

fn read(paths: &[PathBuf]) -> Result<(Settings, Vec<String>), Faults> {
    let (scenario, given) = files::read_all(paths)?;
    if scenario.is_none() && given.iter().all(import::is_configuration) {
        return Ok((import::check(&given)?, Vec::new()));
    }
    let imported = super::import::load(scenario, &given);
    let Imported { scenario, notes } = imported.map_err(|it| Faults { repair: it.repair, ..it.problems.into() })?;
    Ok((Plan::new(scenario)?.settings, notes))
}

fn write_queues(settings: &Settings, notes: &[String], json: bool, out: &mut impl Write) -> Result<(), Failure> {
    let (scheduler, queues) = (settings.scheduler.name(), queues(&settings.scheduler));
    if json {
        let (scheduler, warnings) = (scheduler.to_lowercase(), &settings.warnings);
        let report =
            json!({ "ok": true, "scheduler": scheduler, "queues": queues, "warnings": warnings, "notes": notes });
        return super::write_json(out, &report);
    }
    super::warn(&settings.warnings);
    super::import::write_notes(notes);
    writeln!(out, "A ResourceManager would start, with the {scheduler} scheduler.")?;
    let headings: &[_] = match queues.first().map(|queue| &queue.share) {
        None => return Ok(()),
        Some(Share::Capacity { .. }) => &["QUEUE", "CAPACITY", "OF CLUSTER", "MAXIMUM", "STATE"],
        Some(Share::Fair { .. }) => &["QUEUE", "WEIGHT"],
    };
    writeln!(out)?;
    Ok(table::write(out, headings, queues.iter().map(Queue::row).collect())?)
}

fn write_refresh(refresh: &Refresh, new: &Path, json: bool, out: &mut impl Write) -> Result<(), Failure> {
    if json {
        let mut report = json!(refresh);
        report["ok"] = refresh.refusal.is_none().into();
        super::write_json(out, &report)?;
    } else {
        super::warn(&refresh.warnings);
        writeln!(out, "A refresh would be {}.", if refresh.refusal.is_none() { "accepted" } else { "refused" })?;
        let lists = [
            (
                "Stop these queues first, with a refresh of their own, and let their applications end",
                &refresh.stop_first[..],
            ),
            ("Even then it would be refused", refresh.refusal_once_stopped.as_slice()),
            ("These keys take effect only at a restart", &refresh.needs_restart),
        ];
        for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            writeln!(out, "\n{heading}:")?;
            items.iter().try_for_each(|item| writeln!(out, "  {}", table::printable(item)))?;
        }
    }
    refresh.refusal.as_ref().map_or(Ok(()), |why| Err(Origin::new(new.display().to_string()).problem(why).into()))
}

fn queues(scheduler: &SchedulerSettings) -> Vec<Queue> {
    let percent = |fraction: f32| (f64::from(fraction) * 1e5).round() / 1e3;
    match scheduler {
        SchedulerSettings::Fifo => Vec::new(),
        SchedulerSettings::Capacity(capacity) => {
            let queues = capacity.queues.iter().map(|queue| {
                let lineage =
                    std::iter::successors(Some(queue), |queue| queue.parent.map(|parent| &capacity.queues[parent]));
                let share = Share::Capacity {
                    state: queue.state,
                    capacity: percent(queue.capacity),
                    absolute_capacity: percent(lineage.map(|queue| queue.capacity).product()),
                    maximum_capacity: percent(queue.max_capacity),
                };
                Queue { path: queue.path.clone(), leaf: queue.leaf.is_some(), share }
            });
            queues.collect()
        }
        SchedulerSettings::Fair(fair) => fair
            .queues
            .iter()
            .map(|queue| Queue {
                path: queue.path.clone(),
                leaf: queue.is_leaf,
                share: Share::Fair { weight: queue.weight },
            })
            .collect(),
    }
}

impl Queue {
    fn row(&self) -> Vec<String> {
        let name = format!("{}{}", "  ".repeat(self.path.matches('.').count()), self.path);
        let percent = |number: f64| units::percent(number as f32 / 100.0);
        match self.share {
            Share::Capacity { state, capacity, absolute_capacity, maximum_capacity } => {
                vec![name, percent(capacity), percent(absolute_capacity), percent(maximum_capacity), state.to_string()]
            }
            Share::Fair { weight } => vec![name, weight.to_string()],
        }
    }
}

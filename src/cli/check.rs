//! `check`: would a ResourceManager start on these files, and with which queues?

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::{Failure, files, table};
use crate::config::{CAPACITY, Problems, SchedulerSettings, Settings};
use crate::model::{QueueState, Text, units};
use crate::rm::Extensions;
use crate::scenario::{Configuration, FileKind, Plan};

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

pub fn execute(paths: &[PathBuf], json: bool, out: &mut impl Write) -> Result<(), Failure> {
    let settings = match read(paths) {
        Ok(settings) => settings,
        Err(problems) if json => {
            super::write_json(out, &json!({ "ok": false, "errors": problems.0 }))?;
            return Err(problems.into());
        }
        Err(problems) => return Err(problems.into()),
    };
    let (scheduler, queues) = (settings.scheduler.name(), queues(&settings.scheduler));
    if json {
        let scheduler = scheduler.to_lowercase();
        return super::write_json(
            out,
            &json!({ "ok": true, "scheduler": scheduler, "queues": queues, "warnings": settings.warnings }),
        );
    }
    super::warn(&settings.warnings);
    writeln!(out, "A ResourceManager would start, with the {scheduler} scheduler.")?;
    let headings: &[_] = match queues.first().map(|queue| &queue.share) {
        None => return Ok(()),
        Some(Share::Capacity { .. }) => &["QUEUE", "CAPACITY", "OF CLUSTER", "MAXIMUM", "STATE"],
        Some(Share::Fair { .. }) => &["QUEUE", "WEIGHT"],
    };
    writeln!(out)?;
    Ok(table::write(out, headings, queues.iter().map(Queue::row).collect())?)
}

fn read(paths: &[PathBuf]) -> Result<Settings, Problems> {
    let mut configuration = Configuration::default();
    for path in paths {
        let (name, text) = (path.display().to_string(), files::read_text(path)?);
        if paths.len() == 1 && FileKind::of(&name, &text)? == FileKind::Scenario {
            return Ok(Plan::new(files::parse_scenario(path, &text)?)?.settings);
        }
        configuration.add_file(&name, &text)?;
    }
    configuration.choose_scheduler();
    // A yarn-site.xml on its own stands beside Hadoop's stock queue file. Capacity's own keys must make a whole tree.
    let root = format!("{CAPACITY}root.");
    if !configuration.properties.keys().any(|key| key.starts_with(&root)) {
        configuration.add_default_queue();
    }
    let settings =
        configuration.settings().and_then(|settings| Extensions::default().check(&settings).map(|()| settings));
    settings.map_err(|mut problems| {
        // A key that is missing has no place of its own.
        let all_files = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        problems
            .0
            .iter_mut()
            .filter(|problem| problem.origin.file.is_empty())
            .for_each(|problem| problem.origin.file = all_files.as_str().into());
        problems
    })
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

//! `check`: would a ResourceManager start on these files, and with which queues?

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::{Failure, files, table};
use crate::config::{Origin, QueueSettings, Release, SchedulerSettings, Settings};
use crate::import::{self, Checked, Imported, Refresh, StartupErrors};
use crate::model::{QueueState, Text, queue_path, units};
use crate::scenario::{Plan, Scenario};
use crate::text::strings;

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
    /// Percentages: of the parent, and `absolute_` of the cluster. `None` where that depends on the cluster's size.
    Capacity {
        state: QueueState,
        capacity: Option<f64>,
        absolute_capacity: Option<f64>,
        maximum_capacity: Option<f64>,
        /// As the file has them.
        written_capacity: Option<Text>,
        written_maximum_capacity: Option<Text>,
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
    /// Judge as this release of Hadoop does: 3.3, 3.4 or 3.5
    #[arg(long, value_name = "RELEASE")]
    hadoop: Option<Release>,
}

impl Check {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let outcome = if self.to.is_empty() {
            read(&self.files, self.hadoop).map(|(settings, notes)| write_queues(&settings, &notes, json, out))
        } else {
            let [old, new] = [&self.files, &self.to].map(|paths| files::read_configuration(paths));
            let refresh = old.and_then(|(old, own)| import::check_refresh(&old, &new?.0, self.hadoop.or(own)));
            refresh.map(|refresh| write_refresh(&refresh, &self.to[0], json, out)).map_err(StartupErrors::from)
        };
        outcome.unwrap_or_else(|StartupErrors { errors, warnings, repair }| {
            let what = repair.as_ref().map(|repair| repair.to_string());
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

fn read(paths: &[PathBuf], release: Option<Release>) -> Result<(Settings, Vec<String>), StartupErrors> {
    let (scenario, given) = files::read_all(paths)?;
    if scenario.is_none() && given.iter().all(import::is_configuration) {
        let Checked { settings, notes } = import::check(&given, release)?;
        return Ok((settings, strings(notes)));
    }
    let on_release = |scenario: Scenario| Scenario { hadoop: release.or(scenario.hadoop), ..scenario };
    let imported = super::import::load(scenario.map(on_release), &given);
    let Imported { scenario, notes, .. } =
        imported.map_err(|it| StartupErrors { repair: it.repair, ..it.problems.into() })?;
    Ok((Plan::new(on_release(scenario))?.settings, strings(notes)))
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
            ("Even then it would be refused", &strings(&refresh.refusal_once_stopped)),
            ("These keys take effect only at a restart", &refresh.needs_restart),
        ];
        for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            writeln!(out, "\n{heading}:")?;
            items.iter().try_for_each(|item| writeln!(out, "  {}", table::printable(item)))?;
        }
    }
    refresh
        .refusal
        .as_ref()
        .map_or(Ok(()), |why| Err(Origin::new(new.display().to_string()).problem(why.to_string()).into()))
}

fn queues(scheduler: &SchedulerSettings) -> Vec<Queue> {
    let percent = |fraction: f32| (f64::from(fraction) * 1e5).round() / 1e3;
    let is_vector = |written: &Option<Text>| written.as_ref().is_some_and(|text| text.trim_start().starts_with('['));
    let fraction = |queue: &Arc<QueueSettings>| {
        let own = &queue.partitions[0];
        let is_mixed = own.weight.is_some_and(|weight| weight > 0.0) && queue.capacity == 0.0;
        (queue.parent.is_none() || !(is_vector(&own.written[0]) || is_mixed)).then_some(queue.capacity)
    };
    match scheduler {
        SchedulerSettings::Fifo => Vec::new(),
        SchedulerSettings::Capacity(capacity) => {
            let queues = capacity.queues.iter().map(|queue| {
                let lineage =
                    std::iter::successors(Some(queue), |queue| queue.parent.map(|parent| &capacity.queues[parent]));
                let [written_capacity, written_maximum_capacity] = queue.partitions[0].written.clone();
                let share = Share::Capacity {
                    state: queue.state,
                    capacity: fraction(queue).map(percent),
                    absolute_capacity: lineage.map(fraction).product::<Option<f32>>().map(percent),
                    maximum_capacity: (!is_vector(&written_maximum_capacity)).then(|| percent(queue.max_capacity)),
                    written_capacity,
                    written_maximum_capacity,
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
        let name = format!("{}{}", "  ".repeat(queue_path::depth(&self.path)), self.path);
        // Weights and sizes are shown as they are written.
        let shown = |percent: &Option<f64>, written: &Option<Text>| match (percent, written.as_deref().map(str::trim)) {
            (Some(percent), text) if !text.is_some_and(|text| text.ends_with('w')) => {
                units::percent(*percent as f32 / 100.0)
            }
            (_, text) => text.unwrap_or("-").into(),
        };
        match &self.share {
            Share::Capacity {
                state,
                capacity,
                absolute_capacity,
                maximum_capacity,
                written_capacity,
                written_maximum_capacity,
            } => {
                let (own, most) =
                    (shown(capacity, written_capacity), shown(maximum_capacity, written_maximum_capacity));
                vec![name, own, shown(absolute_capacity, &None), most, state.to_string()]
            }
            Share::Fair { weight } => vec![name, weight.to_string()],
        }
    }
}

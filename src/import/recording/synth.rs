//! SYNTH: jobs drawn from distributions, in either of its two dialects.

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::Value;

use super::tasks::Tasks;
use super::trace::{Sizes, am};
use super::{RecordProblem, Recording, RecordingNote, amount};
use crate::config::json::Loose;
use crate::model::Millis;
use crate::scenario::{AppSpec, MAX_APPS, MAX_NODES, MAX_TASKS, Span};

/// How many durations are drawn for one stage, and for a whole file; the tasks take them in turn.
const DRAWS_PER_STAGE: u32 = 100;
const DRAWS_PER_FILE: u32 = 1_000_000;

/// A mean and a standard deviation.
type Spread = (f64, f64);

/// Reads a spread by its name, given a default for its mean.
type ReadSpread<'a> = &'a dyn Fn(&str, Option<u32>) -> Result<Spread, RecordProblem>;

struct Phase {
    count: Spread,
    seconds: Spread,
    megabytes: Spread,
    vcores: Spread,
}

struct Dice(Pcg32);

impl Dice {
    /// Above 0, and below 1.
    fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    fn log_normal(&mut self, (mean, deviation): Spread) -> f64 {
        if mean <= 0.0 || deviation <= 0.0 {
            return mean;
        }
        let variance = libm::log1p(deviation * deviation / (mean * mean));
        let normal = libm::sqrt(-2.0 * libm::log(self.uniform())) * libm::cos(std::f64::consts::TAU * self.uniform());
        mean * libm::exp(normal * libm::sqrt(variance) - variance / 2.0)
    }

    /// The index of one of the items of `list`, by their member `weight`.
    fn choose(&mut self, owner: &Value, list: &str, weight: &str) -> Result<usize, RecordProblem> {
        let weights = owner[list].items().iter().map(|item| item[weight].number().unwrap_or(1.0).max(0.0));
        let mut left = self.uniform() * weights.clone().sum::<f64>();
        let chosen = weights.into_iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        chosen.ok_or_else(|| RecordProblem::NoWeights(list.into()))
    }
}

fn spread(name: &str, mean: &Value, deviation: &Value, default: Option<u32>) -> Result<Spread, RecordProblem> {
    let given = if mean.is_null() { default.map(f64::from) } else { mean.number() };
    let mean = given.filter(|mean| (0.0..1e9).contains(mean)).ok_or_else(|| RecordProblem::BadMean(name.into()))?;
    Ok((mean, deviation.number().unwrap_or(0.0).min(1e9)))
}

fn phases(class: &Value, sizes: &Sizes) -> Result<Vec<Phase>, RecordProblem> {
    let phase = |read: ReadSpread, names: [&str; 4]| {
        let count = read(names[0], Some(0))?;
        Ok(Phase {
            count,
            seconds: read(names[1], (count.0 == 0.0).then_some(0))?,
            megabytes: read(names[2], Some(sizes.task.0))?,
            vcores: read(names[3], Some(sizes.task.1))?,
        })
    };
    if let Some(tasks) = class.get("tasks") {
        let names = ["count", "time", "max_memory", "max_vcores"];
        let generic = |task: &Value| {
            phase(
                &|name, default| {
                    spread(name, task[name].get("val").unwrap_or(&task[name]), &task[name]["std"], default)
                },
                names,
            )
        };
        return tasks.items().iter().map(generic).collect();
    }
    let flat = |name: &str, default| {
        spread(&format!("{name}_avg"), &class[format!("{name}_avg")], &class[format!("{name}_stddev")], default)
    };
    let maps = ["mtasks", "mtime", "map_max_memory", "map_max_vcores"];
    [maps, ["rtasks", "rtime", "reduce_max_memory", "reduce_max_vcores"]]
        .into_iter()
        .map(|names| phase(&flat, names))
        .collect()
}

impl Recording {
    pub(super) fn add_synth(&mut self, top: &Value, sizes: &Sizes) -> Result<(), RecordProblem> {
        let nodes = amount(top, "num_nodes", MAX_NODES as u64)?.unwrap_or(0);
        let per_rack = amount(top, "nodes_per_rack", u32::MAX.into())?.unwrap_or(nodes).max(1);
        self.imply_nodes(nodes, nodes.div_ceil(per_rack), sizes);
        let jobs = amount(top, "num_jobs", MAX_APPS as u64)?.ok_or(RecordProblem::Missing("num_jobs"))?;
        let mut dice = Dice(Pcg32::seed_from_u64(top["rand_seed"].number().unwrap_or(0.0).to_bits()));
        let draws = (DRAWS_PER_FILE / jobs.max(1) as u32).min(DRAWS_PER_STAGE);
        for number in 1..=jobs {
            let workload = &top["workloads"].items()[dice.choose(top, "workloads", "workload_weight")?];
            let class = &workload["job_classes"].items()[dice.choose(workload, "job_classes", "class_weight")?];
            // A job arrives anywhere between its entry's time and the next entry's.
            let slots =
                &workload["time_distribution"].items()[dice.choose(workload, "time_distribution", "weight")?..];
            let [from, to] =
                [&slots[0], slots.get(1).unwrap_or(&slots[0])].map(|slot| amount(slot, "time", 10_000_000));
            let (from, to) = (from?.unwrap_or(0) as f64, to?.unwrap_or(0) as f64);
            let app = AppSpec {
                name: format!("{}-{number}", class["class_name"].word().unwrap_or_else(|| "job".into())),
                user: class["user_name"].word().unwrap_or_else(|| "default".into()),
                queue: workload["queue_name"].word().unwrap_or_else(|| "default".into()),
                at: Span(((from + (to - from).max(0.0) * dice.uniform()) * 1000.0) as Millis),
                am: am(sizes.am),
                ..AppSpec::default()
            };
            // A stream's containers run until the job's own duration is over.
            let lifetime = (class["type"] == "stream")
                .then(|| spread("duration", &class["duration"]["val"], &class["duration"]["std"], None));
            let lifetime = lifetime.transpose()?.map(|seconds| dice.log_normal(seconds));
            let drawn: Vec<_> =
                phases(class, sizes)?.iter().map(|phase| draw(phase, lifetime, draws, &mut dice)).collect();
            let app = self.with_phases(app, &drawn)?;
            self.apps.push(app);
            let kinds = class["tasks"].items().iter().map(|task| &task["execution_type"]);
            kinds
                .chain([&class["map_execution_type"], &class["reduce_execution_type"]])
                .for_each(|kind| self.note_execution_type(kind));
            if class["reservation"]["val"].number().or(class["chance_of_reservation"].number()) > Some(0.0) {
                self.note(RecordingNote::Reservations);
            }
        }
        self.note(RecordingNote::SynthDraws);
        Ok(())
    }
}

fn draw(phase: &Phase, lifetime: Option<f64>, draws: u32, dice: &mut Dice) -> Vec<Tasks> {
    let mut whole = |spread: Spread| (dice.log_normal(spread).round() as u32).max(u32::from(spread.0 > 0.0));
    let (count, megabytes, vcores) =
        (whole(phase.count).min(MAX_TASKS + 1), whole(phase.megabytes), whole(phase.vcores));
    let groups = count.min(draws);
    let group = |index: u32| Tasks {
        count: count / groups + u32::from(index < count % groups),
        megabytes: megabytes.clamp(1, 1 << 30),
        vcores: vcores.clamp(1, 1_000_000),
        millis: ((lifetime.unwrap_or_else(|| dice.log_normal(phase.seconds)) * 1000.0) as Millis).max(1),
        ..Tasks::default()
    };
    (0..groups).map(group).collect()
}

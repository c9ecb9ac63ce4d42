//! One run, straight through or a step at a time.

use std::sync::Arc;

use serde::Serialize;

use super::steps::Step;
use crate::import::{self, QueueReplay};
use crate::model::{Millis, Text};
use crate::rm::wire;
use crate::scenario::Plan;
use crate::sim::{Entry, Metrics, Occurrence, Stop, Summary, World};
use crate::text::{ToldVerdict, Words};
use crate::trace::{Record, Tracer, Weight};
use crate::whatif::Verdict;
use crate::why;

#[derive(Clone, Debug)]
pub struct Run {
    world: World,
    tracer: Tracer,
}

/// What is wanted of a run besides its outcome.
#[derive(Default)]
pub struct Listener<'a> {
    /// Takes each call to the ResourceManager, as `rm` and the oracle read it.
    pub on_call: Option<Box<dyn FnMut(String) + 'a>>,
    /// Takes each line of the event log.
    pub on_line: Option<Box<dyn FnMut(String) + 'a>>,
    /// Takes each line of Hadoop's own log.
    pub on_hadoop_line: Option<Box<dyn FnMut(String) + 'a>>,
    /// Takes each step with its thread, its stack and its object, as a line of JSON.
    pub on_step: Option<Box<dyn FnMut(String) + 'a>>,
    pub wants_metrics: bool,
}

/// It serializes to what `run --json` prints.
#[derive(Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<QueueReplay>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<ToldVerdict>,
    /// The applications that still wait for others to succeed, and so have not been submitted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held: Vec<Text>,
    #[serde(skip)]
    pub metrics: Option<Metrics>,
}

/// One thing that has happened: a line of the event log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The virtual time.
    pub time_ms: u64,
    /// What kind of thing it is, as a lesson's `fact` names it: `transition`, `allocated`, `blocked` and so on.
    pub fact: &'static str,
    /// Hadoop's name for the call or the event, where it has one.
    pub name: String,
    /// A sentence for people. Its wording may change.
    pub text: String,
    /// Whether it happens all the time, and changed nothing.
    pub routine: bool,
    /// The application that it is about.
    pub app: Option<String>,
    /// The node that it is about.
    pub node: Option<String>,
}

/// One thing that holds an application up, or why it was refused.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaitReason {
    /// As `explain` prints it: `am-limit`, `user-limit`, `no-node-fits` and so on.
    pub code: &'static str,
    /// Sentences for people, with the arithmetic. Their wording may change.
    pub text: String,
    /// The configuration keys behind the numbers, each with the value that is in force.
    pub settings: Vec<(String, String)>,
}

impl Run {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { world: World::new(plan), tracer: Tracer::default() }
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.world.plan
    }

    /// Runs until everything has ended, nothing can change any more, or the clock reads `until`.
    pub fn run_until(&mut self, until: Millis) -> Summary {
        self.world.watch(false);
        self.tracer = Tracer::default();
        let stopped = self.world.run(until, |_| {});
        self.world.summary(stopped)
    }

    /// The same from the start, with the scenario's expectations checked.
    pub fn report(plan: Arc<Plan>, until: Millis, mut listener: Listener) -> RunReport {
        let is_replay = plan.scenario.apps.iter().any(|app| app.recorded.is_some());
        let mut metrics = (is_replay || listener.wants_metrics).then(Metrics::default);
        let Self { mut world, mut tracer } = Self::new(plan);
        world.watch(listener.on_call.is_some() || listener.wants_records());
        let stopped = world.run(until, |world| {
            if let Some(metrics) = &mut metrics {
                metrics.observe(world);
            }
            let entries = world.take_entries();
            listener.hear(world, &entries, &mut tracer);
        });
        if let Some(metrics) = &mut metrics {
            metrics.catch_up(&world);
        }
        RunReport {
            summary: world.summary(stopped),
            replay: metrics.as_ref().map(|metrics| import::replay(&world, metrics)).unwrap_or_default(),
            expectations: Verdict::all(&world).iter().map(Verdict::told).collect(),
            held: world.jobs.iter().filter(|job| world.dependencies.holds(job)).map(|job| job.name.clone()).collect(),
            metrics,
        }
    }

    /// Takes steps up to the first that has anything to tell. There is nothing once the run has ended or stalled.
    pub fn step(&mut self) -> Vec<Event> {
        self.world.watch(true);
        while !self.is_over() {
            self.world.step();
            let entries = self.world.take_entries();
            let records = self.tracer.records(&self.world, &entries);
            if !records.is_empty() {
                return records.iter().map(|record| Event::new(record, Words::new(&self.world))).collect();
            }
        }
        Vec::new()
    }

    fn is_over(&self) -> bool {
        self.world.has_ended() || (self.world.is_between_calls() && self.world.has_stalled())
    }

    pub fn summary(&self) -> Summary {
        self.world.summary(match self.is_over() {
            true if self.world.has_ended() => Stop::Ended,
            true => Stop::Stalled,
            false => Stop::Time,
        })
    }

    /// `None` if the scenario has no such application.
    pub fn reasons(&self, app: &str) -> Option<Vec<WaitReason>> {
        let causes = why::of_job(&self.world, self.world.find_job(app)?);
        let reasons = causes.into_iter().map(|cause| Words::new(&self.world).cause(cause)).map(|cause| WaitReason {
            code: cause.reason.code(),
            settings: cause.settings.iter().map(|setting| (setting.key.clone(), setting.value.to_string())).collect(),
            text: cause.text,
        });
        Some(reasons.collect())
    }
}

impl Event {
    pub(super) fn new(record: &Record, words: Words) -> Self {
        Self {
            time_ms: record.time,
            fact: record.fact.kind().into(),
            name: record.fact.name().into(),
            text: words.fact(&record.fact),
            routine: record.weight == Weight::Routine,
            app: record.app.map(|app| words.app(app)),
            node: record.node.map(|node| words.place(node).into()),
        }
    }
}

impl Listener<'_> {
    fn wants_records(&self) -> bool {
        self.on_line.is_some() || self.on_step.is_some() || self.on_hadoop_line.is_some()
    }

    fn hear(&mut self, world: &World, entries: &[Entry], tracer: &mut Tracer) {
        for entry in entries {
            if let (Some(on_call), Occurrence::Call(_, call)) = (&mut self.on_call, &entry.what) {
                on_call(wire::write_call(call, &world.rm.kernel.names).to_string());
            }
        }
        if !self.wants_records() {
            return;
        }
        let words = Words::new(world);
        for record in tracer.records(world, entries) {
            if let Some(on_line) = &mut self.on_line {
                on_line(words.line(&record));
            }
            if let Some(on_line) = &mut self.on_hadoop_line {
                words.hadoop().lines(&record).iter().for_each(|line| on_line(line.written_at(record.time)));
            }
            if let Some(on_step) = &mut self.on_step {
                on_step(serde_json::to_string(&Step::new(&record, words)).expect("a step has only text for keys"));
            }
        }
    }
}

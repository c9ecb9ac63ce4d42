//! The outcome of the whole run, with the earlier one behind it: a verdict, and a chart.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::charts::{MAX_CONTAINERS, busiest_queues, lanes, life, queue_chart};
use super::{AppLife, Button, Colour, QueueChart, TimeAxis, left_out};
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::controller::{Baseline, Command};
use crate::model::{Millis, Text, units};
use crate::playback::Pane;
use crate::scenario::Scenario;
use crate::sim::{AppRecord, Job, Metrics};
use crate::text::{VerdictKind, VerdictLine, verdict_lines};
use crate::whatif::{Goal, Impact, Measure, RunFigures};

const MAX_QUEUES: usize = 3;
const MAX_APPS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutcomeView {
    pub verdict: Vec<VerdictLine>,
    pub axis: TimeAxis,
    pub queues: Vec<QueueChart>,
    pub apps: Vec<OutcomeRow>,
    pub has_ghost: bool,
    pub left_out: Option<String>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutcomeRow {
    pub name: Text,
    pub colour: Colour,
    /// What came of it, in a word or two.
    pub result: String,
    /// These two are `None` in a run that never submits it.
    pub life: Option<AppLife>,
    pub ghost: Option<AppLife>,
    /// By when goals want it to have started or ended.
    pub deadlines: Vec<Millis>,
}

pub fn outcome(page: &Page) -> OutcomeView {
    let (metrics, ghost) = (&page.playback.survey.metrics, page.ghost().map(|(ghost, _)| &ghost.run.metrics));
    let jobs = &page.playback.survey.world.jobs;
    let apps: Vec<_> =
        chosen_jobs(page).into_iter().map(|place| row(page, Colour(place), &jobs[place], ghost)).collect();
    // A bare figure has the queues' bars if its author wants them.
    let queues = busiest_queues(page, metrics).into_iter().take(if page.controls().is_some() { 0 } else { MAX_QUEUES });
    let queues = queues.map(|queue| {
        let other = ghost.and_then(|ghost| Some((ghost.queues().find(|other| other.path == queue.path)?, ghost.now())));
        queue_chart(queue, metrics.now(), other)
    });
    let ends = apps.iter().flat_map(|row| row.deadlines.iter().copied()).chain(ghost.map(Metrics::now));
    OutcomeView {
        verdict: verdict(page),
        axis: page.time_axis(ends.fold(metrics.now(), Millis::max)),
        queues: queues.collect(),
        has_ghost: ghost.is_some(),
        left_out: left_out(jobs.len(), apps.len(), "application"),
        apps,
        buttons: buttons(page),
    }
}

fn verdict(page: &Page) -> Vec<VerdictLine> {
    let survey = &page.playback.survey;
    let remark = |text: String| vec![VerdictLine { kind: VerdictKind::Remark, text }];
    if !survey.is_whole() {
        let state = if survey.stop.is_none() { "is being worked out" } else { "was not worked out to its end" };
        return remark(format!("The run {state}; it has got to {}.", units::duration(survey.world.now / 1000 * 1000)));
    }
    let figures = RunFigures::of(&survey.world, &survey.metrics, false);
    let before = page.ghost().map(|(ghost, figures)| (&*ghost.plan, [figures]));
    let goals = Goal::all(before.as_ref().map(|(plan, runs)| (*plan, &runs[..])), &survey.world.plan, &[&figures]);
    let impacts = before.map(|(_, runs)| Impact::all(&runs, &[&figures]));
    let mut lines = verdict_lines(&goals, impacts.as_deref());
    // "Nobody loses" says nothing about a job that is alone.
    if survey.world.jobs.len() == 1 && impacts.is_some_and(|impacts| !impacts.is_empty()) {
        lines.retain(|line| line.kind != VerdictKind::Remark);
    }
    match lines {
        lines if lines.is_empty() && page.shows_knobs() && page.controls().is_none() => {
            remark("Turn a knob, or drag a queue’s guarantee, to see who gains and who loses.".into())
        }
        lines => lines,
    }
}

/// Places among the jobs. Of too many, the selected one and those that goals name come first.
fn chosen_jobs(page: &Page) -> Vec<usize> {
    let world = &page.playback.survey.world;
    let selected = page.selection.as_ref().and_then(|selection| selection.job(page.world()));
    let named: FxHashSet<_> = world.plan.scenario.expect.iter().filter_map(|it| it.app.as_deref()).collect();
    let mut places: Vec<_> = (0..world.jobs.len()).collect();
    places.sort_by_cached_key(|&place| {
        let Job { name, plan, .. } = &world.jobs[place];
        (Some(name) != selected.as_ref(), !named.contains(&**name) && !named.contains(&*plan.base_name))
    });
    places.truncate(MAX_APPS);
    places.sort();
    places
}

fn row(page: &Page, colour: Colour, job: &Job, ghost: Option<&Metrics>) -> OutcomeRow {
    let survey = &page.playback.survey;
    let (metrics, scenario) = (&survey.metrics, &survey.world.plan.scenario);
    let app = job.app.and_then(|id| metrics.app(id));
    let own_life = |app: &AppRecord| {
        let is_drawn = metrics.spans().len() <= MAX_CONTAINERS;
        let spans: Vec<_> =
            metrics.spans().iter().take_while(|_| is_drawn).filter(|span| span.id.app() == app.id).collect();
        AppLife { containers: lanes(&spans, metrics.now()), ..life(app, metrics.now()) }
    };
    OutcomeRow {
        name: job.name.clone(),
        colour,
        result: if survey.is_whole() { result(app, scenario) } else { String::new() },
        life: app.map(own_life),
        ghost: ghost.and_then(|ghost| Some(life(ghost.apps().iter().find(|app| app.name == job.name)?, ghost.now()))),
        deadlines: deadlines(job, app, scenario),
    }
}

fn result(app: Option<&AppRecord>, scenario: &Scenario) -> String {
    let Some(app) = app else { return "not submitted".into() };
    match (app.started, app.ended, scenario.clock) {
        (_, Some(_), _) if app.status != "SUCCEEDED" => if app.status == "KILLED" { "killed" } else { "failed" }.into(),
        (_, Some(end), Some(clock)) => format!("ends {}", clock.after(end / 60_000 * 60_000)),
        (_, Some(end), None) => {
            format!("took {}", Measure::RunTime.show((end - app.submitted).div_ceil(1000) as f64 * 1000.0))
        }
        (Some(_), None, _) => "never ends".into(),
        (None, None, _) => "never starts".into(),
    }
}

fn deadlines(job: &Job, app: Option<&AppRecord>, scenario: &Scenario) -> Vec<Millis> {
    let queue = app.map_or(job.plan.spec.queue.as_str(), |app| &app.queue);
    let own = scenario.expect.iter().filter(|it| it.selects_name(&job.name) && it.selects_queue(queue));
    let times = own.flat_map(|it| {
        let within = [it.starts_within, it.ends_within].map(|limit| Some(app?.submitted + limit?.0));
        within.into_iter().chain([it.ends_by.map(|time| scenario.clock.unwrap_or_default().until(time))])
    });
    times.flatten().collect()
}

fn buttons(page: &Page) -> Vec<Button> {
    let mut buttons = vec![
        Button::new("Solve…", Command::OpenForm(FormKind::Solve)).primary(),
        Button::new("Sweep…", Command::OpenForm(FormKind::Sweep)),
    ];
    if page.ghost().is_some() {
        buttons.extend([
            Button::new("Compare over several seeds", Command::ShowTab(Pane::Compare)),
            Button::new("Keep this", Command::KeepAsBaseline(Some(Baseline::Present))),
            Button::new("Back to before", Command::ResetKnobs),
        ]);
    }
    buttons
}

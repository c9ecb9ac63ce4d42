//! Two scenarios on one clock, and what the difference between them comes to.

use serde::{Deserialize, Serialize};

use super::charts::{busiest_queues, life, queue_chart};
use super::{AppLife, Button, HeatMapView, ProgressView, QueueChart, SolutionView, SweepView, TimeAxis, left_out};
use crate::config::SchedulerSettings;
use crate::controller::forms::FormKind;
use crate::controller::page::{Exploration, Page, Work};
use crate::controller::{Baseline, Command};
use crate::model::{Millis, units};
use crate::playback::Selection;
use crate::scenario::Plan;
use crate::text::{VerdictLine, strings, verdict_lines};
use crate::whatif::{ComparisonReport, Difference, QueueVerdict, Row, Scope, Significance};

const MAX_QUEUES: usize = 4;
const MAX_APPS: usize = 12;
const MAX_ROWS: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CompareView {
    Invitation { text: String, buttons: Vec<Button> },
    Working(ProgressView),
    Cancelled(Button),
    Refused(String),
    Comparison(Box<ComparisonView>),
    Sweep(Box<SweepView>),
    HeatMap(Box<HeatMapView>),
    Solution(Box<SolutionView>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonView {
    pub verdict: Vec<VerdictLine>,
    /// Between two schedulers, each queue's verdict, with the way to a fix if it loses.
    pub queue_verdicts: Vec<(VerdictLine, Option<Button>)>,
    /// The settings of A's that B's scheduler does not read, each with those that have it.
    pub lost_settings: Vec<(String, String)>,
    pub differences_summary: String,
    /// Keys, each with its two values.
    pub differences: Vec<(String, String)>,
    pub differences_left_out: Option<String>,
    pub caveats: Vec<String>,
    pub axis: TimeAxis,
    pub queues: Vec<QueueChart>,
    /// In A, and in B.
    pub apps: Vec<(AppLife, Option<AppLife>)>,
    /// When the runs first decide differently, and what A and B do then.
    pub divergence: Option<(Millis, String, String)>,
    /// The difference between their releases that makes them part.
    pub release_difference: Option<String>,
    pub caption: String,
    pub rows: Vec<FigureRow>,
    pub rows_left_out: Option<String>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureRow {
    /// What the figure is of, unless the row above has said so.
    pub scope: Option<String>,
    pub measure: String,
    /// In A, and in B.
    pub values: Vec<String>,
    pub change: String,
    /// Whether the change is more than chance.
    pub is_telling: bool,
}

pub fn compare(page: &Page) -> CompareView {
    let working = |label: &str, fraction| {
        CompareView::Working(ProgressView { label: label.into(), fraction, cancel: Command::CancelWhatIf })
    };
    match (&page.what_if.exploration, &page.what_if.comparison) {
        (Some(Exploration::Sweep(Work::Running(sweep))), _) => working("Trying each value", sweep.study.progress()),
        (Some(Exploration::Sweep(Work::Done(report))), _) => match &report.second_key {
            Some(across) => CompareView::HeatMap(Box::new(super::sweep::heat_map(page, report, across))),
            None => CompareView::Sweep(Box::new(super::sweep::sweep(page, report))),
        },
        (Some(Exploration::Solve(Work::Running(solver))), _) => {
            let (done, most) = solver.study.progress();
            working(&format!("Searching: {done} of at most {most} runs"), done as f32 / most.max(1) as f32)
        }
        (Some(Exploration::Solve(Work::Done(solution))), _) => {
            CompareView::Solution(Box::new(super::solution::solution(solution)))
        }
        (_, Some((_, Work::Running(comparison)))) => working("Running both", comparison.study.progress()),
        (_, Some((_, Work::Done(report)))) => match &**report {
            Ok(report) => CompareView::Comparison(Box::new(comparison(page, report))),
            Err(problems) => CompareView::Refused(problems.to_string()),
        },
        (_, Some((_, Work::Cancelled))) => CompareView::Cancelled(keep_button("Compare again", Some(Baseline::Same))),
        _ => invitation(page),
    }
}

fn keep_button(label: &str, baseline: Option<Baseline>) -> Button {
    Button::new(label, Command::KeepAsBaseline(baseline))
}

fn sweep_button() -> Button {
    Button::new("Sweep a setting…", Command::OpenForm(FormKind::Sweep))
}

fn invitation(page: &Page) -> CompareView {
    let mut buttons = Vec::new();
    let text = if page.what_if.baseline.is_some() {
        "This scenario is kept as A. Now change anything: a queue, a setting, the nodes, an application. What you get \
         is B, and both are shown here."
    } else {
        buttons.push(keep_button("Duplicate as A", Some(Baseline::Present)).primary());
        if page.previous_plan().is_some() {
            buttons.push(keep_button("Compare with before the last change", Some(Baseline::BeforeLastChange)));
        }
        "Keep a copy of this scenario, change anything, and see both runs on one clock: who waits less, and who pays."
    };
    buttons.push(match page.world().plan.settings.scheduler {
        SchedulerSettings::Fair(_) => {
            Button::new("Convert to the Capacity scheduler", Command::TryScheduler("capacity".into()))
        }
        _ => Button::new("Try the Fair scheduler", Command::TryScheduler("fair".into())),
    });
    buttons.push(sweep_button());
    CompareView::Invitation { text: text.into(), buttons }
}

fn comparison(page: &Page, report: &ComparisonReport) -> ComparisonView {
    let (alternative, a, b) = (&report.alternatives[0], &report.metrics[0], &report.metrics[1]);
    let differences = &alternative.differences;
    let lost = page.what_if.without_counterpart.iter();
    let queues = busiest_queues(page, a).into_iter().take(MAX_QUEUES).map(|queue| {
        queue_chart(queue, a.now(), b.queues().find(|other| other.path == queue.path).map(|other| (other, b.now())))
    });
    let apps = a.apps().iter().take(MAX_APPS).map(|app| {
        (life(app, a.now()), b.apps().iter().find(|other| other.name == app.name).map(|other| life(other, b.now())))
    });
    let rows = listed_rows(page, report);
    let figure = |(index, row): (usize, &&Row)| figure_row(row, index == 0 || rows[index - 1].scope != row.scope);
    let scheduler = |plan: &Plan| plan.settings.scheduler.name();
    let is_migration = page.what_if.baseline.as_ref().is_some_and(|a| scheduler(a) != scheduler(&page.world().plan));
    let are_of_queues = is_migration && alternative.impacts.iter().all(|it| matches!(it.scope, Scope::Queue(_)));
    let queue_verdict = |verdict: &QueueVerdict| {
        (verdict.line(), verdict.worst_app.clone().map(|app| Button::new("Find a fix", Command::GoToWait(app))))
    };
    ComparisonView {
        verdict: verdict_lines(&alternative.goals, (!are_of_queues).then_some(&alternative.impacts)),
        queue_verdicts: alternative.queues.iter().filter(|_| is_migration).map(queue_verdict).collect(),
        lost_settings: lost.map(|setting| (setting.to_string(), units::some_of(&setting.owners, 3))).collect(),
        differences_summary: format!("B differs from A in {}", units::counted(differences.len(), "setting")),
        differences: differences.iter().take(MAX_ROWS).map(difference).collect(),
        differences_left_out: left_out(differences.len(), MAX_ROWS, "difference"),
        caveats: strings(&report.caveats),
        axis: page.time_axis(a.now().max(b.now())),
        queues: queues.collect(),
        apps: apps.collect(),
        divergence: alternative.divergence.as_ref().map(|it| (it.time, it.baseline.to_string(), it.other.to_string())),
        release_difference: alternative
            .divergence
            .as_ref()
            .and_then(|it| Some(format!("The cause is {}", it.release_difference?))),
        caption: format!("The figures: mean (lowest to highest) over {}", units::counted(report.seeds, "seed")),
        rows: rows.iter().take(MAX_ROWS).enumerate().map(figure).collect(),
        rows_left_out: left_out(rows.len(), MAX_ROWS, "row"),
        buttons: vec![
            keep_button("Make B the new A", Some(Baseline::Present)),
            keep_button("Stop comparing", None),
            sweep_button(),
        ],
    }
}

fn difference(Difference { key, from, to }: &Difference) -> (String, String) {
    // A class is known by its last names.
    let [from, to] = [from, to]
        .map(|value| value.as_deref().map_or("not set", |value| value.rsplit("scheduler.").next().unwrap_or(value)));
    (key.clone(), format!("{from} → {to}"))
}

/// Of very many applications, only the selected one's.
fn listed_rows<'a>(page: &Page, report: &'a ComparisonReport) -> Vec<&'a Row> {
    let is_listed = |row: &&Row| match (&row.scope, &page.selection) {
        _ if row.is_blank() => false,
        (Scope::App(name), Some(Selection::Job(selected))) if report.rows.len() > MAX_ROWS => name == selected,
        _ => true,
    };
    report.rows.iter().filter(is_listed).collect()
}

fn figure_row(row: &Row, is_first: bool) -> FigureRow {
    let contrast = row.contrasts[0];
    FigureRow {
        scope: is_first.then(|| row.scope.name().into()),
        measure: row.measure.label().into(),
        values: row.values.iter().map(|spread| spread.map_or("never".into(), |it| it.show(row.measure))).collect(),
        change: contrast.show(row.measure),
        is_telling: !matches!(contrast.finding, Significance::Same | Significance::WithinSpread),
    }
}

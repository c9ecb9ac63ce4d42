//! Why each application waits at a moment, and what would end the wait.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::controller::hadoop::{self, Reporter};
use crate::model::{Millis, Text};
use crate::scenario::{Overrides, Plan, TimeOfDay};
use crate::sim::{AppSummary, Job, RefusedAction, Stop, World};
use crate::text::{RequestAnswers, Worded, Words};
use crate::whatif::Task;
use crate::why::{self, Cause, Explainer, Fix, FixSearch, Reason, Remark, Topic, Waits};

/// For how many causes fixes are sought. Each search reruns the scenario dozens of times.
pub const MAX_SEARCHES: usize = 16;
/// For how many applications of one cause the reruns are judged.
const MAX_FOLLOWED: usize = 16;
/// How many nodes' verdicts one application's report has.
const MAX_NODES: usize = 20;

pub struct Explanation {
    pub report: Report,
    world: World,
    until: Millis,
}

/// It serializes to what `explain --json` prints.
#[derive(Serialize)]
pub struct Report {
    pub time_ms: u64,
    /// What the scenario's clock shows then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_of_day: Option<TimeOfDay>,
    pub stopped: Stop,
    containers: u64,
    pub apps: Vec<AppExplanation>,
    refusals: Vec<RefusalReport>,
    /// What is odd about nodes' figures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Worded<Remark>>,
    /// For each cause, the places in `apps` of those that wait for it.
    #[serde(skip)]
    pub causes: Vec<Vec<usize>>,
}

#[derive(Serialize)]
struct RefusalReport {
    #[serde(flatten)]
    refusal: RefusedAction,
    #[serde(skip_serializing_if = "Option::is_none")]
    hadoop_exception: Option<String>,
}

#[derive(Serialize)]
pub struct AppExplanation {
    #[serde(flatten)]
    pub summary: AppSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Worded<Remark>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hadoop_diagnostics: Option<String>,
    /// What Hadoop threw at the application's latest call or action that was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hadoop_exception: Option<String>,
    pub waited_ms: IndexMap<Reason, Millis>,
}

#[derive(Serialize)]
pub struct Why {
    #[serde(flatten)]
    pub first: Worded<Cause>,
    pub also: Vec<Worded<Cause>>,
    /// The first application that waits for the same cause, unless that is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_as: Option<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<RequestAnswers>,
    pub fixes: Vec<FixReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conclusion: Option<String>,
}

#[derive(Serialize)]
pub struct FixReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<Overrides>,
    pub text: String,
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    xml: Option<String>,
}

/// Why the application that was asked about cannot be explained.
pub enum NotThere {
    NotSubmittedUntil(Millis),
    /// With the applications that it waits for.
    Held(Vec<String>),
    /// Not this one, or else none, has waited or been refused.
    NeverWaits(Option<Text>),
    /// With the names that there are.
    Unknown(Vec<Text>),
}

impl Explanation {
    /// The reasons, without fixes. If `only` names an application, the report has that one, with each node's verdict.
    pub fn new(plan: Arc<Plan>, until: Millis, only: Option<&str>) -> Result<Self, NotThere> {
        Self::with_verdicts(plan, until, only, only.is_some())
    }

    fn with_verdicts(plan: Arc<Plan>, until: Millis, only: Option<&str>, asks_nodes: bool) -> Result<Self, NotThere> {
        let (world, waits, stopped) = run(plan, until);
        let mut summary = world.summary(stopped);
        if let Some(name) = only.map(|name| name_of(&world, name)) {
            summary.apps.retain(|app| *app.name == *name);
            summary.refusals.retain(|refusal| refusal.app.as_deref() == Some(name));
            if summary.apps.is_empty() {
                let unknown = || NotThere::Unknown(world.jobs.iter().map(|job| job.name.clone()).collect());
                return Err(world.find_job(name).map_or_else(unknown, |job| match world.dependencies.holds(job) {
                    true => NotThere::Held(world.dependencies.awaited_by(job).cloned().collect()),
                    false => NotThere::NotSubmittedUntil(job.due),
                }));
            }
        }
        let (apps, causes) = explain_apps(&world, &waits, summary.apps, asks_nodes);
        let with_exception = |refusal| RefusalReport { hadoop_exception: hadoop::exception(&world, &refusal), refusal };
        let (containers, refusals) = (summary.containers, summary.refusals.into_iter().map(with_exception).collect());
        let report = Report {
            time_ms: world.now,
            time_of_day: world.plan.scenario.clock.map(|clock| clock.after(world.now)),
            stopped,
            containers,
            apps,
            refusals,
            notes: odd_nodes(&world),
            causes,
        };
        Ok(Self { report, world, until })
    }

    /// The same at the longest wait up to `until`, of that application or else of any. A wait goes before a refusal,
    /// which can still be explained at the end.
    pub fn at_longest_wait(plan: Arc<Plan>, until: Millis, only: Option<&str>) -> Result<Self, NotThere> {
        let (world, waits, _) = run(plan.clone(), until);
        let only = only.map(|name| name_of(&world, name));
        let jobs = world.jobs.iter().filter(|job| only.is_none_or(|name| *job.name == *name));
        let worst = jobs.filter_map(|job| Some((job, waits.worst_of(&world, job)?)));
        match worst.max_by_key(|(_, wait)| (!wait.reason.is_refusal(), wait.total)) {
            Some((job, wait)) => Self::with_verdicts(plan, wait.moment, Some(&job.name), only.is_some()),
            None => Self::new(plan, until, only).and(Err(NotThere::NeverWaits(only.map(Text::from)))),
        }
    }

    /// Fills in the fixes for `causes`, with one search for each. `finish` works the searches to their end.
    pub fn seek_fixes(&mut self, causes: &[Vec<usize>], finish: impl FnOnce(Vec<&mut dyn Task>)) {
        let apps = &mut self.report.apps;
        let search = |alike: &Vec<usize>| {
            let followed = alike.iter().take(MAX_FOLLOWED).map(|&place| apps[place].summary.name.clone());
            // A run that has stalled stays as it is, so a fix has until the time that was asked for.
            FixSearch::new(self.world.plan.clone(), followed, self.until)
        };
        let mut searches: Vec<_> = causes.iter().take(MAX_SEARCHES).map(search).collect();
        if !searches.is_empty() {
            finish(searches.iter_mut().map(|search| search as &mut dyn Task).collect());
        }
        for (index, alike) in causes.iter().enumerate() {
            for (number, &place) in alike.iter().enumerate() {
                if let AppExplanation { summary, why: Some(why), .. } = &mut apps[place] {
                    why.take_fixes(searches.get(index), number, &summary.name);
                }
            }
        }
    }
}

fn run(plan: Arc<Plan>, until: Millis) -> (World, Waits, Stop) {
    let (mut world, mut waits) = (World::new(plan), Waits::default());
    let stopped = world.run(until, |world| waits.observe(world));
    waits.catch_up(&world);
    (world, waits, stopped)
}

/// An imported application is known by its real id too.
fn name_of<'a>(world: &'a World, name_or_id: &'a str) -> &'a str {
    let with_id = || world.jobs.iter().find(|job| job.plan.spec.id.as_deref() == Some(name_or_id));
    world.find_job(name_or_id).or_else(with_id).map_or(name_or_id, |job| &job.name)
}

impl Report {
    /// The causes that are more than messages on their way.
    pub fn causes_that_want_fixes(&self) -> Vec<Vec<usize>> {
        let is_routine = |place: usize| self.apps[place].why.as_ref().is_none_or(|why| why.first.reason.is_routine());
        self.causes.iter().filter(|alike| !is_routine(alike[0])).cloned().collect()
    }
}

impl Why {
    /// `number` is the application's place among those that the search follows.
    fn take_fixes(&mut self, search: Option<&FixSearch>, number: usize, name: &str) {
        let ask = format!("ask with --app {name}");
        self.conclusion = match search {
            None => Some(format!("Fixes are sought for the first {MAX_SEARCHES} causes only; {ask}.")),
            Some(_) if number >= MAX_FOLLOWED => {
                Some(format!("Fixes are tried for the first {MAX_FOLLOWED} that wait for one cause only; {ask}."))
            }
            Some(search) => {
                let words = Words::new(search.world());
                self.fixes = search.fixes_for(number).iter().map(|fix| FixReport::new(fix, words)).collect();
                let conclusion = search.conclusion_for(number);
                conclusion.map(|text| if number == 0 { text.to_string() } else { format!("{text} For more, {ask}.") })
            }
        };
    }
}

impl FixReport {
    fn new(fix: &Fix, words: Words) -> Self {
        let text = format!("{}: {} {}", words.title(fix), fix.outcome, fix.cost);
        Self { set: fix.set().cloned(), text, complete: fix.is_complete, xml: fix.xml() }
    }
}

/// Each application's part of the report, and for each cause the places of those that wait for it.
fn explain_apps(
    world: &World,
    waits: &Waits,
    summaries: Vec<AppSummary>,
    asks_nodes: bool,
) -> (Vec<AppExplanation>, Vec<Vec<usize>>) {
    let jobs: IndexMap<&Text, &Job> = world.jobs.iter().map(|job| (&job.name, job)).collect();
    let (mut explainer, words) = (Explainer::new(world), Words::new(world));
    let (mut apps, mut causes) = (Vec::<AppExplanation>::new(), IndexMap::<_, Vec<usize>>::new());
    let mut reporter = Reporter::new(world);
    let latest_refusals: IndexMap<_, _> = world.refusals.iter().filter_map(|it| Some((it.app.as_ref()?, it))).collect();
    for summary in summaries {
        let job = jobs[&summary.name];
        let why = explainer.causes(job).map(|(key, all)| {
            let mut also: Vec<_> = all.into_iter().map(|cause| words.cause(cause)).collect();
            let alike = causes.entry(key).or_default();
            let same_as = alike.first().map(|&first| apps[first].summary.name.clone());
            alike.push(apps.len());
            let requests = if asks_nodes { why::verdicts(world, job, MAX_NODES) } else { Vec::new() };
            let requests = requests.iter().map(|request| words.answers(request)).collect();
            Why { first: also.remove(0), also, same_as, requests, fixes: Vec::new(), conclusion: None }
        });
        let notes = explainer.remarks(job).into_iter().map(|remark| words.remark(remark)).collect();
        let hadoop_exception = latest_refusals.get(&summary.name).and_then(|refusal| hadoop::exception(world, refusal));
        apps.push(AppExplanation {
            summary,
            why,
            notes,
            hadoop_diagnostics: reporter.diagnostics(job),
            hadoop_exception,
            waited_ms: waits.of_job(world, job).into_iter().collect(),
        });
    }
    (apps, causes.into_values().collect())
}

fn odd_nodes(world: &World) -> Vec<Worded<Remark>> {
    let odd = world.rm.scheduler.cluster.nodes.values().filter(|node| !node.used.fits_in(node.size));
    let remarks = odd.take(MAX_NODES).flat_map(|node| why::of_node(world, node.id));
    remarks.filter(|remark| remark.topic == Topic::Overcommitted).map(|it| Words::new(world).remark(it)).collect()
}

use std::sync::Arc;

use serde_json::Value;

use super::*;
use crate::scenario::{Expectation, Grain, Plan, Scenario, parse_values};
use crate::sim::World;
use crate::text::strings;

const AMS: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";
const EFFORT: RunLimits = RunLimits { seeds: 4, until: 600_000 };

/// Only one master fits the default limit, so the second application waits for the first.
const TWO_APPS: &str = r#"version = 1
nodes = [{ count = 2 }]
apps = [{ name = "etl", count = 2, am = { memory = "2 GB" }, stages = [{ count = 2, duration = "30s" }] }]
"#;

fn scenario(text: &str) -> Scenario {
    Scenario::parse("test.toml", text).unwrap()
}

fn plan(text: &str) -> Arc<Plan> {
    Arc::new(Plan::new(scenario(text)).unwrap())
}

fn roomy() -> String {
    format!("{TWO_APPS}config.set = {{ \"{AMS}\" = 0.5 }}")
}

fn compare(baseline: &str, other: &str, effort: RunLimits) -> ComparisonReport {
    let mut comparison = Comparison::new(plan(baseline), vec![plan(other)], effort);
    assert!(comparison.work(|| true));
    comparison.result().unwrap().unwrap()
}

fn row<'a>(report: &'a ComparisonReport, name: &str, measure: Measure) -> &'a Row {
    report.rows.iter().find(|row| row.scope.name() == name && row.measure == measure).unwrap()
}

fn differences(baseline: &str, other: &str) -> Vec<String> {
    let shown = |value: Option<String>| value.unwrap_or("-".into());
    let all = differences::between(&plan(baseline), &plan(other)).into_iter();
    all.map(|it| format!("{}: {} > {}", it.key, shown(it.from), shown(it.to))).collect()
}

#[test]
fn a_higher_limit_shortens_the_second_wait_and_the_runs_part_at_its_master() {
    let report = compare(TWO_APPS, &roomy(), EFFORT);
    let wait = row(&report, "etl-2", Measure::Wait);
    assert!(wait.values[0].unwrap().min > 30_000.0 && wait.values[1].unwrap().max < 5000.0, "{wait:?}");
    assert_eq!(wait.contrasts[0].finding, Significance::Lower);
    assert_eq!(row(&report, "root.default", Measure::MemoryUse).contrasts[0].finding, Significance::Higher);
    assert_eq!(row(&report, "cluster", Measure::Preempted).contrasts[0].finding, Significance::Same);
    let divergence = report.alternatives[0].divergence.as_ref().unwrap();
    assert!(divergence.other.to_string().starts_with("etl-2 gets container 2.1.1"), "{divergence:?}");
    assert!(divergence.baseline.to_string().starts_with("etl-2 must wait: masters in root.default"), "{divergence:?}");
    assert_eq!(divergence.time, report.metrics[1].spans()[1].start);
}

#[test]
fn comparing_releases_names_the_difference_at_which_the_runs_part() {
    use crate::config::Change::{AsynchronousByDefault, UserLimitDefaults};
    let cause = |one: &str, other: &str| {
        let report = compare(&format!("{one}\n{TWO_APPS}"), &format!("{other}\n{TWO_APPS}"), EFFORT);
        report.alternatives[0].divergence.as_ref().map(|divergence| divergence.release_difference)
    };
    assert_eq!(cause("hadoop = '3.3'", "hadoop = '3.5'"), Some(Some(AsynchronousByDefault)));
    assert_eq!(cause("hadoop = '3.3'", "hadoop = '3.4'"), None);
    let limited =
        |release| format!("hadoop = '{release}'\nconfig.set.'yarn.scheduler.capacity.user-limit-factor' = 0.1");
    assert_eq!(cause(&limited("3.4"), &limited("3.3")), Some(Some(UserLimitDefaults)));
    assert_eq!(cause("hadoop = '3.3'", "hadoop = '3.4'\nseed = 9"), Some(None));
}

#[test]
fn a_scenario_against_itself_is_the_same_and_another_seed_is_within_the_spread() {
    let same = compare(TWO_APPS, TWO_APPS, EFFORT);
    assert!(same.alternatives[0].divergence.is_none() && same.alternatives[0].differences.is_empty());
    assert!(same.rows.iter().all(|row| row.contrasts[0].finding == Significance::Same));
    let reseeded = format!("seed = 100\n{TWO_APPS}");
    let finding = |seeds| {
        row(&compare(TWO_APPS, &reseeded, RunLimits { seeds, ..EFFORT }), "cluster", Measure::Wait).contrasts[0].finding
    };
    assert_eq!([finding(8), finding(1)], [Significance::WithinSpread, Significance::OneRun]);
}

#[test]
fn runs_that_never_diverge_are_not_run_again_and_a_late_divergence_skips_the_idle_time() {
    let slices_after_the_repeats = |baseline: &str, other: &str| {
        let mut comparison = Comparison::new(plan(baseline), vec![plan(other)], RunLimits { seeds: 1, until: 1 << 30 });
        comparison.tasks().into_iter().for_each(|task| assert!(task.resume(&|| true)));
        let slices = (0..).take_while(|_| !comparison.tasks().is_empty() && !comparison.work(|| false)).count();
        (slices, comparison.result().unwrap().unwrap().alternatives[0].divergence.clone())
    };
    assert!(matches!(slices_after_the_repeats(TWO_APPS, TWO_APPS), (0, None)));
    let late = |text: &str| text.replace("name = ", "at = \"5d\", name = ");
    let (slices, divergence) = slices_after_the_repeats(&late(TWO_APPS), &late(&roomy()));
    assert!(
        slices < 20 && divergence.unwrap().baseline.to_string().starts_with("etl-2 must wait: masters"),
        "{slices}"
    );
}

#[test]
fn a_wait_that_never_ends_is_not_taken_for_a_short_one() {
    let report = compare(&TWO_APPS.replace("30s", "forever"), &roomy().replace("30s", "forever"), EFFORT);
    let wait = row(&report, "etl-2", Measure::Wait);
    assert_eq!((wait.values[0], wait.contrasts[0].finding), (None, Significance::Incomparable));
    assert_eq!(row(&report, "cluster", Measure::NotStarted).contrasts[0].change.unwrap().mean, -1.0);
}

#[test]
fn working_in_the_smallest_slices_gives_the_same_report() {
    let mut comparison = Comparison::new(plan(TWO_APPS), vec![plan(&roomy())], EFFORT);
    let mut progress = vec![comparison.progress()];
    while !comparison.work(|| false) {
        assert!(comparison.result().is_none());
        progress.push(comparison.progress());
        comparison = comparison.clone();
    }
    assert!(progress.len() > 20 && progress.is_sorted() && comparison.progress() == 1.0, "{progress:?}");
    let json = |report: &ComparisonReport| serde_json::to_string(report).unwrap() + &export::json(&report.metrics[1]);
    assert_eq!(json(&comparison.result().unwrap().unwrap()), json(&compare(TWO_APPS, &roomy(), EFFORT)));
}

#[test]
fn differences_name_keys_of_either_scheduler_and_fields_of_the_set_up() {
    let fair =
        format!("{TWO_APPS}config.set = {{ \"fair.root.a.b.weight\" = 2, \"fair.user.bob.maxRunningApps\" = 1 }}");
    let found = differences(TWO_APPS, &fair);
    assert_eq!(found[0], "yarn.resourcemanager.scheduler.class: CapacityScheduler > FairScheduler");
    for line in ["fair.root.a.type: - > parent", "fair.root.a.b.weight: - > 2", "fair.user.bob.maxRunningApps: - > 1"] {
        assert!(found.iter().any(|it| it == line), "{line} in {found:?}");
    }
    let changed = TWO_APPS.replace("[{ count = 2 }]", "[{ count = 3 }]").replace("30s", "1m");
    let wanted = ["nodes[0].count: 2 > 3", "apps.etl.stages[0].duration: 30s > 1m"];
    assert_eq!(differences(TWO_APPS, &changed), wanted);
    assert_eq!(differences(TWO_APPS, &TWO_APPS.replace("apps = [", "apps = [{ name = \"ml\" }, ")).len(), 1);
}

fn sweep(text: &str, key: &str, values: &str) -> SweepReport {
    let axis = Axis { path: key.into(), values: parse_values(values, Grain::Coarse).unwrap() };
    let mut sweep = Sweep::new(scenario(text), vec![axis], EFFORT).unwrap();
    while !super::work_through(sweep.tasks(), &|| false) {
        assert!(sweep.result().is_none() && sweep.progress() < 1.0);
    }
    sweep.result().unwrap()
}

#[test]
fn a_sweep_shows_where_a_limit_stops_binding_and_why_a_value_is_refused() {
    let report = sweep(TWO_APPS, AMS, "0.1,lots,0.25");
    let wait = |index: usize| report.rows[index].get(&Scope::App("etl-2".into()), Measure::Wait);
    assert!(wait(0).unwrap().min > 30_000.0 && wait(1).is_none() && wait(2).unwrap().max < 5000.0);
    assert!(report.rows[1].refused.as_ref().unwrap().to_string().contains("`lots`"));
    assert!(report.caveats.is_empty());
    let typo = sweep(TWO_APPS, &AMS.replace("percent", "percnt"), "0.1,0.5");
    assert!(matches!(&typo.caveats[..], [caveat] if caveat.to_string().contains("percnt: Hadoop has no such key")));
    assert!(typo.rows[0].notes[0].to_string().contains("percnt"));
    assert_eq!(sweep(TWO_APPS, AMS, "0.8,0.9").caveats, [Caveat::NoDifference]);
}

#[test]
fn sweeping_a_percentage_takes_from_the_siblings() {
    let text = include_str!("../../examples/first-look.toml");
    let report = sweep(text, "yarn.scheduler.capacity.root.etl.capacity", "20");
    assert_eq!((&report.rows[0].refused, strings(&report.rows[0].notes)), (&None, vec!["ml 40% → 80%".to_owned()]));
}

fn verdict(text: &str, until: u64, expectation: &str) -> (bool, String) {
    let mut world = World::new(plan(text));
    world.run(until, |_| {});
    let verdict = toml::from_str::<Expectation>(expectation).unwrap().check(&world);
    (verdict.met, format!("{}: {}", verdict.expected(), verdict.found()))
}

#[test]
fn expectations_say_what_happened() {
    let killed = format!("{TWO_APPS}actions = [{{ at = \"10s\", kill = {{ app = \"etl-1\" }} }}]");
    let cases = [
        (TWO_APPS, 600, "app = 'etl-1'\nstarts_within = '5s'", true, "etl-1 starts within 5s: etl-1 started after"),
        (TWO_APPS, 600, "app = 'etl'\nstarts_within = '5s'", false, "(1 of 2 fall short)"),
        (TWO_APPS, 20, "app = 'etl'\nstarts_within = '1m'", false, "etl-2 had not started after 19.999s"),
        (TWO_APPS, 600, "queue = 'default'\nmean_wait_within = '25s'", true, "the mean wait was"),
        (TWO_APPS, 600, "queue = 'root'\nmean_wait_within = '10s'", false, "the mean wait was"),
        (TWO_APPS, 20, "mean_wait_within = '1h'", false, "etl-2 had not started"),
        (TWO_APPS, 600, "queue = 'defualt'\nmax_preempted = 0", false, "there is no such application"),
        (TWO_APPS, 600, "ends_within = '2m'\nmax_preempted = 0", true, "succeeds within 2m and is never preempted"),
        (TWO_APPS, 600, "ends_within = '1m'", false, "etl-2 ended after 1m"),
        (TWO_APPS, 20, "app = 'etl-2'\nstate = 'RUNNING'", false, "etl-2 is RUNNING: etl-2 is ACCEPTED"),
        (&killed, 600, "app = 'etl-1'\nends_within = '1m'", false, "etl-1 is KILLED"),
        (&killed, 600, "app = 'etl-1'\nends_within = '1m'\nstatus = 'KILLED'", true, "etl-1 ended after 10s"),
    ];
    for (text, seconds, expectation, met, said) in cases {
        let found = verdict(text, seconds * 1000, expectation);
        assert!(found.0 == met && found.1.contains(said), "{expectation}: {found:?}");
    }
}

const PREEMPTION: &str = r#"version = 1
nodes = [{ count = 2 }]
apps = [
  { name = "hog", queue = "a", stages = [{ count = 15, duration = "2m" }] },
  { name = "late", queue = "b", at = "20s", stages = [{ count = 6, duration = "10s" }] },
]
[config.set]
"fair.defaultFairSharePreemptionTimeout" = 1
"yarn.scheduler.fair.preemption" = true
"#;

#[test]
fn preempted_work_shows_in_comparisons_spans_and_expectations() {
    let report = compare(&PREEMPTION.replace("true", "false"), PREEMPTION, EFFORT);
    assert_eq!(row(&report, "root.a", Measure::LostWork).contrasts[0].finding, Significance::Higher);
    let (spans, hog) =
        (report.metrics[1].spans().iter().filter(|span| span.was_preempted), &report.metrics[1].apps()[0]);
    let lost: Vec<_> = spans.map(|span| span.size.memory as u64 * (span.end.unwrap() - span.start)).collect();
    assert_eq!((lost.len() as u32, lost.iter().sum::<u64>() as f64 / 1000.0), (hog.preempted, hog.lost.mb_seconds()));
    let met = ["hog", "late"].map(|app| verdict(PREEMPTION, 600_000, &format!("app = '{app}'\nmax_preempted = 0")).0);
    assert_eq!(met, [false, true]);
}

#[test]
fn a_trace_has_every_container_and_no_overlap_on_a_track() {
    let mut measured = run::MeasuredRun::new(plan(PREEMPTION), 600_000);
    assert!(measured.advance(&|| true));
    let trace: Value = serde_json::from_str(&export::trace(&measured.metrics)).unwrap();
    let slices: Vec<_> = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").collect();
    assert_eq!(slices.len(), measured.metrics.spans().len() + 4);
    let mut ends = std::collections::BTreeMap::new();
    for slice in &slices {
        let [track, start, length] = ["tid", "ts", "dur"].map(|field| slice[field].as_u64().unwrap());
        assert!(ends.insert(track, start + length).unwrap_or(0) <= start, "{slice}");
    }
    assert_eq!(ends.len(), 2 + 16, "a track for each application, and for each gigabyte");
    assert!(slices.iter().any(|slice| slice["name"] == "hog (preempted)"));
}

const PIPELINE: &str = r#"version = 1
clock = "23:59"
nodes = [{ count = 2 }]
config.set = { "yarn.scheduler.capacity.maximum-am-resource-percent" = 1 }
apps = [
  { name = "report", after = ["load", "clean-2"], at = "10s", stages = [{ duration = "10s" }] },
  { name = "load", count = 2, every = "20s", stages = [{ duration = "10s" }] },
  { name = "clean", count = 2, after = ["load-1"], stages = [{ duration = "40s" }] },
  { name = "late", after = ["load"], at = "2m" },
]
expect = [{ app = "report", ends_by = "00:01" }]
"#;

#[test]
fn a_job_is_submitted_when_all_that_it_comes_after_have_succeeded() {
    let mut world = World::new(plan(PIPELINE));
    let stop = world.run(600_000, |_| {});
    let summary = world.summary(stop);
    let app = |name: &str| summary.apps.iter().find(|app| *app.name == *name).unwrap();
    let after = |name, other| app(name).submitted_ms - app(other).ended_ms.unwrap();
    assert_eq!([after("clean-1", "load-1"), after("clean-2", "load-1"), after("report", "clean-2")], [0, 1, 0]);
    assert_eq!((app("late").submitted_ms, stop), (120_000, crate::sim::Stop::Ended));
    let (met, said) = verdict(PIPELINE, 600_000, "app = 'report'\nends_by = '00:01'");
    assert!(met && said.starts_with("report succeeds by 00:01: report ended at 00:00:"), "{said}");
    let (met, said) = verdict(PIPELINE, 600_000, "app = 'report'\nends_by = '00:00'");
    assert!(!met && said.ends_with("s late"), "{said}");
}

#[test]
fn a_job_that_comes_after_a_failure_is_never_submitted_and_the_run_stops() {
    let killed = format!("{PIPELINE}actions = [{{ at = \"25s\", kill = {{ app = \"load-2\" }} }}]");
    let mut world = World::new(plan(&killed));
    assert_eq!(world.run(1 << 40, |_| {}), crate::sim::Stop::Stalled);
    assert!(world.now < 200_000 && world.find_job("late").unwrap().app.is_none());
    assert_eq!(Verdict::all(&world)[0].found(), "report was still waiting for load to succeed");
}

#[test]
fn dependencies_that_cannot_be_met_are_refused() {
    for (old, new, cause) in [
        ("[\"load-1\"]", "[\"lode\"]", "test.toml:8: apps[2].after: there is no application `lode`"),
        ("[\"load-1\"]", "[\"report\"]", "report and clean wait for each other"),
        ("[\"load-1\"]", "[\"clean-1\"]", "`clean` waits for itself"),
        (
            "expect =",
            "actions = [{ at = \"1s\", submit = { after = [\"load\"] } }]\nexpect =",
            "only an application under",
        ),
    ] {
        let problem = Plan::new(scenario(&PIPELINE.replace(old, new))).unwrap_err().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}

fn verdict_on(baseline: &str, other: &str) -> Vec<String> {
    let Alternative { goals, impacts, .. } = &compare(baseline, other, EFFORT).alternatives[0];
    let lines = crate::text::verdict_lines(goals, Some(impacts));
    lines
        .iter()
        .map(|line| format!("{} {}", line.kind.label(), line.text).trim().replace(char::is_numeric, ""))
        .collect()
}

#[test]
fn a_verdict_has_the_missed_goals_first_and_then_the_worst_loss() {
    let slower = PIPELINE.replace("40s", "100s").replace("at = \"2m\"", "at = \"1m\"");
    let slower = slower.replacen("duration = \"10s\"", "duration = \"70s\"", 1);
    let expected = [
        "NOT MET report succeeds by :: report ended at ::, m s late (met before)",
        "loses report ends m later",
        "loses clean- ends m later",
        "loses clean- ends m later",
        "gains late ends m sooner",
    ];
    assert_eq!(verdict_on(PIPELINE, &slower), expected);
    let stuck = verdict_on(&roomy().replace("30s", "forever"), &TWO_APPS.replace("30s", "forever"));
    assert_eq!(stuck, ["loses etl- no longer starts", "Nobody gains."]);
    assert_eq!(verdict_on(TWO_APPS, &format!("seed = 9\n{TWO_APPS}")), ["Nobody gains or loses."]);
    let many = |text: &str| text.replace("count = 2, am", "count = 21, am").replace("30s", "3s");
    assert!(verdict_on(&many(TWO_APPS), &many(&roomy()))[0].starts_with("gains in root.default, applications end"));
}

#[test]
fn a_sweep_of_two_paths_has_every_pair_with_its_goals() {
    let text = format!("{TWO_APPS}expect = [{{ starts_within = \"10s\" }}]");
    let axes = [("nodes.count", "2,5"), (AMS, "0.05,0.1,0.5")]
        .map(|(path, values)| Axis { path: path.into(), values: parse_values(values, Grain::Coarse).unwrap() });
    let mut sweep = Sweep::new(scenario(&text), axes.into(), EFFORT).unwrap();
    assert!(super::work_through(sweep.tasks(), &|| true));
    let report = sweep.result().unwrap();
    let met: Vec<_> = report.rows.iter().map(|row| row.meets_goals().unwrap()).collect();
    assert_eq!((met, report.columns), (vec![false, false, true, false, true, true], 3));
    assert_eq!(report.heat_map(&Scope::Cluster).0, Measure::LongestWait);
    assert!(export::sweep_csv(&report).contains("\n5,expectation,1,met,1.0,1,1,,0.1\n"));
}

//! Whole runs, judged by what is told of them.

use std::sync::Arc;

use strum::VariantArray;

use super::Record;
use super::{Fact, FactKind, RunNames, Tracer};
use crate::model::{AppCheck, AppId, CheckStage, Service, ServiceState};
use crate::scenario::{Plan, Scenario};
use crate::sim::{Summary, World};
use crate::text::Words;

fn plan(text: &str) -> Arc<Plan> {
    Arc::new(Plan::new(Scenario::parse("test.toml", text).unwrap()).unwrap())
}

/// A record with its words.
#[derive(Debug)]
struct Line {
    record: Record,
    label: String,
    text: String,
}

impl Line {
    fn new(record: Record, words: Words) -> Self {
        Self { label: record.fact.name().into(), text: words.fact(&record.fact), record }
    }
}

impl std::ops::Deref for Line {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

fn told(text: &str, seconds: u64) -> (Vec<Line>, Summary) {
    let (mut world, mut tracer, mut lines) = (World::new(plan(text)), Tracer::default(), Vec::new());
    world.watch(true);
    let stop = world.run(seconds * 1000, |world| {
        let entries = world.take_entries();
        lines.extend(tracer.records(world, &entries).into_iter().map(|record| Line::new(record, Words::new(world))));
    });
    let names = RunNames::of(&world);
    for line in &lines {
        assert_eq!(Words::new(&names).fact(&line.fact), line.text, "a record has other words at the end of its run");
    }
    (lines, world.summary(stop))
}

/// One application on two nodes.
fn run(app: &str, rest: &str, seconds: u64) -> (Vec<Line>, Summary) {
    told(&format!("version = 1\nnodes = [{{ count = 2 }}]\napps = [{{ name = 'job', {app} }}]\n{rest}"), seconds)
}

fn count(lines: &[Line], label: &str) -> usize {
    lines.iter().filter(|line| line.label == label).count()
}

#[test]
fn every_example_survives_saving_and_runs_the_same_watched_or_not() {
    let files = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "toml")).collect();
    assert!(!files.is_empty());
    for path in files {
        let (name, text) = (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        assert!(
            include_str!("../controller/examples.rs").contains(&format!("\"{name}\"")),
            "{name} is not in the menu"
        );
        let mut unwatched = World::new(plan(&plan(&text).scenario.to_toml()));
        let stop = unwatched.run(90_000, |_| {});
        assert_eq!(format!("{:?}", unwatched.summary(stop)), format!("{:?}", told(&text, 90).1), "{name}");
    }
}

#[test]
fn the_manual_lists_every_kind_of_fact() {
    for kind in FactKind::VARIANTS.iter().map(<&str>::from) {
        assert!(include_str!("../../docs/lessons.md").contains(&format!("`{kind}`")), "{kind}");
    }
}

#[test]
fn a_step_begins_in_the_method_that_took_the_call_or_the_event() {
    let (lines, _) = run("stages = [{ duration = '1s' }]", "", 5);
    let outermost = |kind| lines.iter().find(|line| line.fact.kind() == kind).unwrap().frames[0];
    assert_eq!(outermost(FactKind::AllocateReply).name(), "ApplicationMasterService.allocate");
    assert_eq!(outermost(FactKind::Allocated).name(), "EventDispatcher$EventProcessor.run");
}

#[test]
fn the_manuals_scenario_runs() {
    let text = include_str!("../../docs/scenarios.md").split("```").nth(1).unwrap().trim_start_matches("toml");
    let app = &told(text, 300).1.apps[0];
    assert_eq!((&*app.queue, app.status), ("root.adhoc", "SUCCEEDED"));
}

#[test]
fn a_master_that_keeps_satisfied_requests_is_given_them_all_again() {
    let surplus = |am: &str| {
        let app = format!("am = {{ {am} }}, stages = [{{ count = 4, duration = '30s' }}]");
        let (lines, _) = run(&app, "actions = [{ at = '10s', stop_container = { container = '1.1.2' } }]", 20);
        count(&lines.into_iter().filter(|line| line.time >= 10_000).collect::<Vec<_>>(), "surplus")
    };
    assert_eq!(surplus(""), 0);
    assert!(surplus("mistake = 'keeps-satisfied-requests'") >= 4);
}

#[test]
fn completed_containers_are_called_back_before_allocated_ones() {
    let actions = "actions = [
        { at = '3s', allocate = { app = 'job', ask = [{ count = 1, memory = 1024 }] } },
        { at = '5s', allocate = { app = 'job', ask = [{ count = 1, memory = 1024, priority = 2 }] } },
        { at = '7s', stop_container = { container = '1.1.2' } },
        { at = '9s', allocate = { app = 'job' } }]";
    let (lines, _) = run("am = { by_hand = true }", actions, 9);
    let callbacks = lines.iter().filter(|line| line.time == 9000 && line.label.starts_with("on"));
    let callbacks: Vec<_> = callbacks.map(|line| line.label.as_str()).collect();
    assert_eq!(callbacks, ["onContainersCompleted", "onContainersAllocated", "onContainerStarted"]);
}

#[test]
fn a_master_that_the_resource_manager_has_forgotten_is_told_to_shut_down() {
    let (lines, _) = run(
        "stages = [{ duration = '1m' }], am = { unmanaged = true }",
        "actions = [{ at = '5s', restart = {} }, { at = '9s', heartbeat = { node = 'n1' } }]",
        10,
    );
    assert_eq!(count(&lines, "onShutdownRequest"), 1);
}

#[test]
fn the_node_client_retries_a_silent_node_for_as_long_as_its_policy_says() {
    let rest = "config.set = { 'yarn.client.nodemanager-connect.max-wait-ms' = 6000, 'yarn.client.nodemanager-connect.retry-interval-ms' = 2000 }
        actions = [{ at = '8s', silence = { node = 'n1' } }, { at = '9s', query_container = { container = '1.1.1' } }]";
    let (lines, _) =
        run("am = { unmanaged = true }, stages = [{ duration = '1m', hosts = ['n1'], strict = true }]", rest, 30);
    let failure = lines.iter().find(|line| line.label == "onGetContainerStatusError");
    assert_eq!(failure.map(|line| line.time), Some(15_000));
}

#[test]
fn a_master_that_does_not_unregister_has_failed() {
    let (_, summary) = run("am = { mistake = 'skips-unregister' }, stages = [{ duration = '1s' }]", "", 60);
    assert_eq!(summary.apps[0].state, "FAILED");
}

#[test]
fn spark_adds_overhead_and_gives_idle_executors_back() {
    let app = "framework = 'spark', executors = { memory = '2 GB', cores = 2, idle_timeout = '5s' }, \
               stages = [{ count = 8, duration = '5s' }, { duration = '30s' }]";
    let (lines, summary) = run(app, "", 120);
    assert!(lines.iter().any(|line| line.text.contains("2432 MB") && line.text.contains("3 GB")));
    assert!(lines.iter().any(|line| line.text.contains("idle")));
    assert_eq!(summary.apps[0].status, "SUCCEEDED");
}

#[test]
fn the_kinds_that_released_links_count_stay_as_they_are() {
    assert_eq!(FactKind::VARIANTS.iter().filter(|kind| kind.is_numbered()).count(), 82);
}

/// Each check as `label: figures`, with a mark on the one that fails.
fn checks(lines: &[Line], text: &str, stage: CheckStage, app: u32) -> Vec<String> {
    let mut world = World::new(plan(text));
    world.run(20_000, |_| {});
    let worded = |check: &AppCheck| {
        let mark = if check.passed { "" } else { " NO" };
        format!("{}: {}{mark}", check.condition.label(), Words::new(&world).figures(&check.condition))
    };
    let all = lines.iter().filter_map(|line| if let Fact::AppCheck(check) = &line.fact { Some(check) } else { None });
    all.filter(|check| check.stage == stage && check.app == AppId(app)).map(|check| worded(check)).collect()
}

#[test]
fn admission_tells_each_check_up_to_the_first_that_fails() {
    let text = "version = 1
        config.set = { 'yarn.scheduler.capacity.root.default.maximum-applications' = 1 }
        apps = [{ name = 'job', user = 'ann', count = 2 }]";
    let (lines, _) = told(text, 5);
    let passed = checks(&lines, text, CheckStage::Admission, 1);
    assert_eq!(
        passed[5..],
        [
            "applications per user: ann: 0 of 1",
            "parent is running: root: RUNNING",
            "ancestor counts it: root: RUNNING, has 0"
        ]
    );
    assert_eq!(
        checks(&lines, text, CheckStage::Admission, 2),
        [
            "cluster’s maximum-applications: 1 of 10000",
            "queue exists: root.default",
            "queue is a leaf: root.default",
            "queue is running: RUNNING",
            "maximum-applications: 1 of 1 NO"
        ]
    );
}

#[test]
fn a_fair_move_meets_the_limits_only_after_its_pre_validation_and_by_the_old_route_has_none() {
    let text = |route: &str| {
        format!(
            "version = 1
            config.set = {{ 'fair.root.a.weight' = 1, 'fair.root.b.maxResources' = '2048 mb, 8 vcores' }}
            nodes = [{{}}]
            apps = [{{ name = 'job', queue = 'a', stages = [{{ count = 2, duration = '1m' }}] }}]
            actions = [{{ at = '10s', move = {{ app = 'job', queue = 'b'{route} }} }}]"
        )
    };
    for (text, early) in [(text(""), 2), (text(", hadoop_2_6 = true"), 0)] {
        let (lines, _) = told(&text, 15);
        assert_eq!(checks(&lines, &text, CheckStage::MovePreValidation, 1).len(), early);
        assert_eq!(
            checks(&lines, &text, CheckStage::Move, 1).last().unwrap(),
            "maxResources: root.b: ‹0 MB, 0 vcores› + ‹3 GB, 3 vcores› of ‹2 GB, 8 vcores› NO"
        );
    }
}

#[test]
fn start_up_is_told_in_hadoops_order_and_remembers_the_order_that_released_links_count() {
    let (mut lines, _) = told("version = 1", 1);
    lines.retain(|line| matches!(line.fact, Fact::Service(_, ServiceState::Inited)));
    assert_eq!(lines[0].fact.service(), Some(Service::Store));
    assert_eq!(lines.iter().min_by_key(|line| line.reported).unwrap().fact.service(), Some(Service::Dispatcher));
}

//! `explain` and `run` on the cases in `tests/cases`, each of which once got a wrong or a slow answer.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const CLASS: &str = "yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler";
const SCHEDULERS: [&str; 3] = ["capacity.CapacityScheduler", "fair.FairScheduler", "fifo.FifoScheduler"];

fn case(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(path)
}

fn reported(name: &str) -> PathBuf {
    case(&format!("reported/{name}/scenario.toml"))
}

fn written(name: &str, text: &str) -> PathBuf {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("explain-{name}.toml"));
    std::fs::write(&file, text).unwrap();
    file
}

fn command(verb: &str, file: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
    command.arg(verb).arg(file).args(options);
    command
}

fn json(verb: &str, file: &Path, options: &[&str]) -> Value {
    let output = command(verb, file, options).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn under(scheduler: &str) -> String {
    format!("--set={CLASS}.{scheduler}")
}

fn text(value: &Value) -> &str {
    value["text"].as_str().unwrap()
}

fn fixes(why: &Value) -> &[Value] {
    why["fixes"].as_array().unwrap()
}

#[test]
fn a_run_goes_on_after_a_silent_node_is_given_up() {
    for scheduler in SCHEDULERS {
        let report = json("run", &reported("silent-node"), &[&under(scheduler)]);
        assert_eq!(report["stopped"], "ended", "{scheduler}");
        assert!(report["apps"].as_array().unwrap().iter().all(|app| app["status"] == "SUCCEEDED"), "{report}");
    }
    assert_eq!(json("run", &reported("silent-node"), &[])["time_ms"].as_u64().unwrap() / 1000, 13 * 60 + 58);
}

#[test]
fn a_job_that_borrows_a_label_is_told_of_those_nodes_and_offered_more_of_them() {
    let why = &json("explain", &reported("core-label-zero-of-zero"), &["--until=1m"])["apps"][0]["why"];
    let expected = "The nodes labelled CORE have 4256 MB free of 24 GB, and job’s next container needs 4512 MB";
    assert!(text(why).starts_with(expected), "{why}");
    assert!(fixes(why).iter().any(|fix| text(fix).contains("nodes of 12 GB, 4 vcores, labelled CORE")), "{why}");
}

#[test]
fn a_larger_maximum_is_offered_only_together_with_nodes_that_large() {
    let huge = "version = 1
        nodes = [{ count = 4, memory = '100 GB' }]
        apps = [{ stages = [{ count = 4, memory = '500 GB', duration = '1m' }] }]";
    for file in [reported("helps-turns-failure-into-hang"), written("huge", huge)] {
        for scheduler in SCHEDULERS {
            let why = &json("explain", &file, &["--until=3m", &under(scheduler)])["apps"][0]["why"];
            assert!(fixes(why).iter().all(|fix| fix["set"].is_null() && fix["complete"] == true), "{why}");
            assert!(text(&fixes(why)[0]).starts_with("Ask for "), "{why}");
            let names_both = |fix: &Value| {
                text(fix).contains("yarn.scheduler.maximum-allocation-mb=")
                    && text(fix).contains("yarn.nodemanager.resource.memory-mb")
            };
            assert!(fixes(why).iter().any(names_both), "{why}");
        }
    }
}

#[test]
fn a_fix_is_not_offered_if_a_later_stage_then_fails() {
    let scenario = "version = 1
        nodes = [{ memory = '16 GB' }]
        apps = [{ stages = [{ memory = '10 GB', duration = '5m' }, { memory = '40 GB', duration = '1m' }] }]";
    let why = &json("explain", &written("later-stage", scenario), &["--until=1m"])["apps"][0]["why"];
    assert!(!fixes(why).is_empty() && fixes(why).iter().all(|fix| text(fix).contains(", and ")), "{why}");
}

#[test]
fn a_fix_for_spark_names_the_heap_and_works_as_typed() {
    let file = reported("spark-fix-quotes-container-size");
    let typed = written("heap", &std::fs::read_to_string(&file).unwrap().replace("8 GB", "7448 MB"));
    for scheduler in SCHEDULERS {
        let why = &json("explain", &file, &["--until=3m", &under(scheduler)])["apps"][0]["why"];
        assert!(text(&fixes(why)[0]).starts_with("Ask for a heap of 7448 MB for job’s executors"), "{why}");
        assert_eq!(json("run", &typed, &[&under(scheduler)])["apps"][0]["status"], "SUCCEEDED");
    }
}

#[test]
fn the_one_change_that_cures_comes_first() {
    let file = reported("single-cure-missed-minimum-allocation");
    let why = &json("explain", &file, &["--until=3m", "--app=second"])["apps"][0]["why"];
    assert_eq!(fixes(why)[0]["set"], serde_json::json!({ "yarn.scheduler.minimum-allocation-mb": "1024" }));
    assert_eq!(fixes(why)[0]["complete"], true);
}

#[test]
fn unhealthy_nodes_are_called_so_and_mending_them_comes_first() {
    for scheduler in SCHEDULERS {
        let why = &json("explain", &reported("unhealthy-nodes-fix"), &[&under(scheduler)])["apps"][0]["why"];
        assert!(why["reason"] == "no-nodes" && text(why).ends_with("3 nodes are unhealthy."), "{why}");
        assert!(text(&fixes(why)[0]).starts_with("Mend the unhealthy nodes n1, n2 and n3"), "{why}");
    }
}

#[test]
fn copies_arrive_in_order_when_the_first_meets_another_submission() {
    let scenario = "version = 1
        nodes = [{}]
        apps = [{ name = 'there', count = 3 }]
        actions = [{ after_calls = 1, submit = { name = 'copy', count = 10 } }]";
    let report = json("run", &written("copies", scenario), &["--until=1s"]);
    let names = report["apps"].as_array().unwrap().iter().map(|app| app["name"].as_str().unwrap());
    let numbers: Vec<u32> = names.filter_map(|name| name.strip_prefix("copy-")?.parse().ok()).collect();
    assert_eq!(numbers, Vec::from_iter(1..=10));
}

#[test]
fn ten_thousand_that_wait_for_one_cause_are_told_once_and_before_any_fix_is_sought() {
    let mut explain = command("explain", &case("load/waiting-10000.toml"), &["--until=2m"]);
    let mut process = explain.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let reasons: Vec<_> = lines.take_while(|line| !line.starts_with("Looking for fixes for 1 cause")).collect();
    let is_still_searching = process.try_wait().unwrap().is_none();
    process.kill().unwrap();
    process.wait().unwrap();
    assert!(is_still_searching, "{reasons:?}");
    assert_eq!(reasons[0], "At 2m: 9984 of 10000 applications waiting or refused.");
    assert_eq!(reasons.iter().filter(|line| line.starts_with("  Why ")).count(), 1);
    assert!(reasons.concat().contains("9975 more"), "{reasons:?}");
}

#[test]
fn each_application_of_one_cause_gets_the_fixes_that_work_for_it() {
    let scenario = "version = 1
        nodes = [{ count = 2 }]
        apps = [{ count = 5, stages = [{ duration = 'forever' }] }]";
    let file = written("alike", scenario);
    let report = json("explain", &file, &["--until=1m"]);
    for (index, same_as) in [(2, Value::Null), (3, "app-3".into()), (4, "app-3".into())] {
        let why = &report["apps"][index]["why"];
        assert_eq!(why["same_as"], same_as);
        let (key, value) = fixes(why)[0]["set"].as_object().unwrap().iter().next().unwrap();
        let fixed = json("run", &file, &["--until=1m", &format!("--set={key}={}", value.as_str().unwrap())]);
        assert_eq!(fixed["apps"][index]["running"], 1, "{why}");
    }
}

#[test]
fn one_node_runs_a_hundred_thousand_containers() {
    let report = json("run", &case("load/fifo-1mb-100k.toml"), &[]);
    assert_eq!((&report["containers"], &report["apps"][0]["status"]), (&100_001.into(), &"SUCCEEDED".into()));
}

//! Spark, MapReduce and NodeManagers behave as their own source says.

use serde_json::{Value, json};

use super::*;

/// The first application, at a moment and with some paths set.
fn app_at(verb: &str, file: &str, until: &str, set: &[&str]) -> Value {
    let options: Vec<_> = set.iter().flat_map(|path| ["--set", path]).collect();
    report(&[&[verb, file, "--until", until], &options[..]].concat())["apps"][0].take()
}

fn reported(name: &str) -> String {
    case(&format!("reported/{name}/scenario.toml"))
}

fn seconds_to_end(file: &str, set: &[&str]) -> u64 {
    app_at("run", file, "7d", set)["ended_ms"].as_u64().unwrap() / 1000
}

fn fixes(app: &Value) -> Value {
    each(&app["why"]["fixes"], "text")
}

#[test]
fn spark_gets_the_executors_that_were_reported() {
    let client = ["apps.job.deploy_mode=client", "apps.job.am.memory="];
    assert_eq!(
        app_at("run", &reported("spark-client-mode-master"), "3m", &client)["executors"],
        json!({ "running": 1, "wanted": 2 })
    );
    // Two fit on each of ten nodes, and the driver takes the place of one.
    let overhead =
        app_at("explain", &reported("spark-overhead-not-settable"), "3m", &["apps.job.executors.overhead=2g"]);
    assert_eq!(json!([overhead["executors"]["running"], overhead["why"]["reason"]]), json!([19, "no-node-fits"]));
    assert_has(&fixes(&overhead), "gets 29 of 29 executors instead of 19");

    let misplaced = reported("spark-executors-no-gpu");
    assert_has(&json!(String::from_utf8_lossy(&command(&["run", &misplaced]).stderr)), "apps[0].stages[0].resources");
    let gpus = ["apps.job.stages.resources=", r#"apps.job.executors.resources={ "yarn.io/gpu" = 1 }"#];
    assert_eq!(app_at("run", &misplaced, "3m", &gpus)["executors"], json!({ "running": 3, "wanted": 6 }));
}

#[test]
fn spark_ramps_on_its_own_timer_checks_its_size_first_and_starts_over_with_a_new_driver() {
    for heartbeat in ["apps.app.am.heartbeat=1s", "apps.app.am.heartbeat=3s"] {
        assert_eq!(
            app_at("run", &case("formats/spark-heartbeat.toml"), "7500ms", &[heartbeat])["executors"]["wanted"],
            63
        );
    }
    assert_eq!(app_at("run", &case("formats/spark-too-large.toml"), "1m", &[])["state"], "REFUSED");
    let crash = case("formats/spark-crash.toml");
    assert_eq!(
        [seconds_to_end(&crash, &[]) / 60, seconds_to_end(&crash, &["apps.app.deploy_mode=client"]) / 60],
        [3, 1]
    );
}

#[test]
fn an_oversized_reduce_kills_the_job_before_any_map() {
    let run = report(&["run", &reported("mapreduce-oversize-reduce-state")]);
    assert_eq!(json!([run["apps"][0]["status"], run["containers"]]), json!(["KILLED", 1]));
}

/// How many reduces the master has asked for in each call that changes that, by the second.
fn asks_for_reduces(file: &str, set: &str) -> Vec<(u64, u64)> {
    let calls = written("calls.jsonl", "");
    report(&["run", file, "--set", set, "--calls", &calls]);
    let (mut now, mut asks) = (0, Vec::new());
    for call in std::fs::read_to_string(calls).unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        now += call["ms"].as_u64().unwrap_or(0);
        let of_reduces = call["ask"].as_array().into_iter().flatten().filter(|ask| ask["priority"] == 10);
        asks.extend(of_reduces.map(|ask| (now / 1000, ask["count"].as_u64().unwrap())).filter(|&(_, count)| count > 0));
    }
    asks
}

#[test]
fn reduces_start_with_the_slow_start_and_ramp_up_with_the_maps() {
    let file = case("formats/mr-slowstart.toml");
    let [never, early, last] =
        ["", "0.05", "1"].map(|part| asks_for_reduces(&file, &format!("apps.app.slow_start={part}")));
    assert_eq!(last, never);
    assert!(never[0].0 > 200 && never[0].1 == 10, "{never:?}");
    // Of 30 GB, reduces get the part that the maps have completed: four, when the first 30 of 200 maps are done.
    assert!((30..45).contains(&early[0].0) && early[0].1 == 4, "{early:?}");
    // They only hold their room until the last map is done.
    assert!(seconds_to_end(&file, &["apps.app.slow_start=0.05"]) > seconds_to_end(&file, &[]) + 20);
    let held_up = app_at("explain", &file, "150s", &["apps.app.slow_start=0.05"]);
    assert_has(&fixes(&held_up), "slowstart.completedmaps=1");
}

#[test]
fn reduces_make_way_for_maps_that_have_no_other_room() {
    let text = "version = 1
        nodes = [{ memory = '6 GB' }, { memory = '4 GB' }]
        actions = [{ at = '25s', remove_node = { node = 'n2' } }]
        [[apps]]
        framework = 'mapreduce'
        slow_start = 0.0
        am.unmanaged = true
        stages = [{ count = 1, memory = '4 GB', duration = '1m', hosts = ['n2'], strict = false }, { count = 6, duration = '5s' }]";
    let (file, log) = (written("job.toml", text), written("events.log", ""));
    assert_eq!(report(&["run", &file, "--log", &log])["apps"][0]["status"], "SUCCEEDED");
    // A map of 4 GB takes four reduces of 1 GB.
    assert_eq!(std::fs::read_to_string(log).unwrap().matches("stops the reduce").count(), 4);
}

#[test]
fn a_node_heartbeats_as_soon_as_a_container_ends_if_the_scenario_says_so() {
    let text = text_of("formats/out-of-band.toml");
    let prompt = written("prompt.toml", &text.replace("version = 1", "version = 1\nout_of_band_heartbeats = true"));
    // Five tasks of 2s in turn: one for each heartbeat of 10s, or else each as soon as the master has fetched it.
    let [before, after] = [case("formats/out-of-band.toml"), prompt].map(|file| seconds_to_end(&file, &[]));
    assert!(before > 50 && after < 26, "{before} and {after}");
    assert_eq!(report(&["import", &case("operator/yarn-site.xml")])["scenario"]["out_of_band_heartbeats"], true);
}

#[test]
fn a_container_over_its_virtual_memory_is_killed_until_the_ratio_is_raised() {
    let (file, uses) = (reported("memory-kill-not-expressible"), r#"{ physical = "264 MB", virtual = "2.8 GB" }"#);
    for part in ["stages", "am"] {
        let uses = format!("apps.job.{part}.uses={uses}");
        let app = app_at("explain", &file, "1h", &[&uses]);
        assert_eq!(json!([app["status"], app["why"]["reason"]]), json!(["FAILED", "over-memory-limit"]));
        assert_has(
            &app["why"]["text"],
            "2868 MB of 2150 MB virtual memory, so its NodeManager kills it with exit code -103",
        );
        assert_eq!(app["why"]["fixes"][0]["set"], json!({ "yarn.nodemanager.vmem-pmem-ratio": "3" }));
        for cure in ["yarn.nodemanager.vmem-pmem-ratio=6", "yarn.nodemanager.vmem-check-enabled=false"] {
            assert_eq!(app_at("run", &file, "1h", &[&uses, cure])["status"], "SUCCEEDED");
        }
    }
    // The master, and a task's four attempts.
    assert_eq!(report(&["run", &file, "--set", &format!("apps.job.stages.uses={uses}")])["containers"], 5);
    // The first check spares a process that is under twice its limit, so a task that ends before the second survives.
    let brief = |uses| app_at("run", &file, "1h", &["apps.job.stages.duration=2900ms", uses])["status"].take();
    assert_eq!(
        [brief("apps.job.stages.uses.physical=2g"), brief("apps.job.stages.uses.physical=3g")],
        ["SUCCEEDED", "FAILED"]
    );
}

#[test]
fn an_executor_over_its_physical_memory_is_offered_more_overhead() {
    let app = app_at("explain", &case("formats/spark-crash.toml"), "99s", &["apps.app.executors.uses.physical=2200"]);
    assert_has(&app["why"]["text"], "2200 MB of 2 GB physical memory, so its NodeManager kills it with exit code -104");
    assert_has(&fixes(&app), "--conf spark.executor.memoryOverhead=1536m");
}

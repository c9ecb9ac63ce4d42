//! Each kind of pasted text gives its values.

use serde_json::{Value, json};

use super::*;

fn files(name: &str) -> Vec<String> {
    let entries = std::fs::read_dir(case(&format!("pasted/{name}"))).unwrap();
    entries.map(|entry| entry.unwrap().path().display().to_string()).collect()
}

fn import(name: &str) -> Value {
    report(&[&["import"], &Vec::from_iter(files(name).iter().map(String::as_str))[..]].concat())
}

fn scenario_file(name: &str) -> String {
    written("imported.json", &import(name)["scenario"].to_string())
}

/// The count, memory and vcores of the one group of nodes.
fn nodes(name: &str) -> Value {
    let groups = &import(name)["scenario"]["nodes"];
    assert!(groups[1].is_null(), "{groups}");
    json!([groups[0]["count"], groups[0]["memory"], groups[0]["vcores"]])
}

/// What the ResourceManager is started with, and all later calls of the first seconds.
fn calls(name: &str) -> Vec<Value> {
    let file = written("calls.jsonl", "");
    report(&["run", &scenario_file(name), "--until", "20s", "--calls", &file]);
    std::fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// `C.` stands for Capacity's prefix, and `S.` for that of all schedulers.
#[track_caller]
fn assert_keys(name: &str, expected: &[(&str, &str)]) {
    let start = calls(name).remove(0);
    for (key, value) in expected {
        let key = key.replace("C.", "yarn.scheduler.capacity.").replace("S.", "yarn.scheduler.");
        let found = ["yarn-site", "capacity-scheduler"].iter().find_map(|file| start[file][&key].as_str());
        assert_eq!(found, Some(*value), "{key} of {name}");
    }
}

#[test]
fn settings_give_nodes_limits_and_queues() {
    assert_eq!(nodes("dataproc-3"), json!([4, "28288 MB", 8]));
    assert_keys("dataproc-3", &[("S.maximum-allocation-mb", "28288")]);
    assert_eq!(nodes("dataproc"), json!([4, "12624 MB", 4]));
    let limits = [("S.minimum-allocation-mb", "1"), ("S.maximum-allocation-mb", "12624")];
    assert_keys(
        "dataproc",
        &[&limits[..], &[("C.root.default.capacity", "95"), ("C.root.adhoc.capacity", "5")]].concat(),
    );
    assert_eq!(nodes("docker-env"), json!([4, "16 GB", 8]));
    assert_keys(
        "docker-env",
        &[("C.root.default.maximum-allocation-mb", "8192"), ("C.root.default.maximum-allocation-vcores", "4")],
    );
    assert_eq!(nodes("key-value")[1], "56 GB");
    assert_keys("key-value", &[("S.minimum-allocation-mb", "512"), ("S.maximum-allocation-mb", "65536")]);
    assert_eq!(nodes("xml-fragment")[2], 4);
    assert_eq!(nodes("yaml"), json!([4, "8 GB", 8]));
    let calculator = ("C.resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    assert_keys("yaml", &[("C.root.default.capacity", "70"), ("C.root.etl.capacity", "30"), calculator]);
    assert_keys("yaml", &[("C.maximum-am-resource-percent", "0.1"), ("S.maximum-allocation-vcores", "4")]);
}

#[test]
fn jobs_ask_for_what_their_framework_would() {
    let expected = [
        ("dataproc", "executors of 6312 MB each, overhead included, and a master of 1 GB"),
        ("spark-defaults", "2 executors of 20275 MB each, overhead included, and a master of 896 MB"),
        ("spark-submit", "3 executors of 8 GB each, overhead included, and a master of 1408 MB"),
    ];
    expected.iter().for_each(|(name, note)| assert_has(&import(name)["notes"], note));
    let job = &import("spark-submit")["scenario"]["apps"][0];
    assert_eq!(json!([job["queue"], job["am"]["max_attempts"], job["executors"]["cores"]]), json!(["ml", 1, 1]));
    assert_eq!(
        report(&["run", &scenario_file("spark-defaults")])["apps"][0]["executors"],
        json!({ "running": 2, "wanted": 2 })
    );
    for name in ["docker-env", "mapred-site"] {
        assert_eq!(each(&import(name)["scenario"]["apps"][0]["stages"], "memory"), json!(["4 GB", "8 GB"]));
    }
    assert_eq!(report(&["run", &scenario_file("mapred-site")])["apps"][0]["status"], "KILLED");
}

#[test]
fn printouts_give_nodes_applications_and_queues() {
    assert_eq!(import("node-list")["scenario"]["nodes"][0]["names"], json!(["w1", "w3"]));
    assert_eq!(nodes("node-list")[0], 2);
    let apps = &import("application-list")["scenario"]["apps"];
    assert_eq!(
        [each(apps, "name"), each(apps, "user")],
        [json!(["PySparkShell", "daily load"]), json!(["ann", "ben"])]
    );
    assert_has(&apps[1]["id"], "application_");
    assert_eq!(nodes("yarn-top"), json!([4, "25 GB", 15]));
    let apps = &import("yarn-top")["scenario"]["apps"];
    assert_eq!(
        [each(apps, "queue"), each(&each(apps, "am"), "memory")],
        [json!(["sql", "sql"]), json!(["1.5 GB", "1.5 GB"])]
    );
    assert_keys("queue-status", &[("C.root.lab.capacity", "80"), ("C.root.others.capacity", "20")]);
    assert_keys("mapred-queue-list", &[("C.root.batch.maximum-capacity", "70"), ("C.root.people.capacity", "30")]);
}

#[test]
fn diagnostics_give_the_reason_and_its_arithmetic() {
    let why = |name| {
        report(&["explain", &scenario_file(name), "--no-fixes"])["apps"].as_array().unwrap().last().unwrap()["why"]
            .clone()
    };
    assert_eq!(why("diagnostics-3")["reason"], "no-nodes");
    let limit = why("diagnostics");
    assert_eq!(limit["reason"], "am-limit");
    ["CORE", "12 GB", "6784 MB"].iter().for_each(|part| assert_has(&limit["text"], part));
}

#[test]
fn pieces_of_a_log_give_what_they_tell() {
    let app = &import("application-summary")["scenario"]["apps"][0];
    assert_eq!(json!([app["name"], app["user"], app["queue"]]), json!(["search", "ann", "default"]));
    assert_eq!(app["recorded"], json!({ "run_time": "20.979s", "memory_seconds": 120_884, "vcore_seconds": 87 }));

    let scenario = &import("rm-log")["scenario"];
    assert_eq!(nodes("rm-log"), json!([8, "60800 MB", 17]));
    assert_eq!(json!([scenario["nodes"][0]["names"][0], scenario["clock"]]), json!(["w6", "10:00:01"]));
    assert_keys("rm-log", &[("C.root.fast.capacity", "60"), ("C.root.slow.capacity", "40")]);
    assert_eq!(
        json!([scenario["apps"][0]["queue"], scenario["apps"][0]["stages"][0]["memory"]]),
        json!(["fast", "11 GB"])
    );
    assert_eq!(report(&["run", &scenario_file("rm-log")])["apps"][0]["queue"], "root.slow");
}

#[test]
fn each_paste_settles_a_line_of_the_checklist_and_loses_nothing() {
    let (mut scenario, mut seen) = (None::<String>, Vec::new());
    let pastes = [
        "operator/spark-submit.txt",
        "operator/fair-scheduler.xml",
        "operator/yarn-site.xml",
        "pasted/node-list/input.txt",
    ];
    for paste in pastes.map(case) {
        let report = report(&[&["import", &paste], &Vec::from_iter(scenario.as_deref())[..]].concat());
        assert!(!report["notes"].to_string().contains("eplaced"), "{}", report["notes"]);
        for item in report["checklist"].as_array().unwrap() {
            assert_eq!(item["command"].is_null(), item["certainty"] == "known");
        }
        seen.push(each(&report["checklist"], "certainty"));
        scenario = Some(written("so-far.json", &report["scenario"].to_string()));
    }
    let expected = json!([
        ["guessed", "guessed", "guessed", "guessed", "in-part"],
        ["known", "guessed", "guessed", "guessed", "in-part", "guessed"],
        ["known", "known", "guessed", "known", "in-part", "guessed"],
        ["known", "known", "known", "known", "in-part", "guessed"],
    ]);
    assert_eq!(json!(seen), expected);
}

#[test]
fn a_recorded_success_keeps_its_name_id_and_time_and_does_not_fail_for_want_of_groups() {
    let pools = "<allocations><queue name='root'><aclSubmitApps> </aclSubmitApps>
        <queue name='etl'><aclSubmitApps> loaders</aclSubmitApps></queue>
        <queue name='users' type='parent'><aclSubmitApps> staff</aclSubmitApps></queue></queue></allocations>";
    let app = |number: u64, user: &str, queue: &str| {
        json!({ "id": format!("application_1_000{number}"), "name": "daily", "user": user, "queue": queue, "state": "FINISHED",
                "startedTime": 1_766_000_000_000 + number * 7_200_000, "elapsedTime": 9000, "memorySeconds": 9216, "vcoreSeconds": 9 })
    };
    let reply = json!({ "apps": { "app": [app(1, "ann", "root.etl"), app(2, "bob", "root.users.bob")] } });
    let scenario = imported(&[&written("fair-scheduler.xml", pools), &written("apps.json", &reply.to_string())]);
    let apps = &report(&["run", &scenario])["apps"];
    assert_eq!(each(apps, "status"), json!(["SUCCEEDED", "SUCCEEDED"]));
    assert_eq!(each(apps, "queue"), json!(["root.etl", "root.users.bob"]));
    assert_eq!(
        [each(apps, "name"), each(apps, "submitted_ms")],
        [json!(["daily", "daily (2)"]), json!([0, 7_200_000])]
    );
    let second = report(&["explain", &scenario, "--app", "application_1_0002", "--until", "2h"]);
    assert_eq!(json!([second["apps"][0]["name"], second["time_of_day"]]), json!(["daily (2)", "23:33:20"]));
}

#[test]
fn an_error_alone_gives_the_same_failure_with_its_sizes() {
    let (too_large, over_limit) = ("over-max-allocation", "over-memory-limit");
    let errors = [
        (
            "Required executor memory (65536 MB), offHeap memory (0) MB, overhead (6553 MB), and PySpark memory (0 MB) is\n above the max threshold (65536 MB) of this cluster!",
            too_large,
            "72089 MB with its overhead",
        ),
        (
            "IllegalArgumentException: Required AM memory (9216+921 MB) is above the max threshold (8192 MB) of this cluster!",
            too_large,
            "10137 MB",
        ),
        (
            "REDUCE capability required is more than the supported max container capability in the cluster. Killing the Job. reduceResourceRequest: <memory:8192, vCores:1> maxContainerCapability:<memory:4096, vCores:4>",
            too_large,
            "each reduce needs 8 GB",
        ),
        (
            "Invalid resource request, requested memory < 0, or requested memory > max configured, requestedMemory=1536, maxMemory=1024",
            too_large,
            "1.5 GB",
        ),
        (
            "Invalid resource request! Cannot allocate containers as requested resource is greater than maximum allowed allocation. Requested resource type=[memory-mb], Requested resource=<memory:6144, vCores:1>, maximum allowed allocation=<memory:5120, vCores:4>, please note that maximum allowed allocation is calculated by scheduler based on maximum resource of registered NodeManagers, which might be less than configured maximum allocation=<memory:8192, vCores:4>",
            too_large,
            "the largest node (5 GB",
        ),
        (
            "AM Container for appattempt_1_0001_000002 exited with exitCode: -103. Container [pid=7,containerID=container_1_0001_02_000001] is running 731B beyond the 'VIRTUAL' memory limit. Current usage: 264 MB of 1 GB physical memory used; 2.8 GB of 2.1 GB virtual memory used. Killing container.",
            over_limit,
            "its master uses 2868 MB of 2150 MB virtual",
        ),
        (
            "ExecutorLostFailure Reason: Container killed by YARN for exceeding physical memory limits. 5.5 GiB of 5.5 GiB physical memory used.",
            over_limit,
            "5633 MB of 5.5 GB physical",
        ),
    ];
    for (error, reason, arithmetic) in errors {
        let why = &report(&["explain", &imported(&[&written("error.txt", error)])])["apps"][0]["why"];
        assert_eq!(why["reason"], reason, "{error}");
        assert_has(&why["text"], arithmetic);
        assert_eq!(why["fixes"][0]["complete"], true, "{error}");
    }
}

#[test]
fn her_fair_files_load_again_over_what_they_were_converted_to() {
    let [pools, site, job] =
        ["fair-scheduler.xml", "yarn-site.xml", "spark-submit.txt"].map(|it| case(&format!("operator/{it}")));
    let converted = report(&["convert", &pools, &site, &job, "--no-fixes", "--seeds", "1"]);
    let capacity = converted["files"].as_array().unwrap().iter().find(|file| file["name"] == "capacity.toml").unwrap();
    let again = imported(&[&written("capacity.toml", capacity["text"].as_str().unwrap()), &pools, &site]);
    assert_eq!(report(&["check", &again])["scheduler"], "fair");
}

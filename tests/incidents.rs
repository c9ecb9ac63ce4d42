//! `explain` on the scenarios in `incidents/`. `incidents.json` has what Hadoop 3.5.0 does with each.

use std::process::{Command, Output};

use serde_json::{Map, Value};

fn command(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments).output().unwrap()
}

fn incidents() -> Map<String, Value> {
    serde_json::from_str(include_str!("incidents.json")).unwrap()
}

/// The applications that the command reports, by name.
fn apps(verb: &[&str], name: &str, set: &Value) -> Map<String, Value> {
    let (file, until) = (format!("incidents/{name}.toml"), incidents()[name]["until"].clone());
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let keys = set.as_object().into_iter().flatten().map(|(key, value)| format!("--set={key}={}", plain(value)));
    let keys: Vec<_> = keys.collect();
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    let output = command(&[verb, &[&file, "--json", "--until", until.as_str().unwrap()], &keys].concat());
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["apps"].as_array().unwrap().iter().map(|app| (plain(&app["name"]), app.clone())).collect()
}

fn assert_agrees(name: &str, found: &Map<String, Value>, expected: &Value) {
    for (app, expected) in expected.as_object().unwrap() {
        let (found, place) = (&found[app], format!("{name}, {app}"));
        assert_eq!(found["state"], expected["state"].as_str().unwrap_or("REFUSED"), "{place}");
        for field in ["running", "waiting", "queue"].into_iter().filter(|field| !expected[field].is_null()) {
            assert_eq!(found[field], expected[field], "{place}: {field}");
        }
        match expected["reasons"].as_array() {
            Some(reasons) => assert!(reasons.contains(&found["why"]["reason"]), "{place}: {}", found["why"]),
            None => assert!(found["why"].is_null(), "{place}: {}", found["why"]),
        }
    }
}

fn helps(before: &Value, after: &Value) -> bool {
    let rank = |app: &Value| (app["status"] == "SUCCEEDED", app["state"] == "RUNNING", app["running"].as_u64());
    rank(after) > rank(before)
}

#[test]
fn states_and_reasons_are_hadoops_and_fixes_work() {
    for (name, expected) in &incidents() {
        let found = apps(&["explain"], name, &Value::Null);
        assert_agrees(name, &found, &expected["apps"]);
        let known = &expected["fix"];
        if !known.is_null() {
            assert_agrees(name, &apps(&["explain", "--no-fixes"], name, &known["set"]), &known["apps"]);
        }
        for (app, before) in found.iter().filter(|(_, app)| !app["why"].is_null()) {
            let fixes = before["why"]["fixes"].as_array().unwrap();
            let sets: Vec<_> = fixes.iter().filter_map(|fix| fix.get("set")).collect();
            let is_fairs_limit = name.starts_with("fair-") && before["why"]["reason"] != "cluster-full";
            let can_be_fixed = is_fairs_limit || helps(before, &known["apps"][app]);
            assert!(!can_be_fixed || !sets.is_empty(), "{name}, {app}: no setting is offered");
            assert_eq!(sets.is_empty(), before["why"]["conclusion"].is_string(), "{name}, {app}");
            for set in sets {
                assert!(helps(before, &apps(&["run"], name, set)[app]), "{name}, {app}: {set} does not help");
            }
        }
    }
}

#[test]
fn surprises_are_explained() {
    let cases = [
        ("fair-app-lands-in-user-queue", "stream", "placed", "a placement rule put it in root.users.alice"),
        ("fair-idle-siblings-dilute-share", "urgent", "share", "fair share is 80 GB"),
        ("fair-idle-siblings-dilute-share", "batch", "preempted", "lost 25 containers"),
        ("move-refused-queue-at-max-applications", "job", "refusal", "at its limit of 1 application"),
        ("move-to-ambiguous-queue-name", "by-name", "refusal", "root.dev.batch or root.ops.batch"),
        ("queue-acl-open-through-root", "outsider", "acl", "by root’s acl_submit_applications"),
        ("rounding-leaves-task-out", "job", "rounded", "asks for 1568 MB and gets 1664 MB"),
        ("tiny-queue-preempted-when-idle", "query", "share", "0 vcores"),
        ("vcores-request-ignored", "job", "vcores-ignored", "asks for 16 vcores and is booked with 1"),
    ];
    for (name, app, topic, words) in cases {
        let notes = &apps(&["explain", "--no-fixes"], name, &Value::Null)[app]["notes"];
        let says = |note: &Value| note["topic"] == topic && note["text"].as_str().unwrap().contains(words);
        assert!(notes.as_array().is_some_and(|notes| notes.iter().any(says)), "{name}: {notes}");
    }
}

#[test]
fn one_application_gets_its_nodes_verdicts_and_an_unknown_one_is_refused() {
    let file = "incidents/anti-affinity-too-few-nodes.toml";
    let text = String::from_utf8(command(&["explain", file, "--app", "service"]).stdout).unwrap();
    assert!(text.contains("n3: ") && text.contains("Add 2 nodes") && text.contains("No setting helps"), "{text}");
    let refused = command(&["explain", file, "--app", "nobody"]);
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("no application `nobody`; there are service"));
}

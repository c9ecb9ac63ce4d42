//! What is refused or warned of, and in which words.

use super::global;
use crate::config::{AllocationFile, Origin, Problems, Properties, Settings};

/// Reads `key=value` lines, each key without the scheduler's prefix.
fn read(lines: &[&str]) -> Result<Settings, Problems> {
    let mut properties = Properties::default();
    for (number, line) in (1..).zip(lines) {
        let (key, value) = line.split_once('=').unwrap();
        properties.set(&global(key), value, Origin::new("cs").at_line(number));
    }
    Settings::read(&properties, &AllocationFile::default())
}

fn lines_of(problems: Problems) -> Vec<String> {
    problems.to_string().lines().map(|line| line.replace(&global(""), "")).collect()
}

fn refusals(lines: &[&str]) -> Vec<String> {
    lines_of(read(lines).unwrap_err())
}

#[test]
fn every_fault_in_labels_is_reported_at_once() {
    let found = refusals(&[
        "root.queues=a,b",
        "root.a.capacity=50",
        "root.b.capacity=50",
        "root.a.accessible-node-labels=gpu",
        "root.a.accessible-node-labels.gpu.capacity=60",
        "root.a.default-node-label-expression=ssd",
        "root.b.accessible-node-labels= ",
        "root.b.queues=c",
        "root.b.c.capacity=100",
        "root.b.c.accessible-node-labels=gpu",
    ]);
    let expected = [
        "cs:6: root.a.default-node-label-expression: the default label of root.a is `ssd`, which is not in its accessible-node-labels",
        "cs:10: root.b.c.accessible-node-labels: its parent, root.b, may not use `gpu`",
        "cs:1: root.queues: the capacities of root's children for the label `gpu` add up to 60%, not 100%: a 60% + b 0%",
    ];
    assert_eq!(found, expected);
}

#[test]
fn siblings_may_mix_kinds_of_capacity_only_without_the_legacy_mode() {
    let mixed = ["root.queues=a,b", "root.a.capacity=3w", "root.b.capacity=50", "legacy-queue-mode.enabled=false"];
    assert_eq!(read(&mixed).unwrap().warnings, []);
    let expected = "cs:1: root.queues: root's children mix percentages, weights or absolute resources (a 3w, b 50); \
        use one kind, or set legacy-queue-mode.enabled to false";
    assert_eq!(refusals(&mixed[..3]), [expected]);
}

#[test]
fn absolute_resources_must_fit_their_maximum_and_their_parent() {
    let found = refusals(&[
        "root.queues=a",
        "root.a.capacity=[memory=4Gi,vcores=4]",
        "root.a.queues=b",
        "root.a.b.capacity=[memory=8192,vcores=4]",
        "root.a.b.maximum-capacity=[memory=6144,vcores=4]",
    ]);
    let expected = [
        "cs:4: root.a.b.capacity: root.a.b is guaranteed 8 GB, 4 vcores, more than its maximum of 6 GB, 4 vcores",
        "cs:3: root.a.queues: root.a's children are guaranteed 8 GB, 4 vcores, more than its own 4 GB, 4 vcores",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_fault_in_a_template_is_a_warning_at_its_own_line() {
    let settings = read(&[
        "root.auto-queue-creation-v2.enabled=true",
        "root.auto-queue-creation-v2.template.capacity=2w",
        "root.*.auto-queue-creation-v2.leaf-template.user-limit-factor=many",
    ]);
    let expected = "cs:3: root.*.auto-queue-creation-v2.leaf-template.user-limit-factor: \
        no queue can be created under root.*: `many` is not a number";
    assert_eq!(lines_of(Problems(settings.unwrap().warnings)), [expected]);
}

/// The refusal of a file with one queue, and this setting on line 3.
fn refusal(key: &str, value: &str) -> String {
    let settings = [("root.queues", "default"), ("root.default.capacity", "100"), (key, value)];
    let lines = settings.map(|(key, value)| format!("<property name='{}' value='{value}'/>", global(key)));
    let json = "<property name='yarn.scheduler.capacity.mapping-rule-format' value='json'/>";
    let format = if key == "mapping-rule-json" { json } else { "" };
    let mut properties = Properties::default();
    properties.read_xml("cs.xml", &format!("<configuration>{}{format}</configuration>", lines.join("\n"))).unwrap();
    let problems = Settings::read(&properties, &AllocationFile::default()).unwrap_err().to_string();
    problems.strip_prefix(&format!("cs.xml:3: {}: ", global(key))).expect(&problems).into()
}

#[test]
fn bad_admission_settings_are_refused_with_place_and_cause() {
    let custom = r#"{"rules": [{"type": "user", "matches": "*", "policy": "custom"}]}"#;
    let cases = [
        ("queue-mappings", "x:bob:default", "`x:bob:default` is not `u:USER:QUEUE` or `g:GROUP:QUEUE`"),
        ("queue-mappings", "u:bob:root", "rule 1 places in `root`, but root is not a leaf"),
        (
            "queue-mappings",
            "g:a:default.%user",
            "rule 1 places in `default.%user`, but root.default has no child queues",
        ),
        ("mapping-rule-json", custom, "rule 1 needs a `customPlacement`"),
        ("mapping-rule-json", r#"{"rules": [{}]}"#, "missing field `type` at line 1 column 13 of the value"),
        ("root.default.acl_application_max_priority", "[user=a]", "in `[user=a]`, max_priority is missing"),
        ("root.max-parallel-apps", "2 ", "`2 ` is not a whole number (spaces count here)"),
    ];
    for (key, value, cause) in cases {
        assert_eq!(refusal(key, value), cause);
    }
}

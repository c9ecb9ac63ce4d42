//! A scenario file of each release runs as it did there. `tests/browser/work.test.mjs` opens their links and storage.

use std::process::Command;

use serde_json::Value;

/// Later releases may add members, and may reword any text.
fn assert_keeps(released: &Value, now: &Value, path: &str) {
    match released {
        Value::Object(members) => {
            let worded = ["text", "diagnostics", "expected", "found"];
            for (name, value) in members.iter().filter(|(name, _)| !worded.contains(&name.as_str())) {
                assert_keeps(value, &now[name], &format!("{path}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(Some(items.len()), now.as_array().map(Vec::len), "{path}");
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| assert_keeps(item, &now[index], &format!("{path}[{index}]")));
        }
        scalar => assert_eq!(scalar, now, "{path}"),
    }
}

#[test]
fn a_scenario_with_every_released_field_runs_as_it_did() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
    let output = command.args(["run", "tests/released/244cdbb/scenario.toml", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut released: Value = serde_json::from_str(include_str!("released/244cdbb/scenario.run.json")).unwrap();
    // A corrected result: Spark's driver crashes with its master, so the job runs its finished wave of 9 s again.
    released["apps"][3]["ended_ms"] = (released["apps"][3]["ended_ms"].as_u64().unwrap() + 9000).into();
    assert_keeps(&released, &serde_json::from_slice(&output.stdout).unwrap(), "");
}

//! Hadoop's own words, as a user of the command gets them. The oracle checks their formats.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const CAPACITY: &str = "tests/words/capacity.toml";

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("hadoop-words-{name}"))
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
    command.args(arguments);
    command
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_runs_log_has_the_lines_that_the_oracle_checks_call_by_call() {
    for scenario in [CAPACITY, "tests/words/fair.toml", "examples/fifo.toml", "examples/restart.toml"] {
        let (calls, log) = (scratch("calls.jsonl"), scratch("rm.log"));
        let told = stdout(command(&["run", scenario, "--calls"]).arg(&calls).arg("--hadoop-log").arg(&log));
        assert_eq!(told, stdout(&mut command(&["run", scenario])), "the log has changed the run");
        let answers = stdout(command(&["rm", "--words"]).stdin(std::fs::File::open(calls).unwrap()));
        let lines_of = |answer| serde_json::from_str::<Value>(answer).unwrap()["log"].as_array().unwrap().clone();
        let lines: Vec<_> =
            answers.lines().flat_map(lines_of).map(|it| it.as_str().unwrap().to_owned() + "\n").collect();
        assert!(lines.len() > 100, "{scenario}");
        assert_eq!(std::fs::read_to_string(log).unwrap(), lines.concat(), "{scenario}");
    }
}

#[test]
fn a_log_that_cannot_be_written_is_refused() {
    let output = command(&["run", CAPACITY, "--hadoop-log"]).arg(scratch("no-folder/rm.log")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no-folder"));
}

#[test]
fn explain_gives_hadoops_diagnostics_beside_its_own_reasons() {
    let arguments = ["explain", "incidents/am-limit-blocks-second-app.toml", "--no-fixes"];
    let text = stdout(&mut command(&arguments));
    let line = text.lines().find_map(|line| line.strip_prefix("  Hadoop diagnostics: ")).expect(&text);
    assert!(line.contains("not yet activated. Queue's AM resource limit exceeded.  Details : AM Partition"), "{line}");
    let report: Value = serde_json::from_str(&stdout(command(&arguments).arg("--json"))).unwrap();
    assert_eq!(report["apps"][0].get("hadoop_diagnostics"), None);
    assert_eq!(report["apps"][1]["why"]["reason"], "am-limit");
    assert_eq!(report["apps"][1]["hadoop_diagnostics"].as_str().unwrap().trim_end(), line);
}

#[test]
fn explain_tells_a_rejection_from_an_exception() {
    let report: Value =
        serde_json::from_str(&stdout(&mut command(&["explain", CAPACITY, "--no-fixes", "--json"]))).unwrap();
    let of =
        |list: &str, key: &str, name: &str| report[list].as_array().unwrap().iter().find(|it| it[key] == name).unwrap();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();

    assert!(text(&of("apps", "name", "lost")["hadoop_diagnostics"]).ends_with("to unknown queue: nowhere"));
    assert_eq!(of("apps", "name", "lost")["diagnostics"], "there is no queue `nowhere`");
    assert_eq!(of("refusals", "app", "lost").get("hadoop_exception"), None);

    assert!(text(&of("apps", "name", "huge")["hadoop_exception"]).contains("InvalidResourceRequestException: Invalid"));
    assert!(text(&of("refusals", "app", "hog")["hadoop_exception"]).contains("User mallory cannot perform operation"));
    assert!(text(&of("apps", "name", "hog")["hadoop_diagnostics"]).ends_with("_0001 was killed by user alice"));
    assert!(text(&of("apps", "name", "crasher")["hadoop_diagnostics"]).contains("exited with  exitCode: 1"));
}

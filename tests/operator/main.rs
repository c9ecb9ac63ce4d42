//! The command on what operators paste and report. The files are in `tests/cases`.

mod frameworks;
mod logs;
mod pasted;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn case(path: &str) -> String {
    format!("{}/tests/cases/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn text_of(path: &str) -> String {
    std::fs::read_to_string(case(path)).unwrap()
}

/// Writes a file of this test's own, and returns its path.
fn written(name: &str, text: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::thread::current().name().unwrap().replace(':', "-"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name).display().to_string()
}

fn command(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_yarn-playground")).args(arguments).output().unwrap()
}

fn report(arguments: &[&str]) -> Value {
    let output = command(&[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The path of the scenario that these files give.
fn imported(files: &[&str]) -> String {
    written("imported.json", &report(&[&["import"], files].concat())["scenario"].to_string())
}

/// One member of each item.
fn each(list: &Value, member: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

#[track_caller]
fn assert_has(text: &Value, expected: &str) {
    assert!(text.to_string().contains(expected), "{text} lacks {expected}");
}

//! `check`, `import` and `export` as a script sees them.

use std::path::{Path, PathBuf};
use std::process::Command;

const QUEUES: &str = "yarn.scheduler.capacity.root.queues=a,b\n\
    yarn.scheduler.capacity.root.a.capacity=40\nyarn.scheduler.capacity.root.b.capacity=60\n";

fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).unwrap());
    folder
}

/// Checks the exit status, and returns all that was printed.
fn command(folder: &Path, arguments: &str, status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

#[test]
fn a_change_goes_from_import_through_export_to_a_refresh() {
    let utf16: Vec<_> = QUEUES.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let job = br#"{"job.queue.name": "a", "job.end.ms": 9000, "job.tasks": [{"duration.ms": 5000}]}"#;
    let folder = &folder("round-trip", &[("queues.properties", &utf16), ("jobs", job)]);
    assert!(command(folder, "import queues.properties jobs -o s.toml", 0).contains("4 nodes and 1 application"));
    let report: serde_json::Value = serde_json::from_str(&command(folder, "run s.toml --json", 0)).unwrap();
    assert_eq!(report["replay"][0]["run_time_ms"]["recorded"], 9000);
    let edit = "--set yarn.scheduler.capacity.root.queues=b --set yarn.scheduler.capacity.root.b.capacity=100";
    assert!(
        command(folder, &format!("export s.toml {edit} -o out"), 0)
            .contains("+ yarn.scheduler.capacity.root.queues = b")
    );
    assert!(command(folder, "check s.toml --to out/capacity-scheduler.xml", 1).contains("end:\n  root.a\n"));
    assert!(command(folder, "check out/capacity-scheduler.xml --to s.toml", 0).contains("would be accepted"));
    assert!(command(folder, "export queues.properties -o .", 1).contains("one of the files being read"));
}

#[test]
fn a_repair_is_offered_and_made_only_on_request() {
    let folder = &folder("repair", &[("f", QUEUES.replace("60", "10").as_bytes())]);
    assert!(command(folder, "check f", 1).contains("`import --repair` would do this: Scale"));
    command(folder, "import f -o s.toml", 1);
    command(folder, "import f --repair -o s.toml", 0);
    assert!(command(folder, "check s.toml", 0).contains("80%"));
}

#[test]
fn absolute_resources_are_shown_as_written_and_not_as_a_share() {
    let queues = QUEUES.replace("40", "[memory=4096,vcores=4]").replace("60", "[memory=2048,vcores=2]");
    let printed = command(&folder("absolute", &[("f", queues.as_bytes())]), "check f", 0);
    assert!(printed.contains("root.a  [memory=4096,vcores=4]  -  "), "{printed}");
}

use std::fs;
use std::path::Path;

use super::READERS;

/// A sample that is refused would take the fuzzer no further than the refusal.
#[test]
fn each_reader_accepts_its_samples() {
    let mut samples = 0;
    for (name, read) in READERS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/samples").join(name);
        for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            read(&fs::read_to_string(&path).unwrap()).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
            samples += 1;
        }
    }
    assert!(samples >= 20);
}

#[test]
fn more_tasks_at_once_than_memory_allows_are_refused() {
    let with_node = |memory| {
        let apps = "apps = [{ stages = [{ count = 10000000, duration = '1s' }] }]";
        super::scenario(&format!("version = 1\nnodes = [{{ memory = '{memory}' }}]\n{apps}"))
    };
    assert!(with_node("1000 TB").unwrap_err().to_string().contains("limit of 1000000 of them at once"));
    assert!(with_node("8 GB").is_ok());
}

#[test]
fn a_few_lines_that_stand_for_gigabytes_are_refused() {
    let tasks = r#"[{"count": {"val": 65536, "std": 5}, "time": {"val": 30, "std": 10}}]"#;
    let workload = format!(r#"{{"job_classes": [{{"tasks": {tasks}}}], "time_distribution": [{{"time": 1}}]}}"#);
    let synth = format!(r#"{{"num_nodes": 4, "num_jobs": 65535, "workloads": [{workload}]}}"#);
    assert!(super::files(&synth).unwrap_err().to_string().contains("over 128 MB"));

    let (long, stages) = ("x".repeat(100_000), "stages = [{ duration = '1s' }]");
    for part in [
        format!("nodes = [{{ rack = '/{long}', count = 100000 }}]"),
        format!("apps = [{{ name = '{long}', count = 100000 }}]"),
        format!("generate = [{{ name = 'a', user = '{long}', every = '1s', count = 100000, {stages} }}]"),
    ] {
        assert!(super::scenario(&format!("version = 1\n{part}")).unwrap_err().to_string().contains("over 64 MB"));
    }
}

#[test]
fn a_timeout_can_be_added_to_the_latest_time() {
    let calls = r#"{"op":"start"}
        {"op":"register_node","node":"n1","rack":"/r1","size":[8192,8]}
        {"op":"advance","ms":18446744073709551615}
        {"op":"refresh_nodes","exclude":[{"node":"n1"}],"graceful":true}
        {"op":"heartbeat","node":"n1"}"#;
    super::calls(calls).unwrap();
}

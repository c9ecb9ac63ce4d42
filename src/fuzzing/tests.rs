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

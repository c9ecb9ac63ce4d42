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

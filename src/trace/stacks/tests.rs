//! The tables of frames, sentences and lines agree.

use std::collections::BTreeSet;
use std::path::Path;

use super::Frame;

/// Each `"Class.method"` in the tables, with whether it is in the table for Hadoop 2.6.
fn frames() -> Vec<Frame> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/trace/stacks")).unwrap();
    let tables = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let mut frames = Vec::new();
    for path in tables.filter(|path| !path.ends_with("tests.rs")) {
        let text: &'static str = std::fs::read_to_string(&path).unwrap().leak();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let literals = code.flat_map(|line| line.split('"').skip(1).step_by(2));
        let is_frame = |it: &&str| it.starts_with(char::is_uppercase) && it.contains('.') && !it.contains(' ');
        frames.extend(literals.filter(is_frame).map(|name| Frame::new(name, path.ends_with("hadoop_2_6.rs"))));
    }
    assert!(frames.len() > 300);
    frames
}

#[test]
fn every_frame_has_a_sentence_and_a_line() {
    for frame in frames() {
        assert!(frame.sentence().ends_with('.'), "text/code/frames.txt lacks {}", frame.name());
        assert!(frame.url().is_some(), "run tests/oracle/frames.py for {}", frame.name());
    }
}

#[test]
fn every_sentence_has_a_frame() {
    let names: BTreeSet<_> = frames().into_iter().map(Frame::name).collect();
    for row in include_str!("../../text/code/frames.txt").lines().filter(|row| !row.is_empty()) {
        assert!(names.contains(row.split(' ').next().unwrap()), "{row}");
    }
}

#[test]
fn a_frame_links_to_its_own_release() {
    let url = |is_of_2_6| Frame::new("FairScheduler.moveApplication", is_of_2_6).url().unwrap();
    assert!(url(false).starts_with("https://github.com/apache/hadoop/blob/rel/release-3.5.0/hadoop-yarn-project/"));
    assert!(url(true).starts_with("https://github.com/apache/hadoop/blob/release-2.6.0/hadoop-yarn-project/"));
    assert!(url(true).contains("/scheduler/fair/FairScheduler.java#L"));
}

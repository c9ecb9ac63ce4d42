//! Plays the transcripts in `tests/transcripts`, whose `README.md` describes their format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use regex_lite::Regex;

const FOLDER: &str = "tests/transcripts";
const PROMPT: &str = "$ ";
const SEPARATOR: &str = "\n----\n";
/// The kinds of step that tell how Hadoop comes to an outcome. A transcript shows the outcome.
const FINER_STEPS: &[&str] = &[
    "node-offered",
    "sorted",
    "check-passed",
    "proposed",
    "heartbeat-done",
    "preemption-ideal-shares",
    "admission-check",
    "admitted",
    "move-check",
    "move-transfer",
    "start-up",
    "launch-handed-over",
    "allocate-step",
    "placement-dispatcher",
    "master-thread",
];

#[test]
fn transcripts_match() {
    let mut differences = Vec::new();
    for path in files(Path::new(FOLDER), "txt") {
        let transcript = Transcript::read(&path);
        let mut text = transcript.scenario.clone();
        for paragraph in &transcript.paragraphs {
            let found = match command_in(paragraph) {
                Some(command) => format!("{PROMPT}{command}{SEPARATOR}{}", transcript.play(command)),
                None => paragraph.clone(),
            };
            if found != *paragraph {
                differences.push(format!("{} expects\n{paragraph}\nbut finds\n{found}", path.display()));
            }
            text = format!("{text}\n\n{found}");
        }
        if env::var_os("UPDATE_TRANSCRIPTS").is_some() {
            fs::write(&path, text + "\n").unwrap();
            differences.clear();
        }
        if let Some(folder) = env::var_os("TRANSCRIPT_CALLS") {
            transcript.write_calls(Path::new(&folder));
        }
    }
    assert!(differences.is_empty(), "{}\n\nUPDATE_TRANSCRIPTS=1 accepts what was found.", differences.join("\n\n"));
}

/// A comment gives a transcript's path, or only its file name if it is in the same folder as the one before.
#[test]
fn comments_name_every_transcript_and_no_other() {
    let mention = Regex::new(r"`(tests/transcripts/\w+/)?(\w+\.txt)`").unwrap();
    let mut named = BTreeSet::new();
    for source in files(Path::new("src"), "rs") {
        let text = fs::read_to_string(&source).unwrap();
        let mut folder = None;
        for found in mention.captures_iter(&text) {
            folder = found.get(1).or(folder);
            if let Some(folder) = folder {
                let path = Path::new(folder.as_str()).join(&found[2]);
                assert!(path.exists(), "{} names {}, which does not exist", source.display(), path.display());
                named.insert(path);
            }
        }
    }
    let unnamed: Vec<_> = files(Path::new(FOLDER), "txt").into_iter().filter(|path| !named.contains(path)).collect();
    assert!(unnamed.is_empty(), "no comment in src names {unnamed:?}");
}

struct Transcript {
    /// Such as `capacity-am_limit`.
    name: String,
    /// The opening prose and the scenario, which together are valid TOML.
    scenario: String,
    /// From the first command on. A paragraph is a command with its output, or else prose.
    paragraphs: Vec<String>,
}

impl Transcript {
    fn read(path: &Path) -> Self {
        let name = path.strip_prefix(FOLDER).unwrap().with_extension("").to_string_lossy().replace(['/', '\\'], "-");
        let text = fs::read_to_string(path).unwrap();
        let start = text.find(&format!("\n\n{PROMPT}")).unwrap_or_else(|| panic!("{name} has no command"));
        let (scenario, rest) = text.split_at(start);
        let paragraphs: Vec<_> = rest.trim().split("\n\n").map(String::from).collect();
        for prose in paragraphs.iter().filter(|paragraph| command_in(paragraph).is_none()) {
            assert!(prose.lines().all(|line| line.starts_with('#')), "{name}: neither a command nor prose:\n{prose}");
        }
        Self { name, scenario: scenario.into(), paragraphs }
    }

    /// What a command prints, through its filters and without empty lines.
    fn play(&self, command: &str) -> String {
        let (verb, options, filters) = parse(command);
        let output = match verb {
            "log" => self.log(&options),
            "queues" => self.export("--queues-csv", &options),
            _ => self.run(verb, &options),
        };
        let mut lines: Vec<_> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        for filter in filters {
            match filter.split_once(' ') {
                Some(("keep", pattern)) => {
                    let pattern = Regex::new(pattern).unwrap();
                    lines.retain(|line| pattern.is_match(line));
                }
                Some(("drop", pattern)) => {
                    let pattern = Regex::new(pattern).unwrap();
                    lines.retain(|line| !pattern.is_match(line));
                }
                Some(("head", count)) => lines.truncate(count.parse().unwrap()),
                Some(("tail", count)) => lines = lines.split_off(lines.len().saturating_sub(count.parse().unwrap())),
                None if filter == "once" => {
                    let mut seen = BTreeSet::new();
                    lines.retain(|line| seen.insert(line.split_once(' ').map(|(_time, rest)| rest)));
                }
                _ => panic!("{}: no filter `{filter}`", self.name),
            }
        }
        if lines.is_empty() { "(nothing)".into() } else { lines.join("\n") }
    }

    /// Writes the calls of each run, for the oracle. A run that is only the beginning of another is left out.
    fn write_calls(&self, folder: &Path) {
        let commands = self.paragraphs.iter().filter_map(|paragraph| command_in(paragraph)).map(parse);
        let runs: BTreeSet<_> = commands.map(|(_, options, _)| self.export("--calls", &options)).collect();
        let is_longest = |calls: &&String| !runs.iter().any(|other| other != *calls && other.starts_with(*calls));
        for (index, calls) in runs.iter().filter(is_longest).enumerate() {
            fs::write(folder.join(format!("{}-{}.jsonl", self.name, index + 1)), calls).unwrap();
        }
    }

    /// The event log without its finer steps.
    fn log(&self, options: &[&str]) -> String {
        let steps = self.scratch_file("steps");
        let log = self.export("--log", &[options, &["--steps", steps.to_str().unwrap()]].concat());
        let steps = fs::read_to_string(steps).unwrap();
        let is_finer = |step: &str| {
            let step: serde_json::Value = serde_json::from_str(step).unwrap();
            FINER_STEPS.contains(&step["fact"].as_str().unwrap())
        };
        log.split_inclusive('\n').zip(steps.lines()).filter(|(_, step)| !is_finer(step)).map(|(line, _)| line).collect()
    }

    /// The file that an option of `run` writes.
    fn export(&self, option: &str, options: &[&str]) -> String {
        let file = self.scratch_file("out");
        self.run("run", &[options, &[option, file.to_str().unwrap()]].concat());
        fs::read_to_string(file).unwrap()
    }

    fn run(&self, verb: &str, options: &[&str]) -> String {
        let scenario = self.scratch_file("toml");
        fs::write(&scenario, &self.scenario).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
        let output = command.arg(verb).arg(scenario).args(options).output().unwrap();
        // A warning fails too, since it may say that the setting on show has no effect.
        let problems = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && problems.is_empty(), "{}: {verb} {options:?}\n{problems}", self.name);
        String::from_utf8(output.stdout).unwrap()
    }

    fn scratch_file(&self, extension: &str) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("transcript-{}.{extension}", self.name))
    }
}

/// The command with which a paragraph opens. A new command needs no separator yet.
fn command_in(paragraph: &str) -> Option<&str> {
    paragraph.strip_prefix(PROMPT)?.split(SEPARATOR).next()
}

/// A command's verb, options and filters.
fn parse(command: &str) -> (&str, Vec<&str>, Vec<&str>) {
    let mut parts = command.split(" | ").map(str::trim);
    let mut words = parts.next().unwrap().split_whitespace();
    (words.next().unwrap(), words.collect(), parts.collect())
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

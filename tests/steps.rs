//! `run --steps` and `run --lesson`, as a user runs them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("steps-{name}"))
}

fn written(name: &str, text: &str) -> PathBuf {
    let file = scratch(&format!("{name}.toml"));
    std::fs::write(&file, text).unwrap();
    file
}

fn run(file: &Path, options: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_yarn-playground")).arg("run").arg(file).args(options).output().unwrap()
}

/// `name` keeps the files of tests apart.
fn steps(name: &str, file: &Path, options: &[&str]) -> Vec<Value> {
    let steps = scratch(&format!("{name}.jsonl"));
    let output = run(file, &[options, &["--steps", steps.to_str().unwrap()]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    std::fs::read_to_string(steps).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn of_kind<'a>(steps: &'a [Value], fact: &'a str) -> impl Iterator<Item = &'a Value> {
    steps.iter().filter(move |step| step["fact"] == fact)
}

const JOB: &str = "version = 1\nnodes = [{}]\napps = [{ name = 'job', stages = [{ duration = '5s' }] }]\n";

#[test]
fn a_step_has_its_time_thread_stack_sentence_and_object() {
    let steps = steps("job", &written("job", JOB), &[]);
    let added = of_kind(&steps, "scheduler-event").find(|step| step["name"] == "APP_ADDED").unwrap();
    assert_eq!(added["thread"], "SchedulerEventDispatcher:Event Processor");
    assert_eq!(added["frames"][0], "EventDispatcher$EventProcessor.run");
    assert_eq!(added["frames"][1], "CapacityScheduler.handle");
    assert_eq!(added["object"]["class"], "AppAddedSchedulerEvent");
    assert_eq!(added["object"]["fields"]["applicationId"], "job");
    for step in &steps {
        assert!(step["time_ms"].is_u64() && step["thread"].is_string(), "{step}");
        assert!(step["text"].as_str().unwrap().ends_with('.'), "{step}");
        assert_eq!(step["frames"] == json!([]), step["process"].is_null(), "{step}");
    }
}

#[test]
fn the_steps_are_the_lines_of_the_log_and_leave_the_run_as_it_is() {
    let (file, log) = (written("log", JOB), scratch("log.txt"));
    let steps = steps("log", &file, &["--log", log.to_str().unwrap()]);
    let log = std::fs::read_to_string(log).unwrap();
    assert_eq!(log.lines().count(), steps.len());
    assert!(log.lines().zip(&steps).all(|(line, step)| line.ends_with(step["text"].as_str().unwrap())));
    let watched = run(&file, &["--json", "--steps", scratch("watched.jsonl").to_str().unwrap()]);
    assert_eq!(watched.stdout, run(&file, &["--json"]).stdout);
}

const LESSON: &str = "version = 1
apps = [{ name = 'job', stages = [{ duration = '20s' }] }]
[[steps]]
text = 'It waits.'
at = '3s'
goal = { expect = [{ app = 'job', status = 'SUCCEEDED' }], solution.nodes = [{}], why = '' }
[[steps]]
text = 'It runs.'
at = '5s'
[[steps]]
text = 'It is killed.'
act = { kill = { app = 'job' } }
[[steps]]
text = 'Again, with larger containers.'
change.set = { 'yarn.scheduler.minimum-allocation-mb' = 2048 }
";

#[test]
fn a_lesson_is_played_with_its_solutions_actions_and_changes() {
    let file = written("lesson", LESSON);
    let milestones = |steps: &[Value]| -> Vec<String> {
        let wanted = ["start", "forceKillApplication", "registerNodeManager"];
        let calls = of_kind(steps, "call").map(|step| step["name"].as_str().unwrap());
        let mut calls: Vec<_> = calls.filter(|name| wanted.contains(name)).map(String::from).collect();
        calls.dedup_by(|next, last| next == last && next != "start");
        calls
    };
    assert_eq!(milestones(&steps("bare", &file, &[])), ["start"]);
    assert_eq!(
        milestones(&steps("played", &file, &["--lesson"])),
        ["start", "start", "registerNodeManager", "forceKillApplication", "start", "registerNodeManager"]
    );
    let report: Value = serde_json::from_slice(&run(&file, &["--lesson", "--json"]).stdout).unwrap();
    assert_eq!(report["apps"][0]["status"], "SUCCEEDED");
}

#[test]
fn a_file_without_steps_and_a_cue_that_never_comes_are_refused() {
    let lost = format!("{JOB}[[steps]]\ntext = ''\nuntil = {{ event = 'NEVER' }}");
    for (name, text, why) in [("plain", JOB, "no lesson"), ("lost", &lost, "step 1: The run ended")] {
        let output = run(&written(name, text), &["--lesson"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(why), "{output:?}");
    }
}

/// Each frame, and each class that a frame or an object is of.
fn names_in(steps: &[Value]) -> BTreeSet<String> {
    let frames = steps.iter().flat_map(|step| step["frames"].as_array().unwrap()).filter_map(Value::as_str);
    let objects = steps.iter().filter_map(|step| step["object"]["class"].as_str());
    frames.chain(objects).flat_map(|name| [name, name.split('.').next().unwrap()]).map(String::from).collect()
}

/// A file in `tests/subjects` names the runs of lessons on one subject, and what a reader of Hadoop's source meets there.
#[test]
fn a_lesson_shows_nine_in_ten_of_its_subjects_classes_and_methods() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut short = Vec::new();
    let subjects: Vec<_> =
        std::fs::read_dir(root.join("tests/subjects")).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(subjects.len(), 5);
    for subject in subjects {
        let text = std::fs::read_to_string(&subject).unwrap();
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (runs, names): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("run "));
        let mut shown = BTreeSet::new();
        for run in runs {
            let words: Vec<_> = run.split(' ').collect();
            shown.extend(names_in(&steps("subject", &root.join(words[1]), &words[2..])));
        }
        let missing: Vec<_> = names.iter().filter(|&&name| !shown.contains(name)).collect();
        println!("{subject:?}: {} of {}; lacks {missing:?}", names.len() - missing.len(), names.len());
        if missing.len() * 10 > names.len() {
            short.push(subject);
        }
    }
    assert!(short.is_empty(), "{short:?}");
}

//! `run`'s exports and expectations, `compare`, `sweep` and `solve`, through the real command.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

const MASTERS: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";

/// Only one master fits the default limit, so the second application waits for the first.
const TWO_APPS: &str = r#"version = 1
nodes = [{ count = 2 }]
apps = [{ name = "etl", count = 2, am = { memory = "2 GB" }, stages = [{ count = 2, duration = "30s" }] }]
"#;

/// A folder of one test's own, with its scenario as `a.toml`.
struct Folder(PathBuf);

impl Folder {
    fn new(test: &str, scenario: &str) -> Self {
        let folder = Self(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("what-if").join(test));
        _ = std::fs::remove_dir_all(&folder.0);
        std::fs::create_dir_all(&folder.0).unwrap();
        folder.write("a.toml", scenario);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-playground"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    /// Its stdout and stderr.
    fn ends_with(&self, status: i32, arguments: &str) -> [String; 2] {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let texts = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "{arguments}: {texts:?}");
        texts
    }

    fn json(&self, status: i32, arguments: &str) -> Value {
        serde_json::from_str(&self.ends_with(status, &format!("{arguments} --json"))[0]).unwrap()
    }
}

fn expecting_a_quick_start() -> String {
    format!(r#"{TWO_APPS}expect = [{{ app = "etl", starts_within = "10s" }}, {{ status = "SUCCEEDED" }}]"#)
}

fn figure<'a>(figures: &'a Value, name: &str, measure: &str) -> &'a Value {
    figures.as_array().unwrap().iter().find(|row| row["name"] == name && row["measure"] == measure).unwrap()
}

#[test]
fn an_unmet_expectation_fails_the_run_until_the_configuration_is_mended() {
    let folder = Folder::new("expectations", &expecting_a_quick_start());
    let [stdout, stderr] = folder.ends_with(3, "run a.toml");
    assert!(stdout.contains("NOT MET  etl starts within 10s") && stdout.contains("met      every application has"));
    assert!(stderr.starts_with("error: expected that etl starts within 10s, but etl-2 started after 3"), "{stderr}");
    assert_eq!(stderr.lines().count(), 1);
    let verdicts = &folder.json(3, "run a.toml")["expectations"];
    assert_eq!([&verdicts[0]["met"], &verdicts[1]["met"]], [false, true]);
    assert_eq!(folder.ends_with(0, &format!("run a.toml --set {MASTERS}=0.5"))[1], "");
}

#[test]
fn an_expectation_that_could_check_nothing_is_refused() {
    let folder = Folder::new("empty", &format!(r#"{TWO_APPS}expect = [{{ app = "elt", max_preempted = 0 }}, {{}}]"#));
    let [_, stderr] = folder.ends_with(1, "run a.toml");
    assert!(stderr.contains("a.toml:4: expect[0].app: there is no application `elt`"), "{stderr}");
    assert!(stderr.contains("a.toml:4: expect[1].starts_within: this or another condition is needed"), "{stderr}");
}

#[test]
fn exports_agree_with_each_other_and_leave_the_run_as_it_was() {
    let folder = Folder::new("exports", &TWO_APPS.replace("etl", "=1+1"));
    let flags = "--csv apps --queues-csv queues --containers-csv containers --metrics all --trace trace";
    let summary = folder.json(0, &format!("run a.toml {flags}"));
    assert_eq!(summary, folder.json(0, "run a.toml"));
    assert!(folder.read("apps").lines().nth(1).unwrap().starts_with("'=1+1-1,user,root.default,FINISHED,SUCCEEDED,0,"));
    assert_eq!(folder.read("containers").lines().count() - 1, summary["containers"]);
    assert!(folder.read("queues").lines().any(|line| line.contains(",4096,16384,16384,2048,3,")));
    let all: Value = serde_json::from_str(&folder.read("all")).unwrap();
    let held = all["containers"].as_array().unwrap().iter().map(|container| {
        let [size, start, end] = ["memory_mb", "start_ms", "end_ms"].map(|field| container[field].as_f64().unwrap());
        size * (end - start)
    });
    assert_eq!(all["work"][0]["mb_seconds"], held.sum::<f64>() / 1000.0);
    let trace: Value = serde_json::from_str(&folder.read("trace")).unwrap();
    assert!(trace["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == "=1+1-2 (master)"));
    assert!(folder.ends_with(1, "run a.toml --csv no/such/folder")[1].contains("no/such/folder: cannot write it"));
}

#[test]
fn compare_measures_each_scenario_against_the_first() {
    let folder = Folder::new("compare", TWO_APPS);
    folder.write("b.toml", &format!("{TWO_APPS}config.set = {{ \"{MASTERS}\" = 0.5 }}"));
    let report = folder.json(0, "compare a.toml b.toml a.toml --csv table");
    assert_eq!(report["alternatives"][0]["differences"], json!([{ "key": MASTERS, "from": null, "to": "0.5" }]));
    let same =
        json!({ "queue": "root.default", "verdict": "same", "text": "root.default fares the same", "worst_app": null });
    assert_eq!(
        report["alternatives"][1],
        json!({ "expectations": [], "impacts": [], "queues": [same], "differences": [], "parting": null })
    );
    assert_eq!(report["alternatives"][0]["impacts"][0]["name"], "etl-2");
    let wait = figure(&report["rows"], "etl-2", "wait_ms");
    assert_eq!([&wait["contrasts"][0]["finding"], &wait["contrasts"][1]["finding"]], ["lower", "same"]);
    assert_eq!(wait["values"][0]["runs"], 8);
    let table = folder.read("table");
    assert!(table.lines().any(|line| line.starts_with("b.toml,app,etl-2,wait_ms,") && line.ends_with(",lower")));
    let [text, _] = folder.ends_with(0, &format!("compare a.toml --set {MASTERS}=0.5 --until 20s"));
    for part in ["(not set) → 0.5", "  A  etl-2 must wait", "  B  etl-2 gets", "16 of 16 runs had not ended by 20s."]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    let [short, long] =
        ["", " --tables"].map(|flag| folder.ends_with(0, &format!("compare a.toml b.toml{flag}"))[0].clone());
    assert!(
        short.contains("gains    etl-2 ends 3") && short.lines().count() < 20 && !short.contains("wait "),
        "{short}"
    );
    assert!(long.contains("gains    etl-2 ends 3") && long.contains("run time"), "{long}");
    folder.ends_with(2, "compare a.toml");
    folder.ends_with(2, "compare a.toml b.toml --seeds 0");
    folder.ends_with(1, &format!("compare a.toml --set {MASTERS}=lots"));
}

#[test]
fn sweep_has_a_row_for_each_value_even_a_refused_one() {
    let folder = Folder::new("sweep", TWO_APPS);
    let rows = &folder.json(0, &format!("sweep a.toml {MASTERS}=0.1..0.3:0.2 --seeds 2"))["rows"];
    let wait = |index: usize| figure(&rows[index]["figures"], "etl-2", "wait_ms")["mean"].as_f64().unwrap();
    assert!(rows[1]["value"] == "0.3" && wait(0) > 30_000.0 && wait(1) < 5000.0);
    let [text, _] = folder.ends_with(0, &format!("sweep a.toml {MASTERS}=0.1,=1+1,0.5 --app etl-2 --csv table"));
    assert!(text.contains("=1+1   refused") && text.contains(&format!("=1+1: {MASTERS}: ")), "{text}");
    assert!(text.contains("WAIT, TO SCALE") && text.contains(&"#".repeat(20)), "{text}");
    assert!(folder.read("table").contains("\n'=1+1,,,,,,,"));
    folder.ends_with(2, &format!("sweep a.toml {MASTERS}=5..1"));
    assert!(folder.ends_with(1, &format!("sweep a.toml {MASTERS}=1 --queue nope"))[1].contains("`nope`"));
}

#[test]
fn a_sweep_of_two_paths_judges_every_combination() {
    let folder = Folder::new("heat-map", &expecting_a_quick_start());
    let command = format!("sweep a.toml nodes.count=1,6 {MASTERS}=0.1,0.5 --seeds 2");
    let report = folder.json(0, &command);
    let cell = |row: &Value| json!([row["value"], row["second_value"], row["expectations"][0]["met"]]);
    let cells: Vec<_> = report["rows"].as_array().unwrap().iter().map(cell).collect();
    assert_eq!(json!(cells), json!([["1", "0.1", false], ["1", "0.5", true], ["6", "0.1", true], ["6", "0.5", true]]));
    let [text, _] = folder.ends_with(0, &command);
    assert!(text.contains("Down: nodes.count") && text.contains("cluster, longest wait"), "{text}");
}

#[test]
fn set_takes_fields_and_refuses_a_path_that_leads_nowhere() {
    let folder = Folder::new("paths", TWO_APPS);
    assert_eq!(folder.json(0, "run a.toml --set apps.etl.count=3")["apps"][2]["name"], "etl-3");
    let [_, stderr] = folder.ends_with(1, "run a.toml --set apps.elt.count=3");
    assert!(stderr.contains("apps.elt.count") && stderr.contains("did you mean etl?"), "{stderr}");
}

#[test]
fn what_solve_finds_passes_a_run_and_what_it_names_as_failing_does_not() {
    for (example, flags) in
        [("nightly-pipeline", " --vary nodes.count=1..12 --minimize nodes.count"), ("three-teams", "")]
    {
        let text = std::fs::read_to_string(format!("{}/examples/{example}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let folder = Folder::new(example, &text);
        let solution = folder.json(0, &format!("solve a.toml --seeds 2{flags}"));
        assert_eq!([&solution["found"], &solution["exhaustive"]], [true, true]);
        for (status, set) in [(0, &solution["set"]), (3, &solution["nearest_failing"]["set"])] {
            let flag = |(path, value): (&String, &Value)| format!(" --set {path}={}", value.as_str().unwrap());
            folder.ends_with(
                status,
                &format!("run a.toml{}", set.as_object().unwrap().iter().map(flag).collect::<String>()),
            );
        }
    }
}

#[test]
fn solve_says_when_nothing_holds_and_when_its_budget_has_ended_first() {
    let folder = Folder::new("unsolved", &expecting_a_quick_start());
    let none = folder.json(3, "solve a.toml --vary nodes.count=1..3");
    assert_eq!([&none["found"], &none["exhaustive"], &none["runs"]], [&json!(false), &json!(true), &json!(3)]);
    let hurried = folder.json(0, "solve a.toml --vary nodes.count=1..200 --minimize nodes.count --seeds 1 --budget 10");
    assert!(
        hurried["exhaustive"] == false && hurried["untried"].as_u64() > Some(0) && hurried["runs"] == 10,
        "{hurried}"
    );
    assert!(folder.ends_with(1, "solve a.toml --vary nodes.count=1..3 --minimize cost")[1].contains("`cost`"));
    folder.write("typo.toml", &expecting_a_quick_start().replace("app = \"etl", "app = \"elt"));
    assert!(folder.ends_with(1, "solve typo.toml --vary nodes.count=1..3")[1].contains("typo.toml:4: expect[0].app"));
    assert!(
        Folder::new("no-goal", TWO_APPS).ends_with(1, "solve a.toml --vary nodes.count=1..3")[1].contains("expect")
    );
}

#[test]
fn a_job_whose_forerunner_is_killed_is_held() {
    let apps = "{ name = 'a', stages = [{ duration = '1m' }] }, { name = 'b', after = ['a'] }";
    let folder = Folder::new(
        "held",
        &format!("version = 1\nnodes = [{{}}]\napps = [{apps}]\nactions = [{{ at = '5s', kill = {{ app = 'a' }} }}]"),
    );
    assert_eq!(folder.json(0, "run a.toml")["held"], json!(["b"]));
}

#[test]
fn sweep_takes_a_queue_for_a_child_of_root_before_a_namesake_further_down() {
    let scenario = "version = 1\nnodes = [{}]\nconfig.set = { 'fair.root.a.type' = 'parent' }\n\
        apps = [{ name = 'x', queue = 'a.batch' }, { name = 'y', queue = 'batch' }, { name = 'z', queue = 'a.web' }]";
    let folder = Folder::new("namesakes", scenario);
    for (name, path) in [("batch", "root.batch"), ("a.batch", "root.a.batch"), ("web", "root.a.web")] {
        let [text, _] = folder.ends_with(0, &format!("sweep a.toml fair.root.a.weight=1 --seeds 1 --queue {name}"));
        assert!(text.contains(&format!("\n{path}, mean")), "{text}");
    }
}

#[test]
fn a_closed_pipe_neither_panics_nor_hides_an_unmet_expectation() {
    let folder = Folder::new("pipe", &expecting_a_quick_start().replace("count = 2, am", "count = 200, am"));
    let sweep = format!("sweep a.toml {MASTERS}=1 --seeds 1 --until 1s");
    let others = ["compare a.toml a.toml --seeds 1 --until 1s", &sweep, "check a.toml", "import a.toml", "--help"];
    for (arguments, status) in others.into_iter().map(|it| (it, 0)).chain([("run a.toml --until 20s", 3)]) {
        for json in ["", " --json"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let output = folder.command(&format!("{arguments}{json}")).stdin(Stdio::null()).stdout(writer).output();
            assert_eq!(output.as_ref().unwrap().status.code(), Some(status), "{arguments}{json}: {output:?}");
        }
    }
}

#[test]
fn the_end_of_a_long_task_is_not_taken_for_a_stall() {
    let stages = r#"[{ duration = "100s" }, { duration = "100s" }]"#;
    let scenario = format!("version = 1\nnodes = [{{ count = 4 }}]\napps = [{{ at = \"0.5s\", stages = {stages} }}]");
    let report = Folder::new("stall", &scenario).json(0, "compare a.toml a.toml --seeds 20");
    assert_eq!(figure(&report["rows"], "root.default", "not_succeeded")["values"][0]["max"], 0.0);
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let scenario = format!("{TWO_APPS}config.files = [\"yarn-site.xml\"]\n");
    let folder = Folder::new("inputs", &scenario);
    folder.write("yarn-site.xml", "<configuration/>");
    let sweep = format!("sweep a.toml {MASTERS}=0.1,0.5 --csv a.toml");
    for command in ["run a.toml --log ./a.toml", "run a.toml --csv yarn-site.xml", &sweep] {
        let [_, error] = folder.ends_with(1, command);
        assert!(error.contains("one of the files being read"), "{command}: {error}");
    }
    assert_eq!([folder.read("a.toml"), folder.read("yarn-site.xml")], [scenario, "<configuration/>".into()]);
}

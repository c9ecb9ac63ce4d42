//! Hadoop's own log of a run gives that run back.

use serde_json::{Value, json};

use super::*;

fn scenario_of(texts: &[&str]) -> Value {
    let files: Vec<_> = (1..).zip(texts).map(|(number, text)| written(&format!("rm.log.{number}"), text)).collect();
    report(&[&["import"], &Vec::from_iter(files.iter().map(String::as_str))[..]].concat())["scenario"].take()
}

#[test]
fn the_replay_has_the_times_of_the_run_that_was_logged() {
    for scheduler in ["capacity", "fair"] {
        let original = report(&["run", &case(&format!("logs/{scheduler}.toml"))]);
        let scenario = imported(&[&case(&format!("logs/{scheduler}.log"))]);
        let replay = report(&["run", &scenario]);
        for member in ["name", "queue", "state", "submitted_ms", "started_ms", "ended_ms"] {
            assert_eq!(each(&replay["apps"], member), each(&original["apps"], member), "{member} under {scheduler}");
        }
        assert_eq!(replay["containers"], original["containers"]);
        assert_eq!(report(&["check", &scenario])["scheduler"], scheduler);
    }
}

#[test]
fn hosts_ids_the_clock_and_what_befell_the_nodes_are_kept() {
    let scenario = scenario_of(&[&text_of("logs/capacity.log")]);
    assert_eq!(
        each(&scenario["nodes"], "names"),
        json!([["w1.example.org", "w2.example.org", "w3.example.org"], ["big.example.org"]])
    );
    assert_eq!(
        json!([scenario["clock"], scenario["apps"][1]["id"]]),
        json!(["22:13:20", "application_1700000000000_0002"])
    );
    let expected = json!([
        { "at": "20s", "move": { "app": "report", "queue": "adhoc" } },
        { "at": "1m 10s", "kill": { "app": "shell" } },
        { "at": "1m 20.919s", "unhealthy": { "node": "w1.example.org" } },
        { "at": "1m 24s", "silence": { "node": "w2.example.org" } },
        { "at": "1m 35.919s", "recover": { "node": "w1.example.org" } },
    ]);
    assert_eq!(scenario["actions"], expected);
}

#[test]
fn a_log_reads_the_same_in_other_layouts_and_in_several_files_in_any_order() {
    let log = text_of("logs/fair.log");
    let (whole, lines) = (scenario_of(&[&log]), Vec::from_iter(log.lines()));
    let each_line = |change: &dyn Fn(&str) -> String| lines.iter().map(|line| change(line)).collect::<String>();
    let layouts = [
        each_line(&|line| format!("/var/log/rm.log.1:17:{line}\r\n")),
        each_line(&|line| line.replacen(": ", " (RMAppImpl.java:handle(779)) - ", 1) + "\n"),
        each_line(&|line| line.replacen(": ", " (AsyncDispatcher event handler): ", 1).replacen(' ', "T", 1) + "\n"),
        each_line(&|line| line.replacen("2023-11-14", "23/11/14", 1) + "\n"),
    ];
    layouts.iter().for_each(|layout| assert_eq!(scenario_of(&[layout]), whole, "{}", &layout[..300]));
    let (earlier, later) = lines.split_at(lines.len() / 2);
    assert_eq!(scenario_of(&[&later.join("\n"), &earlier.join("\n")]), whole);
}

#[test]
fn a_log_that_begins_in_the_middle_completes_her_list_of_nodes() {
    let log = text_of("logs/capacity.log");
    let rest = written("rest.log", &log[log.find("2023-11-14 22:13:45").unwrap()..]);
    let node = json!({ "nodeHostName": "w1", "rack": "/r7", "totalResource": { "memory": 8192, "vCores": 8 } });
    let listed = imported(&[&written("nodes.json", &json!({ "nodes": { "node": [node] } }).to_string())]);
    let scenario = imported(&[&listed, &rest]);
    assert_has(&report(&["import", &scenario])["scenario"]["nodes"], r#""names":["w1"],"rack":"/r7""#);
    assert_eq!(report(&["import", &scenario])["nodes"], 4);
    assert_eq!(
        each(&report(&["run", &scenario])["apps"], "state"),
        json!(["FINISHED", "FINISHED", "KILLED", "FINISHED"])
    );
}

#[test]
fn a_log_over_the_limit_on_files_is_streamed_and_nothing_else_is() {
    let log = text_of("logs/capacity.log");
    let noise = format!("{}\n", "x".repeat(40_000));
    let large: String = log.lines().flat_map(|line| [line, "\n", &noise]).collect();
    assert!(large.len() > 32 << 20);
    assert_eq!(scenario_of(&[&large]), scenario_of(&[&log]));
    let refusal = command(&["import", &written("noise.txt", &noise.repeat(900))]).stderr;
    assert_has(&json!(String::from_utf8_lossy(&refusal)), "noise.txt: the file is over the limit of 32 MB");
}

#[test]
fn a_log_of_other_hosts_neither_replaces_her_nodes_nor_doubles_them() {
    let node =
        |name| json!({ "nodeHostName": name, "rack": "/r7", "totalResource": { "memory": 16_384, "vCores": 8 } });
    let list = written("nodes.json", &json!({ "nodes": { "node": [node("a"), node("b")] } }).to_string());
    let log = case("logs/fair.log");
    for first in [list.clone(), imported(&[&list])] {
        let both = report(&["import", &first, &log]);
        assert_eq!(each(&both["scenario"]["nodes"], "names"), json!([["a", "b"]]));
        assert_has(&both["notes"], "The log names none of the nodes that are listed");
    }
}

#[test]
fn a_date_that_is_decades_off_is_refused() {
    let log = text_of("logs/fair.log").replace("2023-11-14 22:15", "2043-11-14 22:15");
    let refusal = command(&["import", &written("rm.log", &log)]).stderr;
    assert_has(&json!(String::from_utf8_lossy(&refusal)), "rm.log: its times lie over five years apart");
}

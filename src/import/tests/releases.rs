use super::*;
use crate::config::Release;
use crate::import::{check, export};
use crate::scenario::{ActionKind, Scalar};
use crate::text::strings;

fn release_of(text: &str) -> (Option<Release>, String) {
    let imported = load_onto(&[text], Some(&on_screen()));
    (imported.scenario.hadoop, strings(imported.notes).join("\n"))
}

#[test]
fn the_release_is_taken_from_what_a_file_says() {
    let banner = |version| format!("STARTUP_MSG: Starting ResourceManager\nSTARTUP_MSG:   version = {version}\n");
    let cases = [
        (banner("3.4.1"), Release::V3_4, "Hadoop 3.4.1, so"),
        (banner("3.1.1.3.1.4.0-315"), Release::V3_3, "older than any"),
        (banner("3.6.0"), Release::V3_5, "newer than any"),
        (
            "Hadoop 3.3.6\nSource code repository https://github.com/apache/hadoop.git".into(),
            Release::V3_3,
            "3.3.6, so",
        ),
        (r#"{"clusterInfo":{"hadoopVersion":"3.5.0"}}"#.into(), Release::V3_5, "3.5.0, so"),
        (r#"{"Cluster":{"ReleaseLabel":"emr-7.0.0"}}"#.into(), Release::V3_3, "EMR 7.0.0, so"),
        (r#"{"Cluster":{"ReleaseLabel":"emr-7.10.0"}}"#.into(), Release::V3_4, "EMR 7.10.0, so"),
        (r#"{"Cluster":{"ReleaseLabel":"emr-6.8.0"}}"#.into(), Release::V3_3, "older than any"),
        (r#"{"softwareConfig":{"imageVersion":"2.2.32-debian12"}}"#.into(), Release::V3_3, "image 2.2.32, so"),
    ];
    for (text, release, words) in cases {
        let (found, notes) = release_of(&text);
        assert!(found == Some(release) && notes.contains(words), "{text}: {found:?} {notes}");
    }
    assert_eq!(release_of(&xml(TWO_QUEUES)).0, None);
}

#[test]
fn a_release_refuses_and_ignores_what_came_after_it() {
    let weights = files(&[&xml("C.root.queues=a,b; C.root.a.capacity=1w; C.root.b.capacity=3w")]);
    assert!(check(&weights, Some(Release::V3_4)).is_ok());
    assert!(check(&weights, Some(Release::V3_3)).unwrap_err().errors.to_string().contains("3.4"));
    let later_key = files(&[&xml(&format!("{TWO_QUEUES}; C.user-limit-factor=2"))]);
    let warnings = |release| check(&later_key, Some(release)).unwrap().settings.warnings.len();
    assert_eq!([Release::V3_3, Release::V3_4].map(warnings), [1, 0]);
}

#[test]
fn a_request_to_3_3_unsets_no_global_key() {
    let mut scenario = load(&[&xml(&format!("{TWO_QUEUES}; C.node-locality-delay=7"))]).scenario;
    scenario.config.set.insert(long("C.node-locality-delay"), Scalar::default());
    for (release, is_unset) in [(Release::V3_3, false), (Release::V3_4, true)] {
        let export = export(&Scenario { hadoop: Some(release), ..scenario.clone() }).unwrap();
        let request = export.files.iter().find(|file| file.name == "scheduler-conf.xml").unwrap();
        assert_eq!(request.text.contains("node-locality-delay"), is_unset);
        assert_eq!(strings(export.notes).concat().contains("node-locality-delay"), !is_unset);
    }
}

#[test]
fn an_exclude_file_drains_the_nodes_that_it_names() {
    let drained = |name: &str, text: &str| {
        let imported = import(&[(name.into(), text.into())], Some(&on_screen())).unwrap();
        let action = |kind: &ActionKind| match kind {
            ActionKind::Decommission { nodes, timeout, .. } => {
                format!("{nodes:?} {:?}", timeout.map(|it| it.to_string()))
            }
            other => panic!("{other:?}"),
        };
        let actions: Vec<_> = imported.scenario.actions.iter().map(|it| action(&it.kind)).collect();
        (actions, strings(imported.notes).concat().contains("not among the nodes: gone."))
    };
    let plain = drained("yarn.exclude", "# March\r\nN1.example.com:8041 gone # n2\r\n\r\nn3\r\n");
    assert_eq!(plain, (vec![r#"["n1", "n3"] None"#.into()], true));
    let with_timeouts = "<?xml version='1.0'?><hosts><host><name>n1, n2</name><timeout>120</timeout></host>
        <host><name>n3</name><timeout>-1</timeout></host></hosts>";
    let expected = vec![r#"["n1", "n2"] Some("2m")"#.into(), r#"["n3"] Some("forever")"#.into()];
    assert_eq!(drained("pasted", with_timeouts), (expected, false));
    assert!(import(&[("dfs.exclude".into(), "n1".into())], Some(&on_screen())).is_err());
    assert!(refusal(&[&with_timeouts.replace("120", "soon")]).contains("f1: the timeout `soon`"));
}

//! What a file must leave alone, and what an import must say of the rest.

use super::*;
use crate::import::{ExportNote, export};
use crate::text::strings;

fn onto(current: &Scenario, name: &str, text: &str) -> Imported {
    import(&[(name.into(), long(text))], Some(current)).unwrap()
}

fn hers() -> Scenario {
    let scenario = r#"
        version = 1
        title = "Mine"
        config.set = { "C.root.web.priority" = 2 }
        nodes = [{ count = 3 }]
        apps = [{ name = "a", queue = "web", stages = [{ duration = "9s", hosts = ["n2"] }] }]
        expect = [{ queue = "batch", max_preempted = 0 }]
        actions = [
            { at = "2s", move = { app = "a", queue = "batch" } },
            { at = "3s", refresh_queues.set = { "C.root.web.priority" = 3 } },
            { at = "4s", unhealthy.node = "n3" },
        ]"#;
    let mut scenario = Scenario::parse("mine.toml", &long(scenario)).unwrap();
    let files = [("yarn-site.xml", xml("yarn.acl.enable=true")), ("capacity-scheduler.xml", xml(TWO_QUEUES))];
    scenario.config.files = files.map(|(name, text)| FileSpec::Inline { name: name.into(), text }).into();
    scenario
}

#[test]
fn another_programs_file_replaces_nothing_under_any_name() {
    let others = [
        ("hdfs-site.xml", xml("dfs.replication=3")),
        ("core-site.xml", xml("fs.defaultFS=hdfs://nn")),
        ("mapred-site.xml", xml("mapreduce.framework.name=yarn; yarn.app.mapreduce.am.staging-dir=/tmp")),
        ("fairscheduler.xml", "<allocations><pool name='p'><minShare>2</minShare></pool></allocations>".into()),
        ("apps.json", r#"{"apps": null}"#.into()),
    ];
    for (name, text) in &others {
        for name in [name, "pasted text"] {
            let Imported { scenario, notes, has_losses, .. } = onto(&hers(), name, text);
            assert_eq!((scenario, has_losses), (hers(), false));
            assert!(notes[0].to_string().starts_with(name), "{notes:?}");
        }
    }
}

#[test]
fn a_key_of_yarns_in_another_programs_file_neither_counts_nor_replaces() {
    let text =
        xml("mapreduce.a=1; mapreduce.b=1; mapreduce.c=1; mapreduce.d=1; yarn.scheduler.minimum-allocation-mb=256");
    let named = onto(&hers(), "mapred-site.xml", &text);
    assert_eq!(named.scenario, hers());
    assert!(
        named.notes[1]
            .to_string()
            .ends_with("minimum-allocation-mb: the ResourceManager does not read mapred-site, so this is ignored")
    );
    let nameless = onto(&hers(), "pasted text", &text).scenario;
    assert_eq!(key(&nameless, "yarn.acl.enable").unwrap(), "true");
}

#[test]
fn core_site_gives_variables_and_gives_way() {
    let site = xml("yarn.scheduler.minimum-allocation-mb=${step}; yarn.acl.enable=true");
    let files = [("yarn-site.xml".into(), site), ("core-site.xml".into(), xml("step=256; yarn.acl.enable=false"))];
    let scenario = import(&files, None).unwrap().scenario;
    assert_eq!(key(&scenario, "yarn.scheduler.minimum-allocation-mb").unwrap(), "256");
    assert_eq!(key(&scenario, "yarn.acl.enable").unwrap(), "true");
}

#[test]
fn new_queues_keep_her_moves_and_name_what_they_replace() {
    let Imported { scenario, notes, has_losses, .. } =
        onto(&hers(), "new.xml", &xml("C.root.queues=web; C.root.web.capacity=100"));
    let expected = [
        "Replaced: capacity-scheduler.xml.",
        "Keys that were set over the files, and no longer count: `C.root.web.priority=2`.",
        "Actions removed: refresh queues at 3s.",
        "No file gives a workload, so the applications are still a.",
        "Kept, though the files declare no such queue: the move of a to `batch` and the expectation of `batch`.",
    ];
    assert_eq!((strings(notes), has_losses), (expected.map(long).into(), true));
    assert_eq!((&scenario.actions[0], &scenario.title), (&hers().actions[0], &hers().title));
}

#[test]
fn every_other_replacement_is_named_too() {
    let notes = |text: &str| strings(onto(&hers(), "f", text).notes).join("\n");
    assert!(
        notes("yarn.admin.acl=ann")
            .starts_with("Replaced: yarn-site.xml.\nBack at Hadoop's default: `yarn.acl.enable`.")
    );
    let nodes = notes(r#"{"rack": "r", "nodes": [{"node": "h"}]}"#);
    assert!(nodes.starts_with(
        "Nodes replaced: 3 of 8 GB.\nActions removed: unhealthy n3 at 4s.\nPreferred nodes removed, of: a."
    ));
    let apps = notes(r#"{"job.queue.name": "web", "job.tasks": [{"duration.ms": 5000}]}"#);
    assert!(
        apps.starts_with("Applications replaced: a.\nActions removed: move a at 2s.\nExpectations removed, of: batch.")
    );
}

#[test]
fn an_export_tells_of_a_repair() {
    let repaired = |text: &str| {
        let scenario = import(&files(&[text]), None).unwrap_err().repair.unwrap().import(None).unwrap().scenario;
        export(&Scenario::parse("saved.toml", &scenario.to_toml()).unwrap()).unwrap()
    };
    let scaled = repaired(&xml(&TWO_QUEUES.replace("70", "20")));
    let changes: Vec<_> = scaled.changes.iter().map(|it| [&it.old, &it.new].map(|it| it.as_deref().unwrap())).collect();
    assert_eq!((changes, scaled.files[0].changed), (vec![["30", "60"], ["20", "40"]], true));
    let closed = repaired(&xml(TWO_QUEUES).replace("</configuration>", ""));
    assert_eq!(
        (closed.notes, closed.files[0].changed),
        (vec![ExportNote::Repaired { files: vec!["f1".into()], repair: "Close <configuration>.".into() }], true)
    );
}

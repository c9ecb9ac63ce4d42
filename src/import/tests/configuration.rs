use super::*;
use crate::import::{check, check_refresh};

fn warnings(texts: &[&str]) -> Vec<String> {
    let warnings = check(&files(texts), None).unwrap().settings.warnings;
    warnings.iter().map(|warning| warning.to_string().replace(crate::config::CAPACITY, "C.")).collect()
}

#[test]
fn every_wrapper_gives_the_same_queues() {
    let members = r#"{"C.root.queues": "web,batch", "C.root.web.capacity": 30, "C.root.batch.capacity": "70"}"#;
    let named = r#"[{"name": "C.root.queues", "value": "web,batch"}, {"name": "C.root.web.capacity", "value": "30"},
        {"name": "C.root.batch.capacity", "value": "70"}]"#;
    let valve =
        serde_json::json!({"name": "resourcemanager_capacity_scheduler_configuration", "value": xml(TWO_QUEUES)});
    let forms = [
        format!("\u{FEFF}\r\n<?xml version=\"1.0\"?>\r\n{}", xml(TWO_QUEUES).replace('\n', "\r\n")),
        format!("# queues\n  {}", TWO_QUEUES.replace('=', " = ").replace(';', "\n")),
        format!(r#"[{{"Classification": "capacity-scheduler", "Properties": {members}}}]"#),
        format!(r#"{{"items": [{{"type": "capacity-scheduler", "version": 3, "properties": {members}}}]}}"#),
        format!(r#"{{"property": {named}}}"#),
        format!(r#"{{"services": [{{"roleConfigGroups": [{{"configs": [{valve}]}}]}}]}}"#),
    ];
    for form in forms {
        let scenario = load_onto(&[&form], Some(&on_screen())).scenario;
        assert_eq!(key(&scenario, "C.root.web.capacity").as_deref(), Some("30"), "{form}");
        assert_eq!(queues_used(&scenario), ["root.web", "root.batch"]);
        assert_eq!(nodes(&scenario), [(3, "/default-rack", 16_384, 8)]);
    }
}

#[test]
fn cloudera_pools_become_an_allocation_file() {
    let pools = r#"{"queues": [{"name": "root", "queues": [{"name": "bi", "schedulablePropertiesList":
        [{"scheduleName": "default", "weight": 3, "maxResources": {"memory": 8192, "vcores": 4}}]}]}]}"#;
    let reply = serde_json::json!({"items": [{"name": "yarn_fs_scheduled_allocations", "value": pools}]});
    let scenario = load(&[&reply.to_string()]).scenario;
    assert_eq!(key(&scenario, "fair.root.bi.maxResources").unwrap(), "8192 mb, 4 vcores");
    assert_eq!(queues_used(&scenario), ["root.bi"]);
}

#[test]
fn an_update_changes_the_files_before_it() {
    let update = r#"{"remove-queue": "root.web", "add-queue": {"queue-name": "root.ml", "params":
        {"entry": {"key": "capacity", "value": "30"}, "entry": {"key": "priority", "value": "2"}}}}"#;
    let scenario = load(&[update, &xml(TWO_QUEUES)]).scenario;
    assert_eq!(queues_used(&scenario), ["root.batch", "root.ml"]);
    assert_eq!(key(&scenario, "C.root.ml.priority").unwrap(), "2");
}

#[test]
fn work_avoids_stopped_empty_and_parent_queues_and_finds_a_user_who_may_submit() {
    let queues =
        "C.root.queues=etl,ml,none,ops; C.root.etl.capacity=40; C.root.etl.queues=day; C.root.etl.day.capacity=100;
        C.root.ml.capacity=30; C.root.ml.state=STOPPED; C.root.none.capacity=0; C.root.ops.capacity=30;
        C.root.acl_submit_applications= ; C.root.acl_administer_queue= ;
        C.root.etl.acl_submit_applications=eve; C.root.ops.acl_submit_applications= admins";
    let site = xml("yarn.acl.enable=true; yarn.admin.acl= ; yarn.scheduler.maximum-allocation-mb=1024");
    let Imported { scenario, notes, .. } = load_onto(&[&xml(queues), &site], Some(&on_screen()));
    assert_eq!(queues_used(&scenario), ["root.etl.day", "root.ops"]);
    let moves = "a from `etl` to root.etl.day as user eve; b from `ml` to root.ops as user admins-member.";
    assert!(notes.iter().any(|note| note.to_string().ends_with(moves)), "{notes:?}");
    assert_eq!(scenario.apps[0].stages[0].memory.unwrap().0, 1024);
}

#[test]
fn a_file_replaces_only_its_own_kind() {
    let both = r#"{"yarn-site": {"yarn.scheduler.minimum-allocation-mb": 512,
        "yarn.resourcemanager.scheduler.class": "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler"},
        "capacity-scheduler": {"C.root.queues": "old", "C.root.old.capacity": 100}}"#;
    let first = load_onto(&[both], Some(&on_screen())).scenario;
    let second = load_onto(&["<allocations><queue name='x'/><queue name='y'/></allocations>"], Some(&first)).scenario;
    assert_eq!(queues_used(&second), ["root.x", "root.y"]);
    assert_eq!(key(&second, "C.root.old.capacity"), None);
    assert_eq!(key(&second, "yarn.scheduler.minimum-allocation-mb").unwrap(), "512");
    let third = load_onto(&["yarn.scheduler.maximum-allocation-mb=4096"], Some(&second)).scenario;
    assert_eq!(key(&third, "yarn.scheduler.minimum-allocation-mb"), None);
    assert_eq!(queues_used(&third), ["root.x", "root.y"]);
}

#[test]
fn a_scenario_finds_its_files_among_the_others() {
    let scenario = "version = 1\nconfig.files = ['conf/f2']";
    assert_eq!(key(&load(&[scenario, &xml(TWO_QUEUES)]).scenario, "C.root.queues").unwrap(), "web,batch");
    assert_eq!(refusal(&[scenario]), "f1:2: config.files[0]: import `conf/f2` together with the scenario");
}

#[test]
fn nodes_come_from_the_files_where_they_say_so() {
    let blueprint = r#"{"configurations": [{"yarn-site": {"yarn.nodemanager.resource.memory-mb": "49152",
            "yarn.nodemanager.resource.cpu-vcores": 12, "yarn.resourcemanager.address": "%HOSTGROUP::a%:8050"}}],
        "host_groups": [{"cardinality": "1", "components": [{"name": "RESOURCEMANAGER"}]},
            {"cardinality": "7+", "components": [{"name": "NODEMANAGER"}]}]}"#;
    assert_eq!(nodes(&load_onto(&[blueprint], Some(&on_screen())).scenario), [(7, "/default-rack", 49_152, 12)]);
    let site = xml("yarn.nodemanager.resource.memory-mb=${size}; size=4096; yarn.nodemanager.resource.cpu-vcores=-1");
    assert_eq!(nodes(&load_onto(&[&site], Some(&on_screen())).scenario), [(3, "/default-rack", 4096, 8)]);
}

#[test]
fn nothing_is_dropped_silently() {
    let extra = "C.root.web.maximum-capacty=50; C.root.wev.priority=1; C.root.web.capacity=30.0; C.web.priority=1;
        C.schedule-asynchronously.enable=true; C.multi-node-placement-enabled=false;
        yarn.resourcemanager.opportunistic-container-allocation.enabled=true; yarn.log.dir=/x";
    let expected = [
        "f1:5: C.root.web.maximum-capacty: Hadoop has no such key, and ignores it; did you mean `C.root.web.maximum-capacity`?",
        "f1:6: C.root.wev.priority: no parent lists a queue root.wev, so Hadoop ignores this",
        "f1:7: C.root.web.capacity: also set on line 3, to `30`; the last one wins",
        "f1:8: C.web.priority: Hadoop has no such key, and ignores it; did you mean `C.root.web.priority`?",
        "f1:11: yarn.resourcemanager.opportunistic-container-allocation.enabled: \
            Hadoop reads this, but it is not modelled; it has no effect here",
    ];
    assert_eq!(warnings(&[&xml(&format!("{TWO_QUEUES}; {extra}"))]), expected);
}

#[test]
fn every_problem_is_reported_at_once() {
    let expected = "f1:1:16: not well-formed XML: it ends before its elements are closed\n\
        f2:2: expected `key=value`, or `#` before a comment";
    assert_eq!(refusal(&["<configuration>", "yarn.acl.enable=true\noops"]), expected);
    let site = xml("yarn.scheduler.minimum-allocation-mb={{ min }}; yarn.resourcemanager.am.max-attempts=0");
    let expected = "f1:2: yarn.scheduler.minimum-allocation-mb: `{{ min }}` is not a whole number of at most 2147483647; \
        this is a template that has not been filled in\n\
        f1:3: yarn.resourcemanager.am.max-attempts: `0` is not a whole number above 0";
    assert_eq!(refusal(&[&site]), expected);
}

#[test]
fn entities_and_includes_read_nothing_and_expand_within_bounds() {
    let with = |entity: &str, value: &str| {
        format!("<!DOCTYPE c [<!ENTITY e {entity}>]>{}", xml("yarn.admin.acl=VALUE").replace("VALUE", value))
    };
    assert_eq!(key(&load(&[&with("'ann'", "&e;")]).scenario, "yarn.admin.acl").unwrap(), "ann");
    assert!(refusal(&[&with("SYSTEM 'Cargo.toml'", "&e;")]).ends_with("no other file or URL is read"));
    let bomb = with(&format!("'{}'", "x".repeat(100_000)), &"&e;".repeat(10_000));
    assert!(refusal(&[&bomb]).ends_with("past the limit of 256 MB"));
    let include =
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='Cargo.toml'/></configuration>";
    assert_eq!(
        warnings(&[include]),
        ["f1:1: `Cargo.toml` was not given, and no other file is opened; add that file as well"]
    );
}

#[test]
fn too_many_pools_are_refused() {
    let pools: String = (0..20_001).map(|number| format!("<queue name='q{number}'/>")).collect();
    assert_eq!(
        refusal(&[&format!("<allocations>{pools}</allocations>")]),
        "f1:1: fair.root.q19999: over the limit of 20000 queues"
    );
}

#[test]
fn a_refresh_names_what_must_be_stopped_or_restarted() {
    let refresh = |new: &[&str]| check_refresh(&files(&[&xml(TWO_QUEUES)]), &files(new), None).unwrap();
    let reshaped = "C.root.queues=batch; C.root.batch.capacity=100; C.root.batch.queues=a; C.root.batch.a.capacity=100";
    let refused = refresh(&[&xml(reshaped)]);
    assert_eq!(refused.refusal.unwrap().to_string(), "root.web is RUNNING, and only a STOPPED queue can be removed");
    assert_eq!(
        (refused.stop_first, refused.refusal_once_stopped),
        (vec!["root.web".into(), "root.batch".into()], None)
    );
    let accepted = refresh(&[&xml(&TWO_QUEUES.replace("30", "20").replace("70", "80")), &xml("yarn.acl.enable=true")]);
    assert_eq!((accepted.refusal, accepted.needs_restart), (None, vec!["yarn.acl.enable".into()]));
    let shrunk = refresh(&[&xml(&format!("{TWO_QUEUES}; C.root.web.maximum-allocation-mb=2048"))]);
    assert!(shrunk.refusal.unwrap().to_string().contains("cannot shrink") && shrunk.stop_first.is_empty());
    assert_eq!(
        refresh(&["<allocations/>"]).refusal.unwrap().to_string(),
        "only a restart can change to the Fair scheduler"
    );
}

#[test]
fn emrs_masters_run_on_the_nodes_with_their_label() {
    let emr = r#"[{"Classification": "yarn-site", "Properties": {"yarn.node-labels.enabled": "true",
            "yarn.node-labels.am.default-node-label-expression": "CORE"}},
        {"Classification": "capacity-scheduler", "Properties": {"C.root.queues": "default", "C.root.default.capacity": "100",
            "C.root.accessible-node-labels.CORE.capacity": "100", "C.root.default.accessible-node-labels.CORE.capacity": "100"}}]"#;
    let scenario = load_onto(&[emr], Some(&on_screen())).scenario;
    assert_eq!(queues_used(&scenario), ["root.default"; 2]);
    let metrics = run(&scenario).1;
    let on_core = |am: bool| {
        let spans = metrics.spans().iter().filter(|span| span.is_am == am);
        spans.map(|span| ["n4", "n5"].contains(&&*span.node)).collect::<Vec<_>>()
    };
    assert_eq!(on_core(true), [true; 2]);
    assert!(on_core(false).contains(&false));
}

#[test]
fn generated_applications_follow_to_the_new_queues() {
    let scenario = "version = 1\n[[generate]]\nname = 'g'\nevery = '1s'\ncount = 2\nstages = [{ duration = '1s' }]";
    assert_eq!(queues_used(&load(&[scenario, &xml(TWO_QUEUES)]).scenario), ["root.web"; 2]);
}

#[test]
fn work_is_cut_to_fit_a_small_queue_and_avoids_one_that_holds_only_a_master() {
    let pool = |name: &str, most: &str| format!("<queue name='{name}'><maxResources>{most}</maxResources></queue>");
    let pools =
        format!("<allocations>{}{}</allocations>", pool("etl", "2048 mb, 4 vcores"), pool("ml", "8192 mb, 1 vcores"));
    assert_eq!(queues_used(&load_onto(&[&pools], Some(&on_screen())).scenario), ["root.etl"; 2]);
}

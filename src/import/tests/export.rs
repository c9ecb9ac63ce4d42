use super::*;
use crate::config::Form;
use crate::import::export::{Export, ExportedFile};
use crate::import::{as_scenario, export};
use crate::scenario::Scalar;

/// Also checks that Hadoop's own files among those exported say just what the edited scenario says.
fn edited(texts: &[&str], set: &[(&str, &str)]) -> Export {
    let mut scenario = as_scenario(&files(texts)).unwrap().scenario;
    scenario.override_keys(set.iter().map(|(key, value)| (long(key), Scalar((*value).into()))).collect());
    let exported = export(&scenario).unwrap();
    let native = exported.files.iter().filter(|file| file.form.is_native());
    let again =
        as_scenario(&native.map(|file| (file.name.clone(), file.text.clone())).collect::<Vec<_>>()).unwrap().scenario;
    let [wanted, got] = [&scenario, &again].map(|scenario| Configuration::of(scenario).unwrap());
    assert_eq!(wanted.properties.changes_to(&got.properties), []);
    assert!(set.iter().all(|(name, _)| key(&scenario, name) == key(&again, name)));
    exported
}

fn names(export: &Export) -> Vec<&str> {
    export.files.iter().map(|file| file.name.as_str()).collect()
}

const SHIFT: [(&str, &str); 2] = [("C.root.web.capacity", "40"), ("C.root.batch.capacity", "60")];

#[test]
fn xml_keeps_everything_but_the_edit() {
    let before =
        xml(&format!("{TWO_QUEUES}; C.root.web.priority=1; vendor.key=${{x}}")).replacen('\n', " <!-- ours -->\n", 2);
    let acl = ("C.root.web.acl_submit_applications", "a<b&c ");
    let export =
        edited(&[&before], &[SHIFT[0], SHIFT[1], ("C.root.web.priority", ""), acl, ("C.root.queues", "web,batch")]);
    let added = "  <property>\n    <name>C.root.web.acl_submit_applications</name>\n    <value>a&lt;b&amp;c </value>\n  </property>\n</configuration>";
    let removed = long("  <property><name>C.root.web.priority</name><value>1</value></property>\n");
    let after = before
        .replace(">30<", ">40<")
        .replace(">70<", ">60<")
        .replace(&removed, "")
        .replace("</configuration>", &long(added));
    assert_eq!(export.files[0].text, after);
    let changes: Vec<_> = export.changes.iter().map(|it| (it.old.as_deref(), it.new.as_deref())).collect();
    assert_eq!(
        changes,
        [(Some("30"), Some("40")), (Some("70"), Some("60")), (None, Some("a<b&c ")), (Some("1"), None)]
    );
}

#[test]
fn each_key_goes_to_the_file_in_which_hadoop_expects_it() {
    let export = edited(&[&xml(TWO_QUEUES)], &[("yarn.scheduler.minimum-allocation-mb", "512")]);
    assert_eq!(names(&export), ["capacity-scheduler.xml", "yarn-site.xml"]);
    assert_eq!([export.files[0].changed, export.files[1].changed], [false, true]);
    assert_eq!(names(&super::super::export(&on_screen()).unwrap()), ["capacity-scheduler.xml", "scheduler-conf.xml"]);
}

#[test]
fn an_allocation_file_keeps_its_comments() {
    let before = "<allocations>\n  <!-- ours -->\n  <pool name=\"a\">\n    <weight>1</weight>\n  </pool>\n  <queue name=\"b\"/>\n</allocations>\n";
    let set = [("fair.root.a.weight", "2"), ("fair.root.b.removed", "true"), ("fair.root.c.maxRunningApps", "3")];
    let export = edited(&[before], &set);
    let new = "<queue name=\"c\">\n    <maxRunningApps>3</maxRunningApps>\n  </queue>";
    assert_eq!(export.files[0].text, before.replace(">1<", ">2<").replace("<queue name=\"b\"/>", new));
    assert_eq!((names(&export), export.changes.len()), (vec!["fair-scheduler.xml"], 3));
    edited(
        &[before],
        &[("fair.root.schedulingPolicy", "drf"), ("fair.root.a.x.weight", "4"), ("fair.user.bob.maxRunningApps", "1")],
    );
}

#[test]
fn a_wrapper_comes_back_in_its_own_form_too() {
    let emr = r#"[{"Classification": "spark", "Properties": {"k": "v"}}, {"Classification": "capacity-scheduler",
        "Properties": {"C.root.queues": "web,batch", "C.root.web.capacity": "30", "C.root.batch.capacity": "70"}}]"#;
    let export = edited(&[emr], &[SHIFT[0], SHIFT[1], ("yarn.acl.enable", "true")]);
    assert_eq!(
        names(&export),
        ["capacity-scheduler.xml", "yarn-site.xml", "configurations.json", "scheduler-conf.xml"]
    );
    let site = r#"}}, {"Classification": "yarn-site", "Properties": {"yarn.acl.enable": "true"}}]"#;
    let expected = long(emr).replace("30", "40").replace("70", "60").replace("}}]", site);
    let parsed = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(parsed(&export.files[2].text), parsed(&expected));
    let lines = format!("# ours\n{}\n", TWO_QUEUES.replace("; ", "\n"));
    assert_eq!(edited(&[&lines], &SHIFT).files[1].text, long(&lines).replace("30", "40").replace("70", "60"));
}

#[test]
fn the_update_turns_the_old_queues_into_the_new() {
    let set = [
        ("C.root.queues", "batch,ml"),
        ("C.root.web.capacity", ""),
        ("C.root.ml.capacity", "40"),
        SHIFT[1],
        ("C.maximum-applications", "9"),
    ];
    let export = edited(&[&xml(TWO_QUEUES)], &set);
    let [updated, wanted] = [load(&[&xml(TWO_QUEUES), &export.files[1].text]), load(&[&export.files[0].text])];
    let [updated, wanted] = [updated, wanted].map(|it| Configuration::of(&it.scenario).unwrap().properties);
    assert_eq!(updated.changes_to(&wanted), []);
    assert!(export.files[1].text.contains("<remove-queue>root.web</remove-queue>"));
}

#[test]
fn line_ends_and_values_of_several_lines_come_back_as_they_were() {
    let mappings = ("C.queue-mappings", "u:ann:web,\nu:bob:batch");
    let lines = TWO_QUEUES.replace("; ", "\n") + "\n";
    let pools = "<allocations>\n  <queue name='a'>\n  </queue>\n</allocations>\n".to_owned();
    for (text, edit) in [(xml(TWO_QUEUES), mappings), (lines, mappings), (pools, ("fair.root.a.weight", "2"))] {
        let is_edited = |file: &&ExportedFile| file.text.contains(&text[..12]) || file.form == Form::Properties;
        let [lf, crlf] = [text.clone(), text.replace('\n', "\r\n")].map(|text| edited(&[&text], &[edit]));
        let [lf, crlf] = [lf, crlf].map(|export| export.files.iter().rfind(is_edited).unwrap().text.clone());
        assert_eq!(crlf, lf.replace('\n', "\r\n"));
        assert_eq!(key(&load(&[&crlf]).scenario, edit.0).unwrap(), edit.1);
    }
}

#[test]
fn a_pasted_queue_files_other_keys_go_to_yarn_site() {
    let export = edited(&[&xml(&format!("{TWO_QUEUES}; yarn.scheduler.maximum-allocation-mb=4096"))], &[]);
    assert_eq!(names(&export), ["capacity-scheduler.xml", "yarn-site.xml"]);
    assert_eq!(
        export.files.iter().map(|it| it.text.contains("maximum-allocation-mb")).collect::<Vec<_>>(),
        [false, true]
    );
}

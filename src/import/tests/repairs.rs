use super::*;

fn repaired(text: &str, current: Option<&Scenario>) -> (String, Scenario) {
    let repair = import(&files(&[text]), current).unwrap_err().repair.expect(text);
    (repair.to_string(), import(&repair.files, current).unwrap().scenario)
}

#[test]
fn broken_markup_is_mended() {
    let whole = xml(TWO_QUEUES);
    let cases = [
        (whole.replace("<configuration>", "").replace("</configuration>", ""), "Enclose it in <configuration>."),
        (whole.replace("</configuration>", ""), "Close <configuration>."),
        (format!("<?xml version=\"1.0\">\n{whole}"), "End the XML declaration with `?>`."),
        ("<queue name='web'/><queue name='batch'/>".into(), "Enclose it in <allocations>."),
    ];
    for (text, expected) in cases {
        let (what, scenario) = repaired(&text, None);
        assert_eq!((what.as_str(), queues_used(&scenario)), (expected, vec!["root.web".into(), "root.batch".into()]));
    }
}

#[test]
fn an_overlay_goes_on_the_loaded_file_or_else_gets_its_lists() {
    let loaded = load(&[&xml(TWO_QUEUES)]).scenario;
    let (what, scenario) = repaired(&xml("C.root.web.maximum-capacity=45"), Some(&loaded));
    assert_eq!((what.as_str(), key(&scenario, "C.root.batch.capacity").unwrap()), ("Lay it over f1.", "70".into()));
    assert_eq!(key(&scenario, "C.root.web.maximum-capacity").unwrap(), "45");
    let (_, scenario) = repaired("C.root.gold.capacity=90\nC.root.gold.x.priority=1", Some(&on_screen()));
    assert_eq!(queues_used(&scenario), ["root.gold.x", "root.default"]);
    assert_eq!(key(&scenario, "C.root.default.capacity").unwrap(), "10");
}

#[test]
fn older_syntax_is_brought_up_to_date() {
    let pools = "<allocations><defaultQueueSchedulingPolicy>fifo</defaultQueueSchedulingPolicy>
        <queue name='a'><minResources>2000</minResources><maxAMShare>0.2</maxAMShare><queue name='b'/></queue>
        <queuePlacementPolicy><rule name='specified'/><rule name='default'/><rule name='reject'/></queuePlacementPolicy>
        </allocations>";
    let scenario = repaired(pools, None).1;
    let keys = ["defaultQueueSchedulingPolicy", "root.a.minResources", "root.a.maxAMShare", "queuePlacementPolicy"];
    let values = keys.map(|name| key(&scenario, &format!("fair.{name}")).unwrap_or_default());
    assert_eq!(values, ["fair", "2000 mb, 0 vcores", "", "<rule name=\"specified\"/>\n<rule name=\"default\"/>"]);
    let scenario = repaired(
        &xml(&format!("{TWO_QUEUES}; C.root.ordering-policy=fifo; C.root.accessible-node-labels.x.capacity=-1")),
        None,
    )
    .1;
    assert_eq!(key(&scenario, "C.root.ordering-policy"), None);
}

#[test]
fn a_misspelling_is_mended_before_any_sum() {
    let text = xml(&TWO_QUEUES.replace("web.capacity", "web.capacty"));
    assert!(refusal(&[&text]).contains("f1:3: C.root.web.capacty: (only a warning) Hadoop has no such key"));
    assert_eq!(key(&repaired(&text, None).1, "C.root.web.capacity").unwrap(), "30");
    assert_eq!(key(&repaired(&xml(&TWO_QUEUES.replace("70", "50")), None).1, "C.root.web.capacity").unwrap(), "37.5");
}

#[test]
fn what_has_no_obvious_repair_is_offered_none() {
    for text in [
        xml(&TWO_QUEUES.replace("30", "some")),
        xml("yarn.scheduler.minimum-allocation-mb=<%= size %>"),
        "hello".into(),
    ] {
        assert_eq!(import(&files(&[&text]), None).unwrap_err().repair, None);
    }
}

#[test]
fn a_fragment_about_auto_creation_gets_its_parent_and_its_label() {
    let fragment = "C.root.home.auto-queue-creation-v2.enabled=true
        C.root.home.auto-queue-creation-v2.leaf-template.accessible-node-labels=gpu
        C.root.home.auto-queue-creation-v2.leaf-template.accessible-node-labels.gpu.capacity=2w";
    let scenario = repaired(fragment, Some(&on_screen())).1;
    assert_eq!(key(&scenario, "C.root.home.accessible-node-labels.gpu.capacity").unwrap(), "100");
    assert_eq!(queues_used(&scenario), ["root.home.ann", "root.home.bob"]);
}

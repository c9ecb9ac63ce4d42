use super::*;
use crate::config::{Origin, Problem, Properties, SCHEDULER_CLASS, SchedulerSettings, Settings};

fn file(body: &str) -> AllocationFile {
    AllocationFile::parse("fair.xml", &format!("<allocations>\n{body}</allocations>")).unwrap()
}

/// The settings and their warnings, or the refusal.
fn read(file: &AllocationFile) -> Result<(Arc<FairSettings>, Vec<String>), String> {
    let mut site = Properties::default();
    let class = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
    site.set(SCHEDULER_CLASS, class, Origin::default());
    let settings = Settings::read(&site, file).map_err(|problems| problems.to_string())?;
    let SchedulerSettings::Fair(fair) = settings.scheduler else { panic!("the class selects the Fair scheduler") };
    Ok((fair, settings.warnings.iter().map(Problem::to_string).collect()))
}

fn set(file: &mut AllocationFile, key: &str, value: &str) -> Result<(), String> {
    file.set(key, value, Origin::new("--set")).map_err(|problem| problem.to_string())
}

fn paths(file: &AllocationFile) -> Vec<String> {
    read(file).unwrap().0.queues.iter().map(|queue| queue.path.to_string()).collect()
}

#[test]
fn every_spelling_of_a_size_is_read() {
    let max = |text: &str| {
        let (fair, _) = read(&file(&format!("<pool name='a'><maxResources>{text}</maxResources></pool>"))).unwrap();
        let size = fair.queue("root.a").max.within(Resource::new(8192, 8));
        (size.memory(), size.vcores())
    };
    let spellings = [
        "4096 mb,2vcores",
        " 2 VCORES 4096.9MB ",
        "vcores = 2, memory-mb=4096",
        "25% cpu, 50.0 % memory",
        "memory-mb=50%, vcores=25%",
    ];
    assert_eq!(spellings.map(max), [(4096, 2); 5]);
    assert_eq!(max("50%"), (4096, 4));
}

#[test]
fn a_refusal_gives_the_line_the_key_and_the_cause() {
    let rules = |rules: &str| format!("<queuePlacementPolicy>{rules}</queuePlacementPolicy>");
    let in_queue = |fields: &str| format!("<queue name='a'>\n{fields}</queue>");
    for (body, expected) in [
        (in_queue("<minResources>20000</minResources>"), "3: fair.root.a.minResources: `20000` is not a size"),
        (in_queue("<maxResources>gpu=1</maxResources>"), "3: fair.root.a.maxResources: `gpu` is not a resource type"),
        (in_queue("<weight>heavy</weight>"), "3: fair.root.a.weight: `heavy` is not a number"),
        (in_queue("<aclSubmitApps/>"), "3: fair.root.a.aclSubmitApps: Hadoop cannot read an empty element"),
        (in_queue("<maxAMShare>1</maxAMShare><queue name='b'/>"), "3: fair.root.a.maxAMShare: root.a is a parent"),
        (in_queue("<queue name='b.c'/>"), "3: fair.root.a.b.c: the name `b.c` has a dot"),
        (in_queue("<queue/>"), "3: fair.root.a: a <queue> in it has no name"),
        ("<queue name='root'/><queue name='a'/>".into(), "2: fair.root: once root is written out"),
        (
            rules("<rule name='user'/>\n<rule name='reject'/>"),
            "3: fair.queuePlacementPolicy: the rule `reject` is never",
        ),
        (rules("<rule name='specified'/>"), "2: fair.queuePlacementPolicy: the last rule must always decide"),
        (rules("<rule name='primarygroup'/>"), "2: fair.queuePlacementPolicy: there is no rule `primarygroup`; did"),
    ] {
        let refusal = read(&file(&body)).unwrap_err();
        assert!(refusal.starts_with(&format!("fair.xml:{expected}")), "{refusal}");
    }
    let refusal = |text| AllocationFile::parse("fair.xml", text).unwrap_err().to_string();
    assert_eq!(refusal("\n<configuration/>"), "fair.xml:2: expected <allocations>, found <configuration>");
    assert_eq!(refusal("<!DOCTYPE a><allocations/>"), "fair.xml:1:1: Hadoop allows no DOCTYPE in this file");
}

#[test]
fn what_hadoop_passes_over_in_silence_is_warned_of() {
    for (field, expected) in [
        ("<minShare>2</minShare>", "Spark's own pool file"),
        ("<maxRunningJobs>2</maxRunningJobs>", "did you mean <maxRunningApps>?"),
        ("<minResources>10%</minResources>", "ignores a percentage"),
        ("<maxResources>memory-mb=1024</maxResources>", "leaves out vcores"),
        ("<schedulingPolicy>drf</schedulingPolicy>", "drf is not allowed under root's fair"),
    ] {
        let (_, warnings) = read(&file(&format!("<pool name='a'>{field}</pool>"))).unwrap();
        assert!(matches!(&warnings[..], [warning] if warning.contains(expected)), "{warnings:?}");
    }
}

#[test]
fn keys_create_change_and_remove_queues() {
    let mut file = file("<pool name='a'><schedulingMode>fifo</schedulingMode></pool>");
    set(&mut file, "fair.root.a.schedulingPolicy", "fair").unwrap();
    set(&mut file, "fair.root.b.c.weight", "2").unwrap();
    set(&mut file, "fair.root.maxRunningApps", "5").unwrap();
    set(&mut file, "fair.root.d.type", "parent").unwrap();
    assert_eq!(paths(&file), ["root", "root.a", "root.b", "root.b.c", "root.d"]);
    assert_eq!(file.get("fair.root.a.schedulingMode").unwrap(), "fair");
    assert_eq!(file.get("fair.root.d.type").unwrap(), "parent");
    set(&mut file, "fair.root.b.removed", "true").unwrap();
    set(&mut file, "fair.root.maxRunningApps", "").unwrap();
    set(&mut file, "fair.root.e.weight", "").unwrap();
    assert_eq!(paths(&file), ["root", "root.a", "root.d"]);
    assert_eq!(file.get("fair.root.maxRunningApps"), None);
}

#[test]
fn what_is_set_survives_being_written_and_read() {
    let values = [
        ("fair.queueMaxAppsDefault", "3"),
        ("fair.user.j.doe.maxRunningApps", "1"),
        ("fair.root.r&d \"<1>\".aclSubmitApps", " "),
        ("fair.queuePlacementPolicy", "<rule name=\"specified\" create=\"false\"/>\n<rule name=\"reject\"/>"),
    ];
    let mut file = AllocationFile::default();
    values.iter().for_each(|(key, value)| set(&mut file, key, value).unwrap());
    let again = AllocationFile::parse("again.xml", &file.to_xml()).unwrap();
    assert_eq!(values.map(|(key, _)| again.get(key).unwrap()), values.map(|(_, value)| value));
    assert_eq!(read(&again).unwrap().0.max_apps_of("j.doe"), 1);
}

#[test]
fn a_wrong_key_is_refused_with_the_likely_one() {
    let mut file = AllocationFile::default();
    assert_eq!(
        set(&mut file, "fair.root.a.maxAmShare", "1").unwrap_err(),
        "--set: fair.root.a.maxAmShare: there is no setting `maxAmShare` here; did you mean `maxAMShare`?"
    );
    for key in
        ["fair.a.weight", "fair.root..weight", "fair.root.removed", &format!("fair.root{}.weight", ".a".repeat(99))]
    {
        assert!(set(&mut file, key, "true").is_err(), "{key}");
    }
    assert_eq!(file, AllocationFile::default());
}

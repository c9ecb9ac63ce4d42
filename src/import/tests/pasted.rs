//! Jobs and settings as people paste them.

use super::{key, load, load_onto, nodes, refusal, run};
use crate::scenario::{Plan, Scenario};
use crate::sim::Stop;
use crate::text::strings;

/// The megabytes and vcores of an executor, the least and the most of them, and the megabytes of the master.
fn spark(texts: &[&str]) -> [i64; 5] {
    let plan = Plan::new(load(texts).scenario).unwrap();
    let [(_, _, job)] = &plan.submissions[..] else { panic!("{:?}", plan.submissions) };
    let executors = job.executors.unwrap();
    [
        executors.size.memory(),
        executors.size.vcores(),
        executors.min.into(),
        executors.max.into(),
        job.am.unwrap().memory(),
    ]
}

fn executors(scenario: &Scenario) -> (u32, u32) {
    let executors = run(scenario).0.summary(Stop::Time).apps[0].executors.unwrap();
    (executors.running, executors.wanted)
}

#[test]
fn a_command_gives_the_containers_that_spark_would_ask_for() {
    #[rustfmt::skip]
    let cases = [
        ("spark-submit a.py", [1408, 1, 2, 2, 896]),
        ("spark-submit --deploy-mode cluster --driver-memory 6G --executor-memory 10g a.jar", [11264, 1, 2, 2, 6758]),
        ("spark-submit --driver-memory 6G --num-executors=7 --executor-cores 3 a.jar", [1408, 3, 7, 7, 896]),
        ("[me@gw ~]$ /opt/spark/bin/spark-submit \\ \n  --master yarn-cluster\\\n  --conf 'spark.yarn.executor.memoryOverhead=2g' a.jar", [3072, 1, 2, 2, 1408]),
        ("I ran:\nspark-submit –num-executors 4\n--conf spark.executor.memory=9g\n--executor-memory 2048\nIt hangs.", [2432, 1, 4, 4, 896]),
        ("pyspark -c spark.executor.pyspark.memory=1g -c spark.memory.offHeap.enabled=true -c spark.memory.offHeap.size=1g", [3456, 1, 2, 2, 896]),
        ("spark-submit -c spark.executor.memoryOverheadFactor=0.5 --executor-memory 4g a.jar --num-executors 9", [6144, 1, 2, 2, 896]),
        ("spark-sql -c spark.dynamicAllocation.enabled=true -c spark.dynamicAllocation.maxExecutors=30", [1408, 1, 0, 30, 896]),
    ];
    for (command, expected) in cases {
        assert_eq!(spark(&[command]), expected, "{command}");
    }
    let notes = strings(load(&["spark-submit a.jar --num-executors 9"]).notes).concat();
    assert!(notes.contains("--num-executors stands after the program"), "{notes}");
}

#[test]
fn a_mistake_in_a_command_is_named_with_its_line() {
    for (command, expected) in [
        (
            "\nspark-submit --executor-memory 1.5g a.py",
            "f1:2: spark.executor.memory: `1.5g` is not a size that Spark takes",
        ),
        ("spark-submit --num-executors $N a.py", "f1:1: spark.executor.instances: `$N` has a variable"),
        ("spark-submit --executors 3 a.py", "f1:1: spark-submit has no option `--executors`"),
        ("spark-submit --name 'x a.py", "f1:1: a quotation mark"),
    ] {
        assert!(refusal(&[command]).starts_with(expected), "{}", refusal(&[command]));
    }
}

#[test]
fn a_job_alone_gets_all_it_asks_for() {
    let command = "spark-submit --queue ml --num-executors 50 --executor-memory 30g --executor-cores 12 \
        --conf spark.executor.resource.gpu.amount=1 train.py";
    assert_eq!(executors(&load(&[command]).scenario), (50, 50));
}

#[test]
fn each_paste_adds_to_the_last_and_her_job_is_never_made_to_fit() {
    let defaults = load(&["spark.executor.memory   6g\nspark.executor.cores\t2"]).scenario;
    let job = load_onto(&["spark-submit --num-executors 50 etl.py"], Some(&defaults)).scenario;
    assert_eq!(job.apps.iter().map(|app| &*app.name).collect::<Vec<_>>(), ["etl"]);
    let roomy = load_onto(&["yarn.nodemanager.resource.memory-mb 16384"], Some(&job)).scenario;
    assert_eq!(executors(&roomy), (8, 50));
    let tight = load_onto(&["yarn.scheduler.maximum-allocation-mb: 4096"], Some(&roomy)).scenario;
    assert_eq!(run(&tight).0.summary(Stop::Time).apps[0].state, "REFUSED");
}

#[test]
fn mapreduce_kills_a_job_whose_reduces_are_too_large_before_any_map_runs() {
    let site = "yarn.scheduler.maximum-allocation-mb=3072";
    let summary = run(&load(&[site, "mapreduce.map.memory.mb=2048\nmapreduce.reduce.memory.mb=6144"]).scenario)
        .0
        .summary(Stop::Time);
    assert_eq!((summary.apps[0].state, summary.apps[0].status, summary.containers), ("FINISHED", "KILLED", 1));
}

#[test]
fn settings_read_the_same_however_they_are_kept() {
    let (memory, most) = ("yarn.nodemanager.resource.memory-mb", "yarn.scheduler.maximum-allocation-mb");
    let xml = format!("<property><name>{memory}</name><value>20480</value></property>");
    for text in [
        format!("Our settings:\n{memory}   20480\n{most}\t6144"),
        format!("{memory}: 20480\n{most} = 6144"),
        format!("yarn:{memory}=20480\nhdfs:dfs.replication=2\nyarn:{most}=6144"),
        format!(r#"{{"config": {{"properties": {{"yarn:{memory}": "20480", "yarn:{most}": 6144}}}}}}"#),
        "CORE_CONF_fs_defaultFS=x\nYARN_CONF_yarn_nodemanager_resource_memory___mb=20480\nYARN_CONF_yarn_scheduler_maximum___allocation___mb=6144".into(),
        format!("YARN-SITE.XML_{memory}=20480\nYARN-SITE.XML_{most}=6144"),
        format!("yarn_site:\n  {memory}: 20480\n  more:\n    - name: {most}\n      value: '6144'"),
        format!("services:\n  rm:\n    environment:\n      - YARN-SITE.XML_{memory}=20480\n      - YARN-SITE.XML_{most}=6144"),
        format!("kind: ConfigMap\ndata:\n  {most}: '6144'\n  core-site.xml: |\n    <configuration>{xml}</configuration>\n"),
        format!("$ grep -A1 mb yarn-site.xml\n <name>{memory}</name>\n <value>20480</value>\n--\n <name>{most}</name>\n <value>6144</value>"),
    ] {
        let scenario = load(&[&text]).scenario;
        assert_eq!((nodes(&scenario)[0].2, key(&scenario, most)), (20480, Some("6144".into())), "{text}");
    }
}

#[test]
fn a_setting_keeps_its_line_and_what_is_not_used_is_named() {
    let text = "site:\n  colour: red\n  yarn.scheduler.minimum-allocation-mb: lots";
    assert!(refusal(&[text]).starts_with("f1:3: yarn.scheduler.minimum-allocation-mb: `lots`"), "{}", refusal(&[text]));
    assert!(strings(load(&[&text.replace("lots", "512")]).notes)[0].ends_with("Not used: colour."));
    assert!(refusal(&["site:\n  yarn.a: [1\n"]).starts_with("f1:"));
}

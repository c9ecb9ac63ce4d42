use super::*;
use crate::import::replay;

const APPS: &str = r#"{"apps": {"app": [
    {"id": "late", "user": "bob", "queue": "root.bi.day", "state": "FINISHED", "startedTime": 1700090000000,
     "elapsedTime": 300000, "memorySeconds": 614400, "vcoreSeconds": 300},
    {"id": "early", "user": "ann", "queue": "etl", "state": "FINISHED", "startedTime": 1700000000000,
     "finishedTime": 1700000600000, "memorySeconds": 8601600, "vcoreSeconds": 2400},
    {"id": "never", "queue": "etl", "state": "KILLED", "startedTime": 1700000000000, "memorySeconds": 0}]}}"#;

#[test]
fn recorded_applications_replay_close_to_their_record() {
    let Imported { scenario, notes, .. } = load_onto(&[APPS], Some(&on_screen()));
    assert_eq!(scenario.apps.iter().map(|app| app.at.0).collect::<Vec<_>>(), [0, 90_000_000]);
    let after_a_month = load(&[&APPS.replace("1700090000000", "1703000000000")]).scenario;
    assert_eq!((after_a_month.apps[1].at.0, after_a_month.clock), (4_200_000, None));
    assert!(
        notes.iter().any(|note| note.to_string().starts_with("Left out, since they ended without using anything: "))
    );
    let mut scenario = scenario;
    scenario.apps[1].at.0 = 0;
    let (world, metrics) = run(&scenario);
    let rows = replay(&world, &metrics);
    let recorded: Vec<_> = rows.iter().map(|row| (&*row.queue, row.run_time_ms.recorded)).collect();
    assert_eq!(recorded, [("root.bi.day", 300_000), ("root.etl", 600_000)]);
    for sums in rows.iter().flat_map(|row| [row.run_time_ms, row.memory_seconds.unwrap(), row.vcore_seconds.unwrap()]) {
        assert!(sums.simulated.abs_diff(sums.recorded) * 50 < sums.recorded, "{rows:?}");
    }
}

#[test]
fn a_list_of_nodes_is_read_from_json_or_xml() {
    let json = r#"{"nodes": {"node": [
        {"id": "a:1", "rack": "/r2", "state": "RUNNING", "usedMemoryMB": 1024, "availMemoryMB": 3072, "usedVirtualCores": 5, "availableVirtualCores": -1},
        {"id": "b:1", "rack": "/r1", "state": "RUNNING", "totalResource": {"memory": 8192, "vCores": 2}},
        {"id": "c:1", "rack": "/r1", "state": "LOST"}]}}"#;
    assert_eq!(nodes(&load(&[json]).scenario), [(1, "/r1", 8192, 2), (1, "/r2", 4096, 4)]);
    let node = "<node><rack>/r1</rack><availMemoryMB>2048</availMemoryMB><availableVirtualCores>2</availableVirtualCores></node>";
    assert_eq!(nodes(&load(&[&format!("<nodes>{node}{node}</nodes>")]).scenario), [(2, "/r1", 2048, 2)]);
}

#[test]
fn capacitys_reply_gives_the_queues_and_the_size_of_the_cluster() {
    let reply = r#"{"scheduler": {"schedulerInfo": {"type": "capacityScheduler", "queueName": "root", "capacities":
        {"queueCapacitiesByPartition": [{"partitionName": "", "effectiveMaxResource": {"memory": 40960, "vCores": 20}}]},
        "queues": {"queue": [
            {"queueName": "web", "capacity": 30.000002, "maxCapacity": 50, "userLimitFactor": 2, "state": "DRAINING"},
            {"queueName": "batch", "capacity": 70, "queues": {"queue": {"queueName": "day", "capacity": 100}}}]}}}}"#;
    let scenario =
        load(&[reply, r#"{"clusterMetrics": {"activeNodes": 5, "totalMB": 40960, "totalVirtualCores": 20}}"#]).scenario;
    let values = ["capacity", "maximum-capacity", "user-limit-factor", "state"]
        .map(|it| key(&scenario, &format!("C.root.web.{it}")).unwrap());
    assert_eq!(values, ["30", "50", "2", "STOPPED"]);
    assert_eq!(
        (nodes(&scenario), queues_used(&scenario)),
        (vec![(5, "/default-rack", 8192, 4)], vec!["root.batch.day".into()])
    );
    assert_eq!(nodes(&load(&[reply]).scenario), [(2, "/default-rack", 20_480, 10)]);
}

#[test]
fn fairs_reply_gives_weights_by_way_of_steady_shares() {
    let reply = r#"{"scheduler": {"schedulerInfo": {"type": "fairScheduler", "rootQueue": {"queueName": "root", "schedulingPolicy": "DRF",
        "clusterResources": {"memory": 16384, "vCores": 16}, "childQueues": {"queue": [
            {"queueName": "root.a", "maxApps": 3, "steadyFairResources": {"memory": 12288}, "maxResources": {"memory": 16384, "vCores": 16}},
            {"queueName": "root.b", "steadyFairResources": {"memory": 4096}}]}}}}}"#;
    let scenario = load(&[reply]).scenario;
    let values = ["weight", "maxRunningApps", "maxResources"]
        .map(|it| key(&scenario, &format!("fair.root.a.{it}")).unwrap_or_default());
    assert_eq!(values, ["3", "3", ""]);
    assert_eq!(queues_used(&scenario), ["root.a", "root.b"]);
}

#[test]
fn an_sls_job_runs_its_maps_for_their_own_times_and_then_its_reduces() {
    let jobs = r#"{"job.id": "j", "job.queue.name": "q1", "job.start.ms": 2000, "job.tasks": [
            {"container.type": "reduce", "count": 2, "container.duration.ms": 10000, "container.memory-mb": 9216},
            {"container.host": "/r1/b", "container.start.ms": 500, "container.end.ms": 60500},
            {"container.host": "/r1/a", "duration.ms": 20000}]}
        {"job.id": "bad", "job.tasks": [{"duration.ms": 0}]}"#;
    let racks = r#"{"rack": "r1", "nodes": [{"node": "a"}, {"node": "b", "memory-mb": 20480}, {}]}"#;
    let Imported { scenario, notes, .. } = load(&[jobs, racks]);
    assert_eq!(nodes(&scenario), [(1, "/r1", 10_240, 10), (1, "/r1", 20_480, 10)]);
    assert_eq!(scenario.apps[0].stages[0].hosts, ["b", "a"]);
    assert!(notes.iter().any(|note| note.to_string().contains("f1:5: bad: a task must last")), "{notes:?}");
    let metrics = run(&scenario).1;
    let tasks = metrics.spans().iter().filter(|span| !span.is_am);
    let tens: Vec<_> = tasks.map(|span| (span.size.memory, (span.end.unwrap() - span.start) / 10_000)).collect();
    assert_eq!(tens, [(1024, 6), (1024, 2), (9216, 1), (9216, 1)]);
    assert_eq!(queues_used(&scenario), ["root.q1"]);
}

#[test]
fn rumen_and_dynoyarn_count_from_their_first_submission() {
    let rumen = r#"{"jobID": "j", "user": "ann", "queue": "default", "submitTime": 1700000005000, "finishTime": 1700000045000,
        "reduceTasks": [], "mapTasks": [{"attempts": [{"startTime": 1, "finishTime": 2}, {"hostName": "/r/h", "startTime": 1000, "finishTime": 8000}]}]}"#;
    let dyno = r#"{"appId": "d", "queue": "default", "user": "bob", "submitTime": 1700000000000, "amResourceRequest": {"memoryMB": 2048, "vcores": 1},
        "resourceRequestSpecs": [{"numInstances": 3, "runtimes": [1000, 4000], "resource": {"memoryMB": 512, "vcores": 2}}]}"#;
    let scenario = load(&[rumen, dyno]).scenario;
    let shape = |app: &crate::scenario::AppSpec| {
        (app.at.0, app.am.memory.unwrap().0, app.stages[0].count, app.stages[0].duration.0.unwrap())
    };
    assert_eq!(scenario.apps.iter().map(shape).collect::<Vec<_>>(), [(0, 2048, 3, 2000), (5000, 1024, 1, 7000)]);
    assert_eq!(scenario.apps[0].duration_factors, [[0.5, 0.5, 2.0]]);
    assert_eq!(
        (nodes(&scenario), scenario.apps[1].recorded.as_ref().unwrap().run_time.0),
        (vec![(1, "/r", 10_240, 10)], 40_000)
    );
}

#[test]
fn both_dialects_of_synth_draw_the_same_jobs_from_their_distributions() {
    let synth = |class: &str| {
        let text = format!(
            r#"{{"num_nodes": 4, "nodes_per_rack": 2, "num_jobs": 300, "rand_seed": 7, // as in the guide
            "workloads": [{{"workload_weight": 1, "queue_name": "default", "job_classes": [{{"class_weight": 1, {class}}}],
                "time_distribution": [{{"time": 10, "weight": 1}}, {{"time": 20, "weight": 0}},]}}]}}"#
        );
        load(&[&text]).scenario
    };
    let flat = synth(r#""mtasks_avg": 20, "mtasks_stddev": 5, "mtime_avg": 30, "mtime_stddev": 10"#);
    assert_eq!(flat, synth(r#""tasks": [{"count": {"val": 20, "std": 5}, "time": {"val": 30, "std": 10}}]"#));
    assert_eq!(nodes(&flat), [(2, "/rack0", 10_240, 10), (2, "/rack1", 10_240, 10)]);
    assert!(flat.apps.iter().all(|app| (10_000..20_000).contains(&app.at.0)));
    let mean = |of: fn(&crate::scenario::StageSpec) -> f64| {
        flat.apps.iter().map(|app| of(&app.stages[0])).sum::<f64>() / 300.0
    };
    assert!((mean(|stage| stage.count.into()) - 20.0).abs() < 1.0);
    assert!((mean(|stage| stage.duration.0.unwrap() as f64) - 30_000.0).abs() < 1000.0);
}

#[test]
fn what_is_past_a_limit_or_no_number_is_refused_with_its_place() {
    assert_eq!(refusal(&[r#"{"num.nodes": 1e9}"#]), "f1:1: `num.nodes` is 1000000000.0, not a number from 0 to 100000");
    assert_eq!(
        refusal(&[r#"{"num_jobs": 100001, "workloads": []}"#]),
        "f1:1: `num_jobs` is 100001, not a number from 0 to 100000"
    );
    let rack = "\n{\"rack\": \"r\", \"nodes\": [{\"node\": \"a\", \"vcores\": \"many\"}]}";
    assert_eq!(refusal(&[rack]), "f1:2: `vcores` is \"many\", not a number from 0 to 1000000");
}

#[test]
fn a_recorded_user_joins_the_group_that_her_queue_lets_in() {
    let keys =
        "C.root.acl_submit_applications= ; C.root.acl_administer_queue= ; C.root.web.acl_submit_applications= devs";
    let job = r#"{"job.queue.name": "web", "job.user": "ann", "job.tasks": [{"duration.ms": 1000}]}"#;
    let scenario = load(&[&xml(&format!("{TWO_QUEUES}; {keys}")), "yarn.acl.enable=true", job]).scenario;
    assert_eq!((&*scenario.apps[0].user, &scenario.groups["ann"]), ("ann", &vec!["devs".to_owned()]));
    assert_eq!(queues_used(&scenario), ["root.web"]);
}

#[test]
fn a_node_keeps_its_first_label() {
    let rack = r#"{"rack": "r", "nodes": [{"node": "a"}, {"node": "b", "labels": "ssd(exclusive=false), gpu"}]}"#;
    let scenario = load(&[rack]).scenario;
    assert_eq!(scenario.nodes.iter().map(|spec| spec.label.as_deref()).collect::<Vec<_>>(), [None, Some("ssd")]);
    assert_eq!([scenario.labels["ssd"].exclusive, scenario.labels["gpu"].exclusive], [false, true]);
}

#[test]
fn a_name_that_is_made_unique_takes_no_other_jobs() {
    let job = |name| format!(r#"{{"job.id": "{name}", "job.tasks": [{{"duration.ms": 1000}}]}}"#);
    let scenario = load(&[&["a", "a", "a (2)"].map(job).join("\n")]).scenario;
    assert_eq!(scenario.apps.iter().map(|app| &*app.name).collect::<Vec<_>>(), ["a", "a (2)", "a (2) (2)"]);
}

//! Other tools' formats, read and written as their owners define them. The `*-3.5.0.json` files in `cases/formats`
//! are a real ResourceManager's replies, each beside the XML that produced it.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

const CAPACITY: &str = "yarn.scheduler.capacity.";
const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/formats")
}

fn case(name: &str) -> String {
    std::fs::read_to_string(cases().join(name)).unwrap()
}

/// Writes a file of this test's own, and returns its path.
fn scratch(name: &str, text: &str) -> String {
    let test = std::thread::current().name().unwrap().to_owned();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name).display().to_string()
}

/// The exit status, stdout and stderr. `C.` stands for Capacity's prefix.
fn command(arguments: &[&str]) -> (i32, String, String) {
    let arguments =
        arguments.iter().map(|it| it.strip_prefix("C.").map_or(it.to_string(), |it| format!("{CAPACITY}{it}")));
    let output =
        Command::new(env!("CARGO_BIN_EXE_yarn-playground")).args(arguments).current_dir(cases()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn report(arguments: &[&str]) -> Value {
    let (status, stdout, stderr) = command(&[arguments, &["--json"]].concat());
    assert_eq!(status, 0, "{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

fn import(files: &[&str]) -> Value {
    report(&[&["import"], files].concat())
}

fn run_imported(files: &[&str]) -> Value {
    report(&["run", &scratch("imported.json", &import(files)["scenario"].to_string())])
}

fn nodes(files: &[&str]) -> Vec<String> {
    let groups = import(files)["scenario"]["nodes"].as_array().unwrap().clone();
    groups.iter().map(|group| format!("{} x {}", group["count"], group["memory"].as_str().unwrap())).collect()
}

#[track_caller]
fn says(arguments: &[&str], expected: &str) {
    let (status, stdout, stderr) = command(arguments);
    assert!(status == 0 && format!("{stdout}{stderr}").contains(expected), "{status}\n{stdout}{stderr}");
}

fn exported(arguments: &[&str], name: &str) -> String {
    let export = report(&[&["export"], arguments].concat());
    let file = export["files"].as_array().unwrap().iter().find(|file| file["name"] == name).expect(name);
    file["text"].as_str().unwrap().into()
}

#[test]
fn a_capacity_reply_behaves_as_the_file_that_produced_it() {
    let workload = |apps: &str| {
        let site = r#"config.set = { "yarn.scheduler.maximum-allocation-mb" = 8192 }"#;
        let stages = r#"stages = [{ count = 12, memory = 2048, duration = "9s" }]"#;
        let text = format!("version = 1\n{site}\nnodes = [{{ count = 3, memory = 16384 }}]\napps = [{apps}]");
        scratch("workload.toml", &text.replace("STAGES", stages))
    };
    let many =
        workload("{ queue = 'a', user = 'alice', count = 9, STAGES }, { name = 'b', queue = 'b', count = 4, STAGES }");
    let calculator =
        format!("{CAPACITY}resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    let from_file = run_imported(&[&many, "scheduler-3.5.0.source.xml"]);
    let reply = import(&[&many, "scheduler-3.5.0.json"]);
    let saved = scratch("reply.json", &reply["scenario"].to_string());
    assert_eq!(report(&["run", &saved, "--set", &calculator]), from_file);
    assert_eq!(from_file["refusals"].as_array().unwrap().len(), 2, "root.a takes 7 applications");
    assert!(
        ["resource calculator", "intraQueuePreemptionDisabled"]
            .iter()
            .all(|it| reply["notes"].to_string().contains(it))
    );

    let managed = workload("{ queue = 'root.m.ann', STAGES }");
    let from_file = run_imported(&[&managed, "absolute-template-3.5.0.source.xml"]);
    assert_eq!(run_imported(&[&managed, "absolute-template-3.5.0.json"]), from_file);
    says(&["import", "absolute-template-3.5.0.json"], "<value>[memory=4096,vcores=2]</value>");
}

#[test]
fn a_reply_with_preemption_within_queues_keeps_it_and_its_exemptions() {
    let reply = case("scheduler-3.5.0.json");
    let (before, after) = reply.rsplit_once("intraQueuePreemptionDisabled").unwrap();
    let reply = format!("{before}intraQueuePreemptionDisabled{}", after.replacen("true", "false", 1));
    let scenario = import(&[&scratch("reply.json", &reply)])["scenario"].to_string();
    assert!(scenario.contains("intra-queue-preemption.enabled\":\"true\""));
    assert!(scenario.contains("root.a.intra-queue-preemption.disable_preemption"));
}

#[test]
fn a_fair_reply_keeps_the_largest_containers_and_an_empty_parent() {
    let large = import(&["large-task.toml", "fair-scheduler-3.5.0.json"]);
    assert_eq!(large["scenario"]["apps"][0]["stages"][0]["memory"], "12 GB");
    assert!(large["scenario"].to_string().contains("<maxContainerAllocation>4096 mb, 2 vcores<"));
    assert_eq!(run_imported(&["large-task.toml", "fair-scheduler-3.5.0.json"])["apps"][0]["status"], "SUCCEEDED");
    let from_reply = run_imported(&["user-queue.toml", "fair-scheduler-3.5.0.json"]);
    assert_eq!(from_reply["apps"][0]["queue"], "root.users.alice");
    assert_eq!(from_reply, run_imported(&["user-queue.toml", "fair-scheduler-3.5.0.source.xml"]));
}

#[test]
fn gaps_and_repeats_in_replies_are_noted_and_stop_nothing() {
    says(&["import", "apps-empty.json", "node-null.json"], "apps-empty.json lists no application");
    says(
        &["import", "node-null.json"],
        "`usedMemoryMB` is missing, so only the available memory counts, which may be too little: h0:8041.",
    );
    says(&["import", "same-twice.json"], "Listed twice, and counted once");
    assert_eq!(import(&["same-twice.json"])["apps"], 2);
    assert_eq!(import(&["jq-array.json", "curl-i.json"])["apps"], 2);
    assert_eq!(import(&[&scratch("nodes.json", &case("node-null.json").repeat(2))])["nodes"], 2);
}

#[test]
fn ordinary_copies_read_the_same() {
    let clean = import(&["jq-array.json"])["scenario"].clone();
    let fenced = scratch("chat.md", &format!("Here:\n```json\n{}\n```\nThanks", case("jq-lines.json")));
    let spaced = scratch("spaced.json", &case("curl-i.json").replace("  ", "\u{A0} "));
    for copy in ["jq-lines.json", "curl-i.json", "same-twice.json", &fenced, &spaced] {
        assert_eq!(import(&[copy])["scenario"], clean, "{copy}");
    }
    let reply: Value = serde_json::from_str(&case("node-null.json")).unwrap();
    assert_eq!(nodes(&[&scratch("listed.json", &reply["nodes"]["node"].to_string())]), nodes(&["node-null.json"]));

    let copy = case("browser-copy.xml");
    let bare = copy.split_once('\n').unwrap().1;
    let queues = |path: &str| report(&["check", path])["queues"].clone();
    let expected = queues(&scratch("bare.xml", bare));
    assert_eq!(expected[1]["capacity"], 62.5);
    assert_eq!(queues("browser-copy.xml"), expected);
    assert_eq!(
        queues(&scratch("fenced", &format!("```xml\n{}```", bare.replace("</name>", "\u{A0}</name>")))),
        expected
    );
    assert_eq!(exported(&["browser-copy.xml"], "browser-copy.xml"), bare);

    let plain = case("large-task.toml").replace("12 GB", "2 GB").replace("dev", "default");
    let typed = format!("```toml\n{}```", plain.replace("5s", "5 seconds").replace(' ', "\u{A0}"));
    assert_eq!(report(&["run", &scratch("typed.toml", &typed)]), report(&["run", &scratch("plain.toml", &plain)]));
}

#[test]
fn an_empty_file_is_called_empty_and_an_unrelated_one_unrelated() {
    let empty = scratch("empty.xml", " \n");
    let unrelated = [r#"{"name": "x", "version": "1.0.0"}"#, "[package]\nversion = \"0.1.0\"", "The latest version."];
    for verb in ["import", "check", "run"] {
        assert_eq!(command(&[verb, &empty]), (1, String::new(), format!("error: {empty}: the file is empty\n")));
        for text in unrelated {
            let (status, _, stderr) = command(&[verb, &scratch("package", text)]);
            let expected = if verb == "run" { "this is not a scenario" } else { "this is unrelated" };
            assert!(status == 1 && stderr.contains(expected), "{stderr}");
        }
    }
}

#[test]
fn a_resource_keeps_its_amount_in_the_unit_of_its_type() {
    let disk = |amount| import(&[&scratch("units.xml", &case("units.xml").replace("500G", amount))]);
    for (amount, expected) in [("500G", 500), ("2T", 2000), ("500", 500)] {
        assert_eq!(disk(amount)["scenario"]["nodes"][0]["resources"]["disk"], expected);
    }
    assert!(disk("lots")["notes"].to_string().contains("is `lots`"));
}

#[test]
fn a_fallback_counts_only_if_its_include_is_missing() {
    let leaves = |files: &[&str]| report(&[&["check"], files].concat())["queues"].as_array().unwrap().len() - 1;
    assert_eq!(leaves(&["conf/fallback.xml", "conf/queues.xml"]), 2);
    assert_eq!(leaves(&["conf/queues.xml", "conf/fallback.xml"]), 2);
    assert_eq!(leaves(&["conf/fallback.xml"]), 1);
    says(&["check", "conf/fallback.xml"], "`queues.xml` was not given, so its fallback counts");
    let earlier = scratch("earlier.json", &import(&["conf/fallback.xml"])["scenario"].to_string());
    assert_eq!(import(&[&earlier, "conf/queues.xml"])["scenario"]["config"]["files"].as_array().unwrap().len(), 2);
    assert_eq!(leaves(&[&earlier, "conf/queues.xml"]), 2);
}

#[test]
fn each_group_of_hosts_has_its_own_number_and_size() {
    assert_eq!(nodes(&["ambari-host-groups.json"]), ["10 x 16 GB", "2 x 256 GB"]);
    assert_eq!(nodes(&["emr-fleets.json"]), ["7 x 56 GB"]);
    assert_eq!(nodes(&["emr-groups.json"]), ["3 x 12 GB"]);
    let role = |name: &str, memory: &str| json!({ "refName": name, "configs": [{ "name": "yarn_nodemanager_resource_memory_mb", "value": memory }] });
    let template = json!({
        "services": [{ "roleConfigGroups": [role("yarn-NODEMANAGER-1", "16384"), role("yarn-NODEMANAGER-2", "65536")] }],
        "hostTemplates": [
            { "cardinality": 5, "roleConfigGroupsRefNames": ["yarn-NODEMANAGER-1"] },
            { "cardinality": 2, "roleConfigGroupsRefNames": ["yarn-NODEMANAGER-2"] },
        ],
    });
    assert_eq!(nodes(&[&scratch("template.json", &template.to_string())]), ["5 x 16 GB", "2 x 64 GB"]);
}

#[test]
fn clouderas_default_counts_and_a_safety_valve_wins() {
    assert_eq!(report(&["run", "cloudera-defaults.toml"])["apps"][0]["status"], "SUCCEEDED");
    assert!(exported(&["cloudera-defaults.json"], "yarn-site.xml").contains("<value>65536</value>"));
    assert!(exported(&["cloudera-valve.json"], "yarn-site.xml").contains("<value>32768</value>"));
}

#[test]
fn a_new_key_goes_to_the_whole_clusters_section_for_its_file() {
    let (monitor, limit) = (format!("{MONITOR}=true"), format!("{CAPACITY}maximum-applications"));
    let edited = |name: &str| -> Value {
        serde_json::from_str(&exported(&[name, "--set", &monitor, "--set", &format!("{limit}=9")], name)).unwrap()
    };
    for (name, site) in [("ambari-null.json", 1), ("ambari-tez.json", 2)] {
        let mut expected: Value = serde_json::from_str(&case(name)).unwrap();
        expected["configurations"][0]["capacity-scheduler"]["properties"][&limit] = "9".into();
        expected["configurations"][site]["yarn-site"]["properties"][MONITOR] = "true".into();
        assert_eq!(edited(name), expected);
    }
    let emr = edited("emr-groups.json");
    assert_eq!(emr["Instances"], serde_json::from_str::<Value>(&case("emr-groups.json")).unwrap()["Instances"]);
    assert_eq!(emr["Configurations"][0]["Properties"][&limit], "9");
    assert_eq!(emr["Configurations"][1], json!({ "Classification": "yarn-site", "Properties": { MONITOR: "true" } }));
}

#[test]
fn requests_to_scheduler_conf_keep_a_new_parents_policy_and_stop_a_queue_before_removing_it() {
    let old = "mutation/capacity-scheduler.xml";
    says(&["check", old, "mutation/add-parent.sched-conf.xml"], "Hadoop unsets this when it adds the first child");
    let keys = ["queues=a,b,n", "n.capacity=0", "n.queues=u,v", "n.ordering-policy=priority-utilization"];
    let keys = keys.map(|key| format!("--set={CAPACITY}root.{key}"));
    let arguments: Vec<_> = [old].into_iter().chain(keys.iter().map(String::as_str)).collect();
    let add = scratch("add.xml", &exported(&arguments, "scheduler-conf.xml"));
    assert!(exported(&[old, &add], "capacity-scheduler.xml").contains("<value>priority-utilization</value>"));

    says(
        &["check", old, &add, "mutation/remove.sched-conf.xml"],
        "refuses to remove root.n.v unless an earlier request",
    );
    let removal = [old, &add, "--set", "C.root.n.queues=u"];
    let [stop, remove] =
        ["scheduler-conf-stop-first.xml", "scheduler-conf.xml"].map(|it| scratch(it, &exported(&removal, it)));
    says(&[&["export"], &removal[..]].concat(), "first stop root.n.v");
    assert_eq!(report(&["check", old, &add, &stop, &remove])["warnings"], json!([]));
    assert!(
        !exported(&[old, "mutation/unset-global.sched-conf.xml"], "capacity-scheduler.xml").contains("am-resource")
    );
}

#[test]
fn site_keys_in_the_queue_file_are_ignored_as_hadoop_ignores_them() {
    assert_eq!(report(&["run", "misplaced/run.toml"])["apps"][0]["status"], "FAILED");
    assert_eq!(report(&["check", "misplaced/capacity-scheduler.xml"])["warnings"].as_array().unwrap().len(), 4);
    // Hadoop holds a queue's own limit against the queue file's, and so starts.
    let own_limit = format!("{CAPACITY}root.default.maximum-allocation-mb=16384");
    assert_eq!(report(&["run", "misplaced/run.toml", "--set", &own_limit])["apps"][0]["status"], "FAILED");
    let raised = report(&["run", "misplaced/run.toml", "--set", "yarn.scheduler.maximum-allocation-mb=65536"]);
    assert_eq!(raised["apps"][0]["status"], "SUCCEEDED");
}

#[test]
fn what_a_file_says_to_no_effect_is_named() {
    let reported = |name: &str| format!("../reported/{name}");
    says(
        &["check", &reported("mr1-capacity-read-as-default/capacity-scheduler.xml")],
        "Hadoop 1's; YARN ignores 3 keys of that kind, so it has no queues default and etl",
    );
    says(
        &["check", &reported("template-read-as-config/capacity-scheduler.xml.j2")],
        "a template that has not been filled in",
    );
    says(&["import", &reported("emr-spark-classification-dropped/emr.json")], "spark asks for 11 executors");
    says(
        &["check", &reported("label-acl-key-said-to-be-read/emr.json")],
        "CORE.acl_submit_applications: Hadoop 3.5.0 has no such key",
    );
    for key in ["vmem-check-enabled", "vmem-pmem-ratio", "pmem-check-enabled"] {
        let expected = format!("{key}: this has no effect until a stage");
        says(&["run", &reported("memory-kill-not-expressible/scenario.toml")], &expected);
    }
}

#[test]
fn a_key_that_does_nothing_is_warned_of_by_every_command_in_place_of_a_conclusion() {
    let [capacity, fair] = ["first-look", "fair-shares"].map(|name| format!("../../../examples/{name}.toml"));
    let keys = [
        (&capacity, "nonsense", "nothing here reads this key"),
        (&capacity, "nodes", "a field of the scenario"),
        (&capacity, "yarn.nodemanager.resource.memory-mb", "no effect once the nodes are listed"),
        (&capacity, "C.root.elt.user-limit-factor", "no parent lists a queue root.elt"),
        (&capacity, "C.user.alicia.max-parallel-apps", "no application belongs to a user `alicia`"),
        (&fair, "fair.root.nowhere.weight", "the scenario has no queue root.nowhere"),
    ];
    for (scenario, key, warning) in keys {
        for verb in [&["run"][..], &["explain", "--no-fixes"], &["compare", "--seeds=1"]] {
            says(&[verb, &[scenario, "--until=1s", "--set", &format!("{key}=2")]].concat(), warning);
        }
        let caveats =
            report(&["sweep", scenario, &format!("{key}=2,3"), "--seeds=1", "--until=9s"])["caveats"].to_string();
        assert!(caveats.contains(warning) && !caveats.contains("no difference"), "{caveats}");
        let compared = report(&["compare", scenario, "--set", &format!("{key}=2"), "--seeds=1", "--until=9s"]);
        assert!(compared["caveats"].to_string().contains(warning));
    }
    says(&["run", "../reported/node-memory-key-ignored/scenario.toml"], "no effect once the nodes are listed");
    let imported = import(&["../reported/node-memory-key-ignored/site.properties"]);
    assert_eq!((&imported["warnings"], &imported["scenario"]["nodes"][0]["memory"]), (&json!([]), &json!("2 GB")));
}

#[test]
fn values_that_nobody_means_are_remarked_on() {
    let [capacity, fair] = ["first-look", "fair-shares"].map(|name| format!("../../../examples/{name}.toml"));
    for (scenario, set, warning) in [
        (&capacity, "C.maximum-am-resource-percent=50", "50 means 5000%"),
        (&capacity, "C.root.etl.maximum-capacity=30", "30% of the cluster, less than its guarantee of 60%"),
        (&fair, "fair.root.x.weight=-1", "a negative weight"),
        (&fair, "fair.queueMaxAMShareDefault=50", "this is a fraction"),
    ] {
        says(&["run", scenario, "--until=0s", "--set", set], warning);
    }
    says(
        &["run", &scratch("none.toml", "version = 1\napps = [{ count = 0 }]")],
        "none.toml:2: apps[0].count: this is 0",
    );
}

#[test]
fn a_sweep_says_which_values_keep_jobs_from_starting() {
    let sweep = ["sweep", "../../../examples/first-look.toml", "C.root.etl.capacity=0,50", "--seeds=1"];
    says(&sweep, "0: ml 40% → 100%, the times leave out 2 applications that never started");
    says(&[&sweep[..], &["--app=ingest"]].concat(), "0: ml 40% → 100%, it never started");
}

#[test]
fn a_whole_conf_folder_loads_and_is_exported_to_the_right_files() {
    let xml = |key: &str, value: &str| {
        format!("<configuration><property><name>{key}</name><value>{value}</value></property></configuration>")
    };
    let queues = case("mutation/capacity-scheduler.xml");
    let mapping =
        format!("<property><name>{CAPACITY}queue-mappings</name><value>g:bi:b</value></property></configuration>");
    let conf = [
        scratch("capacity-scheduler.xml", &queues.replace("</configuration>", &mapping)),
        scratch("capacity-scheduler.xml.bak", &queues.replacen("50", "10", 1).replacen("50", "90", 1)),
        scratch("core-site.xml", &xml("hadoop.user.group.static.mapping.overrides", "dr.who=;bob=bi")),
        scratch("yarn-site.xml", &xml("yarn.resourcemanager.hostname", "rm1")),
        scratch("zookeeper.xml", &xml("zookeeper.auth", "hunter2")),
    ];
    let conf: Vec<_> = conf.iter().map(String::as_str).collect();
    assert_eq!(report(&[&["check"], &conf[..]].concat())["queues"][1]["capacity"], 50.0);
    let monitor = format!("--set={MONITOR}=true");
    assert!(exported(&[&conf[..], &[&monitor]].concat(), "yarn-site.xml").contains(MONITOR));

    let job = scratch("job.toml", "version = 1\napps = [{ user = 'bob' }]");
    let workers = scratch("workers", "localhost");
    let everything = [&conf[..], &[&job, &workers]].concat();
    assert!(command(&[&["import"], &everything[..]].concat()).2.contains("would do this: Leave out"));
    assert_eq!(run_imported(&[&everything[..], &["--repair"]].concat())["apps"][0]["queue"], "root.b");

    let older = scratch("older.xml", &std::fs::read_to_string(conf[1]).unwrap());
    says(&["check", conf[0], &older], "this goes over `50` in");
}

#[test]
fn an_extract_is_never_offered_in_place_of_the_clusters_file() {
    let site = scratch("site", "yarn.acl.enable=true\nhadoop.zk.auth=hunter2");
    let shared = scratch("shared.json", &import(&[&site, "--scheduling-keys-only"])["scenario"].to_string());
    says(&["export", &shared], "yarn-site.xml has only the keys that this scenario holds");
    assert!(!exported(&[&shared], "yarn-site.xml").contains("hunter2"));
}

#[test]
fn convert_writes_files_that_start_and_a_pair_of_scenarios_to_compare() {
    let pools = "<allocations><queue name='a'><minResources>1 mb, 1 vcores</minResources><maxResources>4096 mb, 8 vcores</maxResources></queue></allocations>";
    let pools = scratch("fair-scheduler.xml", pools);
    let lost = |files: &[&str]| report(&[&["convert"], files].concat())["lost"].to_string();
    assert!(
        lost(&[&pools]).contains("fair.root.a.minResources") && lost(&[&pools]).contains("needs the cluster’s size")
    );
    let work = scratch(
        "work.toml",
        "version = 1\nnodes = [{ count = 2 }]\napps = [{ queue = 'a', stages = [{ count = 9, duration = '9s' }] }]",
    );
    assert!(lost(&[&pools, &work]).contains("25% of the cluster’s 16 GB"));
    let folder = Path::new(&pools).with_file_name("new").display().to_string();
    report(&["convert", &pools, &work, "-o", &folder]);
    let [queues, site, fair, capacity] = ["capacity-scheduler.xml", "yarn-site.xml", "fair.toml", "capacity.toml"]
        .map(|name| format!("{folder}/{name}"));
    assert_eq!(report(&["check", &queues, &site])["scheduler"], "capacity");
    assert_eq!(report(&["compare", &fair, &capacity, "--seeds", "1"])["scenarios"][1], capacity);
    assert!(command(&["convert", &queues]).2.contains("not for the Fair scheduler"));
}

#[test]
fn our_own_hadoop_log_gives_back_its_nodes_and_jobs() {
    let (example, log) = (format!("{}/examples/first-look.toml", env!("CARGO_MANIFEST_DIR")), scratch("rm.log", ""));
    let names = |run: Value| {
        Vec::from_iter(
            run["apps"].as_array().unwrap().iter().map(|app| json!([app["name"], app["queue"], app["status"]])),
        )
    };
    let original = names(report(&["run", &example, "--hadoop-log", &log]));
    assert_eq!(import(&[&log])["nodes"], 4);
    assert_eq!(names(run_imported(&[&log])), original);
}

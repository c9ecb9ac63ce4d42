mod properties;
mod statements;

use std::sync::Arc;

use super::{FixSearch, Gain, INCIDENTS, Reason, Topic, Waits};
use crate::model::{AppId, FinalApplicationStatus, Millis};
use crate::scenario::{Plan, Scenario};
use crate::sim::{Job, World};
use crate::text::Words;

fn world_of(scenario: Scenario) -> World {
    World::new(Arc::new(Plan::new(scenario).unwrap_or_else(|problems| panic!("{problems}"))))
}

fn rerun(scenario: Scenario, until: Millis) -> World {
    let mut world = world_of(scenario);
    world.run(until, |_| {});
    world
}

/// `C.` stands for the Capacity scheduler's prefix.
fn scenario(text: &str) -> Scenario {
    let text = format!("version = 1\n{}", text.replace("\"C.", "\"yarn.scheduler.capacity."));
    Scenario::parse("test.toml", &text).unwrap_or_else(|problems| panic!("{problems}"))
}

fn job<'a>(world: &'a World, name: &str) -> &'a Job {
    world.jobs.iter().find(|job| *job.name == *name).unwrap()
}

/// In the smallest slices, as the page may run it.
fn search(world: &World, name: &str, moment: Millis) -> FixSearch {
    let mut search = FixSearch::new(world.plan.clone(), [name.into()], moment);
    while !search.work(|| false) {
        assert!(search.progress() < 1.0);
    }
    search
}

/// Whether the job has got further in one world than in the other.
fn better(with: &World, without: &World, name: &str) -> bool {
    let rank = |world: &World| {
        let (job, am) = (job(world, name), world.am_of(job(world, name)));
        let has_succeeded =
            world.job_status(job).is_some_and(|it| it.status == FinalApplicationStatus::Succeeded) && job.has_ended();
        let am = am.filter(|it| it.registration.is_some() && job.failure.is_none());
        let done: u32 = job.plan.stages.iter().take(job.progress.stage).map(|stage| stage.spec.count).sum();
        (has_succeeded, am.map(|am| done + job.progress.done + am.running_tasks()))
    };
    rank(with) > rank(without)
}

const FOREVER: &str = "stages = [{ count = 6, duration = \"forever\" }]";

/// In each, `x` has this reason after a minute, with these words, and a fix whose title has those.
#[test]
fn each_kind_of_obstacle_has_its_reason_and_its_fix() {
    let two_queues = r#""C.root.queues" = "a,b", "C.root.a.capacity" = 50, "C.root.b.capacity" = 50"#;
    let cases = [
        (
            format!(r#"config.set = {{ "C.maximum-am-resource-percent" = 0.25, "C.minimum-user-limit-percent" = 50 }}
               nodes = [{{ count = 2 }}]
               apps = [{{ name = "o", user = "bob", stages = [{{ count = 2, duration = "forever", hosts = ["n1"], strict = true, memory = 8192 }}], am.unmanaged = true }},
                       {{ name = "w", at = "5s", am.memory = 2048, stages = [{{ duration = "forever" }}] }}, {{ name = "x", at = "9s", {FOREVER} }}]"#),
            "user-am-limit", "user’s masters in root.default may use 2 GB", "Share root.default evenly",
        ),
        (
            format!(r#"config.set = {{ "C.user.max-parallel-apps" = 1, "C.maximum-am-resource-percent" = 1 }}
               nodes = [{{ count = 2 }}]
               apps = [{{ name = "o", {FOREVER} }}, {{ name = "x", {FOREVER} }}]"#),
            "max-running-apps", "user may run 1 application at once", "max-parallel-apps of user to 2",
        ),
        (
            format!(r#"config.set = {{ {two_queues}, "C.root.a.maximum-capacity" = 50 }}
               nodes = [{{}}]
               apps = [{{ name = "x", queue = "a", {FOREVER} }}]"#),
            "queue-max", "root.a may use at most 4 GB", ", and raise user-limit-factor",
        ),
        (
            format!(r#"config.set = {{ {two_queues}, "C.root.a.maximum-capacity" = 50, "C.maximum-am-resource-percent" = 1 }}
               nodes = [{{ count = 2 }}]
               apps = [{{ name = "o", user = "bob", queue = "a", stages = [{{ count = 2, memory = 4096, duration = "forever" }}] }}, {{ name = "x", queue = "a", at = "9s" }}]"#),
            "queue-max", "o comes first and needs 4 GB", "maximum-capacity",
        ),
        (
            format!(r#"config.set = {{ "fair.root.a.maxResources" = "16384 mb, 3 vcores" }}
               nodes = [{{ count = 2 }}]
               apps = [{{ name = "x", queue = "a", {FOREVER} }}]"#),
            "queue-max", "at most 3 vcores", "maxResources of root.a to memory-mb=16384,vcores=7",
        ),
        (
            format!(r#"config.set = {{ "fair.root.a.weight" = 1, "fair.root.b.weight" = 1 }}
               nodes = [{{}}]
               apps = [{{ name = "o", queue = "a", stages = [{{ count = 7, duration = "forever" }}] }}, {{ name = "x", queue = "b", at = "15s", {FOREVER} }}]"#),
            "cluster-full", "of its fair share of 4 GB, but preemption is off", "preemption",
        ),
        (
            r#"nodes = [{ count = 2 }]
               apps = [{ name = "x", am.unmanaged = true, stages = [{ count = 3, memory = 4096, duration = "forever", hosts = ["n1"], strict = true }] }]"#.into(),
            "no-node-fits", "accepts only the nodes that it named", "on other nodes too",
        ),
        (
            r#"nodes = [{}]
               apps = [{ name = "x", am.by_hand = true }]
               actions = [{ at = "9s", allocate = { app = "x", ask = [{ count = 1, memory = 1024 }], blacklist = ["n1"] } }]"#.into(),
            "blacklisted", "it has blacklisted n1", "",
        ),
        (
            format!(r#"config.set = {{ {two_queues}, "C.root.a.accessible-node-labels" = "y" }}
               nodes = [{{}}, {{ label = "gpu" }}]
               apps = [{{ name = "x", queue = "a", label = "gpu", {FOREVER} }}]"#),
            "rejected", "accessible-node-labels", "use the label gpu, and give root.a capacity",
        ),
        (
            format!(r#"config.set = {{ "yarn.acl.enable" = true, "yarn.admin.acl" = "admin", "C.root.acl_submit_applications" = "admin", "C.root.acl_administer_queue" = "admin" }}
               nodes = [{{}}]
               apps = [{{ name = "x", {FOREVER} }}]"#),
            "rejected", "ACLs", "Let user submit to root.default",
        ),
        (
            format!(r#"config.set = {{ "C.root.default.state" = "STOPPED" }}
               nodes = [{{}}]
               apps = [{{ name = "x", {FOREVER} }}]"#),
            "rejected", "STOPPED", "Start root.default",
        ),
        (
            r#"config.set = { "C.root.default.maximum-allocation-mb" = 2048 }
               nodes = [{}]
               apps = [{ name = "x", framework = "spark", executors.memory = 2048, stages = [{ duration = "forever" }] }]"#.into(),
            "over-max-allocation", "Spark asks for its heap plus", "Allow containers of 3 GB",
        ),
        (
            r#"nodes = [{ memory = "9 GB" }, { memory = "9 GB" }]
               apps = [{ name = "x", framework = "spark", executors = { memory = "8 GB", overhead = "2 GB" }, stages = [{ duration = "forever" }] }]"#.into(),
            "over-max-allocation", "spark-submit refused x: each executor needs 10 GB", "`--executor-memory 6144m`",
        ),
        (
            format!(r#"config.set = {{ "C.root.queues" = "p", "C.root.p.capacity" = "1w", "C.root.p.auto-queue-creation-v2.enabled" = true, "C.root.p.auto-queue-creation-v2.leaf-template.maximum-capacity" = 25 }}
               nodes = [{{}}]
               apps = [{{ name = "x", queue = "root.p.new", {FOREVER} }}]"#),
            "queue-max", "(maximum-capacity 25)", "maximum-capacity of root.p.new",
        ),
        (
            format!(r#"nodes = [{{}}]
               apps = [{{ name = "x", at = "9s", {FOREVER} }}]
               actions = [{{ at = "5s", silence = {{ node = "n1" }} }}]"#),
            "no-nodes", "n1 has stopped heartbeating", "Add 1 node",
        ),
    ];
    let faults = cases.iter().filter_map(|(text, reason, words, title)| {
        let world = rerun(scenario(text), 60_000);
        let (causes, search) = (super::of_job(&world, job(&world, "x")), search(&world, "x", 60_000));
        let is_explained = causes
            .first()
            .is_some_and(|it| it.reason.code() == *reason && Words::new(&world).cause(it.clone()).text.contains(words));
        let is_fixed =
            title.is_empty() || search.fixes().iter().any(|fix| Words::new(&world).title(fix).contains(title));
        (!is_explained || !is_fixed).then(|| format!("{text}\n{causes:?}\n{:?}\n", search.fixes()))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const IN_TURN: &str = r#"nodes = [{ count = 2 }]
    apps = [{ name = "etl", count = 2, am.memory = 2048, stages = [{ count = 2, duration = "30s" }] }]"#;

#[test]
fn history_tells_how_long_each_reason_held() {
    let (mut world, mut waits) = (world_of(scenario(IN_TURN)), Waits::default());
    world.run(300_000, |world| waits.observe(world));
    let released = world.job_status(job(&world, "etl-1")).unwrap().ended.unwrap();
    let (reason, length) = waits.totals(AppId(2), world.now)[0];
    assert_eq!(reason, Reason::AmLimit);
    assert!(length.abs_diff(released) < 1500, "{length} against {released}");
    assert!(waits.totals(AppId(2), 10_000).iter().map(|(_, length)| length).sum::<Millis>().abs_diff(10_000) < 1000);
    assert!(waits.totals(AppId(1), world.now).iter().all(|(reason, _)| reason.is_routine()));
}

#[test]
fn a_fix_says_who_pays_and_how_it_is_written() {
    let text = r#"config.set = { "C.maximum-am-resource-percent" = 0.1 }
        nodes = [{}]
        apps = [{ name = "ml", stages = [{ count = 14, duration = "30s" }] }, { name = "etl", stages = [{ duration = "30s" }] }]"#;
    let world = rerun(scenario(text), 50_000);
    let search = search(&world, "etl", 50_000);
    let fix = &search.fixes()[0];
    let cost = fix.cost.to_string();
    assert!(cost.starts_with("ml ends ") && cost.ends_with(" later."), "{fix:?}");
    assert!(
        fix.xml().unwrap().contains("<name>yarn.scheduler.capacity.root.default.maximum-am-resource-percent</name>")
    );
}

#[test]
fn a_fix_is_found_the_moment_that_the_wait_begins() {
    let world = rerun(scenario(IN_TURN), 1000);
    let search = search(&world, "etl-2", 1000);
    assert!(search.fixes().iter().any(|fix| fix.set().is_some() && matches!(fix.outcome.gain, Gain::Starts { .. })));
}

#[test]
fn nodes_and_queues_say_why_they_get_no_more() {
    let world = rerun(scenario(IN_TURN), 20_000);
    let node = world.nodes.iter().next().unwrap().id;
    assert_eq!(super::of_node(&world, node)[0].topic, Topic::Waiting(Reason::AmLimit));
    assert_eq!(super::of_queue(&world, "root.default")[0].topic, Topic::Waiting(Reason::AmLimit));
    let answers = super::verdicts(&world, job(&world, "etl-2"), 1);
    assert_eq!((answers[0].nodes[0].1.reason(), answers[0].nodes_left_out), (None, 1));

    let world = rerun(scenario(&format!("nodes = [{{ vcores = 2 }}]\napps = [{{ {FOREVER} }}]")), 20_000);
    let remarks = super::of_node(&world, world.nodes.iter().next().unwrap().id);
    assert!(Words::new(&world).remark(remarks[0].clone()).text.contains("so -5 are free"), "{remarks:?}");
    assert_eq!(remarks[1].topic, Topic::Idle);
}

#[test]
fn every_incident_is_in_the_menu_and_opens_on_its_explanation() {
    let incidents: Vec<_> = INCIDENTS.iter().flat_map(|(_, incidents)| *incidents).collect();
    assert_eq!(incidents.len(), std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/incidents")).unwrap().count());
    for incident in incidents {
        let scenario = Scenario::parse(incident.name, incident.text).unwrap();
        assert!(scenario.title.is_some() && scenario.description.is_some());
        let world = rerun(scenario, incident.at);
        let job = job(&world, incident.app);
        assert!(super::of_job(&world, job).len() + super::remarks(&world, job).len() > 0, "{}", incident.name);
    }
}

#[test]
fn a_refusal_is_told_by_its_kind_and_not_by_its_words() {
    let queue = "queue = 'no container may have more than'";
    let world = rerun(scenario(&format!("nodes = [{{}}]\napps = [{{ {queue} }}]")), 1000);
    assert_eq!(super::of_job(&world, job(&world, "app"))[0].reason, Reason::Rejected);

    let text = format!(
        r#"config.set = {{ "fair.root.full.maxRunningApps" = 1 }}
        nodes = [{{}}]
        apps = [{{ name = "in", queue = "full", {FOREVER} }}, {{ name = "out", queue = "other", {FOREVER} }}]
        actions = [{{ at = "9s", move = {{ app = "out", queue = "root.full" }} }}]"#
    );
    let world = rerun(scenario(&text), 10_000);
    let remark = super::remarks(&world, job(&world, "out")).remove(0);
    assert_eq!((remark.topic, &*remark.settings[0].key), (Topic::Refusal, "fair.root.full.maxRunningApps"));
}

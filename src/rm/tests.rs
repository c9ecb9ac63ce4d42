//! What the oracle cannot replay or does not show: users' own classes, the move that fails, Hadoop 2.6's route, and
//! the figures behind preemption.

use serde_json::{Value, json};

use super::{Caller, Extensions, Processor, Request, ResourceManager, wire};
use crate::config::{PLACEMENT_ALGORITHM, PLACEMENT_HANDLER, PROCESSORS, SCHEDULER_CLASS};
use crate::model::{AppId, Beneficiary, ContainerId, Note, PreemptionMetrics, Resource};
use crate::placement::{Candidate, PlacementAlgorithm};

const APP: AppId = AppId(1);

fn ask(rm: &mut ResourceManager, call: Value) -> Value {
    let call = wire::read_call(&call.to_string(), &mut rm.kernel.names).unwrap();
    wire::exchange(rm, &call, true).answer
}

/// The sub-steps of a call that `describe` has words for.
fn steps(rm: &mut ResourceManager, call: Value, describe: impl Fn(&Note) -> Option<String>) -> Vec<String> {
    let call = wire::read_call(&call.to_string(), &mut rm.kernel.names).unwrap();
    rm.kernel.watch(true);
    _ = rm.call(&call);
    rm.drain_events();
    rm.kernel.take_notes().iter().filter_map(describe).collect()
}

/// Two nodes, the queues `a` and `b`, and in `a` an application whose unmanaged master has registered.
fn running(extensions: Extensions, site: Value) -> ResourceManager {
    let queues = json!({
        "yarn.scheduler.capacity.root.queues": "a,b",
        "yarn.scheduler.capacity.root.a.capacity": 50,
        "yarn.scheduler.capacity.root.b.capacity": 50,
    });
    let mut rm = ResourceManager::with_extensions(extensions);
    for call in [
        json!({ "op": "start", "yarn-site": site, "capacity-scheduler": queues }),
        json!({ "op": "register_node", "node": "n1", "size": [8192, 8] }),
        json!({ "op": "register_node", "node": "n2", "size": [4096, 8] }),
        json!({ "op": "submit", "app": "1", "user": "alice", "queue": "a" }),
        json!({ "op": "register_am", "attempt": "1.1" }),
    ] {
        assert_eq!(ask(&mut rm, call).get("message"), None);
    }
    rm
}

/// Caps each request at two containers, and refuses to ask for more once it has seen any.
#[derive(Clone, Default)]
struct Quota {
    granted: usize,
}

impl Processor for Quota {
    fn allocate(&mut self, caller: &Caller, requests: &mut [Request]) -> Result<(), String> {
        if self.granted > 0 && !requests.is_empty() {
            return Err(format!("{} has had {}", caller.user(), self.granted));
        }
        for request in requests.iter_mut() {
            request.count = request.count.min(2);
        }
        Ok(())
    }

    fn allocated(&mut self, _: &Caller, _: ContainerId, _: Resource) {
        self.granted += 1;
    }
}

#[test]
fn a_users_processor_changes_and_refuses_calls_and_is_cloned_with_its_state() {
    let mut rm =
        running(Extensions::default().processor("my.Quota", Quota::default()), json!({ PROCESSORS: "my.Quota" }));
    let five = || json!({ "op": "allocate", "attempt": "1.1", "ask": [{ "size": [1024, 1], "count": 5 }] });
    let links = steps(&mut rm, five(), |note| match note {
        Note::Processor { name, .. } => Some(name.to_string()),
        _ => None,
    });
    assert_eq!(links, ["my.Quota", "DisabledPlacementProcessor", "DefaultAMSProcessor"]);
    let mut earlier = rm.clone();
    for _ in 0..5 {
        ask(&mut rm, json!({ "op": "heartbeat", "node": "n1" }));
    }
    ask(&mut rm, json!({ "op": "allocate", "attempt": "1.1" }));
    assert_eq!(ask(&mut rm, five())["message"], "alice has had 2");
    assert_eq!(ask(&mut earlier, five()).get("message"), None);
}

#[test]
fn an_unknown_class_is_refused_at_the_start() {
    let answer =
        ask(&mut ResourceManager::default(), json!({ "op": "start", "yarn-site": { PROCESSORS: "my.Quota" } }));
    let cause = "there is no class `my.Quota`; a Rust program can add it with `Extensions`";
    assert_eq!(answer["message"], format!("yarn-site: {PROCESSORS}: {cause}"));
}

#[derive(Clone)]
struct Fullest;

impl PlacementAlgorithm for Fullest {
    fn choose(&mut self, _: Resource, _: &[&str], candidates: &[Candidate]) -> Option<usize> {
        (0..candidates.len()).min_by_key(|&index| candidates[index].free().memory())
    }
}

#[test]
fn a_users_algorithm_chooses_among_the_nodes_that_satisfy_the_constraint() {
    let site = json!({ PLACEMENT_HANDLER: "placement-processor", PLACEMENT_ALGORITHM: "my.Fullest" });
    let mut rm = running(Extensions::default().placement_algorithm("my.Fullest", Fullest), site);
    let request = json!({ "size": [1024, 1], "count": 3, "tags": ["zk"], "constraint": "cardinality,node,zk,0,1" });
    ask(&mut rm, json!({ "op": "allocate", "attempt": "1.1", "schedule": [request] }));
    let placed = &ask(&mut rm, json!({ "op": "allocate", "attempt": "1.1" }))["placed"];
    assert_eq!(["1.1.1", "1.1.2", "1.1.3"].map(|id| &placed[id]["node"]), ["n2", "n2", "n1"]);

    let tags: Vec<_> =
        rm.tags_on(rm.kernel.names.find_node("n2").unwrap()).map(|(tag, app, count)| (&**tag, app, count)).collect();
    assert_eq!(tags, [("zk", APP, 2)]);
}

#[test]
fn the_processor_tells_each_step_up_to_the_rejection() {
    let site = json!({ PLACEMENT_HANDLER: "placement-processor", "yarn.resourcemanager.placement-constraints.retry-attempts": 1 });
    let mut rm = running(Extensions::default(), site);
    let request = json!({ "size": [1024, 1], "count": 3, "tags": ["zk"], "constraint": "notin,node,zk" });
    let kind = |note: &Note| match note {
        Note::Placement(_, step) => format!("{step:?}").split([' ', '(']).next().map(str::to_owned),
        _ => None,
    };
    let first = steps(&mut rm, json!({ "op": "allocate", "attempt": "1.1", "schedule": [request] }), kind);
    assert_eq!(
        first.join(" "),
        "Batched Pass Verdict TemporaryTags Verdict TemporaryTags Pass Verdict Verdict Planned"
    );
    assert_eq!(
        steps(&mut rm, json!({ "op": "allocate", "attempt": "1.1" }), kind),
        ["Rejected", "Committed", "Committed"]
    );
}

fn move_steps(rm: &mut ResourceManager, fault: bool, legacy: bool) -> Vec<String> {
    let call = json!({ "op": "move", "app": "1", "user": "alice", "queue": "b", "fault": fault, "legacy": legacy });
    steps(rm, call, |note| match note {
        Note::Move(_, step) => format!("{step:?}").split(' ').next().map(str::to_owned),
        Note::Transition { on, .. } => Some((*on).into()),
        _ => None,
    })
}

/// The application's queue now, and after a restart.
fn queues(rm: &mut ResourceManager) -> [String; 2] {
    let now = rm.apps[&APP].queue.to_string();
    ask(rm, json!({ "op": "restart" }));
    [now, rm.apps[&APP].queue.to_string()]
}

fn recoverable() -> ResourceManager {
    running(Extensions::default(), json!({ "yarn.resourcemanager.recovery.enabled": true }))
}

#[test]
fn a_move_is_stored_first_and_rolled_back_if_the_scheduler_fails() {
    let mut rm = recoverable();
    assert_eq!(move_steps(&mut rm, true, false), ["Checked", "PreValidated", "Stored", "RolledBack", "Audited"]);
    assert_eq!(queues(&mut rm), ["root.a", "root.a"]);
    assert_eq!(move_steps(&mut rm, false, false), ["Checked", "PreValidated", "Stored", "Moved", "Audited"]);
    assert_eq!(queues(&mut rm), ["root.b", "root.b"]);
}

#[test]
fn the_old_route_goes_through_the_state_machine_and_past_the_store() {
    let mut rm = recoverable();
    assert_eq!(move_steps(&mut rm, false, true), ["Checked", "MOVE", "Moved", "Audited"]);
    assert_eq!(queues(&mut rm), ["root.b", "root.a"]);
    let answer = ask(&mut rm, json!({ "op": "move", "app": "1", "user": "alice", "queue": "c", "legacy": true }));
    assert_eq!((&answer["error"], &answer["events"]), (&json!("YarnException"), &json!(["RMApp.MOVE"])));
}

#[test]
fn registration_returns_acls_resource_types_and_profiles() {
    let site = json!({ SCHEDULER_CLASS: "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler", "yarn.resource-types": "gpu", "yarn.resourcemanager.resource-profiles.enabled": true });
    let profiles = r#"{"default": {"memory-mb": 2048, "vcores": 1, "gpu": 1}}"#;
    let mut rm = ResourceManager::default();
    ask(&mut rm, json!({ "op": "start", "yarn-site": site, "resource-profiles": profiles }));
    ask(&mut rm, json!({ "op": "submit", "app": "1", "user": "alice", "acls": { "view": "bob" } }));
    let call = wire::read_call(r#"{"op": "register_am", "attempt": "1.1"}"#, &mut rm.kernel.names).unwrap();
    let Ok(super::Reply::AmRegistered(registration)) = rm.call(&call) else { panic!("the master is refused") };
    assert_eq!(registration.acls.view.as_deref(), Some("bob"));
    assert_eq!(registration.resource_types.join(" "), "memory-mb vcores gpu");
    assert_eq!(registration.profiles["default"].0[..3], [2048, 1, 1]);
}

/// Queue `a` has borrowed both nodes when an application in `b` asks for 4 GB.
fn overrun(site: Value) -> ResourceManager {
    let mut rm = running(Extensions::default(), site);
    let wish = |attempt, count| json!({ "op": "allocate", "attempt": attempt, "ask": [{ "size": [4096, 1], "count": count }] });
    ask(&mut rm, wish("1.1", 3));
    for node in ["n1", "n1", "n2"] {
        ask(&mut rm, json!({ "op": "heartbeat", "node": node }));
    }
    ask(&mut rm, json!({ "op": "submit", "app": "2", "user": "bob", "queue": "b" }));
    ask(&mut rm, json!({ "op": "register_am", "attempt": "2.1" }));
    ask(&mut rm, wish("2.1", 1));
    rm
}

#[test]
fn a_round_of_preemption_shows_ideal_shares_the_victim_and_its_time() {
    let mut rm = overrun(json!({
        "yarn.scheduler.capacity.user-limit-factor": 2,
        "yarn.resourcemanager.scheduler.monitor.enable": true,
        "yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round": 1,
    }));
    ask(&mut rm, json!({ "op": "advance", "ms": 500 }));
    ask(&mut rm, json!({ "op": "preempt" }));
    let policy = rm.scheduler.policy();
    let cluster = &rm.scheduler.cluster;
    let ideal: Vec<_> = policy.ideal_shares().iter().map(|share| (&*share.queue, share.ideal.memory())).collect();
    assert_eq!(ideal, [("root", 12288), ("root.a", 8192), ("root.b", 4096)]);
    let victims = policy.victims(cluster).into_iter().map(|it| (it.container.to_string(), it.beneficiary, it.due));
    assert_eq!(victims.collect::<Vec<_>>(), [("1.1.3".into(), Beneficiary::Queue(Some("root.b".into())), 15_500)]);
    ask(&mut rm, json!({ "op": "advance", "ms": 15_000 }));
    ask(&mut rm, json!({ "op": "preempt" }));
    assert_eq!(rm.scheduler.policy().victims(&rm.scheduler.cluster), []);
    assert_eq!(
        rm.scheduler.preemption_metrics[&APP],
        PreemptionMetrics { containers: 1, work: Resource::new(4096, 1).times(15_500) }
    );
}

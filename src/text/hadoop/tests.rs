//! What the oracle cannot check: commands, and values that its runs do not reach.

use std::sync::Arc;

use super::command_of_action;
use super::line::Logger;
use super::values::{Id, java_float};
use crate::model::{AppId, ContainerId};
use crate::scenario::{ActionKind, Plan, Scenario};
use crate::sim::World;
use crate::text::Words;
use crate::trace::Tracer;

const APP: &str = "application_1700000000000_0001";

#[test]
fn ids_outgrow_their_padding() {
    let id = |text: &str| Id(text.parse::<ContainerId>().unwrap()).to_string();
    assert_eq!(id("12345.100.1234567e100"), "container_e100_1700000000000_12345_100_1234567");
}

#[test]
fn floats_are_written_as_java_writes_them() {
    assert_eq!(
        [0.0, 50.0, 0.001, 0.0005, 0.000_125, f32::NAN].map(java_float),
        ["0.0", "50.0", "0.001", "5.0E-4", "1.25E-4", "NaN"]
    );
}

#[test]
fn time_stamps_pass_midnight_and_survive_any_time() {
    let line = Logger::APP.info(String::new());
    assert!(line.written_at(2 * 3_600_000 + 7).starts_with("2023-11-15 00:13:20,007 INFO "));
    assert!(line.written_at(u64::MAX).starts_with("9999-"));
}

#[test]
fn a_users_text_stays_one_word_of_a_command() {
    let (queue, user) = ("it's $(x); `y` z", "a b");
    let action = ActionKind::Move {
        app: "job".into(),
        queue: queue.into(),
        user: Some(user.into()),
        fault: false,
        hadoop_2_6: false,
    };
    let words = shlex::split(&command_of_action(&action, |_| Some(AppId(1))).unwrap()).unwrap();
    assert_eq!(words, ["HADOOP_USER_NAME=a b", "yarn", "application", "-movetoqueue", APP, "-queue", queue]);
    assert_eq!(command_of_action(&action, |_| None), None);
}

#[test]
fn an_action_and_its_call_have_the_same_command() {
    let text =
        "version = 1\nnodes = [{ count = 2 }]\napps = [{ name = 'job', stages = [{ duration = '1m' }] }]\nactions = [
        { at = '2s', set_priority = { app = 'job', priority = 2, user = 'bob' } },
        { at = '3s', resize_node = { node = 'n1', memory = '4 GB', vcores = 2 } },
        { at = '4s', label_node = { node = 'n2' } },
        { at = '5s', hang = { app = 'job' } },
        { at = '6s', refresh_queues = { set = {} } },
        { at = '7s', kill = { app = 'job', user = 'bob' } }]";
    let plan = Arc::new(Plan::new(Scenario::parse("test.toml", text).unwrap()).unwrap());
    let (mut world, mut tracer, mut of_calls) = (World::new(plan.clone()), Tracer::default(), Vec::new());
    world.watch(true);
    world.run(8000, |world| {
        let entries = world.take_entries();
        let records = tracer.records(world, &entries).into_iter().filter(|record| record.time >= 2000);
        of_calls.extend(records.filter_map(|record| Words::new(world).hadoop().command(&record)));
    });
    let of_actions = plan.scenario.actions.iter().filter_map(|it| command_of_action(&it.kind, |_| Some(AppId(1))));
    assert_eq!(of_actions.collect::<Vec<_>>(), of_calls);
    let expected = [
        &format!("HADOOP_USER_NAME=bob yarn application -appId {APP} -updatePriority 2"),
        "yarn rmadmin -updateNodeResource n1:8041 4096 2",
        "yarn rmadmin -replaceLabelsOnNode 'n2:8041='",
        "yarn rmadmin -refreshQueues",
        &format!("HADOOP_USER_NAME=bob yarn application -kill {APP}"),
    ];
    assert_eq!(of_calls, expected);
}

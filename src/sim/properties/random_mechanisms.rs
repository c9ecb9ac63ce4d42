//! Adds to a sample what Hadoop does only if it is asked to: other releases, scheduling in a thread or on many nodes,
//! draining, lifetimes and plans.

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::random_faults::FAULTS_END;
use crate::config::{ASYNCHRONOUS, CAPACITY, MULTI_NODE, RESERVATION_SYSTEM, Release, SchedulerSettings};
use crate::scenario::samples::Dice;
use crate::scenario::{Plan, Scenario, Span};

const BY_USAGE: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";

/// The dice are its own, so that the rest of a seed's sample does not depend on this.
pub fn add(scenario: &mut Scenario, seed: u64) {
    let dice = &mut Dice(Pcg32::seed_from_u64(seed ^ 0x3E1E_A5E5));
    let Ok(plan) = Plan::new(scenario.clone()) else { return };
    let (mut keys, mut actions) = (String::new(), String::new());
    match plan.settings.scheduler {
        SchedulerSettings::Capacity(_) => {
            keys += &dice.maybe(4, ASYNCHRONOUS, &["true"]);
            if dice.one_in(6) {
                let sorting = format!("{CAPACITY}multi-node-sorting.policy");
                keys += &format!("'{MULTI_NODE}' = true\n'{sorting}' = 'p'\n'{sorting}.names' = 'p'\n");
                keys += &format!("'{sorting}.p.class' = '{BY_USAGE}'\n");
            }
            if dice.one_in(5) {
                keys += &format!("'{RESERVATION_SYSTEM}' = true\n'{CAPACITY}root.a.reservable' = true\n");
                keys += &format!("'{CAPACITY}root.a.ordering-policy' = ''\n");
                actions += &reservation(dice);
                let in_plan = scenario.apps.iter_mut().filter(|app| ["a", "root.a"].contains(&&*app.queue));
                for app in in_plan {
                    app.queue = "root.a".into();
                    app.reservation = dice.one_in(2).then(|| "slot".into());
                }
            }
        }
        SchedulerSettings::Fair(_) => {
            keys += &dice.maybe(4, "yarn.scheduler.fair.continuous-scheduling-enabled", &["true"])
        }
        SchedulerSettings::Fifo => {}
    }
    if dice.one_in(4) {
        actions += &draining(dice, plan.nodes.len() as u32);
    }
    for app in &mut scenario.apps {
        app.lifetime = dice.one_in(15).then(|| Span(dice.pick(&[2000, 9000])));
        app.am.heeds_preemption = dice.one_in(3);
    }
    keys += &dice.maybe(1, "yarn.resourcemanager.application-timeouts.monitor.interval-ms", &["1000"]);
    let added = Scenario::parse("mechanisms.toml", &format!("version = 1\n[config.set]\n{keys}{actions}")).unwrap();
    scenario.override_keys(added.config.set);
    scenario.actions.extend(added.actions);
    let older = Scenario { hadoop: Some(dice.pick(&[Release::V3_3, Release::V3_4])), ..scenario.clone() };
    if dice.one_in(3) && Plan::new(older.clone()).is_ok() {
        *scenario = older;
    }
}

fn draining(dice: &mut Dice, nodes: u32) -> String {
    let (at, first, last) = (dice.below(10_000), 1 + dice.below(nodes), 1 + dice.below(nodes));
    let how = dice.pick(&["timeout = '2s'", "timeout = 'forever'", "forced = true"]);
    let nodes = format!("nodes = ['n{first}..n{last}']");
    format!(
        "[[actions]]\nat = '{at}ms'\ndecommission = {{ {nodes}, {how} }}\n\
        [[actions]]\nat = '{}ms'\nrecommission = {{ {nodes} }}\n",
        FAULTS_END - 1
    )
}

fn reservation(dice: &mut Dice) -> String {
    let window = format!("arrival = '{}s', deadline = '{}s'", dice.below(3), dice.pick(&[8, 14, 40]));
    let stage = format!("{{ count = {}, memory = 1024, duration = '5s' }}", 1 + dice.below(3));
    let reserve =
        format!("[[actions]]\nreserve = {{ name = 'slot', queue = 'root.a', {window}, stages = [{stage}] }}\n");
    let delete = format!("[[actions]]\nat = '{}ms'\ndelete_reservation = {{ name = 'slot' }}\n", dice.below(10_000));
    if dice.one_in(2) { reserve + &delete } else { reserve }
}

//! What a terminal has printed. The layouts are those of Hadoop's `NodeCLI`, `ApplicationCLI`, `TopCLI`, `QueueCLI` and
//! `JobQueueClient`.

use super::{key, load, nodes, refusal, run};
use crate::scenario::Scenario;
use crate::sim::Stop;
use crate::text::strings;

fn apps(scenario: &Scenario) -> Vec<String> {
    scenario.apps.iter().map(|app| format!("{} of {} in {}", app.name, app.user, app.queue)).collect()
}

#[test]
fn lists_of_nodes_and_applications_may_come_in_one_paste_with_blanks_for_tabs() {
    let text = "$ yarn node -list -all -showDetails
        Total Nodes:2
         Node-Id\t     Node-State\tNode-Http-Address\tNumber-of-Running-Containers
        a:4001\t        RUNNING\t          a:8042\t                           2
        Detailed Node Information :
        \tConfigured Resources : <memory:24576, vCores:6>
        b:4002\t           LOST\t          b:8042\t                           0
        $ yarn application -list
        Application-Id\tApplication-Name\tApplication-Type\tUser\tQueue\tState\tFinal-State\tProgress\tTracking-URL
        application_1_0002\tRUNNING totals 2\tSPARK\tann\tetl\tACCEPTED\tUNDEFINED\t0%\tN/A
        application_1_0001\tq\tTEZ\tbob\tbi\tRUNNING\tUNDEFINED\t12.5%\thttp://a:1
        application_1_0000\told\tTEZ\tbob\tbi\tKILLED\tKILLED\t100%\tN/A";
    for text in [text, &text.replace('\t', " "), &text.replace("application_1", "\x1b[1mapplication_1\x1b[0m")] {
        let imported = load(&[text]);
        assert_eq!(nodes(&imported.scenario), [(1, "/default-rack", 24576, 6)]);
        assert_eq!(apps(&imported.scenario), ["q of bob in bi", "RUNNING totals 2 of ann in etl"]);
        let notes = strings(imported.notes).concat();
        assert!(notes.contains("b:4002") && notes.contains("application_1_0000"), "{notes}");
    }
}

#[test]
fn top_gives_the_cluster_and_what_runs_on_it() {
    let scenario = load(&["NodeManager(s): 3 total, 2 active, 1 unhealthy
        Queue(s) Mem(GB): 53 available, 7 allocated, 0 pending, 0 reserved
        Queue(s) VCores: 13 available, 3 allocated, 0 pending, 0 reserved

        APPLICATIONID USER TYPE QUEUE PRIOR #CONT #RCONT VCORES RVCORES MEM RMEM VCORESECS MEMSECS %PROGR TIME NAME
        application_1_0001 ann spark etl 0 3 0 3 0 7G 0G 3000 7500 10.00 00:00:16 night run"])
    .scenario;
    assert_eq!(nodes(&scenario), [(2, "/default-rack", 30720, 8)]);
    assert_eq!(apps(&scenario), ["night run of ann in etl"]);
    assert_eq!((scenario.apps[0].stages[0].count, scenario.apps[0].stages[0].memory.unwrap().0), (2, 2560));
}

#[test]
fn printed_queues_make_a_whole_tree() {
    let queue = |indent: &str, name: &str, capacity: &str| {
        format!(
            "{indent}=====\n{indent}Queue Name : {name} \n{indent}Queue State : running \n{indent}Scheduling Info : Capacity: {capacity}, MaximumCapacity: 90.0, CurrentCapacity: 0.0 \n"
        )
    };
    let list = [queue("", "a", "40.000004"), queue("    ", "x", "100.0"), queue("", "b", "60.000004")].concat();
    let status = "Queue Information : \nQueue Name : x\n\tQueue Path : root.p.x\n\tState : RUNNING\n\tCapacity : 25.0%\n\tCurrent Capacity : .0%";
    for (text, keys) in [
        (
            &*list,
            [
                ("root.queues", "a,b"),
                ("root.a.x.capacity", "100"),
                ("root.b.capacity", "60"),
                ("root.a.maximum-capacity", "90"),
            ],
        ),
        (
            status,
            [
                ("root.queues", "p"),
                ("root.p.capacity", "100"),
                ("root.p.x.capacity", "25"),
                ("root.p.others.capacity", "75"),
            ],
        ),
    ] {
        let scenario = load(&[text]).scenario;
        keys.iter().for_each(|(name, value)| {
            assert_eq!(key(&scenario, &format!("C.{name}")).as_deref(), Some(*value), "{name}")
        });
    }
}

#[test]
fn diagnostics_alone_give_a_scenario_with_the_same_wait() {
    let text = |whose: &str, partition: &str, user_limit: u32| {
        format!(
            "diagnostics: Application is added to the scheduler and is not yet activated. {whose} AM resource
            limit exceeded. Details : AM Partition = {partition}; AM Resource Request = <memory:2432, max memory:9, vCores:1>;
            Queue Resource Limit for AM = <memory:6144, vCores:1>; User AM Resource Limit of the queue = <memory:{user_limit}, vCores:1>;
            Queue AM Resource Usage = <memory:{}, vCores:1>;\n queue: root.a.etl\n user: ann",
            user_limit - 1024
        )
    };
    for (text, is_users, megabytes) in
        [(text("Queue's", "CORE", 6144), false, 6144), (text("User's", "<DEFAULT_PARTITION>", 3072), true, 3072)]
    {
        let (world, _) = run(&load(&[&text]).scenario);
        let yours = &world.summary(Stop::Time).apps[1];
        assert_eq!((yours.state, &*yours.queue), ("ACCEPTED", "root.etl"));
        let causes = crate::why::of_job(&world, &world.jobs[1]);
        let told = crate::text::Words::new(&world).cause(causes[0].clone());
        assert_eq!(
            causes[0].reason,
            if is_users { crate::why::Reason::UserAmLimit } else { crate::why::Reason::AmLimit }
        );
        assert!(
            told.text.contains(&crate::model::units::memory(megabytes)) && told.text.contains("2432 MB"),
            "{}",
            told.text
        );
    }
    assert!(
        refusal(&[
            "Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded."
        ])
        .contains("lack `AM Resource Request`")
    );
}

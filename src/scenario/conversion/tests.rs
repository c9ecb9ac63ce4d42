use std::sync::Arc;

use crate::scenario::{FileSpec, Plan, Scenario, without_counterpart};
use crate::sim::{Stop, World};
use crate::text::strings;

/// The same scenario under Fair, with this inside `<allocations>`, and converted.
fn both(allocations: &str, rest: &str) -> [Plan; 2] {
    let text = format!("version = 1\nnodes = [{{ count = 5, memory = '20 GB', vcores = 20 }}]\n{rest}");
    let mut fair = Scenario::parse("fair.toml", &text).unwrap();
    let text = format!("<allocations>{allocations}</allocations>");
    fair.config.files.push(FileSpec::Inline { name: "fair-scheduler.xml".into(), text });
    let mut capacity = fair.clone();
    capacity.convert_to_capacity(true).unwrap();
    [fair, capacity].map(|scenario| Plan::new(scenario).unwrap())
}

/// For each application after two minutes: its queue, its state and its running tasks.
fn outcome(plan: Plan) -> Vec<String> {
    let mut world = World::new(Arc::new(plan));
    world.run(120_000, |_| {});
    let apps = world.summary(Stop::Time).apps.into_iter();
    apps.map(|app| if app.started_ms.is_some() { format!("{} {}", app.queue, app.running) } else { "not run".into() })
        .collect()
}

fn app(name: &str, user: &str, queue: &str, tasks: u32) -> String {
    format!(
        "[[apps]]\nname = '{name}'\nuser = '{user}'\nqueue = '{queue}'\nstages = [{{ count = {tasks}, duration = 'forever' }}]\n"
    )
}

#[test]
fn weights_and_maximums_hold_as_they_did() {
    let queues = "<queue name='a'><weight>3</weight></queue>
        <queue name='p'><maxResources>40%</maxResources><queue name='b'><maxResources>10240 mb, 100 vcores</maxResources></queue>
        <queue name='c'/></queue>";
    let alone = |queue| both(queues, &app("x", "ann", queue, 200)).map(outcome);
    assert_eq!(alone("root.p.b"), [["root.p.b 9"], ["root.p.b 9"]]);
    assert_eq!(alone("root.p.c"), [["root.p.c 39"], ["root.p.c 39"]]);
    let [fair, capacity] = both(queues, &(app("x", "ann", "a", 200) + &app("y", "bob", "root.p.c", 200))).map(outcome);
    assert_eq!((&fair[..], &capacity[..]), (&["root.a 74".to_owned(), "root.p.c 24".into()][..], &fair[..]));
}

#[test]
fn rules_limits_and_acls_send_and_stop_the_same_applications() {
    let queues = "<queue name='root'><aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps>
          <queue name='etl'><aclSubmitApps>ann ops</aclSubmitApps><maxRunningApps>2</maxRunningApps></queue>
          <queue name='users' type='parent'><aclSubmitApps>*</aclSubmitApps></queue></queue>
        <user name='eve'><maxRunningApps>1</maxRunningApps></user>
        <queuePlacementPolicy><rule name='specified' create='false'/>
          <rule name='nestedUserQueue'><rule name='default' queue='users'/></rule></queuePlacementPolicy>";
    let submissions =
        [("ann", "etl"), ("bob", "etl"), ("eve", "etl"), ("ann", "etl"), ("eve", "default"), ("eve", "nowhere")];
    let apps: String =
        submissions.iter().enumerate().map(|(n, (user, queue))| app(&format!("j{n}"), user, queue, 1)).collect();
    let [fair, capacity] =
        both(queues, &format!("groups.bob = ['ops']\nconfig.set = {{ 'yarn.acl.enable' = true }}\n{apps}"))
            .map(outcome);
    assert_eq!(fair, ["root.etl 1", "root.etl 1", "not run", "not run", "root.users.eve 1", "not run"]);
    assert_eq!(capacity, fair);
}

#[test]
fn whatever_is_not_carried_over_is_listed() {
    let queue = "<queue name='a'><minResources>1024 mb, 1 vcores</minResources><maxResources>50%</maxResources>
        <fairSharePreemptionTimeout>9</fairSharePreemptionTimeout><maxChildResources>5%</maxChildResources></queue>";
    let site = "config.set = { 'yarn.scheduler.fair.allow-undeclared-pools' = false, 'yarn.scheduler.fair.update-interval-ms' = 100 }";
    let [fair, capacity] = both(queue, site);
    let mut lost = strings(without_counterpart(&fair, &capacity));
    lost.sort();
    let expected = [
        "1 × `fairSharePreemptionTimeout`",
        "1 × `maxChildResources`",
        "1 × `minResources`",
        "`yarn.scheduler.fair.update-interval-ms`",
    ];
    assert_eq!(lost, expected);
}

use super::{AppSpec, Plan, Scenario};

#[test]
fn a_faulty_scenario_is_refused_with_the_line_and_the_cause() {
    let cases = [
        ("nodes = [{ memory = 'lots' }]", "test.toml:2:21: `lots`"),
        ("nodes = [{ cores = 2 }]", "test.toml:2:12: unknown field `cores`"),
        ("nodes = [{ count = 4000000000 }]", "test.toml:2: nodes[0].count: over the limit"),
        ("apps = [{ stages = [{ duration = '-1s' }] }]", "test.toml:2:34: `-1s`"),
        (
            "apps = [{ stages = [{ duration = '1s', constraint = 'in,shelf,a' }] }]",
            "test.toml:2: apps[0].stages[0].constraint",
        ),
        (
            "actions = [{ at = '1s', kill = { app = 'nobody' } }]",
            "test.toml:2: actions[0].kill.app: there is no application",
        ),
    ];
    for (line, expected) in cases {
        let refusal =
            Scenario::parse("test.toml", &format!("version = 1\n{line}")).and_then(Plan::new).unwrap_err().to_string();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[test]
fn expectations_go_with_the_applications_that_they_name() {
    let expect = ["app = 'etl'", "app = 'etl-2'", "app = 'ml'", "queue = 'default'"]
        .map(|of| format!("[[expect]]\n{of}\nmax_preempted = 0\n"));
    let text = format!("version = 1\napps = [{{ name = 'etl', count = 2 }}, {{ name = 'ml' }}]\n{}", expect.concat());
    let left = |new: Option<AppSpec>| {
        let mut scenario = Scenario::parse("test.toml", &text).unwrap();
        scenario.replace_app("etl", new);
        Plan::new(scenario)
            .unwrap()
            .scenario
            .expect
            .into_iter()
            .map(|it| it.app.unwrap_or_default())
            .collect::<Vec<_>>()
    };
    assert_eq!(left(None), ["ml", ""]);
    assert_eq!(left(Some(AppSpec { name: "etl".into(), ..AppSpec::default() })), ["etl", "ml", ""]);
}

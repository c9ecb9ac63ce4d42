//! What leaves the machine of the files that were imported.

use super::*;
use crate::scenario::{LeftOut, Shared};

const SECRET: &str = "hunter2";

#[test]
fn no_form_lets_a_secret_through_and_each_runs_as_before() {
    let site = format!(
        "yarn.scheduler.minimum-allocation-mb=${{step}}; step=${{half}}; half=512; mapreduce.map.memory.mb=2048;
        hadoop.zk.auth={SECRET}; yarn.federation.state-store.sql.password={SECRET}; spark.ssl.keyPassword={SECRET};
        yarn.scheduler.configuration.zk-store.url={SECRET}; yarn.scheduler.plugin.password={SECRET}"
    );
    let pairs = site.split(';').map(|pair| pair.trim().split_once('=').unwrap());
    let members = serde_json::Value::from_iter(pairs);
    let hive = format!(r#"{{"javax.jdo.option.ConnectionPassword": "{SECRET}"}}"#);
    let plain = xml("yarn.scheduler.minimum-allocation-mb=512; mapreduce.map.memory.mb=2048");
    let forms = [
        xml(&site),
        site.replace(';', "\n"),
        plain.replacen('\n', &format!("<!-- was {SECRET} -->\n"), 1),
        plain.replacen("</value>", &format!("</value><description>{SECRET}</description>"), 1),
        format!(r#"[{{"Classification": "yarn-site", "Properties": {members}}}, {{"Classification": "hive-site", "Properties": {hive}}}]"#),
        format!(r#"{{"configurations": [{{"yarn-site": {members}}}], "Blueprints": {{"password": "{SECRET}"}}}}"#),
        serde_json::json!({"items": [{"name": "yarn_service_config_safety_valve", "value": xml(&site)}, {"name": "db_password", "value": SECRET}]}).to_string(),
    ];
    for form in forms {
        let mut whole = load_onto(&[&form], Some(&on_screen())).scenario;
        whole.config.set.insert("my.token".into(), crate::scenario::Scalar(SECRET.into()));
        let Shared { scenario, left_out } = whole.for_sharing().unwrap();
        assert!(!scenario.to_toml().contains(SECRET), "{}", scenario.to_toml());
        assert!(left_out.len() > 1 && left_out.contains(&LeftOut::Key("my.token".into())), "{left_out:?}");
        assert_eq!(left_out.contains(&LeftOut::Key("hadoop.zk.auth".into())), form.contains("hadoop.zk.auth"));
        assert_eq!(key(&scenario, "yarn.scheduler.minimum-allocation-mb").unwrap(), "512");
        assert_eq!(key(&scenario, "mapreduce.map.memory.mb").unwrap(), "2048");
        let summary = |scenario| serde_json::to_value(run(scenario).0.summary(Stop::Ended)).unwrap();
        assert_eq!(summary(&scenario), summary(&whole));
    }
}

#[test]
fn files_that_hold_only_settings_go_as_they_are() {
    let whole = load(&[&xml(TWO_QUEUES)]).scenario;
    let Shared { scenario, left_out } = whole.for_sharing().unwrap();
    assert_eq!((scenario, left_out), (whole, Vec::new()));
}

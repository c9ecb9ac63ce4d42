//! The diagnostics of an application that waits for its master. The texts are those of
//! `CSAMContainerLaunchDiagnosticsConstants` and `FiCaSchedulerApp`.

use super::{Diagnosis, in_one_line};
use crate::config::{CAPACITY, Origin, Problems};
use crate::import::recording::{node, resource_after};
use crate::import::{ImportProblem, Note};
use crate::scenario::{AmSpec, AppSpec, Duration, Memory, NodeSpec, Scalar, Scenario, Span, StageSpec};

const WAITS: [&str; 2] = ["is not yet activated", "waiting for resources to be assigned for AM"];
const NODES: u32 = 10;

pub fn looks_like(text: &str) -> bool {
    text.contains("AM") && WAITS.iter().any(|mark| in_one_line(text).contains(mark))
}

fn greatest_common_divisor(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

/// The value in a line such as `queue: etl` or `Queue : etl`.
fn field(text: &str, name: &str) -> Option<String> {
    let values =
        text.lines().filter_map(|line| line.split_once(':')).filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    values
        .map(|(_, value)| value.trim().to_owned())
        .next_back()
        .filter(|value| !value.is_empty() && !value.contains([' ', ',']))
}

pub fn read(file: &str, text: &str) -> Result<(Scenario, Note), Problems> {
    // A client repeats its report every second, and the last one counts.
    let line = in_one_line(text);
    let line = line.rsplit("Application is ").next().unwrap_or(&line);
    let refusal = |why| Origin::new(file).problem(why);
    let amount = |name: &'static str| {
        let size = resource_after(line, &format!("{name} =")).filter(|&(megabytes, _)| megabytes <= 1 << 28);
        size.map(|(megabytes, _)| megabytes).ok_or_else(|| refusal(ImportProblem::DiagnosticsLack(name)))
    };
    let is_users =
        line.contains("User's AM resource limit exceeded") || line.contains("User’s AM resource limit exceeded");
    let is_empty = line.contains("cluster resource is empty");
    if !is_empty && !line.contains("AM resource limit exceeded") {
        return Err(refusal(ImportProblem::DiagnosticsWithoutReason).into());
    }
    let asked = amount("AM Resource Request")?.max(1);
    let mut scenario = Scenario::empty();
    let queue =
        field(text, "queue").map_or("default".into(), |path| path.rsplit('.').next().unwrap_or_default().to_owned());
    let tasks =
        StageSpec { memory: Some(Memory(asked.min(1024) as i64)), duration: Duration(None), ..StageSpec::default() };
    let app = |name: &str, megabytes: u64, at| AppSpec {
        name: name.into(),
        user: field(text, "user").unwrap_or("user".into()),
        queue: queue.clone(),
        at: Span(at),
        am: AmSpec { memory: Some(Memory(megabytes as i64)), ..AmSpec::default() },
        stages: vec![tasks.clone()],
        as_submitted: true,
        ..AppSpec::default()
    };
    let mut keys = vec![
        (format!("{CAPACITY}root.queues"), queue.clone()),
        (format!("{CAPACITY}root.{queue}.capacity"), "100".into()),
    ];
    scenario.apps.push(app("yours", asked, 5000));
    let mut largest = asked;
    let diagnosis = if is_empty {
        Diagnosis::NoNodes
    } else {
        let (used, queue_limit) =
            (amount("Queue AM Resource Usage")?.max(1), amount("Queue Resource Limit for AM")?.max(1));
        let limit = if is_users { amount("User AM Resource Limit of the queue")?.max(1) } else { queue_limit };
        let partition = line.split_once("AM Partition =").and_then(|(_, rest)| rest.split(';').next()).map(str::trim);
        let partition = partition.filter(|name| !name.is_empty() && !name.starts_with('<')).map(str::to_owned);
        largest = asked.max(used).max(queue_limit);
        scenario.nodes.push(NodeSpec { count: NODES, label: partition.clone(), ..node("", largest as u32, 8) });
        scenario.apps.insert(0, app("others", used, 0));
        scenario.apps.iter_mut().for_each(|app| app.label = partition.clone());
        // Hadoop has rounded all of these to its minimum allocation, so that must divide them.
        let step = [asked, used, limit, queue_limit].into_iter().fold(1024, greatest_common_divisor);
        let share = queue_limit as f64 / (largest * u64::from(NODES)) as f64;
        keys.extend([
            ("yarn.scheduler.minimum-allocation-mb".into(), step.to_string()),
            (format!("{CAPACITY}maximum-am-resource-percent"), share.to_string()),
        ]);
        keys.extend(is_users.then(|| {
            (format!("{CAPACITY}root.{queue}.user-limit-factor"), (limit as f64 / queue_limit as f64).to_string())
        }));
        for (label, path) in
            partition.iter().flat_map(|label| ["root".into(), format!("root.{queue}")].map(|path| (label, path)))
        {
            keys.push((format!("{CAPACITY}{path}.accessible-node-labels.{label}.capacity"), "100".into()));
        }
        Diagnosis::AmLimit { asked, used, limit, is_users, partition }
    };
    keys.push(("yarn.scheduler.maximum-allocation-mb".into(), largest.max(8192).to_string()));
    scenario.config.set.extend(keys.into_iter().map(|(key, value)| (key, Scalar(value))));
    Ok((scenario, Note::Diagnosed(diagnosis)))
}

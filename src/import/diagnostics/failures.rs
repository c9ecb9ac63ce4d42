//! The errors of a job whose containers are larger than is allowed, or use more memory than they were given.

use super::{Diagnosis, in_one_line};
use crate::config::VMEM_RATIO;
use crate::import::recording::{node, resource_after};
use crate::model::units;
use crate::scenario::{
    AppSpec, Duration, ExecutorSpec, Framework, Memory, MemoryUse, NodeSpec, Scalar, Scenario, Span, StageSpec,
    spark_heap_within,
};

const LARGEST: u64 = 1 << 28;
/// After the first seconds, in which the ResourceManager does not yet count its largest node as a limit.
const SUBMISSION: Span = Span(15_000);
const NODE_VCORES: u64 = 64;

/// Megabytes and vcores.
type Size = (u64, u64);

pub fn read(text: &str) -> Option<(Scenario, Diagnosis)> {
    let marks = ["threshold", "Invalid", "capability", "usage:", "limits."];
    let line = &marks.iter().any(|mark| text.contains(mark)).then(|| in_one_line(text))?;
    let too_large = refused_by_spark(line).or_else(|| killed_by_mapreduce(line)).or_else(|| refused_by_yarn(line));
    too_large
        .map(|it| (it, Diagnosis::TooLarge))
        .or_else(|| Some((killed_for_memory(line)?, Diagnosis::OverMemoryLimit)))
}

fn numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .map(|it: u64| it.min(LARGEST))
}

/// Hadoop 2 gives megabytes alone.
fn size_after(line: &str, mark: &str) -> Option<Size> {
    let size = resource_after(line, mark).or_else(|| Some((numbers(line.split_once(mark)?.1).next()?, 1)))?;
    Some((size.0.clamp(1, LARGEST), size.1.clamp(1, 1000)))
}

fn memory(megabytes: u64) -> Memory {
    Memory(megabytes.max(1) as i64)
}

fn job(framework: Option<Framework>) -> AppSpec {
    let task = StageSpec { duration: Duration(Some(60_000)), ..StageSpec::default() };
    let executors =
        (framework == Some(Framework::Spark)).then(|| ExecutorSpec { min: 1, max: Some(1), ..ExecutorSpec::default() });
    AppSpec {
        name: "yours".into(),
        at: SUBMISSION,
        framework,
        executors,
        stages: vec![task],
        as_submitted: true,
        ..AppSpec::default()
    }
}

/// Two nodes of this size, and this limit on containers.
fn scenario(job: AppSpec, (megabytes, vcores): Size, maximum: Size) -> Scenario {
    let mut scenario = Scenario::empty();
    scenario.nodes.push(NodeSpec { count: 2, ..node("", megabytes as u32, vcores as u32) });
    scenario.apps.push(job);
    // The text does not give the step that sizes are rounded to, so they are not rounded.
    let keys =
        [("minimum-allocation-mb", 1), ("maximum-allocation-mb", maximum.0), ("maximum-allocation-vcores", maximum.1)];
    scenario.config.set.extend(keys.map(|(key, value)| (format!("yarn.scheduler.{key}"), Scalar(value.to_string()))));
    scenario
}

/// `Client.verifyClusterResources`, which names the heap and then each thing that is added to it.
fn refused_by_spark(line: &str) -> Option<Scenario> {
    let (before, after) = line.split_once(" is above the max threshold (")?;
    let (part, amounts) = before.rsplit_once("Required ")?.1.split_once(" memory (")?;
    let (mut amounts, maximum) = (numbers(amounts), numbers(after).next()?.max(1));
    let (heap, overhead) = (amounts.next()?, amounts.sum::<u64>().min(LARGEST));
    let mut job = job(Some(Framework::Spark));
    match &mut job.executors {
        Some(executors) if part != "AM" => {
            (executors.memory, executors.overhead) = (memory(heap), Some(Memory(overhead as i64)))
        }
        _ => (job.am.memory, job.am.overhead) = (Some(memory(heap)), Some(Memory(overhead as i64))),
    }
    Some(scenario(job, (2 * maximum.max(heap + overhead), NODE_VCORES), (maximum, 4)))
}

/// `RMContainerAllocator`.
fn killed_by_mapreduce(line: &str) -> Option<Scenario> {
    let (task, rest) = line.split_once(" capability required is more than the supported max container capability")?;
    let (asked, maximum) =
        (size_after(rest.split_once("ResourceReq")?.1, ":")?, size_after(rest, "maxContainerCapability:")?);
    let mut job = job(Some(Framework::Mapreduce));
    job.am.memory = Some(memory(maximum.0.min(1536)));
    job.stages[0].memory = Some(memory(maximum.0.min(1024)));
    job.stages.push(job.stages[0].clone());
    let stage = &mut job.stages[usize::from(task.ends_with("REDUCE"))];
    (stage.memory, stage.vcores) = (Some(memory(asked.0)), asked.1 as u32);
    Some(scenario(job, (2 * maximum.0.max(asked.0), NODE_VCORES.max(asked.1)), maximum))
}

/// `SchedulerUtils.validateResourceRequest`. A maximum below the configured one is the size of the largest node.
fn refused_by_yarn(line: &str) -> Option<Scenario> {
    let (_, rest) = line.split_once("Invalid resource request")?;
    let asked = size_after(rest, "Requested resource=").or_else(|| size_after(rest, "requestedMemory="))?;
    let maximum = size_after(rest, "maximum allowed allocation=").or_else(|| size_after(rest, "maxMemory="))?;
    (asked.0 > maximum.0 || asked.1 > maximum.1).then_some(())?;
    let configured = size_after(rest, "configured maximum allocation=").unwrap_or(maximum);
    let mut job = job(None);
    if line.contains("submitApplication") {
        (job.am.memory, job.am.vcores) = (Some(memory(asked.0)), Some(asked.1 as u32));
    } else {
        job.am.memory = Some(memory(maximum.0.min(1024)));
        (job.stages[0].memory, job.stages[0].vcores) = (Some(memory(asked.0)), asked.1 as u32);
    }
    let of_node = |asked: u64, maximum, configured| if maximum < configured { maximum } else { 2 * asked.max(maximum) };
    Some(scenario(
        job,
        (of_node(asked.0, maximum.0, configured.0), of_node(asked.1, maximum.1, configured.1)),
        configured,
    ))
}

/// The megabytes in `2.8 GB of 2.1 GB virtual memory used`.
fn use_and_limit(line: &str, kind: &str) -> Option<(u64, u64)> {
    let words: Vec<_> = line.split_once(&format!(" {kind} memory used"))?.0.rsplit(' ').take(5).collect();
    let [limit_unit, limit, "of", used_unit, used] = words[..] else { return None };
    let megabytes = |number, unit: &str| {
        Some(units::parse_memory(&format!("{number} {}", unit.replace("iB", "B"))).ok()?.unsigned_abs().min(LARGEST))
    };
    Some((megabytes(used, used_unit)?, megabytes(limit, limit_unit)?.max(1)))
}

/// `ContainersMonitorImpl.formatErrorMessage`, and Spark's shorter account of it.
fn killed_for_memory(line: &str) -> Option<Scenario> {
    line.contains(" memory limit").then_some(())?;
    let (physical, of_virtual) = (use_and_limit(line, "physical"), use_and_limit(line, "virtual"));
    let is_for_virtual =
        physical.is_none() || line.to_ascii_lowercase().replace('\'', "").contains(" virtual memory limit");
    let container = physical.map(|(_, limit)| limit).or(of_virtual.map(|(_, limit)| (limit * 10 / 21).max(1)))?;
    let ratio = of_virtual.map_or(2.1, |(_, limit)| (limit as f64 / container as f64 * 10.0).round().max(10.0) / 10.0);
    // The figures are rounded, so that a container may seem to have been killed at its very limit.
    let over = |(used, _): Size, limit: f64, is_cause: bool| {
        memory(if is_cause { used.max(limit as u64 + 1) } else { used.min(limit as u64) })
    };
    let uses = MemoryUse {
        physical: physical.map(|amounts| over(amounts, container as f64, !is_for_virtual)),
        r#virtual: of_virtual.map(|amounts| over(amounts, ratio * container as f64, is_for_virtual)),
    };
    let mut job = job(line.contains("killed by YARN").then_some(Framework::Spark));
    match &mut job.executors {
        Some(executors) => {
            let heap = spark_heap_within(container as i64, None).max(1);
            (executors.memory, executors.overhead, executors.uses) =
                (Memory(heap), Some(Memory(container as i64 - heap)), uses);
        }
        None if line.contains("AM Container for") => (job.am.memory, job.am.uses) = (Some(memory(container)), uses),
        None => (job.stages[0].memory, job.stages[0].uses) = (Some(memory(container)), uses),
    }
    let room = (4 * container).max(8192);
    let mut scenario = scenario(job, (room, NODE_VCORES), (room, 4));
    scenario.config.set.insert(VMEM_RATIO.into(), Scalar(ratio.to_string()));
    Some(scenario)
}

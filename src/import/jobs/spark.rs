//! Spark's settings as a job, with the defaults of Spark 3.5.

use super::spark_submit::SparkSubmit;
use super::{JobNote, JobSettings, PLAIN_SPARK_JOB};
use crate::config::Problem;
use crate::model::units;
use crate::scenario::{
    AmSpec, AppSpec, DeployMode, Duration, ExecutorSpec, Extras, Framework, Memory, Span, StageSpec,
    with_spark_overhead,
};

/// `SchedulerBackendUtils.DEFAULT_NUMBER_EXECUTORS`.
const USUAL_EXECUTORS: u32 = 2;
/// Dynamic allocation without a limit is given work for so many executors.
const ASSUMED_EXECUTORS: u32 = 100;
const MAX_MEGABYTES: u64 = 1 << 30;

pub fn has_key(key: &str) -> bool {
    key.starts_with("spark.")
}

/// `JavaUtils.byteStringAs`: a whole number, with any unit in any case. Without a unit it counts `bare` bytes.
fn megabytes(text: &str, bare: u64) -> Option<Memory> {
    let text = text.to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit {
        "" => bare,
        "b" => 1,
        _ => {
            1 << (10
                * (1 + ["k", "m", "g", "t", "p"]
                    .iter()
                    .position(|&it| it == unit.strip_suffix('b').unwrap_or(unit))?))
        }
    };
    Some(digits.parse::<u64>().ok()?.checked_mul(unit)? >> 20)
        .filter(|&it| it <= MAX_MEGABYTES)
        .map(|it| Memory(it as i64))
}

impl JobSettings {
    fn memory(&mut self, keys: &[&str]) -> Result<Option<Memory>, Problem> {
        self.read(keys, "a size that Spark takes, such as 4g or 1536m", |text| megabytes(text, 1 << 20))
    }

    fn switch(&mut self, key: &str) -> Result<bool, Problem> {
        Ok(self.read(&[key], "true or false", |text| text.to_ascii_lowercase().parse().ok())?.unwrap_or(false))
    }

    /// `None` where Spark's usual rule gives the overhead. `process` is `executor` or `driver`.
    fn overhead(&mut self, process: &str, heap: Memory) -> Result<Option<Memory>, Problem> {
        let [key, old_key] = ["spark", "spark.yarn"].map(|prefix| format!("{prefix}.{process}.memoryOverhead"));
        let is_sane = |factor: &f64| *factor > 0.0 && *factor <= 100.0;
        let factor =
            self.read(&[&format!("{key}Factor")], "a number above 0", |text| text.parse().ok().filter(is_sane))?;
        let by_factor = factor.map(|factor| Memory(((factor * heap.0 as f64) as i64).max(384)));
        Ok(self.memory(&[&key, &old_key])?.or(by_factor))
    }

    fn gpus(&mut self, process: &str) -> Result<Extras, Problem> {
        let amount = self.number::<u32>(&format!("spark.{process}.resource.gpu.amount"))?;
        Ok(amount.filter(|&amount| amount > 0).map(|amount| ("yarn.io/gpu".into(), amount)).into_iter().collect())
    }
}

fn master(settings: &mut JobSettings, mode: DeployMode) -> Result<AmSpec, Problem> {
    let max_attempts = settings
        .read(&["spark.yarn.maxAppAttempts"], "a whole number from 1", |it| it.parse().ok().filter(|&it| it > 0))?;
    // Both are read, since neither mode's settings are a mistake in the other.
    let heap = settings.memory(&["spark.driver.memory"])?;
    let driver = AmSpec {
        memory: heap,
        overhead: settings.overhead("driver", heap.unwrap_or(Memory(1024)))?,
        vcores: settings.positive("spark.driver.cores")?,
        resources: settings.gpus("driver")?,
        ..AmSpec::default()
    };
    let launcher = AmSpec {
        memory: settings.memory(&["spark.yarn.am.memory"])?,
        overhead: settings.memory(&["spark.yarn.am.memoryOverhead"])?,
        vcores: settings.positive("spark.yarn.am.cores")?,
        ..AmSpec::default()
    };
    Ok(AmSpec { max_attempts, ..if mode == DeployMode::Cluster { driver } else { launcher } })
}

/// Memory off the heap and Python's go into the container as the overhead does, and are written as a part of it.
fn executors(settings: &mut JobSettings, is_python: bool) -> Result<ExecutorSpec, Problem> {
    let usual = ExecutorSpec::default();
    let memory = settings.memory(&["spark.executor.memory"])?.unwrap_or(usual.memory);
    let overhead = settings.overhead("executor", memory)?;
    let off_heap =
        settings.read(&["spark.memory.offHeap.size"], "a size that Spark takes, such as 4g", |it| megabytes(it, 1))?;
    let has_off_heap = settings.switch("spark.memory.offHeap.enabled")?;
    let python = settings.memory(&["spark.executor.pyspark.memory"])?.filter(|_| is_python);
    let more: i64 = off_heap.filter(|_| has_off_heap).into_iter().chain(python).map(|it| it.0).sum();
    let instances = settings.number("spark.executor.instances")?;
    let key = |name| format!("spark.dynamicAllocation.{name}");
    let [min, initial, max] =
        ["minExecutors", "initialExecutors", "maxExecutors"].map(|name| settings.number::<u32>(&key(name)));
    // A time without a unit is in seconds.
    let seconds = |text: &str| units::parse_duration(text).or_else(|_| units::parse_duration(&format!("{text}s"))).ok();
    let idle_timeout = settings.read(&[&key("executorIdleTimeout")], "a time such as 60s", seconds)?;
    let fixed = instances.unwrap_or(USUAL_EXECUTORS);
    let (min, initial, max) = match settings.switch(&key("enabled"))? {
        true => (min?.unwrap_or(0), initial?.max(instances), max?),
        false => (fixed, None, Some(fixed)),
    };
    Ok(ExecutorSpec {
        memory,
        overhead: if more > 0 {
            Some(Memory(with_spark_overhead(memory, overhead).0 - memory.0 + more))
        } else {
            overhead
        },
        cores: settings.positive("spark.executor.cores")?.unwrap_or(usual.cores),
        resources: settings.gpus("executor")?,
        min,
        initial,
        max,
        idle_timeout: idle_timeout.map_or(usual.idle_timeout, Span),
        ..usual
    })
}

/// Its tasks never end, and fill as many executors as it may have. `others` have their names already.
pub(super) fn job(
    mut settings: JobSettings,
    command: &SparkSubmit,
    others: &[AppSpec],
    notes: &mut Vec<JobNote>,
) -> Result<AppSpec, Problem> {
    let name = settings.text("spark.app.name").or(command.program.clone()).unwrap_or(PLAIN_SPARK_JOB.into());
    let mut names = (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name} ({copy})") });
    let name = names.find(|name| others.iter().all(|other| other.name != *name)).expect("the names do not end");
    let cluster_manager = settings.text("spark.master");
    let mode = settings
        .read(&["spark.submit.deployMode"], "client or cluster", |text| text.to_ascii_lowercase().parse().ok())?;
    // Before Spark 3 the master could name the mode.
    let mode = mode.unwrap_or(if cluster_manager.as_deref() == Some("yarn-cluster") {
        DeployMode::Cluster
    } else {
        DeployMode::Client
    });
    notes.extend(
        cluster_manager
            .filter(|it| !it.starts_with("yarn"))
            .map(|master| JobNote::NotOnYarn { name: name.clone(), master }),
    );
    let options = command.late_options.clone();
    notes.extend((!options.is_empty()).then(|| JobNote::LateOptions { name: name.clone(), options }));
    notes.extend(command.properties_file.clone().map(|file| JobNote::PropertiesFile { name: name.clone(), file }));
    let executors = executors(&mut settings, command.is_python)?;
    let vcores = settings.positive("spark.task.cpus")?.unwrap_or(1);
    // People write a huge number for "no limit".
    let limit = executors.max.filter(|&max| max <= 10_000 || max == executors.min);
    let wanted = limit.unwrap_or(ASSUMED_EXECUTORS.max(executors.min).max(executors.initial.unwrap_or(0)));
    let tasks = StageSpec {
        count: wanted.saturating_mul(executors.cores / vcores),
        vcores,
        duration: Duration(None),
        ..StageSpec::default()
    };
    let usual = AppSpec::default();
    let app = AppSpec {
        name: name.clone(),
        user: command.proxy_user.clone().unwrap_or(usual.user.clone()),
        queue: settings.text("spark.yarn.queue").unwrap_or(usual.queue.clone()),
        priority: settings.number("spark.yarn.priority")?,
        framework: Some(Framework::Spark),
        deploy_mode: Some(mode),
        am: master(&mut settings, mode)?,
        executors: Some(executors.clone()),
        stages: vec![tasks],
        as_submitted: true,
        ..usual
    };
    notes.push(JobNote::Spark {
        name: name.clone(),
        executors: wanted,
        is_fixed: executors.max == Some(executors.min),
        is_limit_assumed: limit.is_none(),
        container: with_spark_overhead(executors.memory, executors.overhead).0,
        is_client: mode == DeployMode::Client,
        am: app.am_container_memory().0,
    });
    notes.extend(settings.unused(&name));
    Ok(app)
}

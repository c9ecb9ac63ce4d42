//! MapReduce's settings as a job.

use super::{JobNote, JobSettings};
use crate::config::{JobSetting, Problem};
use crate::scenario::{AmSpec, AppSpec, Duration, Framework, Memory, SLOW_START_KEY, StageSpec, USUAL_SLOW_START};

const NAME: &str = "mapreduce";
/// How much work a job has is in its input, and in no setting.
const MAPS: u32 = 20;
const REDUCES: u32 = 2;
const TASK_TIME: Duration = Duration(Some(60_000));

pub fn has_key(key: &str) -> bool {
    JobSetting::has_key(key) && !super::spark::has_key(key)
}

fn memory(settings: &mut JobSettings, key: &str) -> Result<Option<Memory>, Problem> {
    let is_sane = |megabytes: &i64| *megabytes == -1 || (1..=1 << 30).contains(megabytes);
    let megabytes = settings.read(&[key], "a whole number of MB", |text| text.parse().ok().filter(is_sane))?;
    // -1 is `mapred-default.xml`'s value, and leaves the size to MapReduce.
    Ok(megabytes.filter(|&it| it > 0).map(Memory))
}

fn stage(settings: &mut JobSettings, task: &str, count: u32) -> Result<StageSpec, Problem> {
    Ok(StageSpec {
        count,
        memory: memory(settings, &format!("mapreduce.{task}.memory.mb"))?,
        vcores: settings.positive(&format!("mapreduce.{task}.cpu.vcores"))?.unwrap_or(1),
        duration: TASK_TIME,
        ..StageSpec::default()
    })
}

pub(super) fn job(mut settings: JobSettings, notes: &mut Vec<JobNote>) -> Result<AppSpec, Problem> {
    let usual = AppSpec::default();
    let stages = vec![stage(&mut settings, "map", MAPS)?, stage(&mut settings, "reduce", REDUCES)?];
    let [map, reduce] = [0, 1].map(|index| stages[index].memory.map_or(1024, |it| it.0));
    let am = AmSpec {
        memory: memory(&mut settings, "yarn.app.mapreduce.am.resource.mb")?,
        vcores: settings.positive("yarn.app.mapreduce.am.resource.cpu-vcores")?,
        max_attempts: settings
            .read(&["mapreduce.am.max-attempts"], "a whole number from 1", |it| it.parse().ok().filter(|&it| it > 0))?,
        ..AmSpec::default()
    };
    let queue = settings.text("mapreduce.job.queuename").unwrap_or(usual.queue.clone());
    let is_fraction = |part: &f64| (0.0..=1.0).contains(part);
    let slow_start =
        settings.read(&[SLOW_START_KEY], "a number from 0 to 1", |it| it.parse().ok().filter(is_fraction))?;
    settings.text("mapreduce.framework.name");
    notes.push(JobNote::MapReduce { name: NAME.into(), maps: (MAPS, map), reduces: (REDUCES, reduce) });
    notes.extend(settings.unused(NAME));
    Ok(AppSpec {
        name: NAME.into(),
        queue,
        framework: Some(Framework::Mapreduce),
        slow_start: slow_start.or(Some(USUAL_SLOW_START)),
        am,
        stages,
        as_submitted: true,
        ..usual
    })
}

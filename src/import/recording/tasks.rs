//! A trace's single tasks, gathered into a stage.

use indexmap::IndexSet;

use super::{MAX_SPAN, RecordProblem, Recording, RecordingNote};
use crate::model::Millis;
use crate::scenario::{Duration, Extras, MAX_TASKS, Memory, StageSpec};

/// A larger stage lists so many durations, evenly spread over its tasks, and each host only once.
const MAX_LISTED: usize = 1000;

/// So many equal tasks.
#[derive(Clone, Debug, Default)]
pub struct Tasks {
    pub count: u32,
    pub megabytes: u32,
    pub vcores: u32,
    pub resources: Extras,
    pub millis: Millis,
    pub host: Option<String>,
}

impl Recording {
    /// The stage and its duration factors; `None` if there are no tasks.
    pub(super) fn stage(&mut self, tasks: &[Tasks]) -> Result<Option<(StageSpec, Vec<f64>)>, RecordProblem> {
        let count: u64 = tasks.iter().map(|it| u64::from(it.count)).sum();
        let Some(first) = tasks.first().filter(|_| count > 0) else { return Ok(None) };
        if count > MAX_TASKS.into() {
            return Err(RecordProblem::TooManyTasks);
        } else if tasks.iter().any(|it| !(1..=MAX_SPAN).contains(&it.millis)) {
            return Err(RecordProblem::TaskDuration);
        } else if tasks.iter().any(|it| (it.megabytes, it.vcores) != (first.megabytes, first.vcores)) {
            self.note(RecordingNote::MixedTaskSizes);
        }
        let mean = (tasks.iter().map(|it| it.millis * u64::from(it.count)).sum::<u64>() / count).max(1);
        let listed = count.min(MAX_LISTED as u64);
        let (mut sample, mut passed) = (Vec::new(), 0);
        for group in tasks {
            passed += u64::from(group.count);
            sample.resize((passed * listed / count) as usize, group);
        }
        let varies = tasks.iter().any(|it| it.millis != first.millis);
        if varies && listed < count {
            self.note(RecordingNote::DurationsSampled { sample: MAX_LISTED });
        }
        let factor = |it: &&Tasks| (it.millis as f64 / mean as f64 * 1e5).round() / 1e5;
        let hosts: Option<Vec<_>> = sample.iter().map(|it| it.host.clone()).collect();
        if hosts.is_none() && tasks.iter().any(|it| it.host.is_some()) {
            self.note(RecordingNote::SomeTasksNameHosts);
        }
        let distinct: IndexSet<_> = hosts.iter().flatten().cloned().collect();
        let stage = StageSpec {
            count: count as u32,
            memory: Some(Memory(first.megabytes.into())),
            vcores: first.vcores,
            resources: first.resources.clone(),
            duration: Duration(Some(mean)),
            hosts: hosts.filter(|_| listed == count && distinct.len() > 1).unwrap_or_else(|| Vec::from_iter(distinct)),
            ..StageSpec::default()
        };
        Ok(Some((stage, sample.iter().filter(|_| varies).map(factor).collect())))
    }
}

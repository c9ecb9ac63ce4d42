//! Jobs that are held until others have succeeded. This module stands in for a workflow scheduler such as Oozie or
//! Airflow, and models nothing in Hadoop.

use std::collections::{BTreeMap, BTreeSet};

use super::{Job, JobId};
use crate::model::Text;

#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// By each name that some `after` has.
    awaited: BTreeMap<Text, Awaited>,
    /// By the name that the copies share.
    held: BTreeMap<Text, Held>,
}

#[derive(Clone, Debug, Default)]
struct Awaited {
    /// How many jobs of this name have yet to succeed.
    jobs_left: usize,
    dependents: BTreeSet<Text>,
}

#[derive(Clone, Debug, Default)]
struct Held {
    names_left: usize,
    jobs: Vec<JobId>,
}

/// The names by which an `after` can mean the job.
fn names_of(job: &Job) -> BTreeSet<&Text> {
    [&job.name, &job.plan.base_name].into()
}

impl Dependencies {
    /// A name that stands for no job, such as that of an application with a count of 0, holds nothing up.
    pub fn among(jobs: &[Job]) -> Self {
        let mut dependencies = Self::default();
        let Self { awaited, held } = &mut dependencies;
        for (id, job) in jobs.iter().enumerate().filter(|(_, job)| !job.plan.spec.after.is_empty()) {
            let copies = held.entry(job.plan.base_name.clone()).or_default();
            for name in job.plan.spec.after.iter().filter(|_| copies.jobs.is_empty()) {
                awaited.entry(name.as_str().into()).or_default().dependents.insert(job.plan.base_name.clone());
            }
            copies.jobs.push(JobId(id));
        }
        for name in jobs.iter().flat_map(names_of) {
            awaited.get_mut(name).into_iter().for_each(|it| it.jobs_left += 1);
        }
        awaited.retain(|_, it| it.jobs_left > 0);
        for dependent in awaited.values().flat_map(|it| &it.dependents) {
            held.get_mut(dependent).into_iter().for_each(|it| it.names_left += 1);
        }
        held.retain(|_, it| it.names_left > 0);
        dependencies
    }

    pub fn holds(&self, job: &Job) -> bool {
        !job.plan.spec.after.is_empty() && self.held.contains_key(&job.plan.base_name)
    }

    pub fn held_jobs(&self) -> usize {
        self.held.values().map(|it| it.jobs.len()).sum()
    }

    /// The names in the job's `after` that it still waits for.
    pub fn awaited_by<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a String> {
        job.plan.spec.after.iter().filter(|name| self.awaited.contains_key(name.as_str()))
    }

    /// Returns the jobs that have nothing more to wait for.
    pub fn note_success(&mut self, job: &Job) -> Vec<JobId> {
        let mut released = Vec::new();
        for name in names_of(job) {
            let Some(awaited) = self.awaited.get_mut(name) else { continue };
            awaited.jobs_left -= 1;
            if awaited.jobs_left > 0 {
                continue;
            }
            for dependent in self.awaited.remove(name).into_iter().flat_map(|it| it.dependents) {
                let held = self.held.get_mut(&dependent).expect("a dependent is held until its last name");
                held.names_left -= 1;
                if held.names_left == 0 {
                    released.extend(self.held.remove(&dependent).into_iter().flat_map(|it| it.jobs));
                }
            }
        }
        released.sort();
        released
    }
}

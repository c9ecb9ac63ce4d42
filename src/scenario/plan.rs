//! A scenario checked and worked out: every node named, every size and moment a number.

use std::sync::Arc;

use super::planner::Planner;
use super::{AppSpec, Configuration, RetryPolicy, Scenario, StageSpec, warnings};
use crate::config::{Problems, Settings};
use crate::model::{Millis, ReservationDefinition, ReservationId, Resource, Text};
use crate::rm::Extensions;

pub const MAX_NODES: usize = 100_000;
pub const MAX_APPS: usize = 100_000;
pub const MAX_TASKS: u32 = 10_000_000;

#[derive(Debug)]
pub struct Plan {
    pub scenario: Scenario,
    pub configuration: Configuration,
    pub settings: Settings,
    pub extensions: Extensions,
    pub retry: RetryPolicy,
    pub nodes: Vec<NodePlan>,
    /// In order of submission.
    pub submissions: Vec<(Millis, Text, Arc<JobPlan>)>,
    /// What each of the scenario's actions brings in, if anything.
    pub arrivals: Vec<Arrivals>,
}

#[derive(Debug, Default)]
pub struct Arrivals {
    pub nodes: Vec<NodePlan>,
    pub job: Option<Arc<JobPlan>>,
    pub reservation: Option<ReservationDefinition>,
    /// The nodes that are decommissioned or recommissioned.
    pub hosts: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodePlan {
    pub number: u32,
    pub name: Text,
    pub rack: Text,
    pub label: Option<Text>,
    pub size: Resource,
}

#[derive(Debug)]
pub struct JobPlan {
    pub spec: AppSpec,
    /// The name that stands for all its copies, or for all the applications of its generator.
    pub base_name: Text,
    /// `None` for an unmanaged master.
    pub am: Option<Resource>,
    pub heartbeat: Millis,
    pub reservation: Option<ReservationId>,
    pub stages: Vec<StagePlan>,
    pub executors: Option<ExecutorPlan>,
}

#[derive(Debug)]
pub struct StagePlan {
    pub spec: StageSpec,
    pub size: Resource,
    pub priority: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct ExecutorPlan {
    pub size: Resource,
    pub uses: super::MemoryUse,
    pub cores: u32,
    pub min: u32,
    pub initial: u32,
    pub max: u32,
    pub idle_timeout: Millis,
}

impl Plan {
    /// Those of the set-up, and those that actions add.
    pub fn all_nodes(&self) -> impl Iterator<Item = &NodePlan> {
        self.nodes.iter().chain(self.arrivals.iter().flat_map(|arrivals| &arrivals.nodes))
    }

    pub fn new(scenario: Scenario) -> Result<Self, Problems> {
        Self::with_extensions(scenario, Extensions::default())
    }

    pub fn with_extensions(scenario: Scenario, extensions: Extensions) -> Result<Self, Problems> {
        let configuration = Configuration::of(&scenario)?;
        let mut settings = configuration.settings()?;
        extensions.check(&settings)?;
        configuration.check_launches(&settings)?;
        let retry = configuration.retry_policy()?;
        let mut planner = Planner::new(&scenario, &settings);
        let nodes: Vec<_> = (0..)
            .zip(&scenario.nodes)
            .flat_map(|(index, spec)| planner.nodes(&format!("nodes[{index}]"), spec))
            .collect();
        let submissions = planner.submissions();
        let mut arrivals: Vec<_> =
            (0..).zip(&scenario.actions).map(|(index, action)| planner.arrivals(index, &action.kind)).collect();
        scenario.labels.keys().for_each(|label| planner.check_label("labels", label, Some(label)));
        planner.check_references();
        planner.select_hosts(&nodes, &mut arrivals);
        planner.check_dependencies(&submissions);
        planner.check_expectations();
        planner.check_knobs();
        let problems = planner.problems;
        if !problems.is_empty() {
            return Err(Problems(problems));
        }
        let warnings = warnings::warnings(&scenario, &configuration, &settings);
        settings.warnings.extend(warnings);
        Ok(Self { scenario, configuration, settings, extensions, retry, nodes, submissions, arrivals })
    }
}

//! The names that the ids in records stand for.

use crate::model::{AppId, Names, ResourceCalculator, Text};
use crate::rm::ResourceManager;
use crate::sim::World;

/// What the ids and sizes of a run mean. Names are only ever added, so the names of any later moment serve a record.
pub trait Naming {
    fn names(&self) -> &Names;
    fn app_name(&self, app: AppId) -> Option<&Text>;
    fn resource_types(&self) -> &[Text];
    fn resource_units(&self) -> &[Text];
    fn calculator(&self) -> ResourceCalculator;
}

impl Naming for World {
    fn names(&self) -> &Names {
        &self.rm.kernel.names
    }

    fn app_name(&self, app: AppId) -> Option<&Text> {
        self.job_of(app).map(|job| &job.name)
    }

    fn resource_types(&self) -> &[Text] {
        &self.plan.settings.resources.names
    }

    fn resource_units(&self) -> &[Text] {
        &self.plan.settings.resources.units
    }

    fn calculator(&self) -> ResourceCalculator {
        self.plan.settings.scheduler.calculator()
    }
}

/// A ResourceManager without a world around it, whose applications go by their numbers.
impl Naming for ResourceManager {
    fn names(&self) -> &Names {
        &self.kernel.names
    }

    fn app_name(&self, _: AppId) -> Option<&Text> {
        None
    }

    fn resource_types(&self) -> &[Text] {
        &self.settings.resources.names
    }

    fn resource_units(&self) -> &[Text] {
        &self.settings.resources.units
    }

    fn calculator(&self) -> ResourceCalculator {
        self.settings.scheduler.calculator()
    }
}

/// A copy of a run's names, for records that outlive their world.
#[derive(Clone, Debug)]
pub struct RunNames {
    names: Names,
    /// By the application's number, which counts from 1.
    apps: Vec<Text>,
    resource_types: Vec<Text>,
    resource_units: Vec<Text>,
    calculator: ResourceCalculator,
}

impl RunNames {
    pub fn of(world: &World) -> Self {
        Self {
            names: world.names().clone(),
            apps: (1..).map_while(|number| world.app_name(AppId(number)).cloned()).collect(),
            resource_types: world.resource_types().to_vec(),
            resource_units: world.resource_units().to_vec(),
            calculator: world.calculator(),
        }
    }
}

impl Naming for RunNames {
    fn names(&self) -> &Names {
        &self.names
    }

    fn app_name(&self, app: AppId) -> Option<&Text> {
        self.apps.get((app.0 as usize).checked_sub(1)?)
    }

    fn resource_types(&self) -> &[Text] {
        &self.resource_types
    }

    fn resource_units(&self) -> &[Text] {
        &self.resource_units
    }

    fn calculator(&self) -> ResourceCalculator {
        self.calculator
    }
}

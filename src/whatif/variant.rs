//! A scenario under other values, and the paths along which sweeps and the solver vary it.

use std::sync::Arc;

use super::Caveat;
use crate::config::{Origin, Problem, Problems};
use crate::scenario::{Configuration, Knob, Overrides, PathProblem, Plan, Scalar, Scenario, ValuesProblem, is_field};

/// A path with the values to try there.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub path: String,
    pub values: Vec<String>,
}

/// Every combination of the axes' values, by number. The last axis changes fastest.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub scenario: Scenario,
    pub axes: Vec<Axis>,
}

/// One combination, planned.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub plan: Arc<Plan>,
    /// All that was set, with the siblings that gave way.
    pub set: Overrides,
    /// How the siblings gave way.
    pub notes: Vec<Caveat>,
}

impl Axis {
    pub fn of(knob: &Knob, plan: &Plan) -> Result<Self, Problem> {
        let values = plan.values_of(knob).map_err(|why| Origin::default().problem(why).about(&knob.path))?;
        Ok(Self { path: knob.path.clone(), values })
    }
}

impl Grid {
    /// Refuses a path that leads nowhere, which would otherwise be the answer for every value.
    pub fn new(scenario: Scenario, axes: Vec<Axis>, limit: usize) -> Result<Self, Problems> {
        Configuration::of(&scenario)?;
        let mut size = 1_usize;
        for (place, Axis { path, values }) in axes.iter().enumerate() {
            let origin = Origin::default();
            size = size.saturating_mul(values.len());
            let problem = match is_field(path).then(|| scenario.field_at(path)) {
                Some(Err(why)) => origin.problem(why),
                _ if axes[..place].iter().any(|earlier| earlier.path == *path) => origin.problem(PathProblem::Twice),
                _ if size > limit => origin.problem(ValuesProblem::TooManyCombinations { limit }),
                _ => continue,
            };
            return Err(problem.about(path).into());
        }
        Ok(Self { scenario, axes })
    }

    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// The place of a combination's value on each axis.
    pub fn places(&self, mut number: usize) -> Vec<usize> {
        let mut places = vec![0; self.axes.len()];
        for (place, axis) in places.iter_mut().zip(&self.axes).rev() {
            (number, *place) = (number / axis.values.len(), number % axis.values.len());
        }
        places
    }

    pub fn values(&self, number: usize) -> Overrides {
        let value = |(axis, place): (&Axis, usize)| (axis.path.clone(), Scalar(axis.values[place].clone()));
        self.axes.iter().zip(self.places(number)).map(value).collect()
    }

    pub fn variant(&self, number: usize) -> Result<Variant, Problems> {
        let variation = self.scenario.varied(&self.values(number))?;
        let notes = variation.rebalanced.into_iter().map(Caveat::Rebalanced).collect();
        Ok(Variant { plan: Arc::new(Plan::new(variation.scenario)?), set: variation.set, notes })
    }
}

impl Variant {
    /// The plan's warnings about what was set.
    pub fn own_warnings(&self) -> impl Iterator<Item = &Problem> {
        let is_ours = |warning: &&Problem| warning.key.as_ref().is_some_and(|key| self.set.contains_key(key));
        self.plan.settings.warnings.iter().filter(is_ours)
    }
}

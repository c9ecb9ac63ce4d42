//! A sweep or a question to the solver, as it was typed. A link holds the question, and its reader's page works out the
//! answer again.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// Each path with its list or range of values. Without any, there is no search.
    pub axes: Vec<(String, String)>,
    /// What the solver seeks: `smallest WHAT`, `largest WHAT`, or nothing for the least change. `None` for a sweep.
    pub objective: Option<String>,
    pub budget: Option<u32>,
}

impl Search {
    /// Returns whether the key is one of these settings.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<bool, String> {
        match key {
            "vary" => {
                let (path, values) = value.split_once('=').ok_or_else(|| format!("`{value}` is not PATH=VALUES"))?;
                self.axes.push((path.into(), values.into()));
            }
            "solve" => self.objective = Some(value.into()),
            "budget" => self.budget = Some(value.parse().map_err(|_| format!("`{value}` is not a number of runs"))?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let axes = self.axes.iter().map(|(path, values)| ("vary", format!("{path}={values}")));
        let objective = self.objective.clone().map(|objective| ("solve", objective));
        axes.chain(objective).chain(self.budget.map(|budget| ("budget", budget.to_string())))
    }
}

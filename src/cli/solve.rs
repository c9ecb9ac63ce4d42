//! `solve`: values under which every expectation holds.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::{self, Effort};
use super::progress::Progress;
use super::table::{self, printable};
use super::{Failure, files};
use crate::config::{Origin, Problems};
use crate::controller::batch::{Axis, Objective, Solution, Solver};
use crate::scenario::{Grain, Plan, Scalar, Scenario};

#[derive(Args)]
pub struct Solve {
    /// A scenario file with expectations, TOML or JSON
    scenario: PathBuf,
    /// A key, or a field such as nodes.count, and the values to try: 1..40, 10..90:5 or a,b. Without any, the
    /// scenario's knobs
    #[arg(long, value_name = "PATH=VALUES", num_args = 1.., value_parser = |text: &str| options::axis(text, Grain::Fine))]
    vary: Vec<Axis>,
    /// A varied path, or a figure such as length_ms or app:report:ended_ms. Without it, the least change is sought
    #[arg(long, value_name = "WHAT")]
    minimize: Option<String>,
    /// The same, the other way
    #[arg(long, value_name = "WHAT", conflicts_with = "minimize")]
    maximize: Option<String>,
    /// Make at most so many runs
    #[arg(long, value_name = "RUNS", default_value_t = 1000)]
    budget: usize,
    /// Set a path that is not varied; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = options::key_and_value)]
    set: Vec<(String, Scalar)>,
    #[command(flatten)]
    effort: Effort,
}

impl Solve {
    pub fn execute(self, json: bool, out: &mut impl Write) -> Result<(), Failure> {
        let scenario = options::scenario(&self.scenario, &files::read_text(&self.scenario)?, &self.set)?;
        let axes = if self.vary.is_empty() { knobs_of(&scenario)? } else { self.vary };
        let parse = |flag, what: &str, is_largest| {
            Objective::parse(what, &axes, is_largest).map_err(|why| Origin::new(flag).problem(why))
        };
        let objective = match (&self.minimize, &self.maximize) {
            (Some(what), _) => parse("--minimize", what, false)?,
            (_, Some(what)) => parse("--maximize", what, true)?,
            _ => Objective::LeastChange,
        };
        let solution = search(Solver::new(scenario, axes, objective, self.effort.limits(), self.budget)?);
        // With nothing that could be run, the input is at fault and not the cluster.
        if solution.runs == 0
            && let Some(problems) = solution.nearest_failing.as_ref().and_then(|trial| trial.refused.clone())
        {
            return Err(problems.into());
        }
        let written = if json {
            super::write_json(out, &solution)
        } else {
            write_solution(out, &solution).map_err(Failure::from)
        };
        if solution.found {
            written
        } else {
            Err(Failure::Unmet("no values were found that meet every expectation".into()))
        }
    }
}

fn search(mut solver: Solver) -> Solution {
    let progress = Progress::new();
    loop {
        if let Some(solution) = solver.next_round() {
            return solution;
        }
        progress.finish_round(solver.progress(), solver.tasks());
    }
}

fn knobs_of(scenario: &Scenario) -> Result<Vec<Axis>, Problems> {
    let plan = Plan::new(scenario.clone())?;
    Problems::gather(scenario.knobs.iter().map(|knob| Axis::of(knob, &plan)))
}

fn write_solution(out: &mut impl Write, solution: &Solution) -> io::Result<()> {
    for (heading, lines) in solution.sections() {
        writeln!(out, "{}", printable(&heading.replace('`', "")))?;
        table::write_verdict(out, &lines)?;
        writeln!(out)?;
    }
    writeln!(out, "{}", solution.extent())?;
    solution.caveats.iter().try_for_each(|caveat| writeln!(out, "\n{}", printable(&caveat.to_string())))
}

//! The command line. With `ui`, the only code that knows of files, arguments or the wall clock.

mod check;
mod compare;
mod convert;
mod explain;
mod export;
mod files;
mod import;
mod options;
mod progress;
mod rm;
mod run;
mod sink;
mod solve;
mod sweep;
mod table;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::{Problem, Problems, Release};

/// The exit status of a run that did not do what its scenario expects.
const UNMET: u8 = 3;

/// Hadoop YARN's ResourceManager, on a virtual clock.
#[derive(Parser)]
#[command(name = "yarn-playground", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON instead of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario until everything has ended, nothing can change any more, or the given time
    Run(run::Run),
    /// Say why each application waits, and find changes that end the wait
    Explain(explain::Explain),
    /// Run scenarios side by side over several seeds: which goals hold, who gains and who loses
    Compare(compare::Compare),
    /// Run a scenario with each of several values for one path, or for two
    Sweep(sweep::Sweep),
    /// Search for values under which every expectation of a scenario holds
    Solve(solve::Solve),
    /// Show the queues of configuration files, or why Hadoop would refuse to start on them
    Check(check::Check),
    /// Write a scenario from configuration files, the ResourceManager's replies and workload traces
    Import(import::Import),
    /// Write the configuration with keys changed, keeping the rest of each file as it is
    Export(export::Export),
    /// Write the Fair scheduler's configuration as the Capacity scheduler's, and list what is lost
    Convert(convert::Convert),
    /// Be the bare ResourceManager: JSON calls on stdin, answers on stdout
    Rm {
        /// Time the calls instead of answering them
        #[arg(long)]
        time: bool,
        /// Answer without recording events and transitions, as in a run that nobody watches
        #[arg(long, conflicts_with = "time")]
        unwatched: bool,
        /// Add Hadoop's log, exceptions and diagnostics to the answers
        #[arg(long, conflicts_with_all = ["time", "unwatched", "stacks"])]
        words: bool,
        /// Answer with each step's thread and stack, for the check against Hadoop's trace
        #[arg(long, conflicts_with_all = ["time", "unwatched"])]
        stacks: bool,
        /// Be this release of Hadoop, unless `start` names one: 3.3, 3.4 or 3.5
        #[arg(long, value_name = "RELEASE")]
        hadoop: Option<Release>,
    },
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Refused(#[from] Problems),
    /// With what a repair would do.
    #[error("{0}")]
    Repairable(Problems, String),
    /// With a line for each expectation that was not met.
    #[error("{0}")]
    Unmet(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem.into())
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let out = &mut BufWriter::new(io::stdout().lock());
    let outcome = match command {
        Command::Run(run) => run.execute(json, out),
        Command::Explain(explain) => explain.execute(json, out),
        Command::Compare(compare) => compare.execute(json, out),
        Command::Sweep(sweep) => sweep.execute(json, out),
        Command::Solve(solve) => solve.execute(json, out),
        Command::Check(check) => check.execute(json, out),
        Command::Import(import) => import.execute(json, out),
        Command::Export(export) => export.execute(json, out),
        Command::Convert(convert) => convert.execute(json, out),
        Command::Rm { stacks: true, hadoop, .. } => rm::stacks(out, hadoop),
        Command::Rm { words: true, hadoop, .. } => rm::answer(out, hadoop, |rm, call| rm.answer_in_words(call)),
        Command::Rm { time: false, unwatched, hadoop, .. } => {
            rm::answer(out, hadoop, |rm, call| rm.answer(call, !unwatched))
        }
        Command::Rm { time: true, hadoop, .. } => rm::time(out, hadoop),
    };
    match outcome.and(out.flush().map_err(Failure::from)) {
        // Whoever was reading has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            failure
                .to_string()
                .lines()
                .for_each(|line| _ = writeln!(io::stderr(), "error: {}", table::printable(line)));
            if let Failure::Repairable(_, what) = &failure {
                _ = writeln!(io::stderr(), "`import --repair` would do this: {}", table::printable(what));
            }
            if matches!(failure, Failure::Unmet(_)) { ExitCode::from(UNMET) } else { ExitCode::FAILURE }
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

fn warn(warnings: &[Problem]) {
    warnings
        .iter()
        .for_each(|warning| _ = writeln!(io::stderr(), "warning: {}", table::printable(&warning.to_string())));
}

fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> Result<(), Failure> {
    serde_json::to_writer_pretty(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

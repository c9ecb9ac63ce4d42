//! The command line. With `ui`, the only code that knows of files, arguments or the wall clock.

mod rm;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::{Problem, Problems};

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
    /// Be the bare ResourceManager: JSON calls on stdin, answers on stdout
    Rm {
        /// Time the calls instead of answering them
        #[arg(long)]
        time: bool,
    },
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Refused(#[from] Problems),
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
    let Arguments { command, json: _ } = Arguments::parse();
    let out = &mut BufWriter::new(io::stdout().lock());
    let outcome = match command {
        Command::Rm { time: false } => rm::answer(out),
        Command::Rm { time: true } => rm::time(out),
    };
    match outcome.and(out.flush().map_err(Failure::from)) {
        // Whoever was reading has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            _ = writeln!(io::stderr(), "{failure}");
            ExitCode::FAILURE
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

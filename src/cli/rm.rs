//! `rm`: the bare ResourceManager, with calls on stdin and answers on stdout.

use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use super::Failure;
use crate::config::{Origin, Release};
use crate::controller::batch::{BareResourceManager, ParsedCall, TracedResourceManager};

/// The best of these is reported, as the oracle does.
const TIMED_PASSES: usize = 3;

fn at_line(number: u32) -> Origin {
    Origin::new("stdin").at_line(number)
}

/// The lines that are not blank, with their numbers.
fn lines() -> impl Iterator<Item = Result<(u32, String), Failure>> {
    (1..).zip(std::io::stdin().lock().lines()).filter_map(|(number, line)| match line {
        Ok(line) => (!line.trim().is_empty()).then_some(Ok((number, line))),
        Err(error) => Some(Err(at_line(number).problem(error.to_string()).into())),
    })
}

fn parse(
    number: u32,
    line: &str,
    release: Option<Release>,
    read: impl FnOnce(&str) -> serde_json::Result<ParsedCall>,
) -> Result<ParsedCall, Failure> {
    read(line.trim_start_matches('\u{FEFF}')).map(|call| call.on_release(release)).map_err(|error| {
        let cause = error.to_string().replace(&format!(" at line 1 column {}", error.column()), "");
        at_line(number).problem(format!("not a call: {cause}")).into()
    })
}

pub fn answer(
    out: &mut impl Write,
    release: Option<Release>,
    answer: impl Fn(&mut BareResourceManager, &ParsedCall) -> String,
) -> Result<(), Failure> {
    let mut rm = BareResourceManager::default();
    for line in lines() {
        let (number, line) = line?;
        let call = parse(number, &line, release, |line| rm.parse(line))?;
        writeln!(out, "{}", answer(&mut rm, &call))?;
        // The caller may be waiting for this answer before it writes the next call.
        out.flush()?;
    }
    Ok(())
}

pub fn stacks(out: &mut impl Write, release: Option<Release>) -> Result<(), Failure> {
    let mut rm = TracedResourceManager::default();
    for line in lines() {
        let (number, line) = line?;
        let call = parse(number, &line, release, |line| rm.parse(line))?;
        writeln!(out, "{}", rm.steps(&call))?;
        out.flush()?;
    }
    Ok(())
}

pub fn time(out: &mut impl Write, release: Option<Release>) -> Result<(), Failure> {
    let mut rm = BareResourceManager::default();
    let parsed = lines().map(|line| {
        line.and_then(|(number, line)| Ok((number, parse(number, &line, release, |line| rm.parse(line))?)))
    });
    let calls = parsed.collect::<Result<Vec<_>, _>>()?;
    let Some((start, rest)) = calls.split_first().filter(|((_, first), _)| first.is_start()) else {
        return Err(at_line(1).problem("the first call must be `start`").into());
    };
    let mut make = |(number, call): &(u32, ParsedCall)| {
        rm.make(call).map_err(|refusal| at_line(*number).problem(format!("refused: {refusal}")))
    };
    let mut best = Duration::MAX;
    for _ in 0..TIMED_PASSES {
        make(start)?;
        let began = Instant::now();
        rest.iter().try_for_each(&mut make)?;
        best = best.min(began.elapsed());
    }
    let containers = rm.containers();
    Ok(writeln!(out, "{}", json!({ "calls": rest.len(), "containers": containers, "seconds": best.as_secs_f64() }))?)
}

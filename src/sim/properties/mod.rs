//! What must hold after every event, whatever goes wrong. `docs/robustness.md` says how to try other seeds.

mod checker_tests;
mod excuses;
mod invariants;
pub(super) mod random_faults;
mod random_mechanisms;
mod regressions;
mod stalls;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::World;
use crate::model::{Millis, Resource, units};
use crate::scenario::{ActionKind, Plan, Scenario};
use invariants::{InvariantChecker, Verdict, require};

const SEEDS: Range<u64> = 0..150;
/// The longest that a sample needs is a few minutes.
const TIME_LIMIT: Millis = 1_200_000;
/// Enough for the last master to be given up, and for the nodes to report its containers.
const CLEAN_UP: Millis = 20_000;

/// A run and its checker.
#[derive(Clone)]
struct CheckedRun {
    world: World,
    checker: InvariantChecker,
    steps: u64,
}

impl CheckedRun {
    fn new(scenario: Scenario) -> Self {
        let plan = Plan::new(scenario).unwrap_or_else(|problems| panic!("{problems}"));
        Self { world: World::new(Arc::new(plan)), checker: InvariantChecker::default(), steps: 0 }
    }

    fn step(&mut self) -> Verdict {
        self.world.step();
        self.steps += 1;
        self.checker.check(&mut self.world)
    }

    fn run_while(&mut self, goes_on: impl Fn(&World) -> bool) -> Verdict {
        while !self.world.is_between_calls() || goes_on(&self.world) {
            self.step()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Verdict {
        self.run_while(|world| world.now <= random_faults::FAULTS_END)?;
        self.run_while(|world| world.open_jobs > 0 && world.now < TIME_LIMIT && !world.has_stalled())?;
        if let Some(index) = self.world.jobs.iter().position(|job| !job.has_ended() && excuses::of(self, job).is_none())
        {
            let job = &self.world.jobs[index];
            let causes: Vec<_> = crate::why::of_job(&self.world, job).iter().map(|it| it.reason.code()).collect();
            return Err(format!("{} fits but does not finish; it is said to wait for {causes:?}", job.name));
        } else if self.world.open_jobs == 0 {
            let deadline = self.world.now + CLEAN_UP;
            self.run_while(|world| !is_empty(world) && world.now < deadline)?;
            require!(is_empty(&self.world), "everything has ended, but the cluster is not empty");
        }
        Ok(())
    }
}

fn is_empty(world: &World) -> bool {
    let cluster = &world.rm.scheduler.cluster;
    cluster.apps.is_empty() && cluster.nodes.values().all(|node| node.used == Resource::ZERO && node.reserved.is_none())
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("SEEDS") else { return SEEDS };
    let number = |text: &str| text.parse::<u64>().expect("SEEDS is one number, or a range such as 0..1000");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

fn save(seed: u64, world: &World) -> PathBuf {
    let file = std::env::temp_dir().join(format!("faults-{seed}.toml"));
    std::fs::write(&file, world.plan.scenario.to_toml()).expect("the temporary folder can be written to");
    file
}

/// For `./dev oracle --excused`, which names the folder.
fn save_in(folder: &Path, seed: u64, world: &World) {
    std::fs::create_dir_all(folder).expect("the folder can be made");
    std::fs::write(folder.join(format!("{seed}.toml")), world.plan.scenario.to_toml()).expect("it can be written to");
}

/// The oracle has neither a move that fails on purpose nor Hadoop 2.6's route.
fn can_replay(world: &World) -> bool {
    let mut kinds = world.plan.scenario.actions.iter().map(|action| &action.kind);
    !kinds.any(|kind| matches!(kind, ActionKind::Move { fault: true, .. } | ActionKind::Move { hadoop_2_6: true, .. }))
}

/// Says how to see the failure again.
fn report(test: &str, seed: u64, world: &World, why: &str) -> String {
    let file = save(seed, world);
    let time = units::duration(world.now);
    format!(
        "seed {seed} at {time}: {why}\n  SEEDS={seed} cargo test --lib {test}\n  \
        cargo run -- run {} --until '{time}' --log /dev/stdout",
        file.display()
    )
}

#[test]
fn invariants_hold_and_what_fits_finishes() {
    let (mut failures, mut totals) = (Vec::new(), BTreeMap::<_, u64>::new());
    let mut excused = BTreeMap::<&str, Vec<u64>>::new();
    for seed in seeds() {
        let mut run = CheckedRun::new(random_faults::draw(seed));
        let verdict = catch_unwind(AssertUnwindSafe(|| run.finish())).unwrap_or(Err("the engine panicked".into()));
        let CheckedRun { world, checker, steps } = &run;
        failures.extend(verdict.err().map(|why| report("invariants_hold", seed, world, &why)));
        if seeds() == (seed..seed + 1) {
            println!("seed {seed} is {}", save(seed, world).display());
        }
        let counts = [
            ("steps", *steps),
            ("containers", world.containers_allocated()),
            ("reservations", world.rm.scheduler.cluster.reservations),
            ("preempted", world.jobs.iter().map(|job| u64::from(job.preempted.containers)).sum()),
            ("applications", world.jobs.len() as u64),
            ("applications that ended", world.ended_jobs() as u64),
            (world.rm.settings.scheduler.name(), 1),
        ];
        for (name, count) in counts {
            *totals.entry(name).or_default() += count;
        }
        let excuses = world.jobs.iter().filter(|job| !job.has_ended()).filter_map(|job| excuses::of(&run, job));
        let mut names: BTreeSet<&str> = excuses.map(Into::into).collect();
        if let Some(folder) = std::env::var_os("EXCUSED").filter(|_| can_replay(world)) {
            for excuse in names.iter() {
                save_in(&Path::new(&folder).join(excuse), seed, world);
            }
        }
        names.extend(&checker.quirks);
        for name in names {
            excused.entry(name).or_default().push(seed);
        }
    }
    println!("{totals:?}");
    for (name, seeds) in excused {
        println!("{name}: {} seeds, such as {:?}", seeds.len(), &seeds[..seeds.len().min(4)]);
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    if seeds() == SEEDS {
        assert!(totals["preempted"] > 0 && totals["reservations"] > 0, "the samples are too tame");
        assert!(totals["applications that ended"] * 10 > totals["applications"] * 9, "too few are held to finishing");
    }
}

#[test]
fn the_samples_have_every_kind_of_action() {
    let actions = (0..300).flat_map(|seed| random_faults::draw(seed).actions);
    let drawn: Vec<&str> = actions.map(|action| (&action.kind).into()).collect();
    let refusal = Scenario::parse("kinds.toml", "version = 1\nactions = [{ unknown = {} }]").unwrap_err().to_string();
    let kinds: Vec<_> = refusal.split('`').skip(3).step_by(2).collect();
    assert!(kinds.len() >= 26, "{refusal}");
    for kind in kinds.iter() {
        assert!(drawn.contains(kind), "no sample has `{kind}`");
    }
}

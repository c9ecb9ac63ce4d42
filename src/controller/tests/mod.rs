//! The controller as the page drives it: requests in, updates out, with the pool's jobs run in place.

mod decisions;
mod figures;
mod hadoop;
mod knobs;
mod learning;
mod mechanisms;
mod moments;
mod operate;
mod reruns;
mod scripts;
mod typescript;

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::jobs::{JobId, JobOrder};
use super::protocol::Answer;
use super::state::YarnEvent;
use super::views::inspector::Block;
use super::views::{CaptionView, Picture, Region};
use super::*;

/// Each look at the clock takes so many milliseconds, so that work comes in slices as it does in a browser.
const TICK: f64 = 0.01;

struct Session {
    controller: Controller,
    now: Cell<f64>,
    /// As the page has them.
    regions: Vec<Region>,
    state: serde_json::Value,
    effects: Vec<Effect>,
    events: Vec<YarnEvent>,
    answers: Vec<Answer>,
    jobs: Vec<(JobId, Job)>,
    /// A pool that stands still leaves its jobs in `jobs`.
    is_pool_working: bool,
    most_jobs: usize,
}

/// What passes between threads must survive that.
fn sent<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_value(serde_json::to_value(value).unwrap()).unwrap()
}

impl Session {
    /// The full playground, opened on a link's fragment.
    fn open(fragment: &str) -> Self {
        let mut session = Self {
            controller: Controller::new(Setup { is_full: true, home: None, threads: 2 }),
            now: Cell::new(0.0),
            regions: Vec::new(),
            state: serde_json::Value::Null,
            effects: Vec::new(),
            events: Vec::new(),
            answers: Vec::new(),
            jobs: Vec::new(),
            is_pool_working: true,
            most_jobs: 0,
        };
        let wanted = Some(Opening::Link(fragment.into()));
        session.call(ScriptCall::Resume { wanted, fallback: None, is_first: true }).unwrap();
        session
    }

    fn with_scenario(text: &str) -> Self {
        let mut session = Self::open("");
        session.send(Command::Import(vec![GivenFile::Pasted(text.into())]));
        session
    }

    /// Sends a command, and waits until there is nothing more to do.
    fn send(&mut self, command: Command) {
        self.controller.handle(sent(&Request::User(command)));
        while self.turn() {}
    }

    fn call(&mut self, call: ScriptCall) -> Result<(), String> {
        self.controller.handle(sent(&Request::Script { id: 7, call }));
        while self.turn() {}
        let Answer { id, refusal } = self.answers.pop().expect("every call is answered");
        assert_eq!((id, self.answers.len()), (7, 0));
        refusal.map_or(Ok(()), Err)
    }

    /// Plays for so many real milliseconds, and pauses.
    fn play_for(&mut self, millis: f64) {
        let end = self.now.get() + millis;
        self.controller.handle(Request::User(Command::Play));
        while self.turn() && self.now.get() < end {}
        self.send(Command::Pause);
    }

    /// One slice of the controller's and of one job's; returns whether there is more to do.
    fn turn(&mut self) -> bool {
        let clock = || self.now.replace(self.now.get() + TICK);
        let Outcome { update, jobs, rest } = self.controller.work(&clock);
        for order in jobs {
            match order {
                JobOrder::Start { id, task } => self.jobs.push((id, Job::new(sent(&task)))),
                JobOrder::Cancel { id } => self.jobs.retain(|(other, _)| *other != id),
            }
        }
        self.most_jobs = self.most_jobs.max(self.jobs.len());
        let job = self.jobs.last_mut().filter(|_| self.is_pool_working).map(|(id, job)| (*id, job.work(&clock)));
        let has_more = rest.is_some() || update.is_some() || job.is_some();
        if let Some((id, news)) = job {
            self.jobs.pop_if(|_| news.is_done);
            self.controller.handle(sent(&Request::Job { id, news }));
        }
        if let Some(update) = update {
            self.take(update);
        }
        self.now.set(self.now.get() + f64::from(rest.unwrap_or(0)));
        has_more
    }

    fn take(&mut self, update: Update) {
        let PageUpdate { regions, effects, .. } = sent(&update.page);
        for region in regions {
            match self.regions.iter_mut().find(|old| std::mem::discriminant(*old) == std::mem::discriminant(&region)) {
                Some(old) => *old = region,
                None => self.regions.push(region),
            }
        }
        self.effects.extend(effects);
        self.events.extend(update.events);
        self.answers.extend(update.answers);
        if let Some(state) = update.state {
            self.state = serde_json::from_str(&state).unwrap();
        }
        self.controller.handle(Request::Drawn);
    }

    /// The link that the address has, or that is stored.
    fn kept_link(&self) -> &str {
        let kept = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Keep(work) => Some(work.entry.link.as_str()),
            _ => None,
        });
        kept.expect("something has been kept")
    }

    fn region<'a, View>(&'a self, pick: impl Fn(&'a Region) -> Option<&'a View>) -> &'a View {
        self.regions.iter().find_map(pick).expect("the region is shown")
    }

    fn caption(&self) -> &CaptionView {
        self.region(|region| if let Region::Caption(view) = region { Some(view) } else { None })
    }

    fn picture(&self) -> &Picture {
        self.region(|region| if let Region::Picture(view) = region { view.as_ref() } else { None })
    }

    fn inspector(&self) -> &Vec<Block> {
        self.region(|region| if let Region::Inspector(view) = region { view.as_ref() } else { None })
    }
}

fn select(selection: &str) -> Command {
    Command::Select(Some(selection.parse().unwrap()))
}

fn seek(moment: &str) -> Command {
    Command::Seek(moment.parse().unwrap())
}

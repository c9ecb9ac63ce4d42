//! An application from what the log has told of it. A log says what was granted, and never what was asked for.

use indexmap::IndexMap;

use super::history::{AppHistory, History, Size};
use super::line::ContainerNumber;
use crate::config::Properties;
use crate::config::json::Loose;
use crate::import::recording::rest::UNKNOWN_RUN_TIME;
use crate::import::recording::tasks::Tasks;
use crate::import::recording::trace::{am, recorded};
use crate::import::recording::{MAX_SPAN, RecordProblem, Recording, RecordingNote, Treatment};
use crate::model::Millis;
use crate::scenario::{ActionKind, AppSpec, Recorded, Span};

/// A container that is killed longer than this before its application's end was preempted or lost, and ran again.
const END_MARGIN: Millis = 5000;
/// A master that outlives its tasks by no more than this is only unregistering.
const LEAST_LINGER: Millis = 3000;

#[derive(Clone, Copy)]
struct Container {
    size: Size,
    start: Millis,
    end: Millis,
}

impl Recording {
    pub(super) fn add_logged_app(
        &mut self,
        id: &str,
        app: &AppHistory,
        log: &History,
        keys: &Properties,
    ) -> Result<(), RecordProblem> {
        let has_whole_life = app.submitted.is_some() && log.start.is_some();
        let has_used_more =
            |summary: &&serde_json::Value| app.sizes.is_empty() && summary["memorySeconds"].number() > Some(0.0);
        let spec = match app.summary.as_ref().filter(|summary| !has_whole_life || has_used_more(summary)) {
            Some(summary) => self.summarized_app(summary, app, log, keys)?,
            None => self.replayed_app(id, app, log)?,
        };
        let Some(mut spec) = spec else { return Ok(()) };
        spec.queue = app.queue.clone().unwrap_or(spec.queue);
        self.job_names.extend(app.summary.as_ref().and_then(|it| Some((id.into(), it["name"].as_str()?.into()))));
        if log.start.is_some() {
            self.add_actions_on(&mut spec, app);
        }
        self.add_once(spec);
        Ok(())
    }

    fn summarized_app(
        &mut self,
        summary: &serde_json::Value,
        app: &AppHistory,
        log: &History,
        keys: &Properties,
    ) -> Result<Option<AppSpec>, RecordProblem> {
        let mut spec = self.rest_app(summary, keys)?;
        // A summary's own times are UTC, and the lines' are not.
        if let Some((spec, ended)) = spec.as_mut().zip(app.ended.filter(|_| log.start.is_some())) {
            spec.at = Span(ended.saturating_sub(spec.recorded.as_ref().map_or(0, |it| it.run_time.0)));
        }
        Ok(spec)
    }

    fn replayed_app(&mut self, id: &str, app: &AppHistory, log: &History) -> Result<Option<AppSpec>, RecordProblem> {
        // One that was killed without ever having run is often the very reason for looking at the log.
        if app.containers.is_empty() && app.ended.is_some() && (!app.is_killed || app.submitted.is_none()) {
            self.note_of(Treatment::NothingUsed, id);
            return Ok(None);
        }
        let start = app.submitted.or(log.start).unwrap_or(0);
        let (master, tasks) = self.containers_of(id, app, log);
        let unknowns = [
            (app.user.is_none(), Treatment::NoUser),
            (app.queue.is_none(), Treatment::NoQueue),
            (app.submitted.is_none(), Treatment::BeganBeforeLog),
            (master.is_none(), Treatment::NoMasterSize),
            (app.summary.as_ref().is_some_and(|it| it["finalStatus"] == "FAILED"), Treatment::HasFailed),
        ];
        unknowns.into_iter().filter(|&(is_so, _)| is_so).for_each(|(_, what)| self.note_of(what, id));
        let used = |name: &str| Some(app.summary.as_ref()?[name].number()?.clamp(0.0, 1e18) as u64);
        let with_use =
            |it| Recorded { memory_seconds: used("memorySeconds"), vcore_seconds: used("vcoreSeconds"), ..it };
        let mut spec = AppSpec {
            name: id.into(),
            user: app.user.clone().unwrap_or("default".into()),
            queue: "default".into(),
            at: Span(start),
            am: master.map(|master| am(in_range(master.size))).unwrap_or_default(),
            recorded: recorded(start, app.ended.or(Some(log.end))).map(with_use),
            ..AppSpec::default()
        };
        spec.am.linger = match (master, tasks.iter().map(|task| task.end).max()) {
            (Some(master), last) => Some(master.end.saturating_sub(last.unwrap_or(master.start))),
            (None, None) => Some(UNKNOWN_RUN_TIME),
            (None, Some(_)) => None,
        }
        .filter(|&millis| millis > LEAST_LINGER)
        .map(|millis| Span(millis.min(MAX_SPAN)));
        if app.ended.is_none() && !app.containers.is_empty() {
            self.note(RecordingNote::StillRunning);
        }
        self.with_phases(spec, &stages(&tasks)).map(Some)
    }

    /// The last master, and the containers of tasks.
    fn containers_of(&mut self, id: &str, app: &AppHistory, log: &History) -> (Option<Container>, Vec<Container>) {
        let (mut master, mut tasks, mut attempt, mut left_out) = (None, Vec::new(), None, None);
        let first_size = || app.sizes.iter().find(|&(&(.., number), _)| number > 1).map(|(_, &size)| size);
        for (&number @ (own_attempt, _, serial), history) in &app.containers {
            let is_first = attempt.replace(own_attempt) != Some(own_attempt);
            let (start, end) =
                (history.started.or(log.start).unwrap_or(0), history.ended.or(app.ended).unwrap_or(log.end));
            let container = |number: ContainerNumber| {
                Some(Container { size: app.size_of(number).or_else(first_size)?, start, end })
            };
            if is_first && (app.submitted.is_some() || serial == 1) {
                master = app.size_of(number).and(container(number));
                // Spark starts over in each attempt, where others carry on.
                if !tasks.is_empty() && app.summary.as_ref().is_some_and(|it| it["applicationType"] == "SPARK") {
                    tasks.clear();
                    left_out = left_out.or(Some(Treatment::LostContainers));
                }
            } else if history.is_killed && end + END_MARGIN < app.ended.unwrap_or(Millis::MAX) {
                left_out = left_out.or(Some(Treatment::LostContainers));
            } else if let Some(container) = container(number) {
                tasks.push(container);
            } else {
                left_out = Some(Treatment::NoContainerSize);
            }
        }
        left_out.into_iter().for_each(|what| self.note_of(what, id));
        (master, tasks)
    }

    fn add_actions_on(&mut self, spec: &mut AppSpec, history: &AppHistory) {
        let app = || spec.name.clone();
        for (time, queue) in history.moves.iter().cloned() {
            let Some(queue) = queue else {
                self.note_of(Treatment::MovedToUnknown, &spec.name);
                continue;
            };
            self.add_action(time, ActionKind::Move { app: app(), queue, user: None, fault: false, hadoop_2_6: false });
        }
        for &(time, priority) in &history.priorities {
            self.add_action(time, ActionKind::SetPriority { app: app(), priority, user: None });
        }
        if let Some(time) = history.ended.filter(|_| history.is_killed) {
            self.add_action(time, ActionKind::Kill { app: app(), user: None });
            // Nobody knows how much was left to do, so it stays until it is killed.
            spec.am.linger = Some(Span(time.saturating_sub(spec.at.0).min(MAX_SPAN)));
        }
    }
}

fn in_range((megabytes, vcores): Size) -> (u32, u32) {
    (megabytes.clamp(1, 1 << 30) as u32, vcores.clamp(1, 1_000_000) as u32)
}

/// One stage for each size, in the order in which they first came.
fn stages(containers: &[Container]) -> Vec<Vec<Tasks>> {
    let mut by_size = IndexMap::<Size, Vec<Container>>::new();
    containers.iter().for_each(|&container| by_size.entry(container.size).or_default().push(container));
    let mut earlier_end = 0;
    let stage = |containers: Vec<Container>| {
        let task = |&Container { size, start, end }: &Container| {
            // A container that outlives the stage before, as a reduce does, is taken to have waited for that.
            let start = if end > earlier_end { start.max(earlier_end) } else { start };
            let (megabytes, vcores) = in_range(size);
            Tasks {
                count: 1,
                megabytes,
                vcores,
                millis: end.saturating_sub(start).clamp(1, MAX_SPAN),
                ..Tasks::default()
            }
        };
        let tasks = containers.iter().map(task).collect();
        earlier_end = containers.iter().map(|container| container.end).fold(earlier_end, Millis::max);
        tasks
    };
    by_size.into_values().map(stage).collect()
}

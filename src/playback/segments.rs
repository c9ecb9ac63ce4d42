//! A run's time, cut into segments that are short enough to be watched in a few milliseconds.
//!
//! Watching always begins at the start of a segment, and the tracer forgets which limits it has met there. So a line is the
//! same wherever the viewer has come from.

use crate::model::Millis;
use crate::scenario::Plan;

const HEARTBEATS_PER_SEGMENT: u64 = 300;
/// Each submission tells why every earlier application still waits, so a segment has only so many.
const SUBMISSIONS_PER_SEGMENT: usize = 50;
/// A smaller cluster has the segments of one of this size.
const FEWEST_NODES: usize = 4;

#[derive(Clone, Debug)]
pub struct Segments {
    /// A segment starts at each multiple of this.
    pub length: Millis,
    /// Where segments start besides, because of submissions. Sorted.
    submission_starts: Vec<Millis>,
}

impl Segments {
    /// An action that is added to the plan changes no segment before its own time.
    pub fn of(plan: &Plan) -> Self {
        let nodes = plan.nodes.len().max(FEWEST_NODES) as u64;
        let length = (HEARTBEATS_PER_SEGMENT * plan.settings.node_heartbeat / nodes).max(1);
        let mut submission_starts = starts_among(plan.submissions.iter().map(|(at, ..)| *at));
        for (action, arrivals) in plan.scenario.actions.iter().zip(&plan.arrivals) {
            let Some(spec) = arrivals.job.as_ref().map(|job| &job.spec) else { continue };
            let copies = (0..u64::from(spec.count)).map(|copy| action.at.0 + spec.at.0 + copy * spec.every.0);
            submission_starts.extend(starts_among(copies));
        }
        submission_starts.sort_unstable();
        Self { length, submission_starts }
    }

    /// The start of the segment that `time` is in.
    pub fn start_of(&self, time: Millis) -> Millis {
        (time - time % self.length).max(self.submission_start_of(time))
    }

    /// The start of the segment after the one that `time` is in.
    pub fn start_after(&self, time: Millis) -> Millis {
        let next = self.submission_starts.get(self.submission_starts.partition_point(|&start| start <= time));
        (time + 1).next_multiple_of(self.length).min(next.copied().unwrap_or(Millis::MAX))
    }

    /// The latest start up to `time` that submissions have caused, or zero.
    pub fn submission_start_of(&self, time: Millis) -> Millis {
        let earlier = &self.submission_starts[..self.submission_starts.partition_point(|&start| start <= time)];
        earlier.last().copied().unwrap_or(0)
    }
}

/// The times of the submissions that begin a segment. The world keeps submissions a millisecond apart.
fn starts_among(times: impl Iterator<Item = Millis>) -> Vec<Millis> {
    let spaced = times.scan(0, |earliest, time| {
        let due = time.max(*earliest);
        *earliest = due + 1;
        Some(due)
    });
    spaced.step_by(SUBMISSIONS_PER_SEGMENT).skip(1).collect()
}

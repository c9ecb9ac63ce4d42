//! One workload under Fair and under Capacity: a verdict for each queue, and fixes for those that lose.

use std::sync::Arc;

use serde::Serialize;

use super::{Explanation, Why};
use crate::config::Problems;
use crate::scenario::Plan;
use crate::whatif::{Comparison, ComparisonReport, QueueVerdict, RunLimits, Task};

/// For how many of the queues that lose fixes are sought.
const MAX_SEARCHES: usize = 4;

#[derive(Serialize)]
pub struct QueueMigration {
    #[serde(flatten)]
    pub verdict: QueueVerdict,
    /// What holds up its worst application under Capacity, with the fixes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// Every queue against Fair, with the best fix that is a setting.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with_fix: Vec<QueueVerdict>,
}

/// Worst first. `finish` works tasks to their end.
pub fn migration(
    [fair, capacity]: [Arc<Plan>; 2],
    limits: RunLimits,
    seeks_fixes: bool,
    finish: impl Fn(Vec<&mut dyn Task>),
) -> Result<Vec<QueueMigration>, Problems> {
    let against_fair = |plan: Arc<Plan>| {
        let mut comparison = Comparison::new(fair.clone(), vec![plan], limits);
        while !comparison.tasks().is_empty() {
            finish(comparison.tasks());
        }
        comparison
            .result()
            .expect("every task is done")
            .map(|ComparisonReport { mut alternatives, .. }| alternatives.remove(0).queues)
    };
    let why_of = |app: &str| {
        let mut explanation = Explanation::at_longest_wait(capacity.clone(), limits.until, Some(app)).ok()?;
        explanation.seek_fixes(&explanation.report.causes_that_want_fixes(), &finish);
        explanation.report.apps.pop()?.why
    };
    let mut queues = Vec::new();
    for (rank, verdict) in against_fair(capacity.clone())?.into_iter().enumerate() {
        let why = verdict.worst_app.as_deref().filter(|_| seeks_fixes && rank < MAX_SEARCHES).and_then(why_of);
        let mut with_fix = Vec::new();
        if let Some(keys) = why.iter().flat_map(|why| &why.fixes).find_map(|fix| fix.set.clone()) {
            let mut fixed = capacity.scenario.draft();
            fixed.override_keys(keys);
            with_fix = against_fair(Arc::new(Plan::new(fixed)?))?;
        }
        queues.push(QueueMigration { verdict, why, with_fix });
    }
    Ok(queues)
}

//! Work on all cores, with a progress bar if a person is watching.

use crate::controller::batch::Task;

#[cfg(not(target_arch = "wasm32"))]
const STEPS_PER_TASK: u64 = 1000;

/// One bar for work that comes in rounds. It shows only if standard error is a terminal.
pub struct Progress {
    #[cfg(not(target_arch = "wasm32"))]
    bar: indicatif::ProgressBar,
}

/// Returns once every task is done.
pub fn finish(tasks: Vec<&mut dyn Task>) {
    Progress::new().finish_round((0, tasks.len()), tasks);
}

#[cfg(not(target_arch = "wasm32"))]
impl Progress {
    pub fn new() -> Self {
        use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

        let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}%").expect("the template is valid");
        Self {
            bar: ProgressBar::no_length().with_style(style.progress_chars("# ")).with_finish(ProgressFinish::AndClear),
        }
    }

    /// Returns once every task is done. So many were `done` before these, of at `most` so many.
    pub fn finish_round(&self, (done, most): (usize, usize), tasks: Vec<&mut dyn Task>) {
        use std::time::{Duration, Instant};

        use rayon::prelude::*;

        const REDRAW: Duration = Duration::from_millis(200);

        self.bar.set_length(most as u64 * STEPS_PER_TASK);
        self.bar.set_position(done as u64 * STEPS_PER_TASK);
        tasks.into_iter().par_bridge().for_each(|task| {
            let mut shown = 0;
            let mut is_done = false;
            while !is_done {
                let deadline = Instant::now() + REDRAW;
                is_done = task.resume(&|| Instant::now() < deadline);
                let new_steps = ((task.progress() * STEPS_PER_TASK as f32) as u64).saturating_sub(shown);
                self.bar.inc(new_steps);
                shown += new_steps;
            }
        });
    }
}

/// The command is compiled for WebAssembly only so that one build can tell what is unused.
#[cfg(target_arch = "wasm32")]
impl Progress {
    pub fn new() -> Self {
        Self {}
    }

    pub fn finish_round(&self, _: (usize, usize), tasks: Vec<&mut dyn Task>) {
        for task in tasks {
            while !task.resume(&|| true) {}
        }
    }
}

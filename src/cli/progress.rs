//! Work on all cores, with a progress bar if a person is watching.

use crate::controller::batch::Task;

/// Returns once every task is done. The bar shows only if standard error is a terminal.
#[cfg(not(target_arch = "wasm32"))]
pub fn finish(tasks: Vec<&mut dyn Task>) {
    use std::time::{Duration, Instant};

    use indicatif::{ProgressBar, ProgressStyle};
    use rayon::prelude::*;

    const REDRAW: Duration = Duration::from_millis(200);
    const STEPS_PER_TASK: u64 = 1000;

    let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}%").expect("the template is valid");
    let bar = ProgressBar::new(tasks.len() as u64 * STEPS_PER_TASK).with_style(style.progress_chars("# "));
    tasks.into_iter().par_bridge().for_each(|task| {
        let mut shown = 0;
        let mut is_done = false;
        while !is_done {
            let deadline = Instant::now() + REDRAW;
            is_done = task.resume(&|| Instant::now() < deadline);
            let new_steps = ((task.progress() * STEPS_PER_TASK as f32) as u64).saturating_sub(shown);
            bar.inc(new_steps);
            shown += new_steps;
        }
    });
    bar.finish_and_clear();
}

/// The command is compiled for WebAssembly only so that one build can tell what is unused.
#[cfg(target_arch = "wasm32")]
pub fn finish(tasks: Vec<&mut dyn Task>) {
    for task in tasks {
        while !task.resume(&|| true) {}
    }
}

//! Work on all cores, with a progress bar if a person is watching.

use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::whatif::Task;

const REDRAW: Duration = Duration::from_millis(200);
const WIDTH: usize = 30;

/// Returns once every task is done.
pub fn finish(tasks: Vec<&mut dyn Task>) {
    let permille: Vec<_> = tasks.iter().map(|_| AtomicU32::new(0)).collect();
    let workers = thread::available_parallelism().map_or(1, NonZero::get).min(tasks.len());
    let queue = Mutex::new(tasks.into_iter().zip(&permille));
    // Nothing is ever sent: the channel closes when the last worker has gone.
    let (alive, workers_gone) = mpsc::channel::<()>();
    thread::scope(|scope| {
        for alive in vec![alive; workers] {
            let queue = &queue;
            scope.spawn(move || {
                let _alive = alive;
                while let Some((task, permille)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                    work_on(task, permille);
                }
            });
        }
        let mut is_drawn = false;
        while io::stderr().is_terminal() && workers_gone.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
            let done = permille.iter().map(|part| part.load(Relaxed) as usize).sum::<usize>() / permille.len();
            _ = write!(io::stderr(), "\r[{:<WIDTH$}] {:>3}%", "#".repeat(done * WIDTH / 1000), done / 10);
            is_drawn = true;
        }
        if is_drawn {
            _ = write!(io::stderr(), "\r{:1$}\r", "", WIDTH + 7);
        }
    });
}

fn work_on(task: &mut dyn Task, permille: &AtomicU32) {
    let mut is_done = false;
    while !is_done {
        let deadline = Instant::now() + REDRAW;
        is_done = task.resume(&|| Instant::now() < deadline);
        permille.store((task.progress() * 1000.0) as u32, Relaxed);
    }
}

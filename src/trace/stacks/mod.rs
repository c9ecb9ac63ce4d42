//! Where Hadoop takes each step: on which thread, and within which methods.

mod frame;
mod thread;

pub use frame::Frame;
pub use thread::Thread;

use super::{Fact, Record};
use crate::rm::{Call, ResourceManager};

/// Gives the records of one step of the world their threads and frames.
pub(super) fn fill_in(_: &ResourceManager, records: &mut [Record]) {
    let mut place = None;
    for record in records {
        place = match record.fact {
            Fact::Call(Call::Allocate(_)) => Some((Thread::MasterCalls, "ApplicationMasterService.allocate")),
            Fact::SchedulerEvent { .. } => Some((Thread::SchedulerDispatcher, "EventDispatcher$EventProcessor.run")),
            _ => place,
        };
        if let Some((thread, name)) = place {
            record.thread = thread;
            record.frames = vec![Frame::new(name, false)];
        }
    }
}

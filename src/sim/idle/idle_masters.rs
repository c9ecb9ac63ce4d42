//! Counting an allocate call that asks for nothing and gets nothing, without making it. This module models nothing in
//! Hadoop.
//!
//! Unlike a node's heartbeat, such a call cannot be made up for later. Its reply has the headroom of that moment, and
//! under Capacity working that out fills a cache which shows in later decisions.

use crate::model::AttemptId;
use crate::sim::timers::Timer;
use crate::sim::{Actor, World};

impl World {
    /// Stands in for [`World::am_heartbeat`] if neither side has anything new, and returns whether it did.
    pub(in crate::sim) fn count_idle_am_heartbeat(&mut self, attempt: AttemptId) -> bool {
        let Some(am) = self.ams.get(&attempt) else { return false };
        let is_idle = self.may_leave_out_calls(self.now)
            && am.has_nothing_to_do(self.now)
            && am.is_connected(&self.nodes)
            && self.rm.has_nothing_for(attempt);
        if is_idle {
            self.rm.kernel.now = self.now;
            self.rm.count_idle_allocate(attempt, am.fraction_done());
            self.caller = Actor::Am(attempt);
            self.calls_this_instant += 1;
            self.timers.add(self.now + am.heartbeat_interval(), Timer::AmCall(attempt));
        }
        is_idle
    }
}

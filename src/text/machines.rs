//! What each state of the four state machines means.

use crate::trace::Machine;

impl Machine {
    #[rustfmt::skip]
    pub fn meaning_of(self, state: &str) -> Option<&'static str> {
        Some(match (self, state) {
            (_, "NEW") => "It has just been created, and has had no event yet.",
            (_, "FINAL_SAVING") => "It is over, and waits for the state store to record how.",
            (_, "FINISHING") => "Its master has unregistered, and has yet to exit.",
            (Self::Application, "NEW_SAVING") => "It waits for the state store to record the submission.",
            (Self::Application, "SUBMITTED") => "It waits for the scheduler to take it into a queue.",
            (Self::Application, "ACCEPTED") => "A queue has taken it, but no master has registered. Stuck jobs are stuck here.",
            (Self::Application, "RUNNING") => "Its master has registered, and asks for containers.",
            (Self::Application, "FINISHED") => "Its master has ended in order. Whether the job succeeded is its final status.",
            (Self::Application, "FAILED") => "It was rejected, or its last attempt failed.",
            (Self::Application, "KILLING") => "Someone has killed it, and its attempt is being stopped.",
            (Self::Attempt, "SUBMITTED") => "It waits for the scheduler to take note of it.",
            (Self::Attempt, "SCHEDULED") => "It has asked for its master’s container, and waits for a node with room.",
            (Self::Attempt, "ALLOCATED_SAVING") => "It has the master’s container, and waits for the state store to record that.",
            (Self::Attempt, "ALLOCATED") => "It waits for the launcher to have the node start the master.",
            (Self::Attempt, "LAUNCHED_UNMANAGED_SAVING") => "Its master runs outside the cluster, so it only waits for the state store.",
            (Self::Attempt, "LAUNCHED") => "The master’s process is starting, and must register in time.",
            (Self::Attempt, "RUNNING") => "The master has registered, and must keep calling.",
            (Self::Attempt, "FINISHED") => "The master has unregistered and exited.",
            (Self::Attempt, "FAILED") => "The master crashed, fell silent or never started. Another attempt may follow.",
            (Self::Application | Self::Attempt, "KILLED") => "It was killed, and all that it held is free.",
            (Self::Container, "RESERVED") => "It does not fit yet, so its node takes nothing else until it does.",
            (Self::Container, "ALLOCATED") => "It has its room on a node, but its master does not know yet.",
            (Self::Container, "ACQUIRED") => "Its master has fetched it, and must have the node start it in time.",
            (Self::Container, "RUNNING") => "Its node has reported that it runs.",
            (Self::Container, "COMPLETED") => "Its node has reported its end.",
            (Self::Container, "EXPIRED") => "It was never started, so its room was taken back.",
            (Self::Container, "RELEASED") => "Its master gave it back.",
            (Self::Container, "KILLED") => "It was preempted, or its node or its attempt has gone.",
            (Self::Node, "RUNNING") => "It heartbeats, and the scheduler may place containers on it.",
            (Self::Node, "UNHEALTHY") => "It heartbeats but reports a fault, so the scheduler does without it.",
            (Self::Node, "LOST") => "It was silent for too long.",
            (Self::Node, "REBOOTED") => "Its heartbeats were out of step, so it was told to register again.",
            (Self::Node, "DECOMMISSIONING") => "The exclude file names it. It may finish its work, but gets no more.",
            (Self::Node, "DECOMMISSIONED") => "It has drained, or was not given the time, and may not register again.",
            (Self::Node, "SHUTDOWN") => "It unregistered.",
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn every_state_in_a_table_is_explained() {
        for machine in Machine::VARIANTS {
            assert_eq!(machine.states()[0], "NEW");
            for state in machine.states() {
                assert!(machine.meaning_of(state).is_some(), "{machine:?} {state}");
            }
        }
    }
}

//! What each thread is for.

use crate::trace::Thread;

impl Thread {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Outside => "This step is not taken by Hadoop’s code.",
            Self::Main => "The ResourceManager’s first thread builds its services and starts them.",
            Self::Shutdown => "This thread stops the services when the process is told to end.",
            Self::MasterCalls => "One of the pool of threads that answer masters. The master waits until it returns.",
            Self::NodeCalls => "One of the pool of threads that answer NodeManagers. The node waits until it returns.",
            Self::ClientCalls => "One of the pool of threads that answer users. The user waits until it returns.",
            Self::AdminCalls => "This thread answers administrators, who wait until it returns.",
            Self::Dispatcher | Self::OldDispatcher => {
                "One thread takes events from the main inbox, so a slow handler holds up every application and node."
            }
            Self::StoreDispatcher => "The state store has an inbox and a thread of its own, because writes are slow.",
            Self::SchedulerDispatcher => "One thread takes the scheduler’s events from their inbox, and schedules.",
            Self::Launcher => {
                "This thread takes orders to start or stop masters from an inbox, and gives them to a pool."
            }
            Self::LauncherPool => "One of the pool of threads that call nodes to start or stop masters.",
            Self::ContainerExpirer => "This thread looks for containers that were handed out and never started.",
            Self::AmMonitor => "This thread looks for masters that have not been heard from.",
            Self::NmMonitor => "This thread looks for nodes that have not been heard from.",
            Self::SchedulerUpdate => "This thread works out the Fair scheduler’s demands and shares, twice a second.",
            Self::AllocationFileReloader => "This thread watches the Fair scheduler’s allocation file.",
            Self::FairPreemption => "This thread waits for starved applications, and chooses containers for them.",
            Self::PreemptionTimer => "This timer kills the containers whose warning has run out.",
            Self::SchedulingMonitor => "This thread runs a round of a scheduling policy every few seconds.",
            Self::QueueDeletionMonitor => "This thread looks for created queues that have been idle for long.",
            Self::LifetimeMonitor => "This thread looks for applications that have outlived their lifetimes.",
            Self::AsyncScheduling => "This thread searches for containers all the time, and leaves them in a backlog.",
            Self::ContinuousScheduling => "This thread offers every node all the time, without waiting for heartbeats.",
            Self::Committer => "This thread takes proposals from the backlog, and commits those that still hold.",
            Self::DecommissioningTimer => "This timer ends the draining of nodes that have fallen silent.",
            Self::PlanFollower => "This thread makes, resizes and removes the queues of reservations.",
            Self::PlacementAlgorithmPool => "The placement dispatcher’s pool runs the algorithm, a batch at a time.",
            Self::PlacementSchedulingPool => "The placement processor’s pool asks the scheduler for the chosen nodes.",
            Self::AmMain => "The master’s first thread registers, asks for containers, waits, and unregisters.",
            Self::AmHeartbeat => {
                "This thread of the master calls allocate at intervals, and leaves each response in an inbox."
            }
            Self::AmCallback => {
                "This thread of the master takes responses from their inbox, and calls the master’s code."
            }
            Self::AmLaunch => "The master starts a thread for each container, to prepare its launch.",
            Self::NmClientDispatcher => "This thread of the master takes container events from their inbox for a pool.",
            Self::NmClientPool => "One of the master’s pool of threads that call NodeManagers.",
        }
    }
}

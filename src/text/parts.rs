//! What a reader is told about each place on the map of the ResourceManager.

use crate::trace::Part;

pub struct About {
    pub title: &'static str,
    /// Where to read on in Hadoop's source.
    pub class: &'static str,
    pub text: &'static str,
}

impl Part {
    #[rustfmt::skip]
    pub fn about(self) -> About {
        let (title, class, text) = match self {
            Self::Users => ("Users", "YarnClient", "People who submit, move and kill applications, and the administrator who changes the cluster."),
            Self::Master => ("App master", "AMRMClientAsync", "Each application’s own coordinator. It runs in the application’s first container, asks for the others, and starts its tasks in them."),
            Self::Node => ("NodeManager", "NodeManager", "Runs containers on one machine and reports on them in heartbeats. The ResourceManager can only ever answer it."),
            Self::Clock => ("Clock", "", "Time is virtual here. Hadoop’s background threads make their rounds when it says so."),
            Self::AdminService => ("Admin service", "AdminService", "Takes the administrator’s calls: resizing a node, or reading the queues’ configuration again."),
            Self::ClientService => ("Client service", "ClientRMService", "Takes users’ calls, and refuses at once what could never work, such as a master over the maximum size."),
            Self::MasterService => ("Master service", "ApplicationMasterService", "Takes register, allocate and finish calls, and passes each down the processor chain. Allocate places nothing: it leaves wishes, and fetches what heartbeats have placed."),
            Self::Launcher => ("Launcher", "ApplicationMasterLauncher", "Has a node start or stop a master’s container. All other containers are started by their master."),
            Self::Tracker => ("Resource tracker", "ResourceTrackerService", "Takes nodes’ registrations and heartbeats, and answers with what to stop and clear up."),
            Self::Monitors => ("Liveness monitors", "AbstractLivelinessMonitor", "Four timers give up on silent nodes, silent masters, masters that do not exit, and containers that are never started."),
            Self::Tokens => ("Token managers", "RMSecretManagerService", "Issue a master the tokens to talk to the ResourceManager and to each node, and to start each container."),
            Self::MainQueue => ("Main dispatcher", "AsyncDispatcher", "Nearly everything happens as an event that waits here. One thread takes the oldest and gives it to the handlers registered for its type."),
            Self::StoreQueue => ("Store dispatcher", "AsyncDispatcher", "Writes wait here, so that a slow store does not hold up the main dispatcher."),
            Self::SchedulerQueue => ("Scheduler dispatcher", "EventDispatcher", "The main dispatcher passes the scheduler’s events on to this one, since scheduling can take long."),
            Self::PlacementQueue => ("Placement tasks", "PlacementConstraintProcessor", "Requests with constraints are placed in batches, apart from heartbeats, and then committed through the scheduler."),
            Self::AppMachine => ("Application", "RMAppImpl", "One state machine for each application. ACCEPTED means that a queue has taken it but its master has not registered yet."),
            Self::AttemptMachine => ("Attempt", "RMAppAttemptImpl", "One state machine for each try at running an application’s master."),
            Self::NodeMachine => ("Node", "RMNodeImpl", "One state machine for each node. It finds what is new in a heartbeat and tells the scheduler."),
            Self::AppManager => ("App manager", "RMAppManager", "Creates applications, moves them, and forgets the oldest of those that have ended."),
            Self::NodesList => ("Nodes list", "NodesListManager", "Tells every application when a node becomes usable or unusable."),
            Self::Store => ("State store", "RMStateStore", "Keeps what a restarted ResourceManager needs. With recovery off it is the null store, which confirms every write and keeps nothing."),
            Self::Scheduler => ("Scheduler", "AbstractYarnScheduler", "Decides who gets the free room of a node, each time that node heartbeats."),
            Self::ContainerMachine => ("Container", "RMContainerImpl", "One state machine for each container. Its events never wait for a dispatcher: the scheduler hands them over directly."),
            Self::ResourceManager => ("ResourceManager", "ResourceManager", "The one process that knows every node and application. Its services are initialised in order, then started in order."),
        };
        About { title, class, text }
    }
}

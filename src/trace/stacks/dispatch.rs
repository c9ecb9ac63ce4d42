//! From the main dispatcher and the state store's to their handlers, and on to the launcher's threads.

use super::{Names, Stack, Thread};
use crate::model::{RmStateStoreEvent, Subject};

const DISPATCH: Names = &["AsyncDispatcher.dispatch"];

fn to(handler: Names) -> Stack {
    Stack::on(Thread::Dispatcher, DISPATCH).then(handler)
}

pub(super) fn to_machine(subject: Subject) -> Stack {
    match subject {
        Subject::App(_) => to(&["ResourceManager$ApplicationEventDispatcher.handle"]),
        Subject::Attempt(_) => to(&["ResourceManager$ApplicationAttemptEventDispatcher.handle"]),
        Subject::Node(_) => to(&["ResourceManager$NodeEventDispatcher.handle"]),
        Subject::Container(_) => unreachable!("a container's events do not queue"),
    }
}

pub(super) fn to_scheduler_queue() -> Stack {
    to(&["EventDispatcher.handle"])
}

pub(super) fn to_nodes_list() -> Stack {
    to(&["NodesListManager.handle"])
}

pub(super) fn to_app_manager() -> Stack {
    to(&["RMAppManager.handle", "RMAppManager.finishApplication"])
}

pub(super) fn to_launcher() -> Stack {
    to(&["ApplicationMasterLauncher.handle"])
}

pub(super) fn launcher_thread() -> Stack {
    Stack::on(Thread::Launcher, &["ApplicationMasterLauncher$LauncherThread.work"])
}

/// The launcher makes a master's token while it prepares the launch.
pub(super) fn launcher_token() -> Stack {
    let names = &[
        "AMLauncher.run",
        "AMLauncher.launch",
        "AMLauncher.createAMContainerLaunchContext",
        "AMLauncher.setupTokens",
        "AMRMTokenSecretManager.createAndGetAMRMToken",
    ];
    Stack::on(Thread::LauncherPool, names)
}

pub(super) fn to_store(event: RmStateStoreEvent) -> Stack {
    let transition = match event {
        RmStateStoreEvent::StoreApp(_) => "RMStateStore$StoreAppTransition.transition",
        RmStateStoreEvent::UpdateApp { .. } => "RMStateStore$UpdateAppTransition.transition",
        RmStateStoreEvent::RemoveApp(_) => "RMStateStore$RemoveAppTransition.transition",
        RmStateStoreEvent::StoreAppAttempt(_) => "RMStateStore$StoreAppAttemptTransition.transition",
        RmStateStoreEvent::UpdateAppAttempt(_) => "RMStateStore$UpdateAppAttemptTransition.transition",
    };
    Stack::on(Thread::StoreDispatcher, DISPATCH).then(&[
        "RMStateStore$ForwardingEventHandler.handle",
        "RMStateStore.handleStoreEvent",
        "StateMachineFactory.doTransition",
        transition,
    ])
}

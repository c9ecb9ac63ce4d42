//! The messages with which Hadoop rejects an application or refuses a call.

use super::HadoopWords;
use super::values::Id;
use crate::config::PLACEMENT_HANDLER;
use crate::model::{AppInQueue, RefusalMessage};

// Hadoop wraps these exceptions in another, whose message then starts with the class.
const JAVA_DENIED: &str = "java.security.AccessControlException";
const DENIED: &str = "org.apache.hadoop.security.AccessControlException";

impl HadoopWords<'_> {
    /// The exception of a refused call, as Java prints it: the class, and then the message.
    pub fn exception(self, message: &RefusalMessage) -> String {
        use RefusalMessage::*;
        let class = match message {
            RunningQueueRemoved(..) | RunningLeafConverted(..) => {
                return format!("java.io.IOException: {}", self.refusal(message));
            }
            OverMaxAllocation { .. } | NegativeRequest { .. } => "InvalidResourceRequestException",
            LabelsOff | UnknownLabel(_) | LabelNotAccessible { .. } => "InvalidLabelResourceRequestException",
            AbsentAppToKill(_) | AbsentApp(_) => "ApplicationNotFoundException",
            AttemptNotFound(_) => "ApplicationAttemptNotFoundException",
            NotRegistered(_) => "ApplicationMasterNotRegisteredException",
            AnyBlacklisted => "InvalidResourceBlacklistRequestException",
            ForeignContainer(..) => "InvalidContainerReleaseException",
            _ => "YarnException",
        };
        format!("org.apache.hadoop.yarn.exceptions.{class}: {}", self.refusal(message))
    }

    pub(super) fn refusal(self, message: &RefusalMessage) -> String {
        use RefusalMessage::*;
        let invalid_size = |fault, index: usize, asked| {
            format!(
                "Invalid resource request! Cannot allocate containers as requested resource is {fault} Requested resource \
                 type=[{}], Requested resource={}",
                self.0.resource_types()[index],
                self.resource(asked)
            )
        };
        let no_constraints = |found, request, attempt, operation| {
            format!(
                "Found non empty {found} in {request} for application={attempt}, but the configured {PLACEMENT_HANDLER} \
                 cannot handle placement constraints. Rejecting this {operation} operation"
            )
        };
        let violates = |attempt, target, limit, queue| {
            format!(
                "Moving app attempt {attempt} to queue {target} would violate queue {limit} constraints on queue {queue}"
            )
        };
        match *message {
            OverMaxAllocation { index, asked, max, configured_max } => format!(
                "{}, maximum allowed allocation={}, please note that maximum allowed allocation is calculated by scheduler \
                 based on maximum resource of registered NodeManagers, which might be less than configured maximum \
                 allocation={}",
                invalid_size("greater than maximum allowed allocation.", index, asked),
                self.resource(max),
                self.resource(configured_max)
            ),
            NegativeRequest { index, asked } => invalid_size("less than 0!", index, asked),
            LabelsOff => {
                "Invalid resource request, node label not enabled but request contains label expression".into()
            }
            UnknownLabel(ref label) => {
                format!("Invalid label resource request, cluster do not contain , label= {label}")
            }
            LabelNotAccessible { ref queue, ref label, ref accessible } => format!(
                "Invalid resource request, queue={queue} doesn't have permission to access all labels in resource request. \
                 labelExpression of resource request={label}. Queue labels={}",
                accessible.join(",")
            ),

            RejectedByMappingRule => {
                "Application submission have been rejected by a mapping rule. Please see the logs for details".into()
            }
            SubmitDenied { ref to, ref by_acl_of } => {
                let acl = by_acl_of.as_ref().map(|queue| format!(" denied by ACL for queue {queue}"));
                format!("{DENIED}: {}{}", no_permission(to), acl.unwrap_or_default())
            }
            PriorityDenied { app, ref user, priority } => format!(
                "{DENIED}: User {user} (auth:SIMPLE) does not have permission to submit/update {} for {priority}",
                Id(app)
            ),

            SystemAppLimit(app) => {
                format!("Maximum system application limit reached,cannot accept submission of application: {}", Id(app))
            }
            // Quirk: `checkAndGetApplicationLifetime` writes the beginning twice.
            UnknownQueue(ref to) => format!("{0}{0} to unknown queue: {1}", submitted_by(to), to.queue),
            AmbiguousQueue(ref to) => {
                format!("{} to ambiguous queue: {} please use full queue path instead.", submitted_by(to), to.queue)
            }
            NonLeafQueue(AppInQueue { app, ref user, ref queue }) => {
                format!("Application {} submitted by user : {user} to non-leaf queue : {queue}", Id(app))
            }
            ManagedQueueNamed(AppInQueue { app, ref user, ref queue }) => format!(
                "Application {} submission by user : {user} to specified queue : {queue}  is prohibited. Verify automatic \
                 queue mapping for user exists in yarn.scheduler.capacity.queue-mappings",
                Id(app)
            ),
            ChildQueueLimit { to: AppInQueue { app, ref user, ref queue }, limit, children, is_managed } => {
                let (subject, colon) = match is_managed {
                    true => (format!("leaf queue {queue}."), " :"),
                    false => (format!("queue {queue}. "), ":"),
                };
                format!(
                    "Application {} submission by user : {user} to  queue : {queue} failed : Cannot auto create {subject}Max \
                     Child Queue limit exceeded which is configured as{colon} {limit} and number of child queues is{colon} \
                     {children}",
                    Id(app)
                )
            }
            QueueStopped { app, ref queue } => {
                format!("{DENIED}: Queue {queue} is STOPPED. Cannot accept submission of application: {}", Id(app))
            }
            QueueAppLimit { app, ref queue, apps } => format!(
                "{DENIED}: Queue {queue} already has {apps} applications, cannot accept submission of application: {}",
                Id(app)
            ),
            UserAppLimit { to: AppInQueue { app, ref user, ref queue }, apps } => format!(
                "{DENIED}: Queue {queue} already has {apps} applications from user {user} cannot accept submission of \
                 application: {}",
                Id(app)
            ),

            RejectedByPlacementRules { app, ref user } => {
                format!(
                    "Reject application {} submitted by user {user} application rejected by placement rules.",
                    Id(app)
                )
            }
            FairNonLeafQueue(ref queue) => format!("{queue} is not a leaf queue"),
            FairSubmitDenied(ref to) => no_permission(to),

            AbsentAppToKill(app) => format!("Trying to kill an absent application {}", Id(app)),
            AbsentApp(app) => format!(
                "Application with id '{}' doesn't exist in RM. Please check that the job submission was successful.",
                Id(app)
            ),
            ModifyDenied { app, ref user } => {
                format!("{JAVA_DENIED}: User {user} cannot perform operation MODIFY_APP on {}", Id(app))
            }
            MoveDenied(AppInQueue { app, ref user, ref queue }) => format!(
                "{JAVA_DENIED}: User {user} cannot submit applications to target queue or the target queue doesn't exist: {queue} \
                 while moving {}",
                Id(app)
            ),
            NotMovable(state) => format!("App in {state} state cannot be moved."),
            FifoCannotMove => "FifoScheduler does not support pre-validation of moving apps between queues".into(),
            MissingTarget(ref queue) => format!("The specified Queue: {queue} doesn't exist"),
            NonLeafTarget(ref queue) => format!("The specified Queue: {queue} is not a Leaf Queue."),
            FairBadTarget(ref queue) => format!("Target queue {queue} not found or is not a leaf queue."),
            MoveOverMaxRunningApps { attempt, ref target, ref queue } => {
                violates(Id(attempt), target, "maxRunningApps", queue)
            }
            MoveOverMaxShare { attempt, ref target, ref queue } => violates(Id(attempt), target, "maxShare", queue),
            NotRunnableAfterMove(app) => {
                format!("Should have already verified that app {} would be runnable in new queue", Id(app))
            }
            FairHasNoPriorities => "Update application priority is not supported in Fair Scheduler".into(),

            AttemptNotFound(attempt) => {
                format!("Application attempt {} doesn't exist in ApplicationMasterService cache.", Id(attempt))
            }
            NotRegistered(attempt) => format!(
                "AM is not registered for known application attempt: {} or RM had restarted after AM registered.  AM should \
                 re-register.",
                Id(attempt)
            ),
            ConstraintsAtRegistration(attempt) => no_constraints(
                "placement constraints map",
                "RegisterApplicationMasterRequest",
                Id(attempt),
                "registerApplicationMaster",
            ),
            SchedulingRequestsOff(attempt) => {
                no_constraints("SchedulingRequest", "AllocateRequest", Id(attempt), "allocate")
            }
            AnyBlacklisted => "Cannot add * to the blacklist!".into(),
            ForeignContainer(container, attempt) => format!(
                "Cannot release container : {} not belonging to this application attempt : {}",
                Id(container),
                Id(attempt)
            ),

            UnknownNode(node) => format!(
                "Resource update get failed on all nodes due to change resource on an unrecognized node: {}",
                self.node(node)
            ),
            RunningQueueRemoved(ref queue, state) => format!(
                "Failed to re-init queues : {queue} cannot be deleted from the capacity scheduler configuration, as the queue \
                 is not yet in stopped state. Current State : {state}"
            ),
            RunningLeafConverted(ref queue, state) => format!(
                "Failed to re-init queues : Can not convert the leaf queue: {queue} to parent queue since it is not yet in \
                 stopped state. Current State : {state}"
            ),
        }
    }
}

fn submitted_by(AppInQueue { app, user, .. }: &AppInQueue) -> String {
    format!("Application {} submitted by user {user}", Id(*app))
}

fn no_permission(AppInQueue { app, user, queue }: &AppInQueue) -> String {
    format!("User {user} does not have permission to submit {} to queue {queue}", Id(*app))
}

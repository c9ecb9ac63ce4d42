//! An application's diagnostics, as `yarn application -status` and the ResourceManager's web page show them.

use super::HadoopWords;
use super::values::{Id, WEB_ADDRESS, date_time, java_float};
use crate::model::{
    AmLimits, AmWait, AttemptFailure, Diagnostics, ExitStatus, FinalFailure, Label, Millis, PendingReason,
    QueueCapacities, SkipReason, SkippedOffer, queue_path,
};

const NOT_ACTIVATED: &str = "Application is added to the scheduler and is not yet activated. ";
const ACTIVATED: &str = "Application is Activated, waiting for resources to be assigned for AM. ";
const RECOVERED: &str = "Attempt recovered after RM restart";

/// The pattern `[EEE MMM dd HH:mm:ss Z yyyy]`.
fn stamp(time: Millis) -> String {
    let time = date_time(time);
    let (weekday, month, (hour, minute, second)) =
        (time.weekday().to_string(), time.month().to_string(), time.as_hms());
    format!("[{weekday:.3} {month:.3} {:02} {hour:02}:{minute:02}:{second:02} +0000 {}]", time.day(), time.year())
}

impl HadoopWords<'_> {
    pub fn diagnostics(self, diagnostics: &Diagnostics) -> String {
        match *diagnostics {
            Diagnostics::Empty => String::new(),
            Diagnostics::Waiting(time, ref wait) => format!("{} {}", stamp(time), self.am_wait(wait)),
            Diagnostics::Assigned(time) => {
                format!(
                    "{} Scheduler has assigned a container for AM, waiting for AM container to be launched",
                    stamp(time)
                )
            }
            Diagnostics::Launched => "AM container is launched, waiting for AM container to Register with RM".into(),
            Diagnostics::Recovered => RECOVERED.into(),
            Diagnostics::Refused(ref message) => self.refusal(message),
            Diagnostics::Killed { app, ref by } => format!("Application {} was killed by user {by}", Id(app)),
            Diagnostics::LifetimeExceeded => {
                "Application is killed by ResourceManager as it has exceeded the lifetime period.".into()
            }
            Diagnostics::ReservationExpired(ref queue) => {
                format!("Application killed due to expiry of reservation queue {}.", queue_path::name(queue))
            }
            Diagnostics::Failed(failure) => self.final_failure(failure),
        }
    }

    fn am_wait(self, wait: &AmWait) -> String {
        let too_many = |kind, name| {
            format!("{NOT_ACTIVATED}The {kind} \"{name}\" has reached the maximum limit of runnable applications.")
        };
        let exceeds =
            |need, what: &str| format!("{NOT_ACTIVATED} (Resource request: {} exceeds {what}", self.resource(need));
        match *wait {
            AmWait::Pending(reason, limits) => {
                let reason = match reason {
                    PendingReason::EmptyCluster => "Skipping AM assignment as cluster resource is empty. ",
                    PendingReason::QueueAmLimit => "Queue's AM resource limit exceeded. ",
                    PendingReason::UserAmLimit => "User's AM resource limit exceeded. ",
                };
                format!("{NOT_ACTIVATED}{reason}{}", self.am_limits(limits))
            }
            AmWait::Activated(ref skipped, capacities) => {
                let skipped = skipped.as_ref().map(|skipped| self.skipped_offer(skipped)).unwrap_or_default();
                format!("{ACTIVATED}{skipped}{}", self.queue_capacities(capacities))
            }
            AmWait::UserMaxRunningApps(ref user) => too_many("user", user),
            AmWait::QueueMaxRunningApps(ref queue) => too_many("queue", queue),
            AmWait::MaxAmShare { need } => exceeds(need, "maximum AM resource allowed)."),
            AmWait::MaxShare { need, max } => exceeds(
                need,
                &format!(
                    "current queue or its parents maximum resource allowed). Max share of queue: {}",
                    self.resource(max)
                ),
            ),
            AmWait::NoRoom { need, is_reserved } => {
                let outcome = if is_reserved { "is reserved" } else { "cannot be reserved" };
                exceeds(need, &format!("the available resources of the node and the request {outcome})"))
            }
        }
    }

    fn partition(self, label: Label) -> String {
        if label == Label::NONE { "<DEFAULT_PARTITION>" } else { self.label(label) }.into()
    }

    fn am_limits(self, AmLimits { label, need, queue_limit, user_limit, used }: AmLimits) -> String {
        let [need, queue_limit, user_limit, used] =
            [need, queue_limit, user_limit, used].map(|size| self.resource(size));
        format!(
            " Details : AM Partition = {}; AM Resource Request = {need}; Queue Resource Limit for AM = {queue_limit}; \
             User AM Resource Limit of the queue = {user_limit}; Queue AM Resource Usage = {used}; ",
            self.partition(label)
        )
    }

    fn queue_capacities(self, QueueCapacities { label, partition, guaranteed, used, max }: QueueCapacities) -> String {
        let figures = [("capacity", guaranteed), ("used capacity", used), ("max capacity", max)];
        let percents =
            figures.map(|(name, (part, _))| format!("Queue's Absolute {name} = {} % ; ", java_float(part * 100.0)));
        let sizes =
            figures.map(|(name, (_, size))| format!("Queue's {name} (absolute resource) = {} ; ", self.resource(size)));
        format!(
            " Details : AM Partition = {} ; Partition Resource = {} ; {}{}",
            self.partition(label),
            self.resource(partition),
            percents.concat(),
            sizes.concat()
        )
    }

    fn skipped_offer(self, skipped: &SkippedOffer) -> String {
        match *skipped {
            SkippedOffer::UserLimit { ref user, limit, used } => format!(
                "User capacity has reached its maximum limit, user limit is {}, resource used by {user} is {}.",
                self.resource(limit),
                self.resource(used)
            ),
            SkippedOffer::Node { node, label, size, free, reason } => format!(
                "{} Last Node which was processed for the application : {} ( Partition : [{}], Total resource : {}, \
                 Available resource : {} ).",
                match reason {
                    Some(SkipReason::Blacklisted) => "Skipped scheduling for this Node as its black listed. ",
                    Some(SkipReason::IgnoresExclusivity) => "Skipping assigning to Node in Ignore Exclusivity mode. ",
                    None => "",
                },
                self.node(node),
                self.label(label),
                self.resource(size),
                self.resource(free)
            ),
        }
    }

    pub(super) fn final_failure(self, failure: FinalFailure) -> String {
        let FinalFailure { attempt, cause, is_recovered, is_unmanaged, max_attempts, global_max_attempts } = failure;
        let app = Id(attempt.app);
        let exited = |ExitStatus(status), why| {
            format!(
                "AM Container for {} exited with  exitCode: {status}\nFailing this attempt.Diagnostics: {why}For more \
                 detailed output, check the application tracking page: {WEB_ADDRESS}/cluster/app/{app} Then click on links \
                 to logs of each attempt.\n",
                Id(attempt)
            )
        };
        // A real node or launcher adds what it saw, and the simulated ones add nothing.
        let cause = match cause {
            AttemptFailure::Exited(status) => exited(status, ""),
            AttemptFailure::NodeLost => exited(ExitStatus::ABORTED, "Container released on a *lost* node"),
            AttemptFailure::Preempted => exited(ExitStatus::PREEMPTED, "Container preempted by scheduler"),
            AttemptFailure::LaunchFailed => format!("Error launching {}. Got exception: ", Id(attempt)),
            AttemptFailure::Expired => format!("ApplicationMaster for attempt {} timed out", Id(attempt)),
        };
        let cause = format!("{}{cause}", if is_recovered { RECOVERED } else { "" });
        if is_unmanaged {
            return format!("Unmanaged application {app} failed due to {cause}. Failing the application.");
        }
        let limits = match global_max_attempts == max_attempts {
            true => String::new(),
            false => format!(" (global limit ={global_max_attempts}; local limit is ={max_attempts})"),
        };
        format!("Application {app} failed {max_attempts} times{limits} due to {cause}. Failing the application.")
    }
}

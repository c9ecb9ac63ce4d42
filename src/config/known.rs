//! The keys that Hadoop 3.5.0 reads for scheduling, whether or not they are modelled.
//!
//! In the tables `name=value` gives the value at which a key changes nothing, and `name=?` says that no value
//! changes how containers are scheduled. A word that ends in `:` is the prefix of those after it.

use std::sync::LazyLock;

const SITE: &str = "
    yarn.: acl.enable admin.acl cluster.max-application-priority resource-types federation.enabled=false
        nm.liveness-monitor.expiry-interval-ms am.liveness-monitor.expiry-interval-ms
        node-labels.enabled=false node-labels.exclusive-enforced-partitions
        node-labels.am.default-node-label-expression=? node-labels.am.allowed-node-label-expression
    yarn.nodemanager.: resource.memory-mb=? resource.cpu-vcores=? distributed-scheduling.enabled=false
    yarn.resourcemanager.: scheduler.class am.max-attempts am.global.max-attempts recovery.enabled
        max-completed-applications nodemanagers.heartbeat-interval-ms
        nodemanagers.heartbeat-interval-scaling-enable=false scheduler.monitor.enable=false scheduler.monitor.policies
        scheduler.autocorrect.container.allocation=false reservation-system.enable=false
        opportunistic-container-allocation.enabled=false application-tag-based-placement.enable=false
        submission-preprocessor.enabled=false placement-constraints.handler
        placement-constraints.algorithm.pool-size=1 placement-constraints.scheduler.pool-size=1
        monitor.capacity.queue-management.monitoring-interval=1500
    yarn.resourcemanager.monitor.capacity.preemption.: observe_only=false monitoring_interval max_wait_before_kill
        total_preemption_per_round max_ignored_over_capacity natural_termination_factor conservative-drf=false
        select_based_on_reserved_containers=false additional_res_balance_based_on_reserved_containers=false
        intra-queue-preemption.enabled=false intra-queue-preemption.minimum-threshold
        intra-queue-preemption.max-allowable-limit intra-queue-preemption.preemption-order-policy
        intra-queue-preemption.conservative-drf=true preemption-to-balance-queue-after-satisfied.enabled=false
        preemption-to-balance-queue-after-satisfied.max-wait-before-kill
    yarn.scheduler.: minimum-allocation-mb maximum-allocation-mb minimum-allocation-vcores maximum-allocation-vcores
        increment-allocation-mb increment-allocation-vcores include-port-in-node-name=false queue-placement-rules
        queue-placement-rules.app-name reservation-threshold.increment-multiple skip.node.multiplier=2
        app-placement-allocator.class
    yarn.scheduler.fair.: allocation.file=? allow-undeclared-pools user-as-default-queue assignmultiple max.assign
        dynamic.max.assign sizebasedweight locality.threshold.node locality.threshold.rack update-interval-ms
        locality-delay-node-ms locality-delay-rack-ms continuous-scheduling-enabled=false reservable-nodes
        continuous-scheduling-sleep-ms=? preemption=false preemption.cluster-utilization-threshold=0.8
        waitTimeBeforeKill=15000 waitTimeBeforeNextStarvationCheck=10000 am.preemption=true
        no-terminal-rule.check=false migration.mode=false
    yarn.scheduler.capacity.: maximum-applications maximum-am-resource-percent resource-calculator max-parallel-apps
        user.max-parallel-apps minimum-user-limit-percent user-limit-factor global-queue-max-application
        node-locality-delay rack-locality-additional-delay rack-locality-full-reset queue-mappings
        queue-mappings-override.enable mapping-rule-format mapping-rule-json mapping-rule-json-file
        reservations-continue-look-all-nodes skip-allocate-on-nodes-with-reserved-containers=false
        per-node-heartbeat.maximum-offswitch-assignments=1 per-node-heartbeat.multiple-assignments-enabled=true
        per-node-heartbeat.maximum-container-assignments=100 schedule-asynchronously.enable=false
        schedule-asynchronously.maximum-threads schedule-asynchronously.maximum-pending-backlogs
        schedule-asynchronously.scheduling-interval-ms application.fail-fast=false user-metrics.enable=?
        workflow-priority-mappings workflow-priority-mappings-override.enable=false lazy-preemption-enabled=false
        legacy-queue-mode.enabled=true multi-node-placement-enabled=false multi-node-sorting.policy
        multi-node-sorting.policy.names auto-queue-creation-v2.queue-expiration-time=300
        auto-queue-creation-v2.maximum-queue-depth=2 queue.auto.refresh.monitoring-interval=? mutation-api.version=?
        ordering-policy.priority-utilization.underutilized-preemption.enabled=false
        ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms
        ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation=false";

/// What follows a Capacity queue's path.
const QUEUE: &str = "
    capacity maximum-capacity queues state priority ordering-policy=fifo max-parallel-apps
    acl_submit_applications acl_administer_queue acl_application_max_priority
    minimum-user-limit-percent=100 user-limit-factor=1 maximum-am-resource-percent maximum-applications
    default-application-priority=0 maximum-allocation maximum-allocation-mb maximum-allocation-vcores
    accessible-node-labels=* default-node-label-expression disable_preemption=false allow-zero-capacity-sum=false
    intra-queue-preemption.disable_preemption=false ordering-policy.fair.enable-size-based-weight=false
    maximum-application-lifetime=-1 default-application-lifetime=-1 multi-node-sorting.policy
    auto-create-child-queue.enabled=false auto-create-child-queue.max-queues auto-create-child-queue.management-policy
    auto-create-child-queue.fail-on-exceeding-parent-capacity=false auto-queue-creation-v2.enabled=false
    auto-queue-creation-v2.max-queues auto-queue-creation-v2.maximum-queue-depth
    auto-queue-creation-v2.queue-auto-removal.enable reservable=false reservation-window reservation-policy
    reservation-agent reservation-planner reservation-move-on-expiry reservation-enforcement-window average-capacity
    instantaneous-max-capacity show-reservations-as-queues=? acl_submit_reservations=? acl_list_reservations=?
    acl_administer_reservations=?";

pub struct Known {
    pub name: String,
    idle: Option<&'static str>,
}

impl Known {
    pub fn is_idle_at(&self, value: &str) -> bool {
        let same_number = |idle: &str| idle.parse::<f64>().is_ok_and(|idle| value.trim().parse() == Ok(idle));
        self.idle.is_some_and(|idle| idle == "?" || idle.eq_ignore_ascii_case(value.trim()) || same_number(idle))
    }
}

fn table(text: &'static str) -> Vec<Known> {
    let (mut prefix, mut keys) = ("", Vec::new());
    for word in text.split_whitespace() {
        let (name, idle) = word.split_once('=').map_or((word, None), |(name, idle)| (name, Some(idle)));
        match word.strip_suffix(':') {
            Some(next) => prefix = next,
            None => keys.push(Known { name: format!("{prefix}{name}"), idle }),
        }
    }
    keys
}

/// Every key that belongs to no queue.
pub fn site_keys() -> &'static [Known] {
    static KEYS: LazyLock<Vec<Known>> = LazyLock::new(|| table(SITE));
    &KEYS
}

pub fn queue_settings() -> &'static [Known] {
    static KEYS: LazyLock<Vec<Known>> = LazyLock::new(|| table(QUEUE));
    &KEYS
}

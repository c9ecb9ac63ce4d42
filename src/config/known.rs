//! The keys that Hadoop 3.5.0 reads for scheduling, whether or not they are modelled.
//!
//! In the tables `name=value` gives the value at which a key changes nothing, and `name=?` says that no value changes
//! how containers are scheduled. A word that ends in `:` is the prefix of the words after it.

use std::sync::LazyLock;

const SITE: &str = "
    yarn.: acl.enable acl.reservation-enable=false admin.acl cluster.max-application-priority resource-types federation.enabled=false
        nm.liveness-monitor.expiry-interval-ms am.liveness-monitor.expiry-interval-ms
        client.nodemanager-connect.max-wait-ms=? client.nodemanager-connect.retry-interval-ms=?
        node-labels.enabled=false node-labels.exclusive-enforced-partitions
        node-labels.am.default-node-label-expression=? node-labels.am.allowed-node-label-expression
    yarn.nodemanager.: resource.memory-mb=? resource.cpu-vcores=? distributed-scheduling.enabled=false
        pmem-check-enabled vmem-check-enabled vmem-pmem-ratio elastic-memory-control.enabled=false
        container-monitor.interval-ms resource-monitor.interval-ms resource.detect-hardware-capabilities=false
        disk-health-checker.max-disk-utilization-per-disk-percentage=100
    yarn.resourcemanager.: scheduler.class am.max-attempts am.global.max-attempts recovery.enabled
        max-completed-applications nodemanagers.heartbeat-interval-ms
        state-store.max-completed-applications rm.container-allocation.expiry-interval-ms auto-update.containers
        work-preserving-recovery.enabled work-preserving-recovery.scheduling-wait-ms resource-profiles.enabled
        am-scheduling.node-blacklisting-enabled am-scheduling.node-blacklisting-disable-threshold
        node-labels.am.default-node-label-expression node-labels.am.allow-non-exclusive-allocation
        nodemanagers.heartbeat-interval-scaling-enable=false scheduler.monitor.enable=false scheduler.monitor.policies
        scheduler.autocorrect.container.allocation=false reservation-system.enable=false
        reservation-system.planfollower.time-step=1000 reservation-system.favor-early-allocation=true
        reservation-system.smoothness-factor=10 nodemanager-graceful-decommission-timeout-secs
        decommissioning-nodes-watcher.poll-interval-secs application-timeouts.monitor.interval-ms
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
        continuous-scheduling-sleep-ms=5 preemption=false preemption.cluster-utilization-threshold=0.8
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

/// A key that starts like this can change scheduling, so leaving it unread deserves a warning.
const SCHEDULING_PREFIXES: &[&str] = &[
    "yarn.scheduler.",
    "yarn.resource-types",
    "yarn.node-labels.exclusive-enforced-partitions",
    "yarn.resourcemanager.scheduler.monitor.",
    "yarn.resourcemanager.scheduler.autocorrect.",
    "yarn.resourcemanager.monitor.capacity.",
    "yarn.resourcemanager.placement-constraints.",
    "yarn.resourcemanager.application-master-service.processors",
    "yarn.resourcemanager.opportunistic",
    "yarn.resourcemanager.reservation-system.",
];

/// What the keys that size a NodeManager start with.
pub const NODE_RESOURCE: &str = "yarn.nodemanager.resource";

/// The settings of frameworks that decide what a job asks of YARN.
const FRAMEWORKS: &str = "
    yarn.app.mapreduce.am.: resource.mb resource.cpu-vcores
    mapreduce.: map.memory.mb map.cpu.vcores reduce.memory.mb reduce.cpu.vcores job.queuename job.priority
        job.reduce.slowstart.completedmaps job.running.map.limit job.running.reduce.limit am.max-attempts
    spark.: driver.memory driver.memoryOverhead driver.cores executor.memory executor.memoryOverhead
        executor.memoryOverheadFactor executor.cores executor.instances task.cpus submit.deployMode yarn.queue
        yarn.am.memory yarn.am.memoryOverhead yarn.am.cores yarn.maxAppAttempts yarn.executor.memoryOverhead
        yarn.driver.memoryOverhead executor.resource.gpu.amount
    spark.dynamicAllocation.: enabled minExecutors maxExecutors initialExecutors executorIdleTimeout
    tez.: am.resource.memory.mb am.resource.cpu.vcores task.resource.memory.mb task.resource.cpu.vcores queue.name";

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

pub fn is_site_key(key: &str) -> bool {
    site_keys().iter().any(|known| known.name == key)
}

pub(super) fn bears_on_scheduling(key: &str) -> bool {
    SCHEDULING_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

/// Whether a key is about the scheduler or the nodes' sizes, and not about addresses, stores or credentials.
pub fn is_about_scheduling(key: &str) -> bool {
    let setting = key.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_credential = ["password", "secret", "token", "credential", "auth"].iter().any(|it| setting.contains(it));
    let is_in_family = bears_on_scheduling(key) || key.starts_with(&format!("{NODE_RESOURCE}-type."));
    let is_of_store = key.starts_with("yarn.scheduler.configuration.");
    key.starts_with("fair.") || (is_in_family && !is_credential && !is_of_store) || is_site_key(key)
}

pub fn is_about_frameworks(key: &str) -> bool {
    static KEYS: LazyLock<Vec<Known>> = LazyLock::new(|| table(FRAMEWORKS));
    KEYS.iter().any(|known| known.name == key)
}

pub fn queue_settings() -> &'static [Known] {
    static KEYS: LazyLock<Vec<Known>> = LazyLock::new(|| table(QUEUE));
    &KEYS
}

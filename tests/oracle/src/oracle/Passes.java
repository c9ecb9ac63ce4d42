package oracle;

import static oracle.Wire.*;

import java.util.*;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.AllocationFileLoaderService;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** One pass of each of the scheduler's background threads. */
final class Passes {
  private static final Predicate<String> DELETES_QUEUES = policy -> policy.endsWith("AutoCreatedQueueDeletionPolicy");

  private final Cluster cluster;

  Passes(Cluster cluster) {
    this.cluster = cluster;
  }

  void updateShares() {
    scheduler().update();
  }

  void checkQueues() {
    if (scheduler() instanceof FairScheduler fair) {
      Wire.<AllocationFileLoaderService.Listener>field(field(fair, "allocsLoader"), "reloadListener").onCheck();
    }
    invokePolicies(DELETES_QUEUES);
  }

  void preempt() {
    cluster.runOnce(thread -> thread.getName().equals("FSPreemptionThread"));
    invokePolicies(DELETES_QUEUES.negate());
  }

  /** Capacity may have several threads that schedule. They are alike, so the first stands for any. */
  Object schedule(int start) {
    Pins.randomStart = start;
    Pins.threads.stream()
        .filter(thread -> thread.getClass().getSimpleName().matches("AsyncScheduleThread|ContinuousSchedulingThread"))
        .findFirst().ifPresent(first -> cluster.runOnce(first::equals));
    return backlog();
  }

  Object commit(int count) {
    Pins.commitsLeft = count;
    cluster.runOnce(thread -> thread.getClass().getSimpleName().equals("ResourceCommitterService"));
    return backlog();
  }

  private Object backlog() {
    return object("backlog", scheduler() instanceof CapacityScheduler it ? it.getAsyncSchedulingPendingBacklogs() : 0);
  }

  private void invokePolicies(Predicate<String> wanted) {
    Map<String, SchedulingMonitor> monitors = field(scheduler().getSchedulingMonitorManager(), "runningSchedulingMonitors");
    // Each monitor has a thread of its own, so one that throws does not keep the others from their turn.
    RuntimeException failure = null;
    for (String policy : monitors.keySet().stream().filter(wanted).toList()) {
      try {
        monitors.get(policy).invokePolicy();
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private AbstractYarnScheduler<?, ?> scheduler() {
    return (AbstractYarnScheduler<?, ?>) cluster.context.getScheduler();
  }
}

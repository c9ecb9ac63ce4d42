package oracle;

import static oracle.Wire.*;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.*;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationAllocation;

/** What users ask of the reservation system. Times are milliseconds since `start`. */
final class ReservationCalls {
  private final Cluster cluster;

  ReservationCalls(Cluster cluster) {
    this.cluster = cluster;
  }

  Object submit(JsonNode call) throws Exception {
    List<ReservationRequest> stages = read(call.path("stages"), stage -> ReservationRequest.newInstance(
        size(stage.get("size")), stage.get("count").asInt(), stage.path("gang").asInt(1), stage.get("duration").asLong()));
    ReservationDefinition definition = ReservationDefinition.newInstance(
        Pins.EPOCH_MS + call.get("arrival").asLong(), Pins.EPOCH_MS + call.get("deadline").asLong(),
        ReservationRequests.newInstance(
            stages, ReservationRequestInterpreter.valueOf(call.path("interpreter").asText("R_ALL"))),
        "reservation");
    ReservationSubmissionRequest request = ReservationSubmissionRequest.newInstance(
        definition, call.get("queue").asText(), reservation(call.get("reservation")));
    ClientCalls.as(call, () -> cluster.context.getClientRMService().submitReservation(request));
    return null;
  }

  Object delete(JsonNode call) throws Exception {
    ReservationDeleteRequest request = ReservationDeleteRequest.newInstance(reservation(call.get("reservation")));
    ClientCalls.as(call, () -> cluster.context.getClientRMService().deleteReservation(request));
    return null;
  }

  /** Where each reservation of each plan has been placed. */
  static Map<String, Object> plans(RMContext context) {
    Map<String, Object> placed = new TreeMap<>();
    if (context.getReservationSystem() != null) {
      context.getReservationSystem().getAllPlans().values().forEach(plan -> plan.getAllReservations()
          .forEach(reservation -> placed.put("" + reservation.getReservationId().getId(), intervals(reservation))));
    }
    return placed;
  }

  private static List<Object> intervals(ReservationAllocation reservation) {
    List<Object> intervals = new ArrayList<>();
    reservation.getAllocationRequests().forEach((interval, size) -> {
      if (size.getMemorySize() > 0) {
        intervals.add(object(
            "from", interval.getStartTime() - Pins.EPOCH_MS, "to", interval.getEndTime() - Pins.EPOCH_MS, "size", size(size)));
      }
    });
    return intervals;
  }
}

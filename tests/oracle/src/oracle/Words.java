package oracle;

import static oracle.Wire.object;

import java.util.*;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.log4j.*;
import org.apache.log4j.spi.LoggingEvent;

/** What Hadoop says in words during a call: its log, its applications' diagnostics, and what it throws. */
final class Words extends AppenderSkeleton {
  /** The layout of the file appender in Hadoop's own log4j.properties. */
  private static final Layout LAYOUT = new PatternLayout("%d{ISO8601} %p %c: %m");

  private final List<String> log = new ArrayList<>();
  private Map<String, String> knownDiagnostics = new HashMap<>();
  private Throwable thrown;

  /** Starts listening to Hadoop's log. Time stamps are the virtual clock's, in UTC. */
  void listen() {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    Logger.getRootLogger().setLevel(Level.INFO);
    Logger.getRootLogger().addAppender(this);
  }

  void refused(Throwable exception) {
    thrown = exception;
  }

  /** What was said since the last time this was asked. Diagnostics are given only where they have changed. */
  Map<String, Object> take(RMContext context) {
    Map<String, String> earlier = knownDiagnostics;
    Map<String, String> diagnostics = new TreeMap<>();
    knownDiagnostics = new HashMap<>();
    for (RMApp app : context == null ? List.<RMApp>of() : context.getRMApps().values()) {
      String id = Wire.id(app.getApplicationId());
      String text = app.getDiagnostics().toString();
      knownDiagnostics.put(id, text);
      if (!text.equals(earlier.get(id))) {
        diagnostics.put(id, text);
      }
    }
    Map<String, Object> words = object(
        "log", List.copyOf(log), "diagnostics", diagnostics, "exception", thrown == null ? null : thrown.toString());
    log.clear();
    thrown = null;
    return words;
  }

  @Override
  protected void append(LoggingEvent event) {
    log.add(LAYOUT.format(new LoggingEvent(
        event.getFQNOfLoggerClass(), event.getLogger(), Pins.now, event.getLevel(), event.getMessage(), null)));
  }

  @Override
  public void close() {}

  @Override
  public boolean requiresLayout() {
    return false;
  }
}

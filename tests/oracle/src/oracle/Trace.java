package oracle;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Records when Hadoop enters and leaves the methods that ORACLE_FRAMES names. Called by rewritten code. */
public final class Trace {
  private static final String LEAVE = "<";
  private static final Set<String> FRAMES = readFrames();
  private static final Thread DRIVER = Thread.currentThread();

  /** One list for the call itself, and one for each event or task that follows from it. */
  private static List<List<String>> units = new ArrayList<>();

  private Trace() {}

  private static Set<String> readFrames() {
    String file = System.getenv("ORACLE_FRAMES");
    try {
      return file == null ? Set.of() : Files.readAllLines(Path.of(file)).stream()
          .filter(row -> row.startsWith(" ")).map(row -> row.trim().split(" ")[0]).collect(Collectors.toSet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isOn() {
    return !FRAMES.isEmpty();
  }

  static void beginUnit() {
    if (isOn()) {
      units.add(new ArrayList<>());
    }
  }

  static List<List<String>> take() {
    List<List<String>> taken = units;
    units = new ArrayList<>();
    return taken;
  }

  /** Does work that is the thread's in a real ResourceManager. The trace has the thread as an outermost frame. */
  static void as(Thread thread, Runnable work) {
    if (!isOn()) {
      work.run();
      return;
    }
    enter("thread " + thread.getName());
    try {
      work.run();
    } finally {
      leave();
    }
  }

  public static void enter(String frame) {
    if (Thread.currentThread() == DRIVER && !units.isEmpty()) {
      units.get(units.size() - 1).add(frame);
    }
  }

  public static void leave() {
    enter(LEAVE);
  }

  /** Adds the calls above to a method if it is one of the frames. */
  static MethodVisitor around(MethodVisitor out, String owner, String method) {
    String frame = owner.substring(owner.lastIndexOf('/') + 1) + "." + method;
    return FRAMES.contains(frame) ? new Bracket(out, frame) : out;
  }

  private static final class Bracket extends MethodVisitor {
    private final String frame;
    /** No handler may cover the call of a superclass's constructor, so a constructor is left as soon as entered. */
    private final boolean isConstructor;
    private final Label body = new Label();

    Bracket(MethodVisitor out, String frame) {
      super(Opcodes.ASM9, out);
      this.frame = frame;
      this.isConstructor = frame.endsWith(".<init>");
    }

    @Override
    public void visitCode() {
      super.visitCode();
      super.visitLdcInsn(frame);
      super.visitMethodInsn(Opcodes.INVOKESTATIC, "oracle/Trace", "enter", "(Ljava/lang/String;)V", false);
      if (isConstructor) {
        callLeave();
      }
      super.visitLabel(body);
    }

    @Override
    public void visitInsn(int opcode) {
      if (!isConstructor && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        callLeave();
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      if (!isConstructor) {
        Label thrown = new Label();
        super.visitTryCatchBlock(body, thrown, thrown, null);
        super.visitLabel(thrown);
        super.visitFrame(Opcodes.F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
        callLeave();
        super.visitInsn(Opcodes.ATHROW);
      }
      super.visitMaxs(stack, locals);
    }

    private void callLeave() {
      super.visitMethodInsn(Opcodes.INVOKESTATIC, "oracle/Trace", "leave", "()V", false);
    }
  }
}

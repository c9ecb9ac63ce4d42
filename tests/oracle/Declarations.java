import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.*;
import javax.tools.*;

/**
 * Lists the methods of the Java files that it is given, for sources.py. A line has the file, the method as
 * {@code Outer$Inner.method}, its line, its length, and the names of what it calls, with tabs between them.
 */
public final class Declarations extends TreeScanner<Void, Set<String>> {
  private final CompilationUnitTree file;
  private final SourcePositions positions;
  private final String source;
  private final Map<String, Integer> anonymousClasses = new HashMap<>();
  private String owner;

  private Declarations(CompilationUnitTree file, SourcePositions positions) throws IOException {
    this.file = file;
    this.positions = positions;
    this.source = file.getSourceFile().getCharContent(true).toString();
  }

  public static void main(String[] paths) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
    JavacTask task = (JavacTask) compiler.getTask(null, files, null, null, null, files.getJavaFileObjects(paths));
    for (CompilationUnitTree file : task.parse()) {
      new Declarations(file, Trees.instance(task).getSourcePositions()).scan(file, new TreeSet<>());
    }
  }

  @Override
  public Void visitClass(ClassTree type, Set<String> calls) {
    String outer = owner;
    String name = type.getSimpleName().toString();
    owner = outer == null ? name : outer + "$" + (name.isEmpty() ? anonymousClasses.merge(outer, 1, Integer::sum) : name);
    super.visitClass(type, new TreeSet<>());
    owner = outer;
    return null;
  }

  @Override
  public Void visitMethod(MethodTree method, Set<String> outerCalls) {
    Set<String> calls = new TreeSet<>();
    super.visitMethod(method, calls);
    String name = method.getName().toString();
    String written = name.equals("<init>") ? owner.substring(owner.lastIndexOf('$') + 1) : name;
    int start = (int) positions.getStartPosition(file, method);
    Matcher header = Pattern.compile("\\b" + written + "\\s*\\(").matcher(source);
    header.find(start);
    System.out.println(String.join("\t", Path.of(file.getSourceFile().toUri()).toString(), owner + "." + name,
        "" + file.getLineMap().getLineNumber(header.start()),
        "" + (positions.getEndPosition(file, method) - start), String.join(" ", calls)));
    return null;
  }

  @Override
  public Void visitMethodInvocation(MethodInvocationTree call, Set<String> calls) {
    ExpressionTree callee = call.getMethodSelect();
    calls.add(callee instanceof MemberSelectTree member ? member.getIdentifier().toString() : callee.toString());
    return super.visitMethodInvocation(call, calls);
  }
}

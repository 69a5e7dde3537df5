import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.*;

/**
 * Prints the class metrics of both papers as CSV, from their definitions and with every name bound by javac.
 * Usage: java tools/scoring/JavacReference.java TREE [JAVAC OPTION...]. java_agreement.py runs it.
 */
public class JavacReference extends TreePathScanner<Void, Void> {
    static final List<String> COLUMNS = List.of("""
        WMC DIT NOC CBO RFC LCOM ACAIC ACMIC AMMIC DCAEC DCMEC DMMEC OCAIC OCMIC OMMIC OCAEC OCMEC OMMEC
        CountTryBlocks CountCatchBlocks StaticLibraryMethodCalls UniqueStaticLibraryMethodCalls LibraryMethodCalls
        UniqueLibraryMethodCalls ClassThread CountSynchronizedMethods CountSynchronizedBlocks CountLockCalls
        CountWaitNotify""".split("\\s+"));
    static final Set<String> WAITS = Set.of("wait", "notify", "notifyAll", "await", "signal", "signalAll");

    /** One class's counts. A column that counts distinct things keeps the things. */
    static class Row {
        final Map<String, Integer> counts = new HashMap<>();
        final Map<String, Set<Element>> distinct = new HashMap<>();
        final List<Set<Element>> fieldsByMethod = new ArrayList<>();

        void add(String column, int amount) { counts.merge(column, amount, Integer::sum); }

        void addOnce(String column, Element thing) {
            if (distinct.computeIfAbsent(column, key -> new HashSet<>()).add(thing)) add(column, 1);
        }
    }

    final Trees trees;
    /** The trees that the parser made. Later passes add constructors, `super()` calls and inferred types. */
    final Set<Tree> written = Collections.newSetFromMap(new IdentityHashMap<>());
    final Map<TypeElement, Row> rows = new LinkedHashMap<>();
    TypeElement owner;
    /** The fields that the method being read uses, or null outside a method. */
    Set<Element> methodFields;

    JavacReference(Trees trees) { this.trees = trees; }

    public static void main(String[] args) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var sources = Files.walk(Path.of(args[0])).filter(path -> path.toString().endsWith(".java")).sorted().toList();
        // With no annotation processor, nothing in the tree is run.
        var options = new ArrayList<>(List.of("-proc:none", "-nowarn", "-Xmaxerrs", "100000"));
        options.addAll(List.of(args).subList(1, args.length));
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        var task = (JavacTask) javac.getTask(
            null, files, diagnostics, options, null, files.getJavaFileObjectsFromPaths(sources));
        var reference = new JavacReference(Trees.instance(task));
        var units = task.parse();
        units.forEach(reference::noteWritten);
        task.analyze();
        var errors = diagnostics.getDiagnostics().stream().filter(d -> d.getKind() == Diagnostic.Kind.ERROR).toList();
        if (!errors.isEmpty()) {
            System.err.println(errors.get(0) + "\nThe tree must compile, but has " + errors.size() + " errors.");
            System.exit(1);
        }
        units.forEach(reference::noteClasses);
        units.forEach(unit -> reference.scan(unit, null));
        reference.print();
    }

    void noteWritten(CompilationUnitTree unit) {
        new TreeScanner<Void, Void>() {
            @Override public Void scan(Tree tree, Void none) {
                written.add(tree);
                return super.scan(tree, none);
            }
        }.scan(unit, null);
    }

    void noteClasses(CompilationUnitTree unit) {
        new TreePathScanner<Void, Void>() {
            @Override public Void visitClass(ClassTree tree, Void none) {
                rows.put((TypeElement) trees.getElement(getCurrentPath()), new Row());
                return super.visitClass(tree, none);
            }
        }.scan(unit, null);
    }

    /** Local and anonymous classes couple like any other, but have no name to join on. */
    void print() {
        System.out.println("class," + String.join(",", COLUMNS));
        rows.forEach((type, row) -> {
            Element outermost = type;
            while (outermost instanceof TypeElement each && each.getNestingKind() == NestingKind.MEMBER)
                outermost = each.getEnclosingElement();
            if (((TypeElement) outermost).getNestingKind() != NestingKind.TOP_LEVEL) return;
            var values = COLUMNS.stream().map(column -> row.counts.getOrDefault(column, 0).toString()).toList();
            System.out.println(type.getQualifiedName() + "," + String.join(",", values));
        });
    }

    // Declarations

    @Override public Void visitImport(ImportTree tree, Void none) { return null; }

    @Override public Void visitAnnotation(AnnotationTree tree, Void none) { return null; }

    @Override public Void visitClass(ClassTree tree, Void none) {
        TypeElement outer = owner;
        Set<Element> outerFields = methodFields;
        owner = (TypeElement) element();
        methodFields = null;
        row().add("DIT", depth(owner));
        if (descends(owner, "java.lang.Runnable")) row().add("ClassThread", 1);
        for (TypeElement base : bases(owner)) {
            use(base);
            if (rows.containsKey(base)) rows.get(base).add("NOC", 1);
        }
        named(tree.getExtendsClause()).forEach(this::use);
        tree.getImplementsClause().forEach(clause -> named(clause).forEach(this::use));
        super.visitClass(tree, none);
        row().add("LCOM", lackOfCohesion(row().fieldsByMethod));
        owner = outer;
        methodFields = outerFields;
        return null;
    }

    @Override public Void visitMethod(MethodTree tree, Void none) {
        if (!written.contains(tree)) return null;
        row().add("WMC", 1);
        row().addOnce("RFC", element());
        if (element().getModifiers().contains(Modifier.SYNCHRONIZED)) row().add("CountSynchronizedMethods", 1);
        named(tree.getReturnType()).forEach(this::use);
        tree.getParameters().forEach(parameter -> named(parameter.getType()).forEach(type -> interact("CM", type)));
        methodFields = new HashSet<>();
        if (tree.getBody() != null) row().fieldsByMethod.add(methodFields);
        scan(tree.getBody(), none);
        methodFields = null;
        return null;
    }

    @Override public Void visitVariable(VariableTree tree, Void none) {
        ElementKind kind = element().getKind();
        if (kind == ElementKind.FIELD) named(tree.getType()).forEach(type -> interact("CA", type));
        else if (kind != ElementKind.ENUM_CONSTANT) named(tree.getType()).forEach(this::use);
        return scan(tree.getInitializer(), none);
    }

    // Uses

    @Override public Void visitTypeCast(TypeCastTree tree, Void none) {
        named(tree.getType()).forEach(this::use);
        return super.visitTypeCast(tree, none);
    }

    @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
        touch(element());
        return null;
    }

    @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
        touch(element());
        return super.visitMemberSelect(tree, none);
    }

    @Override public Void visitMethodInvocation(MethodInvocationTree tree, Void none) {
        if (written.contains(tree)) call(element());
        return super.visitMethodInvocation(tree, none);
    }

    @Override public Void visitNewClass(NewClassTree tree, Void none) {
        // The parser spells an enum constant as a `new`, which nobody wrote.
        Element parent = trees.getElement(getCurrentPath().getParentPath());
        if (parent == null || parent.getKind() != ElementKind.ENUM_CONSTANT) call(element());
        return super.visitNewClass(tree, none);
    }

    @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
        call(element());
        return super.visitMemberReference(tree, none);
    }

    /** Decisions, and the statements that are counted. */
    @Override public Void scan(Tree tree, Void none) {
        if (tree == null) return null;
        int decisions = switch (tree.getKind()) {
            case IF, FOR_LOOP, ENHANCED_FOR_LOOP, WHILE_LOOP, DO_WHILE_LOOP, CATCH, CONDITIONAL_EXPRESSION -> 1;
            case CASE -> ((CaseTree) tree).getExpressions().size();
            default -> 0;
        };
        if (methodFields != null) row().add("WMC", decisions);
        switch (tree.getKind()) {
            case TRY -> row().add("CountTryBlocks", 1);
            case CATCH -> row().add("CountCatchBlocks", 1);
            case SYNCHRONIZED -> row().add("CountSynchronizedBlocks", 1);
            default -> { }
        }
        return super.scan(tree, none);
    }

    void touch(Element field) {
        // javac takes `this`, `super` and `X.class` for fields.
        if (field == null || !field.getKind().isField() || name(field).matches("this|super|class")) return;
        use(field.getEnclosingElement());
        if (methodFields != null && field.getEnclosingElement() == owner && !isStatic(field)) methodFields.add(field);
    }

    void call(Element target) {
        var declarer = (TypeElement) target.getEnclosingElement();
        row().addOnce("RFC", target);
        interact("MM", declarer);
        if (target.getKind() != ElementKind.METHOD) return;
        String where = declarer.getQualifiedName().toString();
        if (where.equals("java.lang.System") || where.equals("java.lang.Runtime") && !isStatic(target))
            libraryCall("StaticLibraryMethodCalls", target);
        if (where.startsWith("java.io.") || where.startsWith("java.net.")) libraryCall("LibraryMethodCalls", target);
        if (descends(declarer, "java.util.concurrent.locks.Lock")
            || descends(declarer, "java.util.concurrent.Semaphore")) row().add("CountLockCalls", 1);
        if (where.startsWith("java.") && WAITS.contains(name(target))) row().add("CountWaitNotify", 1);
    }

    void libraryCall(String column, Element target) {
        row().add(column, 1);
        row().addOnce("Unique" + column, target);
    }

    void use(Element other) {
        if (other == owner || !rows.containsKey(other)) return;
        row().addOnce("CBO", other);
        rows.get(other).addOnce("CBO", owner);
    }

    /** One of Briand's interactions: CA for a field, CM for a parameter, MM for a call. */
    void interact(String kind, TypeElement other) {
        use(other);
        if (other == owner || !rows.containsKey(other) || descends(other, owner)) return;
        boolean ancestor = descends(owner, other);
        row().add((ancestor ? "A" : "O") + kind + "IC", 1);
        rows.get(other).add((ancestor ? "D" : "O") + kind + "EC", 1);
    }

    /** The classes in a written type. `Outer.Inner` names only `Inner`. */
    Set<TypeElement> named(Tree type) {
        Set<TypeElement> found = new HashSet<>();
        if (type == null || !written.contains(type)) return found;
        new TreePathScanner<Void, Void>() {
            @Override public Void visitAnnotation(AnnotationTree tree, Void none) { return null; }

            @Override public Void visitIdentifier(IdentifierTree tree, Void none) { return note(); }

            @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) { return note(); }

            Void note() {
                if (trees.getElement(getCurrentPath()) instanceof TypeElement each) found.add(each);
                return null;
            }
        }.scan(new TreePath(getCurrentPath(), type), null);
        return found;
    }

    Row row() { return rows.get(owner); }

    Element element() { return trees.getElement(getCurrentPath()); }

    static String name(Element element) { return element.getSimpleName().toString(); }

    static boolean isStatic(Element element) { return element.getModifiers().contains(Modifier.STATIC); }

    static List<TypeElement> classesOf(List<? extends TypeMirror> types) {
        return types.stream().filter(type -> type.getKind() == TypeKind.DECLARED)
            .map(type -> (TypeElement) ((DeclaredType) type).asElement()).toList();
    }

    static List<TypeElement> bases(TypeElement type) {
        var all = new ArrayList<TypeMirror>(type.getInterfaces());
        all.add(type.getSuperclass());
        return classesOf(all);
    }

    static boolean descends(TypeElement type, TypeElement ancestor) {
        return type == ancestor || bases(type).stream().anyMatch(base -> descends(base, ancestor));
    }

    static boolean descends(TypeElement type, String ancestor) {
        return type.getQualifiedName().contentEquals(ancestor)
            || bases(type).stream().anyMatch(base -> descends(base, ancestor));
    }

    static int depth(TypeElement type) {
        var extended = type.getKind().isInterface() ? type.getInterfaces() : List.of(type.getSuperclass());
        return classesOf(extended).stream().mapToInt(base -> 1 + depth(base)).max().orElse(0);
    }

    static int lackOfCohesion(List<Set<Element>> methods) {
        if (methods.stream().allMatch(Set::isEmpty)) return 0;
        int balance = 0;
        for (int i = 0; i < methods.size(); i++)
            for (int j = 0; j < i; j++) balance += Collections.disjoint(methods.get(i), methods.get(j)) ? 1 : -1;
        return Math.max(balance, 0);
    }
}

import java.io.*;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import java.util.zip.GZIPOutputStream;

/**
 * Writes the signatures of the running JDK's API, as the structures of extractor/java/declarations.py.
 * Usage, with the newest JDK: java tools/generate/JdkTable.java grammars/jdk.json.gz
 */
public class JdkTable {
    // The bits of `Flag` in declarations.py.
    static final int PUBLIC = 1, PROTECTED = 2, STATIC = 8, ABSTRACT = 16, FINAL = 32, VOLATILE = 64, VARARGS = 256,
        INTERFACE = 512;

    static final SortedMap<String, Class<?>> topLevel = new TreeMap<>();
    static final Set<Class<?>> wanted = new HashSet<>();

    public static void main(String[] args) throws Exception {
        for (Module module : ModuleLayer.boot().modules())
            for (ModuleDescriptor.Exports exports : module.getDescriptor().exports())
                if (!exports.isQualified()) addPackage(module, exports.source());
        String table = topLevel.entrySet().stream()
            .map(entry -> quoted(entry.getKey()) + ":" + describe(entry.getValue()))
            .collect(Collectors.joining(",\n", "{", "}\n"));
        try (OutputStream out = new GZIPOutputStream(new FileOutputStream(args[0]))) {
            out.write(table.getBytes(StandardCharsets.UTF_8));
        }
    }

    static void addPackage(Module module, String name) throws IOException {
        Path folder = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("modules", module.getName(), name.replace('.', '/'));
        try (Stream<Path> files = Files.list(folder)) {
            files.map(file -> file.getFileName().toString())
                .filter(file -> file.endsWith(".class") && !file.contains("$"))
                .map(file -> Class.forName(module, name + "." + file.replace(".class", "")))
                .filter(type -> type != null && isVisible(type.getModifiers()))
                .forEach(JdkTable::add);
        }
    }

    /** Hidden ancestors come along, as they declare visible methods and add to the depth of inheritance. */
    static void add(Class<?> type) {
        if (type == null || !wanted.add(type)) return;
        if (type.getDeclaringClass() == null) topLevel.put(type.getName(), type);
        add(type.getDeclaringClass());
        add(type.getSuperclass());
        Stream.of(type.getInterfaces()).forEach(JdkTable::add);
        Stream.of(type.getDeclaredClasses()).filter(member -> isVisible(member.getModifiers())).forEach(JdkTable::add);
    }

    static String describe(Class<?> type) {
        Stream<Executable> methods = Stream.concat(Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()));
        return list(Stream.of(
            quoted(type.getSimpleName()),
            quoted(type.getCanonicalName()),
            "" + (flags(type.getModifiers()) | (type.isInterface() ? INTERFACE : 0)),
            variables(type.getTypeParameters()),
            type.getSuperclass() == null ? quoted("") : written(type.getGenericSuperclass()),
            written(type.getGenericInterfaces()),
            list(Stream.of(type.getDeclaredFields()).filter(JdkTable::isApi).map(JdkTable::describe).sorted()),
            list(methods.filter(JdkTable::isApi).map(JdkTable::describe).sorted()),
            list(Stream.of(type.getDeclaredClasses()).filter(wanted::contains).map(JdkTable::describe).sorted())));
    }

    static String describe(Field field) {
        int flags = flags(field.getModifiers()) | (Modifier.isVolatile(field.getModifiers()) ? VOLATILE : 0);
        return list(Stream.of(quoted(field.getName()), "" + flags, written(field.getGenericType())));
    }

    static String describe(Executable method) {
        return list(Stream.of(
            quoted(method instanceof Method ? method.getName() : "<init>"),
            "" + (flags(method.getModifiers()) | (method.isVarArgs() ? VARARGS : 0)),
            variables(method.getTypeParameters()),
            written(writtenParameters(method)),
            method instanceof Method plain ? written(plain.getGenericReturnType()) : quoted("void"),
            quoted(""),
            written(method.getGenericExceptionTypes())));
    }

    /** Without the outer instance that the compiler gives to an inner class's constructors. */
    static Type[] writtenParameters(Executable method) {
        Type[] types = method.getGenericParameterTypes();
        Class<?> owner = method.getDeclaringClass();
        boolean inner = method instanceof Constructor && owner.isMemberClass() && !Modifier.isStatic(owner.getModifiers());
        return inner && types.length == method.getParameterCount() ? Arrays.copyOfRange(types, 1, types.length) : types;
    }

    static boolean isVisible(int modifiers) { return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers); }

    static boolean isApi(Member member) { return isVisible(member.getModifiers()) && !member.isSynthetic(); }

    static int flags(int modifiers) {
        return (Modifier.isPublic(modifiers) ? PUBLIC : 0) | (Modifier.isProtected(modifiers) ? PROTECTED : 0)
            | (Modifier.isStatic(modifiers) ? STATIC : 0) | (Modifier.isAbstract(modifiers) ? ABSTRACT : 0)
            | (Modifier.isFinal(modifiers) ? FINAL : 0);
    }

    static String variables(TypeVariable<?>[] variables) {
        return list(Stream.of(variables).map(each -> list(Stream.of(quoted(each.getName()), written(each.getBounds())))));
    }

    static String written(Type[] types) { return list(Stream.of(types).map(JdkTable::written)); }

    static String written(Type type) { return quoted(type.getTypeName().replace('$', '.')); }

    static String quoted(String text) { return '"' + text + '"'; }

    static String list(Stream<String> items) { return items.collect(Collectors.joining(",", "[", "]")); }
}

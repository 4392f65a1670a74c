package dev.heddle.pins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Experimental;
import dev.heddle.api.Grant;
import dev.heddle.api.Internal;
import dev.heddle.api.Output;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JavaPinTest {
    private static final List<String> PACKAGES = List.of("api", "client", "agent.plugin");
    /** Callers hand these back to the client, but never make one. */
    private static final Set<Class<?>> HANDED_BACK = Set.of(Grant.class, Output.class);

    private final List<Class<?>> promised = new ArrayList<>();
    private final Set<Class<?>> madeByCallers = new HashSet<>();
    private final List<String> lines = new ArrayList<>();

    JavaPinTest() throws IOException, ClassNotFoundException {
        for (String name : PACKAGES) {
            try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/heddle", name.split("\\.")))) {
                for (Path file : files.toList()) {
                    String simple = file.getFileName().toString().replace(".java", "");
                    addIfPromised(Class.forName("dev.heddle." + name + "." + simple));
                }
            }
        }
    }

    @Test
    void publicClassesAndMembersStay() throws IOException, IllegalAccessException {
        promised.stream()
                .filter(type -> type.getPackageName().endsWith(".client"))
                .forEach(this::noteParameters);
        for (Class<?> type : promised) {
            describe(type);
        }

        Pin.check("java", lines);
    }

    @Test
    void noPromisedMethodNeedsAClassThatIsInternal() {
        assertThat(promised.stream()
                        .flatMap(JavaPinTest::methods)
                        .flatMap(method -> Stream.concat(
                                Stream.of(method.getGenericReturnType()),
                                Arrays.stream(method.getGenericParameterTypes())))
                        .flatMap(JavaPinTest::classesIn)
                        .filter(type -> type.getName().startsWith("dev.heddle.")))
                .isNotEmpty()
                .allMatch(promised::contains);
    }

    private void addIfPromised(Class<?> type) {
        if (isPromised(type, type.getModifiers())) {
            promised.add(type);
            Arrays.stream(type.getDeclaredClasses()).forEach(this::addIfPromised);
        }
    }

    private void noteParameters(Class<?> type) {
        Stream.<Executable>concat(methods(type), members(type.getDeclaredConstructors()))
                .flatMap(call -> Arrays.stream(call.getGenericParameterTypes()))
                .flatMap(JavaPinTest::classesIn)
                .filter(parameter -> promised.contains(parameter) && !HANDED_BACK.contains(parameter))
                .filter(madeByCallers::add)
                .forEach(this::noteParameters);
    }

    private void describe(Class<?> type) throws IllegalAccessException {
        String name = type.getCanonicalName().substring("dev.heddle.".length());
        String owner = name + " " + kind(type);
        lines.add(owner);
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                .filter(parent -> !(parent instanceof Class<?> plain && plain.isAnnotationPresent(Internal.class)))
                .map(JavaPinTest::brief)
                .filter(parent -> !parent.matches("Object|Record|Enum<.*"))
                .forEach(parent -> lines.add(name + " is a " + parent));
        if (!type.isRecord() || (madeByCallers.contains(type) && !hasBuilder(type))) {
            for (Constructor<?> constructor :
                    members(type.getDeclaredConstructors()).toList()) {
                lines.add(name + " new" + signature(constructor));
            }
        }
        for (Field field : members(type.getDeclaredFields()).toList()) {
            String value = field.getType() == String.class ? " = \"" + field.get(null) + '"' : "";
            lines.add(name + " " + field.getName() + ": " + brief(field.getGenericType()) + value);
        }
        for (Method method : methods(type).toList()) {
            String call = method.getName() + signature(method);
            String prefix = Modifier.isStatic(method.getModifiers()) ? " static " : " ";
            lines.add(name + prefix + call + ": " + brief(method.getGenericReturnType()));
            if (Modifier.isAbstract(method.getModifiers())
                    && !type.getSimpleName().endsWith("Context")) {
                // A context is handed to a plug-in; the other interfaces are implemented by users.
                lines.add(owner + Pin.NEEDS + call);
            }
        }
    }

    private static boolean hasBuilder(Class<?> type) {
        return methods(type).anyMatch(method -> method.getName().equals("builder"));
    }

    private static Stream<Method> methods(Class<?> type) {
        return members(type.getDeclaredMethods())
                .filter(method -> !method.getName().matches("equals|hashCode|toString"))
                .filter(method -> !type.isEnum() || !method.getName().matches("values|valueOf"));
    }

    private static <M extends Member & AnnotatedElement> Stream<M> members(M[] all) {
        return Arrays.stream(all).filter(member -> !member.isSynthetic() && isPromised(member, member.getModifiers()));
    }

    private static boolean isPromised(AnnotatedElement element, int modifiers) {
        return Modifier.isPublic(modifiers)
                && !element.isAnnotationPresent(Internal.class)
                && !element.isAnnotationPresent(Experimental.class);
    }

    private static Stream<Class<?>> classesIn(Type type) {
        if (type instanceof ParameterizedType generic) {
            return Stream.concat(Stream.of(generic.getRawType()), Arrays.stream(generic.getActualTypeArguments()))
                    .flatMap(JavaPinTest::classesIn);
        }
        return type instanceof Class<?> plain
                ? Stream.of(plain.isArray() ? plain.getComponentType() : plain)
                : Stream.empty();
    }

    private static String kind(Class<?> type) {
        return type.isRecord() ? "record" : type.isEnum() ? "enum" : type.isInterface() ? "interface" : "class";
    }

    private static String signature(Executable call) {
        String parameters = list(call.getGenericParameterTypes());
        String thrown = list(call.getGenericExceptionTypes());
        return "(" + (call.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")"
                + (thrown.isEmpty() ? "" : " throws " + thrown);
    }

    private static String list(Type[] types) {
        return Arrays.stream(types).map(JavaPinTest::brief).collect(Collectors.joining(", "));
    }

    private static String brief(Type type) {
        return type.getTypeName().replaceAll("\\b([a-z]+\\.)+", "").replace('$', '.');
    }
}

package dev.heddle.json;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.heddle.api.Command;
import dev.heddle.api.Params;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.util.ClassUtil;

/** Describes how a value of each type must be written, for error messages. */
final class TypeDescriptions {
    private static final String RESOURCES = "a mapping like {memory: 2Gi, vcores: 1}";
    private static final Map<Class<?>, String> DESCRIPTIONS = Map.of(
            String.class,
            "text; put it in quotes if it starts with [ or {, or contains \": \"",
            Boolean.class,
            "true or false",
            Double.class,
            "a number",
            Duration.class,
            "a duration like 30s, 5m or 2h",
            Instant.class,
            "a time like 2030-01-31T12:00:00Z",
            Command.class,
            "a string for the shell or a list of arguments; put a string that starts with { in quotes",
            Params.class,
            "a grid like {LR: [0.1, 0.01]}, or rows like [{LR: 0.1}, {LR: 0.01}]",
            Resources.class,
            RESOURCES,
            ResourceSpec.class,
            RESOURCES);

    private TypeDescriptions() {}

    /** The type of the field itself, where Jackson names only the map or list from which it is built. */
    static @Nullable Class<?> wanted(MismatchedInputException failure) {
        List<Object> steps = FieldPath.of(failure).steps();
        Object field = steps.isEmpty() ? "" : steps.get(steps.size() - 1);
        Class<?> target = failure.getTargetType();
        if (target != null && field.equals("resources") && Map.class.isAssignableFrom(target)) {
            return Resources.class;
        }
        return target != null && field.equals("command") && List.class.isAssignableFrom(target)
                ? Command.class
                : target;
    }

    static String describe(Class<?> declared, JsonNode found) {
        Class<?> type = declared.isPrimitive() ? ClassUtil.wrapperType(declared) : declared;
        String description = DESCRIPTIONS.get(type);
        if (description != null) {
            return description;
        } else if (type == Integer.class || type == Long.class) {
            boolean tooLarge = found.isString() && found.stringValue().matches("-?\\d+");
            return "a whole number" + (tooLarge ? " of at most " + (type == Long.class ? 18 : 9) + " digits" : "");
        } else if (type.isEnum()) {
            return "one of " + constants(type);
        } else if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        } else if (Map.class.isAssignableFrom(type)) {
            return "a mapping of names to values";
        }
        return hasFields(type) ? "a mapping with the fields " + String.join(", ", fields(type)) : "a single value";
    }

    /** Whether the type is a record that is written as a mapping of its components. */
    static boolean hasFields(Class<?> type) {
        return type.isRecord()
                && Arrays.stream(type.getDeclaredMethods())
                        .noneMatch(method -> method.isAnnotationPresent(JsonValue.class));
    }

    /** Jackson offers a mapping to any record's constructor, which then complains of the wrong thing. */
    static boolean accepts(Class<?> type, JsonNode found) {
        return type != Command.class || !found.isObject();
    }

    static List<String> fields(Class<?> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(component -> jsonName(component.getAccessor(), component.getName()))
                .toList();
    }

    private static String constants(Class<?> type) {
        return Arrays.stream(type.getFields())
                .filter(field -> field.isEnumConstant())
                .filter(field -> !field.isAnnotationPresent(JsonEnumDefaultValue.class)
                        || !field.getName().equals("UNKNOWN"))
                .map(field -> jsonName(field, field.getName()))
                .collect(Collectors.joining(", "));
    }

    private static String jsonName(AnnotatedElement element, String javaName) {
        JsonProperty renamed = element.getAnnotation(JsonProperty.class);
        return renamed == null || renamed.value().isEmpty() ? javaName : renamed.value();
    }
}

package dev.heddle.server.openapi;

import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Lazy;

/**
 * Marks the required fields in the OpenAPI schemas. In a reply, those are the fields that cannot be null. For requests
 * they are listed here, since springdoc cannot see the checks and defaults in a record's constructor.
 */
@Lazy
final class RequiredFields implements OpenApiCustomizer {
    private static final Map<String, List<String>> IN_REQUESTS = Map.ofEntries(
            Map.entry("AllocateRequest", List.of("responseId")),
            Map.entry("AppDependency", List.of("id")),
            Map.entry("Ask", List.of("id", "total", "resources")),
            Map.entry("ContainerStatus", List.of("containerId", "state")),
            Map.entry("ExecRequest", List.of("command")),
            Map.entry("TerminalSize", List.of("rows", "columns")),
            Map.entry("FileSpec", List.of("source")),
            Map.entry("FinishRequest", List.of("finalStatus")),
            Map.entry("Health", List.of("healthy")),
            Map.entry("Heartbeat", List.of("responseId")),
            Map.entry("Launch", List.of("command")),
            Map.entry("LogBatchEntry", List.of("containerId")),
            Map.entry("LogBatchLog", List.of("name")),
            Map.entry("LogGap", List.of("end")),
            Map.entry("LogPart", List.of("containerId", "data")),
            Map.entry("MasterSpec", List.of("command")),
            Map.entry("UnregisterRequest", List.of("responseId")),
            Map.entry("NodeRegistration", List.of("nodeId", "resources")),
            Map.entry("ScheduleSpec", List.of("name", "cron", "spec")),
            Map.entry("TaskSpec", List.of("command")));

    /** An empty list or map may be left out, like a null. */
    static List<String> alwaysWritten(Class<?> record) {
        return Arrays.stream(record.getRecordComponents())
                .filter(field -> !field.getAnnotatedType().isAnnotationPresent(Nullable.class))
                .filter(field -> field.getType() != List.class && field.getType() != Map.class)
                .map(RecordComponent::getName)
                .toList();
    }

    @Override
    public void customise(OpenAPI api) {
        Set<String> requests = new HashSet<>();
        api.getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .map(Operation::getRequestBody)
                .filter(Objects::nonNull)
                .flatMap(body -> body.getContent().values().stream())
                .forEach(content -> collect(content.getSchema(), api, requests));
        api.getComponents().getSchemas().forEach((name, schema) -> mark(name, schema, requests.contains(name)));
    }

    /** Adds the names of the schemas that this one leads to. */
    private static void collect(@Nullable Schema<?> schema, OpenAPI api, Set<String> names) {
        if (schema == null) {
            return;
        }
        if (schema.get$ref() != null) {
            String name = schema.get$ref().substring(Components.COMPONENTS_SCHEMAS_REF.length());
            if (names.add(name)) {
                collect(api.getComponents().getSchemas().get(name), api, names);
            }
        }
        collect(schema.getItems(), api, names);
        if (schema.getOneOf() != null) {
            schema.getOneOf().forEach(choice -> collect(choice, api, names));
        }
        if (schema.getProperties() != null) {
            schema.getProperties().values().forEach(field -> collect(field, api, names));
        }
    }

    private static void mark(String name, Schema<?> schema, boolean inRequest) {
        if (inRequest) {
            schema.setRequired(IN_REQUESTS.getOrDefault(name, List.of()));
        }
        if (name.startsWith("Page")) {
            // The one field that is written as null instead of being left out.
            Schema<?> next = schema.getProperties().get("next");
            Objects.requireNonNull(next).addType("null");
            schema.addRequiredItem("items").addRequiredItem("next");
        }
    }
}

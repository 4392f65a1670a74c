package dev.heddle.server.openapi;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springdoc.core.customizers.OpenApiCustomizer;

/** Says which fields a request must have. The records check that in their constructors, where springdoc cannot see. */
final class RequiredFields implements OpenApiCustomizer {
    private static final Map<String, List<String>> REQUIRED = Map.ofEntries(
            Map.entry("AllocateRequest", List.of("responseId")),
            Map.entry("Ask", List.of("id", "total", "resources")),
            Map.entry("ContainerStatus", List.of("containerId", "state")),
            Map.entry("FileSpec", List.of("source")),
            Map.entry("FinishRequest", List.of("finalStatus")),
            Map.entry("Health", List.of("healthy")),
            Map.entry("Heartbeat", List.of("responseId")),
            Map.entry("Launch", List.of("command")),
            Map.entry("MasterSpec", List.of("command")),
            Map.entry("UnregisterRequest", List.of("responseId")),
            Map.entry("NodeRegistration", List.of("nodeId", "resources")),
            Map.entry("TaskSpec", List.of("command")));

    @Override
    public void customise(OpenAPI api) {
        api.getComponents().getSchemas().forEach(RequiredFields::mark);
    }

    private static void mark(String name, Schema<?> schema) {
        REQUIRED.getOrDefault(name, List.of()).forEach(schema::addRequiredItem);
        if (name.startsWith("Page")) {
            // The one field that is written as null instead of being left out.
            Schema<?> next = schema.getProperties().get("next");
            Objects.requireNonNull(next).addType("null");
            schema.addRequiredItem("items").addRequiredItem("next");
        }
    }
}

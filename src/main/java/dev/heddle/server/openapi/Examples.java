package dev.heddle.server.openapi;

import dev.heddle.api.Problem;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Lazy;

/** Gives each operation the examples that openapi/examples.yaml has under its id, and the answer to any error. */
@Lazy
final class Examples implements OpenApiCustomizer {
    private static final Problem PROBLEM = Problem.of(400, Problem.INVALID, "limit is 0; it must be from 1 to 1000");

    @Override
    public void customise(OpenAPI api) {
        Map<String, Map<String, Object>> examples = OpenApiFiles.read("examples.yaml");
        ModelConverters.getInstance(true).read(Problem.class).forEach(api.getComponents()::addSchemas);
        api.getComponents().addResponses("Problem", problem());
        api.getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .forEach(operation -> add(operation, examples.getOrDefault(operation.getOperationId(), Map.of())));
    }

    private static void add(Operation operation, Map<String, Object> example) {
        if (operation.getRequestBody() != null) {
            show(operation.getRequestBody().getContent(), example.get("request"));
        }
        operation.getResponses().values().forEach(response -> show(response.getContent(), example.get("response")));
        operation.getResponses().addApiResponse("default", new ApiResponse().$ref("Problem"));
    }

    private static void show(@Nullable Content content, @Nullable Object example) {
        if (content != null && example != null) {
            content.values().forEach(type -> type.setExample(example));
        }
    }

    private static ApiResponse problem() {
        MediaType body = new MediaType().schema(new Schema<>().$ref("Problem")).example(PROBLEM);
        return new ApiResponse()
                .description("Any error. A 503 carries Retry-After.")
                .content(new Content().addMediaType("application/problem+json", body));
    }
}

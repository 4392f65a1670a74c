package dev.heddle.server.openapi;

import dev.heddle.api.Problem;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.io.ClassPathResource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** Adds what the resources in openapi/ say: each operation's examples, and each parameter's description. */
@Lazy
final class OperationTexts implements OpenApiCustomizer {
    private static final Problem PROBLEM = Problem.of(400, Problem.INVALID, "limit is 0; it must be from 1 to 1000");

    private final Map<String, Map<String, Object>> examples = read("examples.yaml");
    private final Map<String, String> parameters = read("parameters.yaml");

    @Override
    public void customise(OpenAPI api) {
        ModelConverters.getInstance(true).read(Problem.class).forEach(api.getComponents()::addSchemas);
        api.getComponents().addResponses("Problem", problem());
        api.getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .forEach(this::describe);
    }

    private void describe(Operation operation) {
        for (Parameter each : Objects.requireNonNullElse(operation.getParameters(), List.<Parameter>of())) {
            String own = parameters.get(operation.getOperationId() + "." + each.getName());
            each.setDescription(own != null ? own : parameters.get(each.getName()));
        }
        Map<String, Object> example = examples.getOrDefault(operation.getOperationId(), Map.of());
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

    /** With SnakeYAML, since Jackson's reader does not follow aliases. */
    private static <T> Map<String, T> read(String name) {
        String text =
                Uncheck.get(() -> new ClassPathResource("openapi/" + name).getContentAsString(StandardCharsets.UTF_8));
        return new Yaml(new SafeConstructor(new LoaderOptions())).load(text);
    }
}

package dev.heddle.server.openapi;

import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.parameters.Parameter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.context.annotation.Lazy;
import org.springframework.web.method.HandlerMethod;

/** Describes each parameter from openapi/parameters.yaml. */
@Lazy
final class ParameterDescriptions implements OperationCustomizer {
    private final Map<String, String> texts = OpenApiFiles.read("parameters.yaml");

    @Override
    public Operation customize(Operation operation, HandlerMethod route) {
        for (Parameter each : Objects.requireNonNullElse(operation.getParameters(), List.<Parameter>of())) {
            String own = texts.get(route.getMethod().getName() + "." + each.getName());
            each.setDescription(own != null ? own : texts.get(each.getName()));
        }
        return operation;
    }
}

package dev.heddle.server.openapi;

import dev.heddle.api.Experimental;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Schema;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.context.annotation.Lazy;
import org.springframework.web.method.HandlerMethod;

/** Shows what is {@link Experimental}: in words for people, and as {@code x-experimental} for programs. */
@Lazy
final class ExperimentalMarks implements OperationCustomizer {
    private static final String EXTENSION = "x-experimental";

    @Override
    public Operation customize(Operation operation, HandlerMethod route) {
        if (route.hasMethodAnnotation(Experimental.class)
                || route.getBeanType().isAnnotationPresent(Experimental.class)) {
            operation.summary(operation.getSummary() + " (experimental)").addExtension(EXTENSION, true);
        }
        return operation;
    }

    static void mark(Schema<?> schema, Class<?> type) {
        if (type.getNestHost().isAnnotationPresent(Experimental.class)) {
            schema.description("Experimental").addExtension(EXTENSION, true);
        }
    }
}

package dev.heddle.json;

import dev.heddle.api.Redaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Where a value is in a document, as in {@code tasks[0].resources}. A step is a field's name or a list's index. */
record FieldPath(List<Object> steps) {
    static final FieldPath ROOT = new FieldPath(List.of());

    private static final Set<String> SECRET_FIELDS = Set.of("secrets", "secret", "credentials", "serviceData", "token");

    static FieldPath of(JacksonException failure) {
        FieldPath path = ROOT;
        for (JacksonException.Reference step : failure.getPath()) {
            if (step.getPropertyName() != null) {
                path = path.plus(step.getPropertyName());
            } else if (step.getIndex() >= 0) {
                path = path.plus(step.getIndex());
            }
        }
        return path;
    }

    FieldPath plus(Object step) {
        List<Object> longer = new ArrayList<>(steps);
        longer.add(step);
        return new FieldPath(longer);
    }

    FieldPath parent() {
        return new FieldPath(steps.subList(0, steps.size() - 1));
    }

    boolean isRoot() {
        return steps.isEmpty();
    }

    /** Whether the value here must never be shown. */
    boolean isSecret() {
        return steps.stream().anyMatch(SECRET_FIELDS::contains);
    }

    /** The value at each step. A single value that stands for a list is that list's first entry. */
    List<JsonNode> walk(JsonNode root) {
        List<JsonNode> nodes = new ArrayList<>();
        JsonNode node = root;
        for (Object step : steps) {
            if (step instanceof Integer index) {
                node = node.isArray() ? node.path(index) : node;
            } else {
                node = node.path(step.toString());
            }
            nodes.add(node);
        }
        return nodes;
    }

    JsonNode find(JsonNode root) {
        return isRoot() ? root : walk(root).get(steps.size() - 1);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Object step : steps) {
            text.append(
                    step instanceof String name
                            ? (text.isEmpty() ? "" : ".") + Redaction.excerpt(name)
                            : "[" + step + "]");
        }
        return isRoot() ? "the document" : text.toString();
    }
}

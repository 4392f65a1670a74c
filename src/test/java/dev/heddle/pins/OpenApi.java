package dev.heddle.pins;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/**
 * The promises in an OpenAPI document. A schema is listed for each direction in which it travels, since a required field
 * is a demand in a request and a promise in a reply.
 */
public final class OpenApi {
    private static final String REQUEST = "request";
    private static final String REPLY = "reply";

    private final JsonNode document;
    private final Set<String> lines = new TreeSet<>();

    private OpenApi(JsonNode document) {
        this.document = document;
    }

    public static Set<String> in(JsonNode document) {
        OpenApi api = new OpenApi(document);
        document.path("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry(
                        (method, operation) -> api.operation(path + " " + method.toUpperCase(Locale.ROOT), operation)));
        return api.lines;
    }

    private void operation(String route, JsonNode operation) {
        if (isExperimental(operation)) {
            return;
        }
        lines.add(route);
        lines.add(route + " is called " + operation.path("operationId").asString());
        for (JsonNode parameter : operation.path("parameters")) {
            String name = parameter.path("in").asString() + " "
                    + parameter.path("name").asString();
            value(route + " " + name, parameter.path("schema"), REQUEST);
            demand(route, name, parameter);
        }
        JsonNode body = operation.path("requestBody");
        demand(route, "a body", body);
        content(route + " body", body, REQUEST);
        operation.path("responses").forEachEntry((status, response) -> {
            String answer = route + " answers " + status;
            content(answer, resolved(response), REPLY);
            response.path("headers")
                    .forEachEntry((name, header) -> value(answer + " header " + name, header.path("schema"), REPLY));
        });
    }

    private void demand(String route, String what, JsonNode part) {
        if (part.path("required").asBoolean(false)) {
            lines.add(route + Pin.NEEDS + what);
        }
    }

    private void content(String where, JsonNode body, String direction) {
        body.path("content")
                .forEachEntry((type, content) -> value(where + " " + type, content.path("schema"), direction));
    }

    private void value(String where, JsonNode schema, String direction) {
        if (isExperimental(resolved(schema))) {
            return;
        }
        if (schema.path("$ref").asString("").endsWith("/Resources")) {
            // The pin has its fields at each place that has resources, and they must stay at each.
            value(where, resolved(schema), direction);
        } else if (schema.has("$ref")) {
            String name = schema.get("$ref").asString().replaceAll(".*/", "");
            lines.add(where + ": " + name);
            if (lines.add(direction + " " + name)) {
                fields(direction + " " + name, resolved(schema), direction);
            }
        } else if (schema.has("oneOf")) {
            schema.get("oneOf").forEach(choice -> value(where, choice, direction));
        } else if (schema.has("items")) {
            value(where + "[]", schema.get("items"), direction);
        } else {
            lines.add(where + ": " + type(schema));
            schema.path("enum").forEach(word -> lines.add(where + " = " + word.asString()));
            fields(where, schema, direction);
        }
    }

    private void fields(String owner, JsonNode schema, String direction) {
        schema.path("properties").forEachEntry((name, field) -> {
            if (direction.equals(REQUEST) || !field.path("writeOnly").asBoolean(false)) {
                value(owner + "." + name, field, direction);
            }
        });
        if (schema.path("additionalProperties").isObject()) {
            value(owner + ".*", schema.get("additionalProperties"), direction);
        }
        for (JsonNode name : schema.path("required")) {
            lines.add(
                    direction.equals(REQUEST)
                            ? owner + Pin.NEEDS + name.asString()
                            : owner + " has " + name.asString());
        }
    }

    private static String type(JsonNode schema) {
        JsonNode type = schema.path("type");
        String name = type.isArray()
                ? String.join(
                        " or ",
                        type.valueStream().map(JsonNode::asString).sorted().toList())
                : type.asString("any");
        return name
                + (schema.has("format") ? " (" + schema.get("format").asString() + ")" : "")
                + (schema.has("default") ? ", by default " + schema.get("default") : "");
    }

    private static boolean isExperimental(JsonNode node) {
        return node.path("x-experimental").asBoolean(false);
    }

    private JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? document.at(node.get("$ref").asString().substring(1)) : node;
    }
}

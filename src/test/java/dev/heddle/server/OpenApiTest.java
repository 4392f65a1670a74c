package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class OpenApiTest {
    private final Api api;
    private final JsonNode document;

    OpenApiTest(Api api) {
        this.api = api;
        document = api.get("/v3/api-docs").as(JsonNode.class);
    }

    @Test
    void everyRouteHasASummaryAndExamplesThatFitBothItsSchemaAndItsJavaType() throws ClassNotFoundException {
        assertThat(document.path("paths").propertyNames()).contains("/api/v1/apps", "/api/v1/nodes/{nodeId}/heartbeat");
        for (JsonNode path : document.path("paths")) {
            for (JsonNode operation : path) {
                String name = operation.path("operationId").asString();
                assertThat(operation.path("summary").asString(""))
                        .as("summary of " + name)
                        .isNotBlank();
                if (operation.has("requestBody")) {
                    checkExamples(name + " request", operation.path("requestBody"));
                }
                assertThat(operation.path("responses").propertyNames())
                        .as(name)
                        .anyMatch(status -> status.startsWith("2") || status.equals("101"));
                for (String status : operation.path("responses").propertyNames()) {
                    // A switch of protocols has no body.
                    if (!status.equals("101")) {
                        checkExamples(
                                name + " response",
                                resolve(operation.path("responses").path(status)));
                    }
                }
            }
        }
    }

    @Test
    void everyParameterIsDescribed() {
        assertThat(document.path("paths").valueStream().flatMap(JsonNode::valueStream))
                .allSatisfy(operation -> assertThat(operation.path("parameters"))
                        .as(operation.path("operationId").asString())
                        .allMatch(parameter -> parameter.has("description")));
    }

    @Test
    void applicationsComeFirstAndAgentsLast() {
        assertThat(document.path("tags").findValuesAsString("name"))
                .startsWith("Applications")
                .endsWith("Agents");
        assertThat(document.path("paths").propertyNames()).first().isEqualTo("/api/v1/apps");
    }

    @Test
    void resourcesAreOneNamedSchema() {
        assertThat(document.at("/components/schemas/Resources/properties").has("vcores"))
                .isTrue();
        assertThat(document.toString()).containsOnlyOnce("Instead of memoryMb");
        assertThat(document.at("/components/schemas/TaskSpec/properties/resources")
                        .toString())
                .contains("schemas/Resources");
    }

    @Test
    void statesListOnlyWhatTheServerSends() {
        assertThat(document.at("/components/schemas/Application/properties/state/enum")
                        .toString())
                .contains("KILLED")
                .doesNotContain("UNKNOWN");
    }

    @Test
    void aReplysFieldIsRequiredUnlessItCanBeMissingAndARequestsOnlyIfItHasNoDefault() {
        assertThat(document.at("/components/schemas/Application/required").toString())
                .contains("state", "submittedAt")
                .doesNotContain("finishedAt", "tags");
        assertThat(document.at("/components/schemas/TaskSpec/required")).hasToString("[\"command\"]");
        assertThat(document.at("/components/schemas/AppSpec/required")).isEmpty();
    }

    @Test
    void whatIsExperimentalSaysSo() {
        JsonNode racks = document.path("paths").path("/api/v1/cluster/racks").path("get");

        assertThat(racks.path("summary").asString()).endsWith("(experimental)");
        assertThat(racks.path("x-experimental").asBoolean()).isTrue();
        assertThat(document.at("/components/schemas/ForecastAppStart/x-experimental")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void theDocumentHasAPage() {
        assertThat(api.get(api.get("/swagger-ui.html").header("Location")).body())
                .contains("swagger-ui");
    }

    private void checkExamples(String where, JsonNode body) throws ClassNotFoundException {
        assertThat(body.path("content")).as("content of " + where).isNotEmpty();
        for (JsonNode content : body.path("content")) {
            assertThat(content.has("example")).as("an example of " + where).isTrue();
            JsonNode example = content.get("example");
            assertThat(fits(example, content.path("schema")))
                    .as(where + ": " + example + " fits its schema")
                    .isTrue();
            String type = content.path("schema").path("$ref").asString("").replaceAll(".*/", "");
            if (type.startsWith("Page") && !type.equals("PageString")) {
                for (JsonNode item : example.path("items")) {
                    Documents.read(
                            Json.write(item), Class.forName("dev.heddle.api." + type.substring("Page".length())));
                }
            } else if (!type.isEmpty() && !type.equals("PageString")) {
                Documents.read(Json.write(example), Class.forName("dev.heddle.api." + type));
            }
        }
    }

    /** Stricter than JSON Schema in one way: an object may have only the properties that its schema lists. */
    private boolean fits(JsonNode value, JsonNode reference) {
        JsonNode schema = resolve(reference);
        if (schema.has("oneOf")) {
            return schema.get("oneOf").valueStream().anyMatch(choice -> fits(value, choice));
        }
        if (schema.has("enum")) {
            return schema.get("enum").valueStream().anyMatch(value::equals);
        }
        JsonNode type = schema.path("type");
        return type.isArray()
                ? type.valueStream().anyMatch(each -> fitsAs(each.asString(), value, schema))
                : fitsAs(type.asString(""), value, schema);
    }

    private boolean fitsAs(String type, JsonNode value, JsonNode schema) {
        return switch (type) {
            case "null" -> value.isNull();
            case "string" -> value.isString();
            case "boolean" -> value.isBoolean();
            case "integer" -> value.isIntegralNumber();
            case "number" -> value.isNumber();
            case "array" -> value.isArray() && value.valueStream().allMatch(item -> fits(item, schema.path("items")));
            case "object" ->
                value.isObject()
                        && schema.path("required").valueStream().allMatch(name -> value.has(name.asString()))
                        && value.propertyStream()
                                .allMatch(property -> fits(property.getValue(), schemaOf(property, schema)));
            default -> false;
        };
    }

    private static JsonNode schemaOf(Map.Entry<String, JsonNode> property, JsonNode object) {
        JsonNode listed = object.path("properties").path(property.getKey());
        return listed.isMissingNode() ? object.path("additionalProperties") : listed;
    }

    private JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? document.at(node.get("$ref").asString().substring(1)) : node;
    }
}

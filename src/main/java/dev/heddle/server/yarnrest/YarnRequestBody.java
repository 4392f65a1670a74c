package dev.heddle.server.yarnrest;

import dev.heddle.api.ProblemException;
import dev.heddle.json.JaxbXml;
import dev.heddle.json.Json;
import dev.heddle.server.rest.BodyReader;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A part of a request's body, read as leniently as YARN does: a number may be text, one value may stand for a list of
 * one, and unknown fields are ignored. The error for a value of the wrong type names its path.
 */
record YarnRequestBody(String path, JsonNode json) {
    private static final Set<String> TYPES = Set.of("application/json", "application/xml", "text/xml");

    static YarnRequestBody of(HttpServletRequest request) throws IOException {
        BodyReader.requireType(request.getContentType(), TYPES, "application/json or application/xml");
        byte[] bytes = BodyReader.read(request.getInputStream());
        return new YarnRequestBody("", isXml(request) ? JaxbXml.read(bytes) : json(bytes));
    }

    static boolean isXml(HttpServletRequest request) {
        return BodyReader.typeOf(request.getContentType()).endsWith("/xml");
    }

    private static JsonNode json(byte[] bytes) {
        try {
            return Json.read(bytes, JsonNode.class);
        } catch (ProblemException e) {
            throw ProblemException.invalid("the body is not JSON: " + e.getMessage());
        }
    }

    YarnRequestBody get(String name) {
        if (hasContent() && !json.isObject()) {
            throw refusal("must be an object with fields such as " + name);
        }
        return new YarnRequestBody(path.isEmpty() ? name : path + "." + name, json.path(name));
    }

    /** The empty text, which is also XML's empty element, counts as nothing. */
    boolean isGiven() {
        return !json.isMissingNode()
                && !json.isNull()
                && !(json.isString() && json.asString().isEmpty());
    }

    /** Where an object or a list is expected, blank text is an empty XML element that spans several lines. */
    private boolean hasContent() {
        return isGiven() && !(json.isString() && json.asString().isBlank());
    }

    @Nullable
    String text() {
        return isGiven() ? requiredText() : null;
    }

    String text(String otherwise) {
        return isGiven() ? requiredText() : otherwise;
    }

    String requiredText() {
        if (!isGiven() || !json.isValueNode()) {
            throw refusal(isGiven() ? "must be a single value" : "is missing");
        }
        return json.asString();
    }

    int number(int otherwise) {
        return isGiven() ? requiredNumber() : otherwise;
    }

    int requiredNumber() {
        try {
            return Integer.parseInt(digits());
        } catch (NumberFormatException e) {
            throw refusal("must be a whole number of 32 bits");
        }
    }

    long longNumber(long otherwise) {
        try {
            return isGiven() ? Long.parseLong(digits()) : otherwise;
        } catch (NumberFormatException e) {
            throw refusal("must be a whole number of 64 bits");
        }
    }

    private String digits() {
        return requiredText().strip().replaceFirst("\\.0$", "");
    }

    boolean flag() {
        return switch (text("false").toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw refusal("must be true or false");
        };
    }

    <E extends Enum<E>> E choice(E otherwise) {
        return YarnQueryParameters.constant(otherwise.getDeclaringClass(), path, text(otherwise.name()));
    }

    List<YarnRequestBody> list() {
        if (json.isArray()) {
            return IntStream.range(0, json.size())
                    .mapToObj(i -> new YarnRequestBody(path + "[" + i + "]", json.get(i)))
                    .toList();
        }
        return hasContent() ? List.of(this) : List.of();
    }

    /** From JAXB's {@code {"entry": [{"key": K, "value": V}]}}, or from a plain object. */
    Map<String, YarnRequestBody> map() {
        Map<String, YarnRequestBody> map = new LinkedHashMap<>();
        YarnRequestBody entries = get("entry");
        if (entries.json.isContainer()) {
            entries.list().forEach(entry -> map.put(entry.get("key").requiredText(), entry.get("value")));
        } else {
            json.propertyNames().forEach(name -> map.put(name, get(name)));
        }
        return map;
    }

    /** From base64 in either alphabet. */
    byte[] bytes() {
        try {
            return Base64.getDecoder()
                    .decode(text("").replaceAll("\\s", "").replace('-', '+').replace('_', '/'));
        } catch (IllegalArgumentException e) {
            throw refusal("must be base64");
        }
    }

    ProblemException refusal(String fault) {
        return ProblemException.invalid((path.isEmpty() ? "the body" : path) + " " + fault);
    }
}

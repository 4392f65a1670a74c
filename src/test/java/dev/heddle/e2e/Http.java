package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Plain HTTP below {@code /api/v1}, with none of the client library's checks and retries. */
record Http(String url, Map<String, String> headers) {
    record Answer(int status, String body) {
        /** The body of an answer that must have succeeded. */
        JsonNode json() {
            assertThat(status).as("the status of %s", body).isBetween(200, 299);
            return Json.mapper().readTree(body);
        }

        <T> T as(Class<T> type) {
            return Json.mapper().treeToValue(json(), type);
        }

        /** The status and the code of a refusal, like {@code 409 resync}. */
        String refusal() {
            return status + " " + Json.mapper().readTree(body).path("code").asString("");
        }

        String detail() {
            return Json.mapper().readTree(body).path("detail").asString("");
        }
    }

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    Http(String url) {
        this(url, Map.of("Content-Type", "application/json"));
    }

    Http with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Http(url, more);
    }

    Http bearing(String token) {
        return with("Authorization", "Bearer " + token);
    }

    Http yaml() {
        return with("Content-Type", "application/yaml");
    }

    Answer get(String route) {
        return send(route, HttpRequest.newBuilder());
    }

    Answer post(String route, String body) {
        return send("POST", route, body);
    }

    Answer send(String method, String route, String body) {
        return send(route, HttpRequest.newBuilder().method(method, HttpRequest.BodyPublishers.ofString(body)));
    }

    private Answer send(String route, HttpRequest.Builder request) {
        headers.forEach(request::header);
        request.uri(URI.create(url + "/api/v1" + route)).timeout(Patience.LIMIT);
        try {
            HttpResponse<String> response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}

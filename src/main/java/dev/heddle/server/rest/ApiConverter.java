package dev.heddle.server.rest;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppSpec;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.HostLists;
import dev.heddle.api.KillRequest;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.NodeChange;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.TokenRequest;
import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import dev.heddle.manager.master.UnsignedReply;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.MediaType;
import org.springframework.http.converter.AbstractHttpMessageConverter;

/** Reads and writes the records of {@code dev.heddle.api}, with the same code as clients and agents use. */
final class ApiConverter extends AbstractHttpMessageConverter<Object> {
    /** These may be YAML, and unknown fields are errors. Other messages ignore them, to allow rolling upgrades. */
    private static final Set<Class<?>> WRITTEN_BY_PEOPLE = Set.of(
            AppSpec.class,
            KillTasksRequest.class,
            AppChange.class,
            KillRequest.class,
            RerunRequest.class,
            ScheduleSpec.class,
            HostLists.class,
            TokenRequest.class,
            DrainRequest.class,
            NodeChange.class);

    private static final Set<String> JSON_OR_YAML =
            Set.of("application/json", "application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml");

    ApiConverter() {
        super(MediaType.APPLICATION_JSON);
    }

    @Override
    protected boolean supports(Class<?> type) {
        return type.getPackageName().equals(AppSpec.class.getPackageName()) || type == UnsignedReply.class;
    }

    /** The content type matters only if there is a body: many clients label an empty one as a form. */
    @Override
    protected boolean canRead(@Nullable MediaType mediaType) {
        return true;
    }

    @Override
    protected Object readInternal(Class<?> type, HttpInputMessage message) throws IOException {
        String given = message.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
        if (WRITTEN_BY_PEOPLE.contains(type)) {
            BodyReader.requireType(given, JSON_OR_YAML, "application/json or application/yaml");
            return Documents.read(BodyReader.read(message.getBody()), type);
        }
        BodyReader.requireType(given, MediaType.APPLICATION_JSON_VALUE);
        return message(BodyReader.read(message.getBody()), type);
    }

    /** Parses a message from an agent or a master, ignoring unknown fields. */
    static <T> T message(byte[] body, Class<T> type) {
        return Json.readBounded(body, type, Documents.MAX_VALUES);
    }

    @Override
    protected void writeInternal(Object value, HttpOutputMessage message) throws IOException {
        byte[] body = bytes(value);
        message.getHeaders().setContentLength(body.length);
        message.getBody().write(body);
    }

    /** Serializes a reply. Grants are signed here, on an HTTP thread, to spare the dispatcher and the store thread. */
    static byte[] bytes(Object reply) {
        return Json.write(reply instanceof UnsignedReply unsigned ? unsigned.sign() : reply);
    }
}

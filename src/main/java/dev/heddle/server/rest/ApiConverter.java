package dev.heddle.server.rest;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppSpec;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.HostLists;
import dev.heddle.api.KillRequest;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.NodeChange;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.TokenRequest;
import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import dev.heddle.manager.master.UnsignedReply;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.io.IOUtils;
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

    private static final Set<String> YAML_TYPES =
            Set.of("application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml");

    private static final int TRUSTED_LENGTH = 128 << 10;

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
        boolean document = WRITTEN_BY_PEOPLE.contains(type);
        checkContentType(message.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), document);
        byte[] body = bounded(message.getBody());
        return document ? Documents.read(body, type) : message(body, type);
    }

    /** Parses a message from an agent or a master, ignoring unknown fields. */
    static <T> T message(byte[] body, Class<T> type) {
        return Json.readBounded(body, type, Documents.MAX_VALUES);
    }

    static byte[] bounded(InputStream in) throws IOException {
        return bounded(in, -1, Documents.MAX_BYTES);
    }

    /** @param length -1 if it is not known */
    static byte[] bounded(InputStream in, long length, int maxBytes) throws IOException {
        // A larger body gets memory only as it arrives, since its sender may stall.
        byte[] body =
                length >= 0 && length <= TRUSTED_LENGTH ? IOUtils.toByteArray(in, length) : in.readNBytes(maxBytes + 1);
        if (body.length > maxBytes) {
            throw tooLarge();
        }
        return body;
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

    /** Requires JSON or YAML, which a web page cannot send to another site without a CORS preflight. */
    static void checkContentType(@Nullable String given, boolean yamlAllowed) {
        int parameters = given == null ? -1 : given.indexOf(';');
        String name = given == null
                ? ""
                : (parameters < 0 ? given : given.substring(0, parameters))
                        .strip()
                        .toLowerCase(Locale.ROOT);
        if (!name.equals(MediaType.APPLICATION_JSON_VALUE) && !(yamlAllowed && YAML_TYPES.contains(name))) {
            throw ProblemMapper.refusal(
                    415,
                    "Content-Type is " + (given == null ? "missing" : name) + "; send application/json"
                            + (yamlAllowed ? " or application/yaml" : ""));
        }
    }

    private static ProblemException tooLarge() {
        return ProblemException.tooLarge(
                "the body is larger than 8 MiB; put bulky data in files, and name them instead");
    }
}

package dev.heddle.server.agents;

import dev.heddle.api.Container;
import dev.heddle.api.Headers;
import dev.heddle.api.LogBatch;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import dev.heddle.manager.AgentAccess;
import dev.heddle.tls.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one container's logs from its agent. Calls block, and return empty if the agent has no such log. They use
 * {@link HttpURLConnection} because its read timeout also covers an agent that stalls in the middle of a body.
 */
record AgentLogs(Container container, AgentAccess access, Trust trust) {
    private static final int MAX_LIST_BYTES = 2 << 20;

    Optional<Page<String>> names() throws IOException {
        Optional<HttpURLConnection> found = get("?limit=" + LogBatch.MAX_LOGS, null);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        try (InputStream body = found.get().getInputStream()) {
            return Optional.of(Json.readPage(body.readNBytes(MAX_LIST_BYTES), String.class));
        } catch (ProblemException e) {
            throw new IOException("its answer is not a list of names", e);
        }
    }

    Optional<LogSlice> read(LogQuery query, long waitMs) throws IOException {
        String start = query.tail() == null
                ? "offset=" + query.offset() + "&maxBytes=" + query.maxBytes()
                : "tail=" + query.tail();
        Optional<HttpURLConnection> found = get(
                "/" + URLEncoder.encode(query.name(), StandardCharsets.UTF_8).replace("+", "%20") + "?" + start
                        + "&waitMs=" + waitMs,
                query.reader());
        if (found.isEmpty()) {
            return Optional.empty();
        }
        HttpURLConnection answer = found.get();
        PushbackInputStream bytes = new PushbackInputStream(wholeBody(answer));
        int first = bytes.read();
        if (first >= 0) {
            bytes.unread(first);
        }
        return Optional.of(new LogSlice(
                answer.getHeaderFieldLong(Headers.LOG_OFFSET, query.offset()),
                first < 0,
                Boolean.parseBoolean(answer.getHeaderField(Headers.LOG_COMPLETE)),
                Boolean.parseBoolean(answer.getHeaderField(Headers.LOG_GAP)),
                bytes));
    }

    /** The JDK ends a body early and silently if the agent dies, which would pass for the end of a complete log. */
    private InputStream wholeBody(HttpURLConnection answer) throws IOException {
        long promised = answer.getContentLengthLong();
        return new ProxyInputStream(answer.getInputStream()) {
            private long received;

            @Override
            protected void afterRead(int count) {
                if (count >= 0) {
                    received += count;
                } else if (received < promised) {
                    throw AgentConnections.unreachable(
                            container.nodeId(), "its answer ended after " + received + " of " + promised + " bytes");
                }
            }
        };
    }

    private Optional<HttpURLConnection> get(String rest, @Nullable String reader) throws IOException {
        HttpURLConnection connection = AgentConnections.open(
                container.nodeId(), access, "/containers/" + container.id() + "/logs" + rest, trust);
        if (reader != null) {
            connection.setRequestProperty(Headers.LOG_READER, reader);
        }
        int status = connection.getResponseCode();
        if (status == HttpURLConnection.HTTP_OK) {
            return Optional.of(connection);
        }
        connection.disconnect();
        if (status == HttpURLConnection.HTTP_NOT_FOUND) {
            return Optional.empty();
        }
        throw new IOException("it answered with status " + status);
    }
}

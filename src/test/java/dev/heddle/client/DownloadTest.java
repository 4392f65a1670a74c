package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

class DownloadTest {
    @Test
    void aDownloadThatBreaksOffGoesOnFromWhereItWas() throws IOException {
        byte[] content = "0123456789".getBytes(UTF_8);
        HttpServer server = LoopbackHttp.create();
        server.createContext("/", exchange -> {
            String query = exchange.getRequestURI().getQuery();
            int offset = query == null ? 0 : Integer.parseInt(query.substring("offset=".length()));
            exchange.sendResponseHeaders(200, content.length - offset);
            exchange.getResponseBody().write(content, offset, Math.min(4, content.length - offset));
            exchange.getResponseBody().flush();
            exchange.getResponseBody().close();
        });
        server.start();
        HeddleClient client = new HeddleClient(
                Connection.to("127.0.0.1:" + server.getAddress().getPort()));

        try (InputStream in = client.openUpload("0".repeat(64))) {
            assertThat(in).hasBinaryContent(content);
        } finally {
            server.stop(0);
        }
    }
}

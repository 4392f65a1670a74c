package dev.heddle.agent.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class RequestThreadsTest {
    @Test
    void aCallerWithoutATokenIsCutOffAndOneWithATokenIsNot() throws IOException {
        Pipe known = Pipe.open();
        Pipe stranger = Pipe.open();
        try (RequestThreads threads = new RequestThreads(Duration.ofMillis(50));
                Pipe.SinkChannel knownSends = known.sink()) {
            CompletableFuture<Void> admitted = new CompletableFuture<>();
            CompletableFuture<Boolean> served = read(threads, known, () -> {
                RequestThreads.clearDeadline();
                admitted.complete(null);
            });
            admitted.join();

            assertThat(read(threads, stranger, () -> {}).join()).isFalse();
            stranger.sink().close();
            knownSends.write(ByteBuffer.allocate(1));
            assertThat(served.join()).isTrue();
        }
    }

    @Test
    void aLongReplyOutlastsTheDeadlineWhileItIsRead() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 1);
        try (RequestThreads threads = new RequestThreads(Duration.ofMinutes(1))) {
            server.setExecutor(threads);
            server.createContext(
                    "/",
                    exchange -> new HttpCall(exchange, Map.of()).replyWhileRead("text/plain", out -> {
                        out.write('a');
                        RequestThreads.extendDeadline(Duration.ofMillis(250));
                        out.write('b');
                        LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
                        out.write('c');
                    }));
            server.start();

            URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            assertThat(uri.toURL().openStream()).hasContent("abc");
        } finally {
            server.stop(0);
        }
    }

    private static CompletableFuture<Boolean> read(RequestThreads threads, Pipe pipe, Runnable first) {
        return CompletableFuture.supplyAsync(
                () -> {
                    first.run();
                    try (Pipe.SourceChannel in = pipe.source()) {
                        return in.read(ByteBuffer.allocate(1)) == 1;
                    } catch (IOException e) {
                        return false;
                    }
                },
                threads);
    }
}

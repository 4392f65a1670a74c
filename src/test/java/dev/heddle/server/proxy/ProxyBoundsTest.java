package dev.heddle.server.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.LoopbackHttp;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProxyBoundsTest {
    private static final ProxyPath PAGE = ProxyPath.parse("/proxy/application_1_0001/", null);
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();
    private static final Duration LONG = Duration.ofMinutes(1);

    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private HttpServer master;
    private MasterRelay relay;

    @AfterEach
    void stop() {
        release.complete(null);
        if (master != null) {
            master.stop(0);
            relay.close();
        }
        threads.shutdownNow();
    }

    @Test
    void aPageWithoutEndIsStreamedAndThenCutOff() throws IOException {
        start(new MasterRelay.Bounds(1, 1, LONG, LONG, 100_000), exchange -> {
            exchange.sendResponseHeaders(200, 0);
            while (!release.isDone()) {
                exchange.getResponseBody().write(new byte[1000]);
            }
        });

        for (int n = 0; n < 3; n++) {
            received.reset();
            assertThatThrownBy(() -> fetch("ada"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("over 100000");
            assertThat(received.size()).isBetween(1, 100_000);
        }
    }

    @Test
    void aMasterThatNeverAnswersIsGivenUpOn() throws IOException {
        start(new MasterRelay.Bounds(1, 1, Duration.ofDays(1), Duration.ofMillis(300), 1), exchange -> release.join());

        assertThatThrownBy(() -> fetch("ada"))
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.status()).isEqualTo(502));
    }

    @Test
    void oneUserCannotTakeAllConnections() throws Exception {
        Semaphore arrived = new Semaphore(0);
        start(new MasterRelay.Bounds(2, 1, LONG, LONG, 1), exchange -> {
            arrived.release();
            release.join();
        });

        var unusedAda = threads.submit(() -> fetch("ada"));
        arrived.acquire();
        assertThatThrownBy(() -> fetch("ada")).hasMessageContaining("ada has 1 requests open");
        var unusedBob = threads.submit(() -> fetch("bob"));
        arrived.acquire();
        assertThatThrownBy(() -> fetch("cy")).hasMessageContaining("the proxy has 2 requests open");
    }

    /** Nothing is fetched here: the addresses are only compared. */
    @Test
    void onlyTheMastersNodeAndTheOperatorsDriverHostsAreAllowed() {
        Destinations destinations = new Destinations(null, new ProxySettings(0, 1, null, List.of("192.0.2.9")));
        NodeId node = new NodeId("192.0.2.1", 8042);

        for (String host : List.of("192.0.2.1", "192.0.2.9")) {
            assertThat(destinations
                            .checkedAddress(URI.create("http://" + host + ":4040"), node)
                            .getHostAddress())
                    .isEqualTo(host);
        }
        for (String host : List.of("192.0.2.2", "localhost", "127.0.0.1", "[::1]", "0.0.0.0", "192.0.2.1@192.0.2.2")) {
            assertThatThrownBy(() -> destinations.checkedAddress(URI.create("http://" + host + ":4040"), node))
                    .hasMessageContaining("not its master's node");
        }
    }

    @Test
    void ticketsAndSessionsExpireAndDoNotStandInForEachOther() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        ProxySessions sessions = new ProxySessions(now::get);
        ProxySessions.Visit visit = new ProxySessions.Visit(PAGE, "ada", "ada", () -> {});
        String ticket = sessions.newTicket(visit);
        String session = sessions.newSession(visit);
        for (int n = 0; n < 3000; n++) {
            sessions.newTicket(new ProxySessions.Visit(PAGE, "ada", "greedy", () -> {}));
        }

        assertThat(sessions.session(ticket, PAGE.app())).isEmpty();
        assertThat(sessions.redeem(session)).isEmpty();
        now.set(Instant.EPOCH.plus(ProxySessions.TICKET_LIFE));
        assertThat(sessions.redeem(ticket)).isEmpty();
        assertThat(sessions.session(session, PAGE.app())).contains(visit);
        now.set(Instant.EPOCH.plus(ProxySessions.SESSION_LIFE));
        assertThat(sessions.session(session, PAGE.app())).isEmpty();
    }

    private void start(MasterRelay.Bounds bounds, HttpHandler handler) throws IOException {
        master = LoopbackHttp.create();
        master.setExecutor(threads);
        master.createContext("/", handler);
        master.start();
        relay = new MasterRelay(bounds, HERE);
    }

    private Void fetch(String user) throws IOException {
        ServletOutputStream body = new ServletOutputStream() {
            @Override
            public void write(int one) {
                received.write(one);
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {}
        };
        relay.relay(
                new Destinations.Master(
                        URI.create("http://127.0.0.1:" + master.getAddress().getPort()), HERE),
                PAGE,
                user,
                answering(HttpServletRequest.class, Map.of("getMethod", () -> "GET")),
                answering(
                        HttpServletResponse.class,
                        Map.of("getOutputStream", () -> body, "isCommitted", () -> received.size() > 0)));
        return null;
    }

    private static <T> T answering(Class<T> type, Map<String, Supplier<Object>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) ->
                        answers.getOrDefault(method.getName(), () -> null).get()));
    }
}

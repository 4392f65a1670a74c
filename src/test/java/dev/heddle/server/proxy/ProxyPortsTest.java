package dev.heddle.server.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProxyPortsTest {
    private final Tomcat tomcat = new Tomcat();
    private Instant now = Instant.EPOCH;

    @BeforeEach
    void start(@TempDir Path folder) throws LifecycleException {
        tomcat.setBaseDir(folder.toString());
        tomcat.getEngine();
        tomcat.start();
    }

    @AfterEach
    void stop() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
    }

    @Test
    void theFreePortThatWasUsedLeastMakesRoomAndIsClosed() {
        ProxyPorts ports = ports(0, 2, null);
        URI ann = origin(ports, "ann");
        URI bob = origin(ports, "bob");
        now = now.plusSeconds(1);
        assertThat(ports.cameToOriginOf("ann", to(ann))).isTrue();

        URI cay = origin(ports, "cay");

        assertThat(origin(ports, "ann")).isEqualTo(ann).isNotEqualTo(cay);
        assertThat(ports.cameToOriginOf("bob", to(bob))).isFalse();
        assertThatThrownBy(() -> new Socket(bob.getHost(), bob.getPort()).close())
                .isInstanceOf(ConnectException.class);
    }

    @Test
    void aFixedPortChangesHandsOnlyWhenItsSessionsHaveEnded() throws IOException {
        ProxyPorts ports;
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ports = ports(taken.getLocalPort(), 1, null);
            assertThatThrownBy(() -> origin(ports, "ann")).hasMessageContaining("port-count");
        }
        URI ann = origin(ports, "ann");
        assertThatThrownBy(() -> origin(ports, "bob")).hasMessageContaining("port-count");

        now = now.plus(ProxySessions.SESSION_LIFE).plusSeconds(1);

        assertThat(origin(ports, "bob")).isEqualTo(ann);
        assertThat(ports.cameToOriginOf("ann", to(ann))).isFalse();
    }

    @Test
    void behindAReverseProxyEachOwnerHasAHostName() {
        ProxyPorts ports = ports(8089, 1, "https://*.apps.example.org");
        URI ann = origin(ports, "ann");

        assertThat(ann.toString()).matches("https://[0-9a-f]{32}\\.apps\\.example\\.org");
        assertThat(ports.cameToOriginOf("ann", to(ann))).isTrue();
        assertThat(ports.cameToOriginOf("bob", to(ann))).isFalse();
        assertThatThrownBy(() -> ports(8089, 1, "https://apps.example.org")).hasMessageContaining("https://*.");
    }

    private ProxyPorts ports(int first, int count, String url) {
        ProxyPorts ports = new ProxyPorts(new ProxySettings(first, count, url, List.of()), () -> now);
        ports.listenWith(() -> {
            Connector connector = new Connector();
            connector.setProperty("address", "127.0.0.1");
            return connector;
        });
        ports.belongsTo(tomcat.getService());
        return ports;
    }

    private static URI origin(ProxyPorts ports, String owner) {
        return URI.create(ports.origin(owner, to(URI.create("http://127.0.0.1:8088"))));
    }

    private static HttpServletRequest to(URI origin) {
        return (HttpServletRequest) Proxy.newProxyInstance(
                HttpServletRequest.class.getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (request, method, arguments) ->
                        method.getName().equals("getLocalPort") ? (Object) origin.getPort() : origin.getHost());
    }
}

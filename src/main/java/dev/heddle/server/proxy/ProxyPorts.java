package dev.heddle.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ProblemException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.security.ConcurrentMessageDigest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The origins from which browsers get masters' pages. A browser keeps nothing apart within one origin, so each owner of
 * applications has its own: a port of the server's Tomcat, or behind a reverse proxy a host name.
 */
public final class ProxyPorts {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyPorts.class);
    private static final int MAX_CONNECTIONS = 2000;
    private static final int LABEL_BYTES = 16;

    private record Assignment(Connector connector, int port, Instant usedAt) {}

    private final ProxySettings settings;
    private final Supplier<Instant> clock;
    private final Map<String, Assignment> byOwner = new HashMap<>();

    /** Closed ones stay, since a request may outlive its port. */
    private final Set<Integer> everOpened = ConcurrentHashMap.newKeySet();

    /** It takes requests a moment before its port is among the others. */
    private volatile @Nullable Connector opening;

    private volatile @Nullable Service service;
    private @Nullable Supplier<Connector> connectors;

    ProxyPorts(ProxySettings settings, Supplier<Instant> clock) {
        this.settings = settings;
        this.clock = clock;
    }

    /** Takes a source of connectors that are configured like the main one. Returns one to open as the server starts. */
    public synchronized Optional<Connector> listenWith(Supplier<Connector> likeTheServers) {
        connectors = likeTheServers;
        if (settings.url() == null) {
            return Optional.empty();
        }
        everOpened.add(settings.port());
        return Optional.of(connector(settings.port(), MAX_CONNECTIONS));
    }

    public void belongsTo(Service tomcat) {
        service = tomcat;
    }

    boolean received(ServletRequest request) {
        Connector newest = opening;
        return everOpened.contains(request.getLocalPort())
                || (newest != null && newest.getLocalPort() == request.getLocalPort());
    }

    /** The owner's origin, for the browser that has sent the request to the server's. Opens a port if need be. */
    synchronized String origin(String owner, HttpServletRequest request) {
        if (settings.url() != null) {
            return named(settings.url(), owner);
        }
        Assignment own = byOwner.containsKey(owner) ? byOwner.get(owner) : assign(owner);
        noteUse(owner, own);
        return own.connector().getScheme() + "://" + request.getServerName() + ":" + own.port();
    }

    synchronized boolean cameToOriginOf(String owner, HttpServletRequest request) {
        if (settings.url() != null) {
            return request.getServerName()
                    .equalsIgnoreCase(URI.create(named(settings.url(), owner)).getHost());
        }
        Assignment own = byOwner.get(owner);
        if (own == null || own.port() != request.getLocalPort()) {
            return false;
        }
        noteUse(owner, own);
        return true;
    }

    /** The console's origin, for a browser that has come to one of these ports; unknown behind a reverse proxy. */
    Optional<String> consoleOrigin(HttpServletRequest request) {
        Connector main = Objects.requireNonNull(service).findConnectors()[0];
        return settings.url() != null
                ? Optional.empty()
                : Optional.of(main.getScheme() + "://" + request.getServerName() + ":" + main.getLocalPort());
    }

    boolean isHttps(HttpServletRequest request) {
        return settings.url() == null ? request.isSecure() : settings.url().startsWith("https:");
    }

    private void noteUse(String owner, Assignment own) {
        byOwner.put(owner, new Assignment(own.connector(), own.port(), clock.get()));
    }

    private Assignment assign(String owner) {
        if (byOwner.size() >= settings.portCount()) {
            closeLeastUsed();
        }
        for (int i = 0; i < settings.portCount(); i++) {
            // By the name, so that an owner mostly keeps its port, and so its origin, across restarts.
            int port = settings.port() == 0
                    ? 0
                    : settings.port() + Math.floorMod((long) owner.hashCode() + i, settings.portCount());
            Assignment opened = byOwner.values().stream().anyMatch(other -> other.port() == port) ? null : open(port);
            if (opened != null) {
                return opened;
            }
        }
        throw exhausted();
    }

    /** A fixed port will be another owner's origin, so it must first have been idle for as long as a session lasts. */
    private void closeLeastUsed() {
        Instant idleSince = clock.get().minus(ProxySessions.SESSION_LIFE);
        Map.Entry<String, Assignment> oldest = byOwner.entrySet().stream()
                .min(Comparator.comparing(each -> each.getValue().usedAt()))
                .filter(each -> settings.port() == 0 || each.getValue().usedAt().isBefore(idleSince))
                .orElseThrow(ProxyPorts::exhausted);
        Objects.requireNonNull(service).removeConnector(oldest.getValue().connector());
        byOwner.remove(oldest.getKey());
    }

    private @Nullable Assignment open(int port) {
        Connector connector = connector(port, Math.max(64, MAX_CONNECTIONS / settings.portCount()));
        // Without this, a connector that is removed keeps its socket.
        connector.setProperty("bindOnInit", "false");
        opening = connector;
        try {
            Objects.requireNonNull(service).addConnector(connector);
            everOpened.add(connector.getLocalPort());
            return new Assignment(connector, connector.getLocalPort(), clock.get());
        } catch (IllegalArgumentException taken) {
            LOG.warn("The web proxy cannot listen on port {}: {}", port, taken.toString());
            Objects.requireNonNull(service).removeConnector(connector);
            return null;
        } finally {
            opening = null;
        }
    }

    private Connector connector(int port, int connections) {
        Connector connector = Objects.requireNonNull(connectors).get();
        connector.setPort(port);
        connector.setThrowOnFailure(true);
        AbstractProtocol<?> protocol = (AbstractProtocol<?>) connector.getProtocolHandler();
        protocol.setMaxConnections(connections);
        protocol.setMinSpareThreads(1);
        return connector;
    }

    private static ProblemException exhausted() {
        return ProblemException.unavailable("the web proxy has no port left for this owner's pages; an administrator"
                + " can raise heddle.web-proxy.port-count");
    }

    private static String named(String pattern, String owner) {
        byte[] digest = ConcurrentMessageDigest.digestSHA256(owner.getBytes(UTF_8));
        return pattern.replace("*", HexFormat.of().formatHex(digest, 0, LABEL_BYTES));
    }
}

package dev.heddle.server.proxy;

import dev.heddle.api.AppId;
import dev.heddle.api.Attempt;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.server.auth.BoundedWaits;
import dev.heddle.server.engine.HistoryReads;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.hc.client5.http.utils.URIUtils;
import org.apache.hc.core5.http.HttpHost;
import org.springframework.stereotype.Component;

/** Decides where a request for an application's page goes. This alone chooses what the proxy may connect to. */
@Component
final class Destinations {
    sealed interface Destination {}

    /** The master runs. {@code url} is its tracking URL, and {@code address} the checked address of that URL's host. */
    record Master(URI url, InetAddress address) implements Destination {}

    /** The caller is sent to a URL that the master gave, which the server never fetches. */
    record Elsewhere(String url) implements Destination {}

    /** The application has only its page in the console. */
    record ConsolePage(String path) implements Destination {}

    private final HistoryReads history;
    private final List<String> driverHosts;
    private final BoundedWaits store = new BoundedWaits("the store", 64);

    Destinations(HistoryReads history, ProxySettings settings) {
        this.history = history;
        this.driverHosts = settings.driverHosts();
    }

    Destination of(ProxyPath page) {
        AppId app = page.app();
        Attempt attempt = store.join(() -> history.read(stored -> {
                    stored.requireApp(app);
                    return stored.latestAttempts(List.of(app));
                }))
                .get(app);
        URI url = attempt == null || attempt.master() == null
                ? null
                : attempt.master().page();
        Destination console = new ConsolePage("/#/apps/" + app);
        if (attempt == null || url == null) {
            return console;
        }
        NodeId node = attempt.nodeId();
        Destination given = new Elsewhere(page.below(url.toASCIIString()));
        return switch (attempt.state()) {
            // An unmanaged master has no node, and YARN does not proxy its pages either.
            case RUNNING -> node == null ? given : new Master(url, checkedAddress(url, node));
            // Only a master that finishes can have named its history; any other left the URL of pages that are gone.
            case FINISHING, FINISHED -> given;
            default -> console;
        };
    }

    String ownerOf(AppId app) {
        return store.join(
                () -> history.read(stored -> stored.requireApp(app).app().user()));
    }

    /** The name is resolved once, so it cannot lead elsewhere between the check and the connection. */
    InetAddress checkedAddress(URI url, NodeId node) {
        String host = hostOf(url).getHostName();
        List<InetAddress> ofNode = addresses(node.host());
        boolean nodeIsHere = ofNode.stream().anyMatch(InetAddress::isLoopbackAddress);
        List<InetAddress> named = addresses(host);
        return named.stream()
                .filter(address -> ofNode.contains(address) || (nodeIsHere && isOfThisMachine(address)))
                .findFirst()
                .or(() -> driverHosts.stream()
                        .flatMap(driver -> addresses(driver).stream())
                        .filter(named::contains)
                        .findFirst())
                .orElseThrow(() -> ProblemException.forbidden("the application's pages are on " + host
                        + ", which is not its master's node, " + node.host() + ". If drivers run there, as Spark's"
                        + " does in client mode, an administrator can add it to heddle.web-proxy.driver-hosts"));
    }

    /** Unlike {@link URI#getHost}, this accepts an underscore in a name. */
    static HttpHost hostOf(URI url) {
        HttpHost host = URIUtils.extractHost(url);
        if (host == null) {
            throw ProblemException.invalid("the master gave the URL " + url + ", which names no host");
        }
        return host;
    }

    private static List<InetAddress> addresses(String host) {
        try {
            return host.isBlank() ? List.of() : List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    private static boolean isOfThisMachine(InetAddress address) {
        try {
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException e) {
            return false;
        }
    }
}

package dev.heddle.server.proxy;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code heddle.web-proxy.}, which docs/yarn-web.md explains.
 *
 * @param port the first of the ports; 0 takes free ones
 * @param portCount how many owners' pages can be open at once
 * @param url where browsers reach one port through a reverse proxy, with a {@code *} for each owner's name
 * @param driverHosts machines besides a master's node on which its pages may be
 */
public record ProxySettings(
        @DefaultValue("0") int port,
        @DefaultValue("32") int portCount,
        @Nullable String url,
        @DefaultValue List<String> driverHosts) {
    public ProxySettings {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("heddle.web-proxy.port is " + port + "; it must be from 0 to 65535");
        }
        if (portCount < 1 || portCount > 1000 || (url == null && port + portCount > 65_536)) {
            throw new IllegalArgumentException("heddle.web-proxy.port-count is " + portCount
                    + "; it must be from 1 to 1000, and the last port at most 65535");
        }
        if (url != null) {
            url = url.replaceFirst("/$", "");
            if (!url.matches("https?://\\*(\\.[A-Za-z0-9-]+)+(:\\d+)?") || port == 0) {
                throw new IllegalArgumentException("heddle.web-proxy.url is \"" + url + "\"; write it like"
                        + " https://*.apps.example.org, with no path, and set heddle.web-proxy.port too");
            }
        }
    }
}

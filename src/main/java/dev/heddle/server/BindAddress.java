package dev.heddle.server;

import dev.heddle.server.rest.BrowserGuard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;

/**
 * The address and port on which the server listens.
 *
 * @param name the address as the operator typed it
 */
record BindAddress(String name, InetAddress address, int port) {
    /** Checks that the port is free. Spring would notice only seconds later, with the store already open. */
    static BindAddress check(ServerOptions options) {
        return check("--bind", options.bind(), "--port", options.port(), options.mayLeaveLoopback());
    }

    /** {@code addressFlag} and {@code portFlag} are the names of the options, for error messages. */
    static BindAddress check(String addressFlag, String name, String portFlag, int port, boolean mayLeaveLoopback) {
        if (port < 0 || port > 65_535) {
            throw new StartupException(portFlag + " is " + port + "; it must be from 0 to 65535");
        }
        BindAddress binding = new BindAddress(name, resolve(addressFlag, name), port);
        if (!binding.address.isLoopbackAddress() && !mayLeaveLoopback) {
            throw new StartupException(
                    addressFlag + " " + name
                            + " would let anyone who can reach it run commands; bind 127.0.0.1, add --auth, or accept that with --insecure");
        }
        binding.probe(addressFlag, portFlag);
        return binding;
    }

    /** The Host header to accept. Off loopback that is any, since the server cannot know its own names. */
    String allowedHost() {
        return address.isLoopbackAddress() ? name : BrowserGuard.ANY_HOST;
    }

    URI url(boolean tls, int boundPort) {
        String host = address.isAnyLocalAddress() ? "127.0.0.1" : address.getHostAddress();
        return URI.create(url(tls, host, boundPort));
    }

    static String url(boolean tls, String host, int port) {
        boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
        return (tls ? "https://" : "http://") + (bareIpv6 ? "[" + host + "]" : host) + ":" + port;
    }

    private static InetAddress resolve(String flag, String name) {
        try {
            return InetAddress.getByName(name);
        } catch (UnknownHostException e) {
            throw new StartupException(flag + " is \"" + name + "\", which is not an address or a known host name", e);
        }
    }

    private void probe(String addressFlag, String portFlag) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(address, port));
        } catch (IOException e) {
            // Java uses one exception type for every failure to bind, so only the message tells them apart.
            throw String.valueOf(e.getMessage()).contains("in use")
                    ? StartupException.portInUse(port, portFlag, e)
                    : new StartupException(
                            "cannot listen on " + name + ":" + port + " (" + e.getMessage() + "); check " + addressFlag
                                    + " and " + portFlag,
                            e);
        }
    }
}

package dev.heddle.agent;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.RememberedPort;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.http.AgentServer;
import dev.heddle.peer.TrustedAccounts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** Chooses the agent's listen address, its advertised host name, and the local accounts that may call it. */
final class AgentAddresses {
    private AgentAddresses() {}

    static InetAddress toBind(AgentOptions options) {
        return toBind(
                options,
                options.yarn() == null ? "--bind" : "yarn.nodemanager.webapp.address or --bind",
                options.bind());
    }

    /** {@code setting} names {@code host} in errors. */
    static InetAddress toBind(AgentOptions options, String setting, String host) {
        InetAddress address;
        try {
            address = InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new AgentStartException(setting + " is " + host + ", which is not an address or a known name", e);
        }
        if (!address.isLoopbackAddress() && !options.insecure() && !options.authenticated()) {
            throw new AgentStartException(setting + " " + host + " opens the agent to the network without"
                    + " authentication; give it a node token, or add --insecure");
        }
        return address;
    }

    /** Null if the agent has a token or Kerberos, or trusts everyone. */
    static @Nullable TrustedAccounts trustedAccounts(AgentOptions options) {
        if (options.authenticated() && !options.allowedAccounts().isEmpty()) {
            throw new AgentStartException(
                    "--allow-account has no effect on an agent with a token or Kerberos; leave it out");
        }
        return options.authenticated() || options.insecure() ? null : TrustedAccounts.with(options.allowedAccounts());
    }

    static String advertisedHost(AgentOptions options, InetAddress bound) {
        String host = options.host();
        try {
            if (host == null) {
                host = bound.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostName() : options.bind();
            }
        } catch (UnknownHostException e) {
            throw new AgentStartException(
                    "this machine's name does not resolve; say with --host how others reach it", e);
        }
        if (host.contains("_") && options.tls().cert() != null) {
            throw new AgentStartException("the host name " + host + " has an underscore, so no caller would accept a"
                    + " certificate for it; give --host another name, or an address");
        }
        return host.indexOf(':') != host.lastIndexOf(':') && !host.startsWith("[") ? "[" + host + "]" : host;
    }

    /** The port is part of the node's id, so with port 0 the agent first tries the port that it used last. */
    static void listen(AgentServer server, InetAddress address, int port, AgentDataDir dataDir) throws IOException {
        try {
            new RememberedPort(dataDir.stateFile("port"), "The node gets another address")
                    .bind(port, tried -> server.bind(new InetSocketAddress(address, tried)));
        } catch (SocketException e) {
            String where = address.getHostAddress();
            throw new AgentStartException(
                    SafeFiles.describe(e).contains("in use")
                            ? "port " + port + " on " + where
                                    + " is in use; stop the process that uses it, or choose another with --port"
                            : "cannot listen on port " + port + " of " + where + ": " + SafeFiles.describe(e),
                    e);
        }
    }
}

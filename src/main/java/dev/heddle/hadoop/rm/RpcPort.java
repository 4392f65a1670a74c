package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.rm.admin.ServicePolicy;
import dev.heddle.manager.journal.BackPressure;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.site.ManagerAddresses.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.jspecify.annotations.Nullable;

/** One of the ResourceManager's ports. It can be opened again after it was closed. */
final class RpcPort {
    /** A handler waits for its call's commit, so there are enough for as many calls as the manager lets wait. */
    private static final int MIN_HANDLERS = BackPressure.MAX_CALLS;

    private static final int MIN_ADMIN_HANDLERS = 16;

    private final CallerIdentities identities;
    private final ServicePolicy policy;
    private final Endpoint endpoint;
    private final InetSocketAddress address;
    private final Configuration conf;
    private final Binder binder;
    private @Nullable Opened opened;

    /** Binds a new server for the port's protocol. */
    interface Binder {
        Server bind(InetSocketAddress address, Configuration conf, int handlers);
    }

    private record Opened(Server server, CallQueue.Settings settings) {}

    /** Throws if the address is taken or is not this machine's, which a standby would otherwise learn only as it takes over. */
    RpcPort(
            RpcBackend server,
            CallerIdentities identities,
            ServicePolicy policy,
            Endpoint endpoint,
            Configuration conf,
            Binder binder)
            throws IOException {
        InetSocketAddress named = server.addresses().bindAddress(endpoint);
        this.identities = identities;
        this.policy = policy;
        this.endpoint = endpoint;
        this.address = new InetSocketAddress(named.getHostString(), named.getPort());
        this.conf = conf;
        this.binder = binder;
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(endpoint.key() + " names the unknown host " + address.getHostString());
        }
        server.guard().checkMayListen(endpoint.key(), address);
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(address);
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen on " + this + " (" + e.getMessage()
                            + "); stop the ResourceManager that listens there, or check the setting",
                    e);
        }
    }

    void open() {
        if (opened == null) {
            int handlers = handlers();
            CallQueue.Settings settings =
                    new CallQueue.Settings(conf, address.getPort(), identities, callers(), handlers);
            Server server = binder.bind(address, settings, handlers);
            policy.guard(server);
            server.start();
            opened = new Opened(server, settings);
        }
    }

    void close() {
        if (opened != null) {
            opened.server().stop();
            policy.forget(opened.server());
            opened.settings().releaseBodies();
            opened = null;
        }
    }

    private int handlers() {
        String setting = endpoint.key().replaceFirst("address$", "client.thread-count");
        return Math.max(endpoint == Endpoint.ADMIN ? MIN_ADMIN_HANDLERS : MIN_HANDLERS, conf.getInt(setting, 0));
    }

    private PortCallers callers() {
        return switch (endpoint) {
            case MASTERS -> PortCallers.MASTERS;
            case NODES -> PortCallers.NODES;
            default -> PortCallers.USERS;
        };
    }

    @Override
    public String toString() {
        return address.getHostString() + ":" + address.getPort() + ", the " + endpoint.key();
    }
}

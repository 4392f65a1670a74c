package dev.heddle.server.limits;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.AbstractProtocol;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps connections from taking the last file descriptors, without which commits fail. At the limit Tomcat silently
 * stops accepting, so this logs the cause when the next request passes.
 */
final class ConnectionLimitValve extends ValveBase {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimitValve.class);

    /** For the jars, the store, transfers and calls to agents. */
    private static final int SPARE_DESCRIPTORS = 512;

    private final AbstractProtocol<?> protocol;
    private final String remedy;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** Lowers the protocol's limit to what the process's descriptors allow. */
    ConnectionLimitValve(AbstractProtocol<?> protocol, long descriptors) {
        super(true);
        this.protocol = protocol;
        long allowed = Math.min(Integer.MAX_VALUE, descriptors - Math.min(SPARE_DESCRIPTORS, descriptors / 2));
        // A negative limit means none, in both.
        if (descriptors > 0 && (protocol.getMaxConnections() < 0 || allowed < protocol.getMaxConnections())) {
            protocol.setMaxConnections((int) allowed);
            remedy = "the limit of " + descriptors + " open files (ulimit -n, or LimitNOFILE)";
        } else {
            remedy = "server.tomcat.max-connections";
        }
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        int limit = protocol.getMaxConnections();
        if (limit > 0 && protocol.getConnectionCount() >= limit && !warned.getAndSet(true)) {
            LOG.warn("All {} connections are in use, so new callers must wait; raise {}", limit, remedy);
        }
        getNext().invoke(request, response);
    }
}

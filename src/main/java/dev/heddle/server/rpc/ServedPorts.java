package dev.heddle.server.rpc;

import dev.heddle.server.auth.HadoopTokenIssuer;
import java.io.Closeable;

/** The Hadoop RPC ports, as the rest of the server sees them. */
public interface ServedPorts extends Closeable {
    HadoopTokenIssuer tokenIssuer();
}

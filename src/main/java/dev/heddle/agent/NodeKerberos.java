package dev.heddle.agent;

import dev.heddle.client.NodeTickets;
import java.io.Closeable;

/** The agent's login from the NodeManager's keytab, which stays fresh until it is closed. */
public interface NodeKerberos extends NodeTickets, Closeable {
    /** By the site's {@code auth_to_local}. Throws a 403 if no rule covers the principal. */
    String userOf(String principal);
}

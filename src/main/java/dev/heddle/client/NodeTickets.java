package dev.heddle.client;

import dev.heddle.api.Internal;
import java.io.IOException;

/** A node's Kerberos login, with which it and a server prove themselves to each other. */
@Internal
public interface NodeTickets {
    /** Both tokens are GSS-API's, in base64. */
    interface Handshake {
        String ticket();

        /** Throws unless the answer comes from the principal that the ticket was for. */
        void verify(String proof) throws IOException;
    }

    Handshake begin(String serverHost) throws IOException;
}

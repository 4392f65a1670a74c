package dev.heddle.manager.renewal;

import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** The services that issue delegation tokens. A call that throws anything but one of these exceptions is made again. */
public interface TokenIssuers {
    /** The service has answered, and will give the same answer to the next call. */
    final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        public Refused(String message) {
            super(message);
        }
    }

    /** The server cannot make the call, which says nothing against the token. */
    final class Unsupported extends IOException {
        private static final long serialVersionUID = 1;

        public Unsupported(String message) {
            super(message);
        }
    }

    /** The tokens of a kind that can be renewed, in a token file. It runs on the dispatcher, and neither blocks nor throws. */
    List<RenewableToken> read(String tokenFile);

    /** Returns when the token now expires. */
    Instant renew(RenewableToken token) throws IOException, InterruptedException;

    void cancel(RenewableToken token) throws IOException, InterruptedException;

    /** Returns a token file with new tokens of the user for {@link #fileSystem}. */
    String obtain(String user) throws IOException, InterruptedException;

    /** The name of the site's default file system. */
    String fileSystem();
}

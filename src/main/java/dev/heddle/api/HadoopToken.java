package dev.heddle.api;

import java.time.Instant;

/**
 * A delegation token for the server's Hadoop RPC port for clients.
 *
 * @param file in Base64, the content of a file for {@code HADOOP_TOKEN_FILE_LOCATION}
 */
public record HadoopToken(String user, Instant expiresAt, String file) {
    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "a delegation token of " + user;
    }
}

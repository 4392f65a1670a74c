package dev.heddle.manager.renewal;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A delegation token of another service. {@code id} and {@code encoded} are secrets.
 *
 * @param id equal for all copies of the token, whichever address they give for the service
 * @param hasRenewer false if its owner has named nobody who may renew it
 * @param maxDate the time past which no renewal extends it, if the token tells
 */
public record RenewableToken(
        String id,
        String encoded,
        String kind,
        String service,
        boolean hasRenewer,
        @Nullable Instant maxDate) {
    public static final String HDFS = "HDFS_DELEGATION_TOKEN";

    boolean isOfHdfs() {
        return kind.equals(HDFS);
    }

    @Override
    public String toString() {
        return kind + " for " + service;
    }
}

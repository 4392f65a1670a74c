package dev.heddle.manager.access;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of one of Hadoop's delegation tokens. Its password is derived, and not stored.
 *
 * @param renewer empty if nobody may renew it
 * @param proven false if it was given to a name that was only believed
 * @param bearer null if the site's files decide the user's groups and role
 */
public record DelegationToken(
        int number,
        Instant issuedAt,
        Instant expiresAt,
        Instant renewableUntil,
        String user,
        @Nullable String realUser,
        String renewer,
        boolean proven,
        @Nullable Bearer bearer) {

    /**
     * What the user's credential for HTTP said.
     *
     * @param tokenId set if that was one of the cluster's own tokens, which the delegation does not outlive
     */
    public record Bearer(
            List<String> groups, boolean admin, @Nullable String tokenId) {
        public Bearer {
            groups = List.copyOf(groups);
        }
    }

    public DelegationToken {
        Objects.requireNonNull(issuedAt, "issuedAt is missing");
        Objects.requireNonNull(expiresAt, "expiresAt is missing");
        Objects.requireNonNull(renewableUntil, "renewableUntil is missing");
        Objects.requireNonNull(user, "user is missing");
        Objects.requireNonNull(renewer, "renewer is missing");
    }

    public static String idOf(long issuedAtMs, int number) {
        return issuedAtMs + "-" + number;
    }

    public String id() {
        return idOf(issuedAt.toEpochMilli(), number);
    }

    /** The caller who holds this token, with the gateway that got it for them. */
    public Caller viaItsGateway(Caller holder) {
        return realUser == null ? holder : holder.via(realUser);
    }

    DelegationToken expiringAt(Instant time) {
        return new DelegationToken(number, issuedAt, time, renewableUntil, user, realUser, renewer, proven, bearer);
    }
}

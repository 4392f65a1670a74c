package dev.heddle.api;

import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's totals.
 *
 * @param id the number in every application id
 * @param epoch rises at each start of the server, and at each takeover
 * @param resources of the nodes that are in service
 * @param used on all nodes
 * @param usedOutOfService the part of {@code used} that is on nodes which {@code resources} leaves out
 * @param nodes how many are in each state
 * @param leader the URL of the server that leads; null if the store is embedded, and so has one server
 */
public record Cluster(
        long id,
        int epoch,
        Instant startedAt,
        Resources resources,
        Resources used,
        Resources usedOutOfService,
        Resources pending,
        Map<String, Integer> nodes,
        int acceptedApps,
        int runningApps,
        int containers,
        @Nullable String leader) {
    public Cluster {
        // A server of 0.1.0 does not say.
        usedOutOfService = Objects.requireNonNullElse(usedOutOfService, Resources.NONE);
    }

    @Internal
    public Cluster ledBy(@Nullable String url) {
        return new Cluster(
                id,
                epoch,
                startedAt,
                resources,
                used,
                usedOutOfService,
                pending,
                nodes,
                acceptedApps,
                runningApps,
                containers,
                url);
    }
}

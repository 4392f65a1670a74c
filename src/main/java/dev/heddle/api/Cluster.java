package dev.heddle.api;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's totals.
 *
 * @param id the number in every application id
 * @param epoch rises at each start of the server, and at each takeover
 * @param resources of the nodes that are in service
 * @param nodes how many are in each state
 * @param leader the URL of the server that leads; null if the store is embedded, and so has one server
 */
public record Cluster(
        long id,
        int epoch,
        Instant startedAt,
        Resources resources,
        Resources used,
        Resources pending,
        Map<String, Integer> nodes,
        int acceptedApps,
        int runningApps,
        int containers,
        @Nullable String leader) {
    @Internal
    public Cluster ledBy(@Nullable String url) {
        return new Cluster(
                id, epoch, startedAt, resources, used, pending, nodes, acceptedApps, runningApps, containers, url);
    }
}

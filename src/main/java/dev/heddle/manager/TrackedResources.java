package dev.heddle.manager;

import dev.heddle.api.Cluster;
import dev.heddle.api.Resources;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Chooses the custom resources that get metrics and charts. Anyone can invent such a name, so their number is limited. */
public final class TrackedResources {
    private static final int MAX = 16;

    private TrackedResources() {}

    public static List<String> of(Cluster cluster) {
        return Stream.of(cluster.resources(), cluster.used())
                .flatMap(amounts -> amounts.countable().keySet().stream())
                .distinct()
                .sorted(Comparator.comparing((String name) -> !name.equals(Resources.GPU))
                        .thenComparing(Comparator.naturalOrder()))
                .limit(MAX)
                .toList();
    }
}

package dev.heddle.agent;

import dev.heddle.agent.aggregation.AggregationOptions;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent needs to take a NodeManager's place, besides the options that every agent has.
 *
 * @param conf the site's folder
 * @param rpcPort 0 for a free one, which is remembered so that the node keeps its id
 * @param adminEnv variables that are added to those of each launch of the yarn dialect
 * @param logDir the disk for containers' logs; null for the data directory
 * @param aggregation null unless the site aggregates logs
 * @param keytabs null unless the site has Kerberos
 */
public record YarnNodeOptions(
        Path conf,
        String rpcBind,
        int rpcPort,
        Map<String, String> adminEnv,
        @Nullable Path logDir,
        @Nullable AggregationOptions aggregation,
        @Nullable Keytabs keytabs) {

    /** @param web for SPNEGO; null if the site's web ports have no Kerberos */
    public record Keytabs(Path node, @Nullable Path web) {}
}

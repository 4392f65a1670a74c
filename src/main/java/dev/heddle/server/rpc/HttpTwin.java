package dev.heddle.server.rpc;

import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.auth.RouteRules;
import org.jspecify.annotations.Nullable;

/**
 * The route whose rules a call over RPC follows.
 *
 * @param action how the audit log names the change; null if a refusal is not logged
 */
public record HttpTwin(
        String route, AccessRule access, @Nullable String action) {
    /** {@code route} is a method and a pattern from {@link RouteRules}. */
    public static HttpTwin of(String route) {
        RouteRules.Rule rule = RouteRules.ofRoute(route);
        return new HttpTwin(route, rule.access(), rule.action());
    }
}

package dev.heddle.server.auth;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings under {@code heddle.auth.}, which docs/security.md explains. */
public record AuthSettings(
        @DefaultValue("false") boolean enabled,
        @DefaultValue("false") boolean openMetrics,
        @Nullable String adminTokenFile,
        @Nullable String nodeTokenFile,
        @Nullable String viewerTokenFile,
        @Nullable Oidc oidc,
        @DefaultValue List<String> allowedAccounts) {
    /** What {@code --auth} stands for. */
    public static final String ENABLE = "--heddle.auth.enabled=true";

    /**
     * @param jwksUri if left out, the issuer's discovery document names it
     * @param clientId the console's name at the provider; without it, the console sends nobody there
     */
    public record Oidc(
            @DefaultValue("") String issuer,
            @Nullable String jwksUri,
            @DefaultValue("") String audience,
            @DefaultValue("sub") String userClaim,
            @DefaultValue("groups") String groupsClaim,
            @DefaultValue List<String> adminGroups,
            @DefaultValue List<String> viewerGroups,
            @Nullable String clientId,
            @Nullable String clientSecret,
            @DefaultValue("openid profile email") String scopes) {
        private static final Pattern TRUSTED =
                Pattern.compile("(https://[\\w.:\\[\\]-]+|http://(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?)(/\\S*)?");

        public Oidc {
            checkUrl("heddle.auth.oidc.issuer", issuer);
            if (jwksUri != null) {
                checkUrl("heddle.auth.oidc.jwks-uri", jwksUri);
            }
            if (audience.isBlank()) {
                throw new IllegalArgumentException("heddle.auth.oidc.audience is missing; without it, a token that the"
                        + " provider made for any other service would be accepted here");
            }
        }

        String discoveryUrl() {
            return issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration";
        }

        /** Requires https or loopback: anyone who could replace the keys in transit could impersonate any user. */
        static String checkUrl(String what, String url) {
            if (!TRUSTED.matcher(url).matches()) {
                throw new IllegalArgumentException(
                        what + " is \"" + url + "\"; it must be an https URL, or an http one on loopback");
            }
            return url;
        }
    }

    public AuthSettings {
        if (!enabled && (oidc != null || adminTokenFile != null || nodeTokenFile != null || viewerTokenFile != null)) {
            throw new IllegalArgumentException("heddle.auth has settings, but authentication is off; add --auth");
        }
        if (enabled && !allowedAccounts.isEmpty()) {
            throw new IllegalArgumentException(
                    "--allow-account has no effect with --auth, where every caller needs a token; leave it out");
        }
    }

    boolean isOpen(AccessRule access) {
        return access == AccessRule.OPEN || (access == AccessRule.METRICS && openMetrics);
    }
}

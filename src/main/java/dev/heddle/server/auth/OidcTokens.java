package dev.heddle.server.auth;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jose.util.ResourceRetriever;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.heddle.api.Identity;
import dev.heddle.api.Identity.Role;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.text.ParseException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;

/**
 * Verifies JWTs from one OpenID Connect provider. Keys are fetched on first use, so the server can start while the
 * provider is down.
 */
final class OidcTokens {
    private static final Logger LOG = LoggerFactory.getLogger(OidcTokens.class);
    private static final int FETCH_TIMEOUT_MS = 3_000;
    private static final int MAX_DOCUMENT_BYTES = 512 * 1024;
    private static final long KEYS_FRESH_MS = 5 * 60_000;
    private static final long KEYS_USABLE_MS = 6 * 3_600_000;
    private static final long BETWEEN_FETCHES_MS = 10_000;
    private static final Set<String> BUILT_IN = Set.of("admin", "viewer");
    private static final String PREFIX = "oidc:";

    private final AuthSettings.Oidc settings;
    private final ResourceRetriever http =
            new DefaultResourceRetriever(FETCH_TIMEOUT_MS, FETCH_TIMEOUT_MS, MAX_DOCUMENT_BYTES);
    private final BoundedWaits provider = new BoundedWaits("the identity provider");
    private final NimbusJwtDecoder decoder;
    private volatile boolean reachable;

    OidcTokens(AuthSettings.Oidc settings) {
        this.settings = settings;
        DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(JWSAlgorithm.Family.SIGNATURE, keys()));
        // Providers differ in the typ header that they set, so only the audience is checked.
        processor.setJWSTypeVerifier((type, context) -> {});
        processor.setJWTClaimsSetVerifier((claims, context) -> {});
        decoder = new NimbusJwtDecoder(processor);
        decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(
                new JwtClaimValidator<Instant>("exp", Objects::nonNull),
                new JwtTimestampValidator(),
                new JwtIssuerValidator(settings.issuer()),
                new JwtAudienceValidator(settings.audience())));
    }

    Caller bearerOf(String token) {
        Map<String, Object> claims = provider.run(() -> decode(token)).getClaims();
        String user = claim(claims, settings.userClaim()) instanceof String subject ? userOf(subject) : "";
        if (!Identity.isName(user)) {
            throw ProblemException.unauthenticated("the JWT's claim \"" + settings.userClaim() + "\" is missing or is"
                    + " not one line of up to 256 characters; have heddle.auth.oidc.user-claim name a claim that is");
        }
        if (settings.userClaim().equals("email") && "false".equals(String.valueOf(claims.get("email_verified")))) {
            throw ProblemException.unauthenticated("the JWT's email is not verified; verify it with the provider");
        }
        Object stated = claim(claims, settings.groupsClaim());
        if (stated == null && leavesOutGroups(claims)) {
            throw ProblemException.unauthenticated(
                    "the JWT leaves out its user's groups, as Entra ID does for a user in"
                            + " over 200; have the provider send only the groups that are assigned to this application, or use"
                            + " app roles and set heddle.auth.oidc.groups-claim=roles");
        }
        List<String> groups = (stated instanceof Collection<?> many ? many.stream() : Stream.ofNullable(stated))
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .distinct()
                .toList();
        return new Caller(user, groups, role(groups));
    }

    /** Prefixes a subject that could be mistaken for a built-in identity, or that has the prefix already. */
    private static String userOf(String subject) {
        boolean taken = BUILT_IN.contains(subject) || Identity.isReserved(subject) || subject.startsWith(PREFIX);
        return taken ? PREFIX + subject : subject;
    }

    /** Whether the user has groups that the token does not list (Entra ID's "group overage"). */
    private boolean leavesOutGroups(Map<String, Object> claims) {
        String groups = settings.groupsClaim();
        return (claims.get("_claim_names") instanceof Map<?, ?> elsewhere && elsewhere.containsKey(groups))
                || (groups.equals("groups") && "true".equals(String.valueOf(claims.get("hasgroups"))));
    }

    private Role role(List<String> groups) {
        if (!Collections.disjoint(groups, settings.adminGroups())) {
            return Role.ADMIN;
        }
        return Collections.disjoint(groups, settings.viewerGroups()) ? Role.USER : Role.VIEWER;
    }

    private Jwt decode(String token) {
        try {
            return decoder.decode(token);
        } catch (BadJwtException | IllegalArgumentException e) {
            throw refused(String.valueOf(e.getMessage())
                    .replace("An error occurred while attempting to decode the Jwt: ", ""));
        } catch (JwtException e) {
            if (!(e.getCause() instanceof KeySourceException)) {
                throw refused("its signature cannot be checked");
            }
            if (e.getCause() instanceof RateLimitReachedException && reachable) {
                throw refused("its key is not among the provider's");
            }
            throw ProblemException.unavailable("the keys of " + settings.issuer()
                    + " cannot be fetched; try again, or use a token from `heddle token create`");
        }
    }

    private ProblemException refused(String why) {
        return ProblemException.unauthenticated("the JWT is refused (" + why + "); get a new one from "
                + settings.issuer() + " for the audience " + settings.audience());
    }

    /** The claim with exactly this name, or else a nested one, as in {@code realm_access.roles}. */
    private static @Nullable Object claim(Map<?, ?> claims, String name) {
        int dot = name.indexOf('.');
        if (claims.containsKey(name) || dot < 0) {
            return claims.get(name);
        }
        return claims.get(name.substring(0, dot)) instanceof Map<?, ?> inner
                ? claim(inner, name.substring(dot + 1))
                : null;
    }

    private JWKSource<SecurityContext> keys() {
        return JWKSourceBuilder.<SecurityContext>create(
                        url(Objects.requireNonNullElse(settings.jwksUri(), settings.discoveryUrl())), this::fetchKeys)
                .cache(KEYS_FRESH_MS, 2L * FETCH_TIMEOUT_MS)
                .refreshAheadCache(false)
                .rateLimited(BETWEEN_FETCHES_MS)
                .outageTolerant(KEYS_USABLE_MS)
                .build();
    }

    private Resource fetchKeys(URL first) throws IOException {
        try {
            Resource document = http.retrieveResource(first);
            Resource keys = settings.jwksUri() != null ? document : http.retrieveResource(jwksUriIn(document));
            reachable = true;
            return keys;
        } catch (IOException | ParseException | IllegalArgumentException e) {
            reachable = false;
            LOG.warn("Cannot fetch the identity provider's keys by way of {}: {}", first, e.toString());
            throw new IOException(e);
        }
    }

    private static URL jwksUriIn(Resource discovery) throws ParseException {
        String named = JSONObjectUtils.getString(JSONObjectUtils.parse(discovery.getContent()), "jwks_uri");
        return url(AuthSettings.Oidc.checkUrl("the provider's jwks_uri", String.valueOf(named)));
    }

    private static URL url(String text) {
        try {
            return URI.create(text).toURL();
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException(text + " is not a URL", e);
        }
    }
}

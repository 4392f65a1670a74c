package dev.heddle.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.SignedJWT;
import dev.heddle.api.ProblemException;
import dev.heddle.api.SignInCredentials;
import dev.heddle.api.SignInPage;
import dev.heddle.api.SignInProof;
import dev.heddle.api.SignInProvider;
import dev.heddle.api.SignInRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.crypto.keygen.Base64StringKeyGenerator;
import org.springframework.security.crypto.keygen.StringKeyGenerator;
import org.springframework.stereotype.Component;

/**
 * The server's part of signing in at the provider. It keeps nothing between the steps, so any server can take each. The
 * browser never calls the provider's API, which therefore needs no CORS, and never sees the client's secret.
 */
@Component
public final class OidcSignIn {
    private static final int TIMEOUT_MS = 5_000;
    private static final int MAX_ANSWER_BYTES = 512 * 1024;

    private final AuthSettings.@Nullable Oidc settings;
    private final BoundedWaits waits = new BoundedWaits("the identity provider", 8);
    private final StringKeyGenerator secrets =
            new Base64StringKeyGenerator(Base64.getUrlEncoder().withoutPadding());
    private volatile @Nullable Map<String, Object> discovered;

    OidcSignIn(AuthSettings auth) {
        settings = auth.oidc() == null || auth.oidc().clientId() == null ? null : auth.oidc();
    }

    public SignInProvider provider() {
        return new SignInProvider(settings == null ? null : settings.issuer());
    }

    public SignInPage begin(SignInRequest request) {
        String state = secrets.generateKey();
        String verifier = secrets.generateKey();
        String page = endpoint("authorization_endpoint");
        String query = form(Map.of(
                "response_type", "code",
                "client_id", clientId(),
                "redirect_uri", request.redirectUri(),
                "scope", settings().scopes(),
                "state", state,
                "code_challenge", Base64URL.encode(DigestUtils.sha256(verifier)).toString(),
                "code_challenge_method", "S256"));
        return new SignInPage(page + (page.contains("?") ? "&" : "?") + query, state, verifier);
    }

    /** The JWT is checked when it is used, like any other. */
    public SignInCredentials redeem(SignInProof proof) {
        Map<String, String> grant = new HashMap<>(Map.of("client_id", clientId()));
        if (proof.refreshToken() != null) {
            grant.putAll(Map.of("grant_type", "refresh_token", "refresh_token", proof.refreshToken()));
        } else {
            grant.putAll(Map.of(
                    "grant_type", "authorization_code",
                    "code", Objects.requireNonNull(proof.code()),
                    "code_verifier", Objects.requireNonNull(proof.verifier()),
                    "redirect_uri", Objects.requireNonNull(proof.redirectUri())));
        }
        Map<String, Object> answer = call(endpoint("token_endpoint"), form(grant));
        if (answer.get("error") != null) {
            throw ProblemException.invalid(settings().issuer() + " refused the sign-in: "
                    + answer.getOrDefault("error_description", answer.get("error")));
        }
        // An ID token is always made for the client, so only an access token can name another audience.
        String kind = settings().audience().equals(clientId()) ? "id_token" : "access_token";
        String token = String.valueOf(answer.get(kind));
        return new SignInCredentials(
                token,
                validity(token, kind).toMillis(),
                answer.get("refresh_token") instanceof String next ? next : proof.refreshToken());
    }

    private Duration validity(String token, String kind) {
        try {
            Date expiry = SignedJWT.parse(token).getJWTClaimsSet().getExpirationTime();
            return expiry == null ? Duration.ZERO : Duration.between(Instant.now(), expiry.toInstant());
        } catch (ParseException e) {
            throw ProblemException.invalid(settings().issuer() + " sent no signed JWT as its " + kind
                    + "; an administrator must check heddle.auth.oidc.audience and scopes");
        }
    }

    private String endpoint(String name) {
        Map<String, Object> document = discovered;
        if (document == null || document.get(name) == null) {
            document = call(settings().discoveryUrl(), null);
            discovered = document;
        }
        try {
            return AuthSettings.Oidc.checkUrl("the provider's " + name, String.valueOf(document.get(name)));
        } catch (IllegalArgumentException e) {
            throw ProblemException.unavailable(String.valueOf(e.getMessage()));
        }
    }

    /** A GET without a form. OAuth's refusals are JSON too. */
    private Map<String, Object> call(String url, @Nullable String form) {
        return waits.run(() -> {
            try {
                HttpURLConnection http =
                        (HttpURLConnection) URI.create(url).toURL().openConnection();
                http.setConnectTimeout(TIMEOUT_MS);
                http.setReadTimeout(TIMEOUT_MS);
                http.setInstanceFollowRedirects(form == null);
                http.setRequestProperty("Accept", "application/json");
                if (form != null) {
                    post(http, form);
                }
                try (InputStream in = http.getResponseCode() < 400 ? http.getInputStream() : http.getErrorStream()) {
                    return JSONObjectUtils.parse(in == null ? "" : new String(in.readNBytes(MAX_ANSWER_BYTES), UTF_8));
                }
            } catch (IOException | ParseException e) {
                throw ProblemException.unavailable(url + " gave no usable answer (" + e.getMessage()
                        + "); try again, or use a token from `heddle token create`");
            }
        });
    }

    private void post(HttpURLConnection http, String form) throws IOException {
        String secret = settings().clientSecret();
        if (secret != null) {
            http.setRequestProperty(
                    "Authorization", "Basic " + HttpHeaders.encodeBasicAuth(encode(clientId()), encode(secret), UTF_8));
        }
        http.setDoOutput(true);
        http.getOutputStream().write(form.getBytes(UTF_8));
    }

    private AuthSettings.Oidc settings() {
        if (settings == null) {
            throw ProblemException.notFound("signing in at a provider is off; heddle.auth.oidc.client-id turns it on");
        }
        return settings;
    }

    private String clientId() {
        return Objects.requireNonNull(settings().clientId());
    }

    private static String form(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + encode(field.getValue()))
                .collect(Collectors.joining("&"));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}

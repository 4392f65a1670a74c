package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.object;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.HadoopTokenIssuer;
import dev.heddle.server.auth.Spnego;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** YARN's routes for the ResourceManager's delegation tokens. As in YARN, they are only for callers with Kerberos. */
@Controller
@RequestMapping(YarnFilter.ROOT + "/delegation-token")
record YarnTokenRoutes(YarnBackend backend, Optional<HadoopTokenIssuer> tokens) {
    private static final String ROOT = "delegation-token";
    private static final String HEADER = "Hadoop-YARN-RM-Delegation-Token";

    @PostMapping
    YarnReply create(Caller caller, HttpServletRequest request) throws IOException {
        HadoopTokenIssuer issuer = issuer(request);
        String renewer = YarnRequestBody.of(request).get("renewer").text("");
        HadoopTokenIssuer.Encoded token = backend.await(() -> issuer.issueEncoded(caller, renewer));
        return YarnReply.bare(
                ROOT,
                object().put("token", token.text())
                        .put("renewer", renewer)
                        .put("owner", token.stored().user())
                        .put("kind", "RM_DELEGATION_TOKEN")
                        .put("expiration-time", token.stored().expiresAt().toEpochMilli())
                        .put("max-validity", token.stored().renewableUntil().toEpochMilli()));
    }

    @PostMapping("/expiration")
    YarnReply renew(Caller caller, HttpServletRequest request) {
        HadoopTokenIssuer issuer = issuer(request);
        Instant expiry = named(() -> issuer.renewEncoded(caller, token(request)));
        return YarnReply.bare(ROOT, object().put("expiration-time", expiry.toEpochMilli()));
    }

    @DeleteMapping
    void cancel(Caller caller, HttpServletRequest request, HttpServletResponse response) {
        HadoopTokenIssuer issuer = issuer(request);
        named(() -> issuer.cancelEncoded(caller, token(request)));
        response.setStatus(HttpServletResponse.SC_OK);
    }

    /** A bad token here is a bad argument. A 401 would make the caller negotiate again. */
    private <T> T named(Supplier<CompletableFuture<T>> call) {
        try {
            return backend.await(call);
        } catch (ProblemException e) {
            throw e.status() == HttpServletResponse.SC_UNAUTHORIZED
                    ? ProblemException.invalid(e.problem().detail())
                    : e;
        }
    }

    private HadoopTokenIssuer issuer(HttpServletRequest request) {
        if (Spnego.principalOf(request) == null) {
            throw ProblemException.forbidden(
                    "only a caller with Kerberos can get, renew or cancel a delegation token here; see `heddle token hadoop`");
        }
        return tokens.orElseThrow();
    }

    private static String token(HttpServletRequest request) {
        return Optional.ofNullable(request.getHeader(HEADER))
                .orElseThrow(
                        () -> ProblemException.invalid("the header " + HEADER + " is missing; send the token in it"));
    }
}

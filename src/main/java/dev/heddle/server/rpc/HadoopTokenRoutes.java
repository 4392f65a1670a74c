package dev.heddle.server.rpc;

import dev.heddle.api.HadoopToken;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.DelegationToken;
import dev.heddle.manager.access.TokenIndex;
import dev.heddle.server.auth.CallerResolver;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The route by which a user without Kerberos gets a credential for Hadoop RPC. */
@Tag(name = "Tokens")
@RestController
record HadoopTokenRoutes(Optional<ServedPorts> ports) {
    @Operation(
            summary = "Get a delegation token for Hadoop RPC",
            description = "It is the caller's own, cannot be renewed, and ends with the token that asked for it.")
    @PostMapping(path = "/api/v1/tokens/hadoop", produces = MediaType.APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    CompletableFuture<HadoopToken> createHadoopToken(Caller caller, HttpServletRequest request) {
        String secret = CallerResolver.bearerToken(request);
        return ports.orElseThrow(() ->
                        ProblemException.conflict("this server has no Hadoop RPC ports; start it with --yarn-conf"))
                .tokenIssuer()
                .issue(
                        caller,
                        new DelegationToken.Bearer(
                                caller.groups(), caller.admin(), secret == null ? null : TokenIndex.idOf(secret)));
    }
}

package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.Experimental;
import dev.heddle.api.SignInCredentials;
import dev.heddle.api.SignInPage;
import dev.heddle.api.SignInProof;
import dev.heddle.api.SignInProvider;
import dev.heddle.api.SignInRequest;
import dev.heddle.server.auth.OidcSignIn;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The routes by which the console signs in at the OpenID Connect provider. */
@Experimental
@Tag(name = "Cluster", description = "Totals, nodes and queues")
@RestController
@RequestMapping(path = "/api/v1/sign-in", produces = APPLICATION_JSON_VALUE)
record SignInRoutes(OidcSignIn signIn) {

    @Operation(summary = "Show at which provider the console can sign in")
    @GetMapping
    SignInProvider showSignInProvider() {
        return signIn.provider();
    }

    @Operation(summary = "Get the address of the provider's page for signing in")
    @PostMapping("/begin")
    SignInPage beginSignIn(@RequestBody SignInRequest request) {
        return signIn.begin(request);
    }

    @Operation(summary = "Exchange the provider's code, or a refresh token, for a JWT")
    @PostMapping("/redeem")
    SignInCredentials redeemSignIn(@RequestBody SignInProof proof) {
        return signIn.redeem(proof);
    }
}

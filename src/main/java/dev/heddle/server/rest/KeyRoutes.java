package dev.heddle.server.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.heddle.api.KeyStatus;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.ManagerEngine;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.concurrent.CompletableFuture;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The routes that show and roll the signing keys. */
@Tag(name = "Keys", description = "The keys that sign tokens for nodes")
@RestController
@RequestMapping(path = "/api/v1", produces = APPLICATION_JSON_VALUE)
record KeyRoutes(ManagerEngine engine) {
    @Operation(summary = "Show the newest key's id and age, and how many nodes lack it")
    @GetMapping("/keys")
    CompletableFuture<KeyStatus> showKeys() {
        return engine.read(Lane.USER, manager -> manager.keys().status());
    }

    @Operation(summary = "Make a new key now; tokens under older keys stay good until they expire")
    @PostMapping("/keys/roll")
    CompletableFuture<KeyStatus> rollKeys(Caller caller) {
        return engine.call(Lane.USER, manager -> manager.keys().roll(caller));
    }
}

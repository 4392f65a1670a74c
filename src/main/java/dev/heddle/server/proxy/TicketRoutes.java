package dev.heddle.server.proxy;

import dev.heddle.api.AppId;
import dev.heddle.api.Experimental;
import dev.heddle.api.UiLink;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.Reauthentication;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The route by which the console takes a browser to a master's pages. */
@Experimental
@Tag(name = "Web proxy", description = "The pages of applications' masters")
@RestController
record TicketRoutes(ProxyPorts port, ProxySessions sessions, Destinations destinations) {
    @Operation(summary = "Get a link that takes a browser to the master's pages, once and within a minute")
    @PostMapping(path = "/api/v1/apps/{appId}/ui-link", produces = MediaType.APPLICATION_JSON_VALUE)
    UiLink createUiLink(
            @PathVariable AppId appId,
            @RequestParam(required = false) @Nullable String page,
            Caller caller,
            HttpServletRequest request) {
        String[] parts = Objects.requireNonNullElse(page, "").split("\\?", 2);
        ProxyPath path = ProxyPath.parse(ProxyPath.ROOT + appId + "/" + parts[0], parts.length > 1 ? parts[1] : null);
        Destinations.Destination destination = destinations.of(path);
        if (destination instanceof Destinations.Elsewhere elsewhere) {
            return new UiLink(elsewhere.url());
        }
        if (destination instanceof Destinations.ConsolePage own) {
            return new UiLink(own.path());
        }
        String owner = destinations.ownerOf(appId);
        String origin = port.origin(owner, request);
        String ticket =
                sessions.newTicket(new ProxySessions.Visit(path, owner, caller.user(), Reauthentication.of(request)));
        return new UiLink(origin + ProxyOrigin.ENTER + ticket);
    }
}

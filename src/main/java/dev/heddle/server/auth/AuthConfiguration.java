package dev.heddle.server.auth;

import dev.heddle.api.ProblemException;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.server.engine.ManagerEngine;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The authentication and authorization filters. A filter ordered between them knows the caller, and also sees the
 * requests that authorization refuses.
 */
@Configuration(proxyBeanMethods = false)
public class AuthConfiguration {
    /** The order of the filter that finds the caller; see {@link CallerResolver#of}. */
    public static final int AUTHENTICATION = 0;

    /** The order of the filter that applies the {@link RouteRules}. It may read the store. */
    public static final int AUTHORIZATION = 1000;

    @Bean
    @FilterRegistration(order = AUTHENTICATION)
    Filter authenticationFilter(
            AuthSettings settings,
            Optional<TrustedAccounts> accounts,
            ManagerEngine engine,
            ConfiguredTokens configured,
            NodeLogins nodes,
            SiteUsers users,
            Optional<Spnego> spnego,
            UnauthenticatedListener listener,
            FilterErrorWriter refusals) {
        OidcTokens oidc = settings.oidc() == null ? null : new OidcTokens(settings.oidc());
        Authenticator authenticator = new Authenticator(engine, configured, nodes, oidc);
        Filter filter;
        if (settings.enabled()) {
            filter = SecurityFilters.authentication(
                    settings, new Logins(authenticator, users, spnego.orElse(null)), new MasterOwners(engine));
        } else if (accounts.isPresent()) {
            filter = new LocalCallers(accounts.get(), authenticator, users);
        } else {
            filter = new NamedCallers(users, authenticator, users.anonymous());
        }
        return refusing(notifying(listener, filter), refusals);
    }

    @Bean
    @FilterRegistration(order = AUTHORIZATION)
    Filter authorizationFilter(AuthSettings settings, Authorizer authorizer, FilterErrorWriter refusals) {
        return refusing(SecurityFilters.authorization(settings, authorizer), refusals);
    }

    private static Filter notifying(UnauthenticatedListener listener, Filter authentication) {
        return (request, response, chain) -> {
            try {
                authentication.doFilter(request, response, chain);
            } catch (ProblemException refused) {
                if (refused.status() < HttpServletResponse.SC_INTERNAL_SERVER_ERROR) {
                    listener.refused((HttpServletRequest) request, (HttpServletResponse) response);
                }
                throw refused;
            }
        };
    }

    /** Lets the filter refuse a request as routes do, by throwing a {@link ProblemException}. */
    private static Filter refusing(Filter filter, FilterErrorWriter refusals) {
        return (request, response, chain) -> {
            try {
                filter.doFilter(request, response, chain);
            } catch (ProblemException refused) {
                if (response.isCommitted()) {
                    throw refused;
                }
                refusals.write((HttpServletResponse) response, refused.problem());
            }
        };
    }
}

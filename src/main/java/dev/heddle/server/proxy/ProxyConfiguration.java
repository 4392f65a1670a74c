package dev.heddle.server.proxy;

import dev.heddle.server.auth.AuthConfiguration;
import dev.heddle.server.auth.FilterErrorWriter;
import dev.heddle.server.engine.ManagerEngine;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** The proxy's filters, each in its place among the server's. */
@Configuration(proxyBeanMethods = false)
class ProxyConfiguration {
    @Bean
    MasterRelay masterRelay(@Value("${server.address}") String address) throws UnknownHostException {
        return new MasterRelay(MasterRelay.Bounds.DEFAULT, InetAddress.getByName(address));
    }

    @Bean
    ProxyPorts proxyPorts(ProxySettings settings) {
        return new ProxyPorts(settings, Instant::now);
    }

    @Bean
    ProxySessions proxySessions(ManagerEngine engine) {
        return new ProxySessions(engine::now);
    }

    @Bean
    ProxyRoutes proxyRoutes(Destinations destinations, MasterRelay relay, FilterErrorWriter refusals) {
        return new ProxyRoutes(destinations, relay, refusals);
    }

    @Bean
    FilterRegistrationBean<Filter> proxyOrigin(
            ProxyPorts port,
            ProxySessions sessions,
            Destinations destinations,
            MasterRelay relay,
            FilterErrorWriter refusals) {
        return register(
                "proxyOrigin",
                new ProxyOrigin(port, sessions, destinations, relay, refusals),
                Ordered.HIGHEST_PRECEDENCE,
                "/*");
    }

    @Bean
    FilterRegistrationBean<Filter> proxyRedirects(ProxyRoutes routes) {
        return register("proxyRedirects", routes::redirect, AuthConfiguration.AUTHENTICATION - 1, ProxyPath.ROOT + "*");
    }

    /** A filter and not a controller, so that a page which breaks off also breaks the caller's connection. */
    @Bean
    FilterRegistrationBean<Filter> proxyPages(ProxyRoutes routes) {
        Filter pages = (request, response, chain) ->
                routes.serve((HttpServletRequest) request, (HttpServletResponse) response);
        return register("proxyPages", pages, Ordered.LOWEST_PRECEDENCE, ProxyPath.ROOT + "*");
    }

    private static FilterRegistrationBean<Filter> register(String name, Filter filter, int order, String paths) {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(filter);
        registration.setName(name);
        registration.setOrder(order);
        registration.addUrlPatterns(paths);
        return registration;
    }
}

package dev.heddle.server.limits;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.server.auth.AuthConfiguration;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.FilterErrorWriter;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.auth.UnauthenticatedListener;
import dev.heddle.server.engine.AppIdResolver;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.files.FileSettings;
import dev.heddle.server.rest.HttpThreads;
import dev.heddle.server.rest.LogReaders;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Places the limits after authentication, which names the caller, and before authorization, which may read the store. */
@Configuration(proxyBeanMethods = false)
class LimitsConfiguration {
    private static final String HTTP_THREADS = "${server.tomcat.threads.max}";

    @Bean
    RequestLimiter limiter(
            LimitSettings settings,
            AuthSettings auth,
            @Value(HTTP_THREADS) int threads,
            LogReaders logs,
            FileSettings files) {
        RequestLimiter.Pools pools = new RequestLimiter.Pools(threads, logs.maxReaders(), files.maxTransfers());
        return new RequestLimiter(settings, settings.perCaller(auth.enabled()), pools, SteadyClock.steadyClock());
    }

    @Bean
    ParsingMemory.Shares parsingMemory() {
        return ParsingMemory.Shares.of(Runtime.getRuntime().maxMemory());
    }

    @Bean
    FilterRegistrationBean<Filter> limitsFilter(
            RequestLimiter limiter,
            ParsingMemory.Shares parsing,
            LimitSettings settings,
            AuthSettings auth,
            FilterErrorWriter refusals) {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(
                new LimitsFilter(limiter, parsing, auth.enabled(), settings.bodyTimeout(), refusals));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        registration.setOrder(AuthConfiguration.AUTHENTICATION + 1);
        return registration;
    }

    @Bean
    UnauthenticatedListener unauthenticatedListener(RequestLimiter limiter) {
        return (request, response) -> {
            LimitsFilter.closeAfter(response);
            if (!Spnego.wasChallenged(request)) {
                limiter.countAnonymous(request.getRemoteAddr());
            }
        };
    }

    @Bean
    RefusalLog refusalLog(ManagerEngine engine) {
        return new RefusalLog(
                (user, action, target, detail) -> {
                    // A refusal changes nothing, so its entry may be lost if the manager is unavailable.
                    var unused =
                            engine.call(Lane.USER, manager -> manager.audit().refused(user, action, target, detail));
                },
                SteadyClock.steadyClock(),
                CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES));
    }

    @Bean
    @Lazy
    CallLimits callLimits(RequestLimiter limiter, ParsingMemory.Shares parsing, RefusalLog log) {
        return new CallLimits(limiter, parsing, log);
    }

    @Bean
    FilterRegistrationBean<Filter> refusedChanges(RefusalLog log, AppIdResolver appIds) {
        FilterRegistrationBean<Filter> registration =
                new FilterRegistrationBean<>(new RefusedChanges(log, appIds::parse));
        registration.setOrder(AuthConfiguration.AUTHENTICATION - 1);
        return registration;
    }

    @Bean
    static HttpThreads httpThreads(@Value(HTTP_THREADS) int threads) {
        int lanes = Math.max(2, Runtime.getRuntime().availableProcessors());
        return new HttpThreads(lanes, threads, new TaskThreadFactory("heddle-http-", true, Thread.NORM_PRIORITY));
    }

    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> ownThreads(HttpThreads threads) {
        return factory -> factory.addProtocolHandlerCustomizers(protocol -> protocol.setExecutor(threads));
    }

    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> unreadBodies(@Value(HTTP_THREADS) int threads) {
        return factory -> factory.addEngineValves(new UnreadBodyValve(Math.max(1, threads / 32)));
    }

    /** Unordered, so it runs after Spring Boot has set the configured limit. */
    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> connectionLimit() {
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return factory -> factory.addConnectorCustomizers(connector -> factory.addEngineValves(
                new ConnectionLimitValve((AbstractProtocol<?>) connector.getProtocolHandler(), descriptors)));
    }
}

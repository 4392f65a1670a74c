package dev.heddle.server.limits;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.auth.UnauthenticatedListener;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.files.FileSettings;
import dev.heddle.server.logs.LogSettings;
import dev.heddle.server.rest.HttpThreads;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.TaskThreadFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The limits on callers, and on the threads and connections of Tomcat. */
@Configuration(proxyBeanMethods = false)
class LimitsConfiguration {
    private static final String HTTP_THREADS = "${server.tomcat.threads.max}";

    @Bean
    RequestLimiter limiter(
            LimitSettings settings,
            AuthSettings auth,
            @Value(HTTP_THREADS) int threads,
            LogSettings logs,
            FileSettings files) {
        RequestLimiter.Pools pools = new RequestLimiter.Pools(threads, logs.maxReaders(), files.maxTransfers());
        return new RequestLimiter(settings, settings.perCaller(auth.enabled()), pools, SteadyClock.steadyClock());
    }

    @Bean
    ParsingMemory.Shares parsingMemory() {
        return ParsingMemory.Shares.of(Runtime.getRuntime().maxMemory());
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
    static HttpThreads httpThreads(@Value(HTTP_THREADS) int threads) {
        int lanes = Math.max(2, Runtime.getRuntime().availableProcessors());
        return new HttpThreads(lanes, threads, new TaskThreadFactory("heddle-http-", true, Thread.NORM_PRIORITY));
    }

    /** Unordered, so it runs after Spring Boot has set the configured limit on connections. */
    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> tomcatLimits(
            HttpThreads executor, @Value(HTTP_THREADS) int threads) {
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return factory -> {
            factory.addProtocolHandlerCustomizers(protocol -> protocol.setExecutor(executor));
            factory.addEngineValves(new UnreadBodyValve(Math.max(1, threads / 32)));
            factory.addConnectorCustomizers(connector -> factory.addEngineValves(
                    new ConnectionLimitValve((AbstractProtocol<?>) connector.getProtocolHandler(), descriptors)));
        };
    }
}

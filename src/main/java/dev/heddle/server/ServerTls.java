package dev.heddle.server;

import dev.heddle.tls.OwnCertificate;
import dev.heddle.tls.TlsFiles;
import dev.heddle.tls.Trust;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Gives the web server its TLS certificate, and reloads it when it is renewed. Files are checked as on agents. */
final class ServerTls implements SslBundleRegistrar, AutoCloseable {
    /** The settings under {@code heddle.tls}. They are strings, as Spring would resolve a Path on the class path. */
    record Settings(
            @Nullable String cert,
            @Nullable String key,
            @Nullable String caFile) {
        TlsFiles files() {
            return new TlsFiles(path(cert), path(key), path(caFile));
        }

        private static @Nullable Path path(@Nullable String text) {
            return text == null || text.isEmpty() ? null : Path.of(text);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(ServerTls.class);
    private static final String BUNDLE = "heddle";
    private static final long LOOK_EVERY_SECONDS = 2;

    private final OwnCertificate certificate;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("heddle-tls-"));
    private KeyStore served;

    private ServerTls(OwnCertificate certificate) {
        this.certificate = certificate;
        this.served = certificate.keyStore();
    }

    /** Runs before any bean is created, so a bad file is reported at once. Also adds the {@link Trust} for agents. */
    static void install(ConfigurableApplicationContext context, Settings settings) {
        TlsFiles files = settings.files();
        try {
            context.getBeanFactory().registerSingleton("trust", files.loadTrust());
            files.loadCertificate().ifPresent(certificate -> serve(certificate, (GenericApplicationContext) context));
        } catch (IllegalArgumentException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
    }

    private static void serve(OwnCertificate certificate, GenericApplicationContext context) {
        context.registerBean(ServerTls.class, () -> new ServerTls(certificate));
        Map<String, Object> settings = Map.of("server.ssl.enabled", true, "server.ssl.bundle", BUNDLE);
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("tls", settings));
    }

    @Override
    public void registerBundles(SslBundleRegistry registry) {
        registry.registerBundle(BUNDLE, bundle(served));
        var unused = timer.scheduleWithFixedDelay(
                () -> renew(registry), LOOK_EVERY_SECONDS, LOOK_EVERY_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void renew(SslBundleRegistry registry) {
        KeyStore newest = certificate.keyStore();
        if (!newest.equals(served)) {
            served = newest;
            try {
                registry.updateBundle(BUNDLE, bundle(newest));
            } catch (RuntimeException e) {
                LOG.warn("Cannot serve the renewed certificate: {}", e.toString());
            }
        }
    }

    private static SslBundle bundle(KeyStore store) {
        return SslBundle.of(SslStoreBundle.of(store, "", null), SslBundleKey.of("", "heddle"));
    }
}

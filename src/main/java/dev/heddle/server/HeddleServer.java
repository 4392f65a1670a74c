package dev.heddle.server;

import dev.heddle.json.LogFormat;
import dev.heddle.peer.TrustedAccounts;
import dev.heddle.server.auth.AdminTokenFile;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.auth.ConfiguredTokens;
import dev.heddle.server.failover.Leadership;
import dev.heddle.store.OpeningStore;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.backup.PostgresMarker;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.StoreException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;

/** A running ResourceManager. It adds no shutdown hook: whoever starts it decides when, and in what order, it stops. */
public final class HeddleServer implements AutoCloseable {
    /** Skips Spring's usual locations: the working directory may belong to another Spring project. */
    static final String CONFIG_LOCATION = "classpath:/application.yaml";

    private final ConfigurableApplicationContext context;
    private final ServerDataDir dataDir;
    private final URI url;
    private final CountDownLatch stopped = new CountDownLatch(1);

    private HeddleServer(ConfigurableApplicationContext context, ServerDataDir dataDir, BindAddress binding) {
        this.context = context;
        this.dataDir = dataDir;
        this.url = binding.url(
                context.getEnvironment().getProperty("server.ssl.enabled", Boolean.class, false),
                Objects.requireNonNull(((WebServerApplicationContext) context).getWebServer())
                        .getPort());
        join(binding);
    }

    /** Joins the election. This comes last, since a server must not become leader before it can be reached. */
    private void join(BindAddress binding) {
        try {
            context.getBean(Leadership.class)
                    .join(() -> ElectionIdentity.of(context.getBean(HeddleProperties.class), binding, url, dataDir));
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }
    }

    /**
     * Returns once the server answers requests: with its state recovered, or as a standby.
     *
     * @throws StartupException if it cannot start; nothing has then been printed or left running
     */
    public static HeddleServer start(ServerOptions options) {
        checkSettings(options.springArgs());
        Optional<StartupSite> site = StartupSite.read(options.springArgs(), options.queues());
        BindAddress binding = BindAddress.check(options);
        StartupQueues queues = site.map(StartupSite::queues).orElseGet(() -> StartupQueues.read(options.queues()));
        ServerDataDir dataDir = ServerDataDir.lock(options.dataDir());
        OpeningStore store = new OpeningStore();
        try {
            String[] arguments = options.springArgs().toArray(String[]::new);
            return new HeddleServer(
                    application(options, binding, dataDir, site, queues, store).run(arguments), dataDir, binding);
        } catch (RuntimeException e) {
            store.abandon();
            dataDir.close();
            throw StartupException.explaining(e);
        }
    }

    /** Where a client on this machine reaches the server. */
    public URI url() {
        return url;
    }

    ApplicationContext context() {
        return context;
    }

    /** The credential for an agent in this process, or null if authentication is off. */
    public @Nullable String newNodeToken() {
        return context.getBean(AuthSettings.class).enabled()
                ? context.getBean(ConfiguredTokens.class).newNodeToken()
                : null;
    }

    /** Returns once the server has been closed, or the calling thread is interrupted. */
    public void awaitStop() {
        try {
            stopped.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Finishes the commit in flight, answers open calls with 503, and closes the store. Containers run on. */
    @Override
    public synchronized void close() {
        try {
            context.close();
        } finally {
            dataDir.close();
            stopped.countDown();
        }
    }

    /** Refuses arguments that are not settings, which Spring would silently ignore. */
    static void checkSettings(List<String> arguments) {
        for (String argument : arguments) {
            if (!argument.matches("(?s)--[\\w-]+(\\.[^=]+)(=.*)?")) {
                throw new StartupException("\"" + argument
                        + "\" is not an option or a setting; write a setting like --heddle.node-expiry=2m");
            }
            if (argument.matches("(?s)--server\\.(port|address)(=.*)?")) {
                throw new StartupException(argument + " has no effect; use --port and --bind");
            }
        }
    }

    private static SpringApplication application(
            ServerOptions options,
            BindAddress binding,
            ServerDataDir dataDir,
            Optional<StartupSite> site,
            StartupQueues queues,
            OpeningStore store) {
        // Spring's background initializer would use a core to load validators and converters that are never used.
        System.setProperty("spring.backgroundpreinitializer.ignore", "true");
        SpringApplication application = new SpringApplication(ServerConfiguration.class);
        application.setRegisterShutdownHook(false);
        Map<String, Object> defaults = new HashMap<>();
        defaults.put("spring.config.location", CONFIG_LOCATION);
        defaults.put("spring.datasource.url", StoreConfiguration.h2Url(dataDir.path()));
        defaults.put("heddle.allowed-hosts", binding.allowedHost());
        site.ifPresent(given -> defaults.putAll(given.settings(binding)));
        application.setDefaultProperties(defaults);
        application.addInitializers(context -> {
            prepare(context.getEnvironment(), binding);
            StartupSite.check(site, context.getEnvironment());
            site.ifPresent(given -> addBeans(context, given.beans()));
            // A bad setting stops the start here, before any bean has been made.
            HeddleProperties properties = HeddleProperties.of(context.getEnvironment());
            guard(context, properties.auth(), options, binding);
            if (properties.webProxy().port() != 0) {
                BindAddress.check(
                        "--bind",
                        binding.name(),
                        "heddle.web-proxy.port",
                        properties.webProxy().port(),
                        true);
            }
            ServerTls.install(context, properties.tls());
            openStore(store, context.getEnvironment(), properties, dataDir, queues);
            addBeans(context, store, queues, dataDir, properties, properties.auth(), properties.files());
            addBeans(context, properties.history(), properties.limits(), properties.yarnRest(), properties.webProxy());
            addBeans(context, properties.logs());
        });
        return application;
    }

    private static void openStore(
            OpeningStore store,
            Environment settings,
            HeddleProperties properties,
            ServerDataDir dataDir,
            StartupQueues queues) {
        Path path = dataDir.path();
        PostgresMarker marker = new PostgresMarker(path);
        if (!settings.getRequiredProperty("spring.datasource.url").equals(StoreConfiguration.h2Url(path))) {
            store.begin(settings, pool -> {
                Postgres postgres = Postgres.behind(pool);
                return postgres == null ? Database.open(pool) : marker.open(postgres);
            });
            return;
        }

        marker.requireAbsent();
        if (Files.notExists(StoreConfiguration.h2File(path))) {
            if (properties.auth().adminTokenFile() == null) {
                requireUnused(path);
            }
            queues.requireUsable();
        }
        H2Login login = H2Login.in(settings).ifNeededBy(path);
        BlobConfiguration.freeRoomForStore(properties, dataDir, login);
        store.begin(settings, pool -> LossCheck.open(path, login, pool));
    }

    /** A server of 0.1.0 on PostgreSQL wrote no marker, so its admin token is the only sign of its cluster. */
    private static void requireUnused(Path dataDir) {
        Path token = dataDir.resolve(AdminTokenFile.NAME);
        if (Files.exists(token) && new CommitMarker(dataDir).read() == null) {
            throw new StoreException(dataDir + " has no store, but a server has used it; if its cluster is in"
                    + " PostgreSQL, give that as --spring.datasource.url. To begin an empty cluster, delete " + token);
        }
    }

    /** Decides who may call, and on which ports, before the store is opened. */
    private static void guard(
            ConfigurableApplicationContext context, AuthSettings auth, ServerOptions options, BindAddress binding) {
        try {
            if (!auth.enabled() && !options.insecure()) {
                addBeans(context, TrustedAccounts.with(auth.allowedAccounts()));
            }
        } catch (IllegalArgumentException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
        ManagementPort management = ManagementPort.take(context.getEnvironment(), binding, options.mayLeaveLoopback());
        if (management != null) {
            addBeans(context, management);
        }
    }

    private static void addBeans(ConfigurableApplicationContext context, Object... beans) {
        for (Object bean : beans) {
            context.getBeanFactory().registerSingleton(bean.getClass().getName(), bean);
        }
    }

    private static void prepare(ConfigurableEnvironment environment, BindAddress binding) {
        RedactingEncoder.install(Binder.get(environment)
                .bind("heddle.log-format", LogFormat.class)
                .orElse(LogFormat.TEXT));
        // Added first, so that no other setting can override the address that was checked.
        Map<String, Object> checked =
                Map.of("server.address", binding.address().getHostAddress(), "server.port", binding.port());
        environment.getPropertySources().addFirst(new MapPropertySource("binding", checked));
    }
}

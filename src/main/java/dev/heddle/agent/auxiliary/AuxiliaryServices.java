package dev.heddle.agent.auxiliary;

import dev.heddle.agent.auxiliary.ServiceRegistrations.Registration;
import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.AppId;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's auxiliary services, and the applications that use them. */
public final class AuxiliaryServices implements ContainerHook, AutoCloseable {
    /**
     * Where the services run.
     *
     * @param stateDir a folder that only the agent's user can reach
     * @param appDirs an application's shared folders
     */
    public record Site(InetAddress bindAddress, String host, Path stateDir, Function<AppId, List<Path>> appDirs) {}

    private record Node(Map<String, String> settings, InetAddress bindAddress, String host, Path stateDir)
            implements NodeContext {}

    private record Application(Registration registration, Site site) implements ApplicationContext {
        @Override
        public List<Path> localDirs() {
            return site.appDirs().apply(registration.app());
        }

        @Override
        public String id() {
            return registration.app().toString();
        }

        @Override
        public String user() {
            return registration.user();
        }

        @Override
        public byte[] data() {
            return Base64.getDecoder().decode(registration.data());
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(AuxiliaryServices.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Site site;
    private final ServiceRegistrations registrations;
    private final ServiceCatalog catalog = new ServiceCatalog();
    private final Map<String, HostedService> services = new TreeMap<>();
    private final Map<String, String> metadata = new TreeMap<>();

    /** The services that each application has asked for, including those recovered after a restart. */
    private final Map<AppId, Set<String>> servicesByApp = new ConcurrentHashMap<>();

    private AuxiliaryServices(Site site) throws IOException {
        this.site = site;
        this.registrations = new ServiceRegistrations(site.stateDir().resolve("applications"));
    }

    /**
     * Starts the services, and restores the applications that were registered before a restart. Throws
     * {@link IllegalArgumentException} if a service cannot be found or started.
     */
    public static AuxiliaryServices start(ServiceOptions options, Site site) throws IOException {
        AuxiliaryServices all = new AuxiliaryServices(site);
        try {
            for (var found : all.catalog.choose(options).entrySet()) {
                all.startService(
                        found.getKey(), found.getValue(), options.settings().getOrDefault(found.getKey(), Map.of()));
            }
            all.registrations.recover().forEach(all::restore);
            return all;
        } catch (IOException | RuntimeException e) {
            all.close();
            throw e;
        }
    }

    /** The metadata that each service gives to masters, in base64, by service name. */
    public Map<String, String> metadata() {
        return Collections.unmodifiableMap(metadata);
    }

    /** Stops the recovered applications that are not {@code running}, since the server will never report their end. */
    public void keepOnly(Collection<AppId> running) {
        servicesByApp.keySet().stream().filter(app -> !running.contains(app)).forEach(this::afterApp);
    }

    @Override
    public void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) throws IOException {
        for (String name : launch.serviceData().keySet()) {
            require(name);
        }
        for (var entry : launch.serviceData().entrySet()) {
            Registration registration =
                    new Registration(container.id().app(), entry.getKey(), container.user(), entry.getValue());
            remember(registration);
            require(entry.getKey()).startApplication(contextOf(registration), () -> registrations.save(registration));
        }
    }

    /** A NodeManager tells each container every service's metadata. Tez's tasks learn the shuffle's port in this way. */
    @Override
    public ProcessSpec adjust(ProcessSpec spec, Launch launch) {
        if (launch.dialect() != Launch.Dialect.YARN) {
            return spec;
        }
        Map<String, String> variables = new TreeMap<>();
        metadata().forEach((name, data) -> variables.put("NM_AUX_SERVICE_" + name, data));
        return spec.withEnv(variables);
    }

    @Override
    public void afterApp(AppId app) {
        Set<String> names = servicesByApp.remove(app);
        for (String name : names == null ? Set.<String>of() : names) {
            HostedService service = services.get(name);
            if (service != null) {
                service.stopApplication(app.toString());
            }
            registrations.remove(app, name);
        }
    }

    @Override
    public void close() throws IOException {
        services.values().forEach(HostedService::close);
        catalog.close();
    }

    private void startService(String name, AuxiliaryService service, Map<String, String> settings) throws IOException {
        Path own = Files.createDirectories(site.stateDir().resolve("own").resolve(name));
        HostedService hosted = new HostedService(name, service, TIMEOUT);
        services.put(name, hosted);
        try {
            byte[] told = hosted.start(new Node(settings, site.bindAddress(), site.host(), own));
            metadata.put(name, Base64.getEncoder().encodeToString(told));
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        LOG.info("The auxiliary service {} has started", name);
    }

    /** The registration is kept even if this fails, since the service may work after the next restart. */
    private void restore(Registration registration) {
        remember(registration);
        try {
            require(registration.service()).startApplication(contextOf(registration), () -> {});
        } catch (IOException e) {
            LOG.warn(
                    "Cannot restore an auxiliary service for {}, which runs on without it: {}",
                    registration.app(),
                    e.getMessage());
        }
    }

    private void remember(Registration registration) {
        servicesByApp
                .computeIfAbsent(registration.app(), app -> ConcurrentHashMap.newKeySet())
                .add(registration.service());
    }

    private ApplicationContext contextOf(Registration registration) {
        return new Application(registration, site);
    }

    private HostedService require(String name) throws IOException {
        HostedService service = services.get(name);
        if (service == null) {
            throw new IOException("serviceData names the auxiliary service \"" + name + "\", but " + site.host()
                    + " runs " + (services.isEmpty() ? "none" : "only " + String.join(", ", services.keySet()))
                    + "; start its agent with --aux-service " + name + ", and --plugin-path if that is not built in");
        }
        return service;
    }
}

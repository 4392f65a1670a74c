package dev.heddle.agent.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.auxiliary.ServiceRegistrations.Registration;
import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerSeries;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's auxiliary services, and the applications that use them. */
public final class AuxiliaryServices implements ContainerHook, AutoCloseable {
    /**
     * Where the services run.
     *
     * @param account that of a YARN site's own services
     */
    public record Site(InetAddress bindAddress, String host, AgentDataDir dataDir, Account account) {}

    private record Node(Map<String, String> settings, InetAddress bindAddress, String host, Path stateDir)
            implements NodeContext {}

    private record Application(Registration registration, Site site) implements ApplicationContext {
        @Override
        public List<Path> localDirs() {
            return site.dataDir().foldersOf(registration.app());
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

    /** In a YARN container's control folder, so that the next agent can tell the site's services of it too. */
    private static final String ROLE_FILE = "yarn-role";

    private static final String MASTER = "master";

    private final Site site;
    private final Path stateDir;
    private final ServiceRegistrations registrations;
    private final ServiceCatalog catalog = new ServiceCatalog();
    private final Map<String, RunningService> services = new TreeMap<>();
    private final List<SiteService> siteServices = new ArrayList<>();

    /** The services that each application has asked for, including those recovered after a restart. */
    private final Map<AppId, Set<String>> servicesByApp = new ConcurrentHashMap<>();

    private AuxiliaryServices(Site site) throws IOException {
        this.site = site;
        this.stateDir = site.dataDir().stateFile("services");
        this.registrations = new ServiceRegistrations(stateDir.resolve("applications"));
    }

    /**
     * Starts the services, and restores the applications that were registered before a restart. Throws
     * {@link IllegalArgumentException} if a service cannot be found, or a plug-in cannot be started.
     */
    public static AuxiliaryServices start(ServiceOptions options, Site site) throws IOException {
        AuxiliaryServices all = new AuxiliaryServices(site);
        try {
            for (var found : all.catalog.choose(options).entrySet()) {
                all.startPlugin(
                        found.getKey(), found.getValue(), options.settings().getOrDefault(found.getKey(), Map.of()));
            }
            List<Registration> recovered = all.registrations.recover();
            recovered.forEach(all::remember);
            all.startSiteServices(options.site(), recovered);
            recovered.stream()
                    .filter(registration -> !(all.services.get(registration.service()) instanceof SiteService))
                    .forEach(all::restore);
            return all;
        } catch (IOException | RuntimeException e) {
            all.close();
            throw e;
        }
    }

    public List<String> names() {
        return List.copyOf(services.keySet());
    }

    /** The metadata that each service gives to masters, in base64, by service name. */
    public Map<String, String> metadata() {
        Map<String, String> metadata = new TreeMap<>();
        services.forEach((name, service) -> service.metadata().ifPresent(data -> metadata.put(name, data)));
        return metadata;
    }

    /** Stops the recovered applications that are not {@code running}, since the server will never report their end. */
    public void keepOnly(Collection<AppId> running) {
        for (AppId app : servicesByApp.keySet()) {
            if (!running.contains(app)) {
                var unused = releaseApp(app);
            }
        }
    }

    @Override
    public void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) throws IOException {
        for (String name : launch.serviceData().keySet()) {
            require(name);
        }
        if (!siteServices.isEmpty() && launch.dialect() == Launch.Dialect.YARN) {
            // Numbers begin again with each start of the server, and a master can pass its variables on.
            boolean master = ContainerSeries.place(container.id()) == 1
                    && launch.env().containsKey("APPLICATION_WEB_PROXY_BASE");
            dirs.writeControlFile(ROLE_FILE, (master ? MASTER : "task").getBytes(UTF_8));
            siteServices.forEach(service -> service.startContainer(container, master));
        }
    }

    @Override
    public CompletableFuture<?> readiness(ContainerInfo container, Launch launch) throws IOException {
        List<CompletableFuture<?>> started = new ArrayList<>();
        for (var entry : launch.serviceData().entrySet()) {
            Registration registration =
                    new Registration(container.id().app(), entry.getKey(), container.user(), entry.getValue());
            remember(registration);
            started.add(require(entry.getKey())
                    .startApplication(new Application(registration, site), () -> registrations.save(registration)));
        }
        return CompletableFuture.allOf(started.toArray(CompletableFuture[]::new));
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

    /** For a container that has been adopted. A service hears of each container once. */
    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        if (siteServices.isEmpty()) {
            return;
        }
        try {
            SafeFiles.readLine(site.dataDir().dirsOf(container.id()).control().resolve(ROLE_FILE))
                    .ifPresent(role ->
                            siteServices.forEach(service -> service.startContainer(container, role.equals(MASTER))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        siteServices.forEach(service -> service.stopContainer(container.id()));
        return status;
    }

    /** As in YARN, a site's service also hears of the end of an application that gave it no data. */
    @Override
    public CompletableFuture<?> releaseApp(AppId app) {
        Set<String> names = Objects.requireNonNullElse(servicesByApp.remove(app), Set.of());
        List<CompletableFuture<?>> stopped = new ArrayList<>();
        services.forEach((name, service) -> {
            if (names.contains(name) || service instanceof SiteService) {
                stopped.add(logged(service.stopApplication(app.toString()), app));
            }
        });
        return CompletableFuture.allOf(stopped.toArray(CompletableFuture[]::new))
                .thenRun(() -> names.forEach(name -> registrations.remove(app, name)));
    }

    @Override
    public void close() throws IOException {
        services.values().forEach(RunningService::close);
        catalog.close();
    }

    private void startPlugin(String name, AuxiliaryService service, Map<String, String> settings) throws IOException {
        Path own = Files.createDirectories(stateDir.resolve("own").resolve(name));
        HostedService hosted = new HostedService(name, service, TIMEOUT);
        services.put(name, hosted);
        try {
            hosted.start(new Node(settings, site.bindAddress(), site.host(), own));
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        LOG.info("The auxiliary service {} has started", name);
    }

    private void startSiteServices(SiteServiceOptions options, List<Registration> recovered) throws IOException {
        ServiceLauncher launcher = new ServiceLauncher(options, site.dataDir(), site.host(), site.account());
        Map<String, SiteService> made = new TreeMap<>();
        for (var entry : options.classes().entrySet()) {
            String name = entry.getKey();
            if (!services.containsKey(name)) {
                made.put(
                        name,
                        new SiteService(
                                name,
                                entry.getValue(),
                                launcher.prepare(name),
                                site.dataDir().localDirs(),
                                SiteService.Times.USUAL));
            }
        }
        services.putAll(made);
        siteServices.addAll(made.values());
        Map<String, CompletableFuture<?>> starts = new TreeMap<>();
        made.forEach((name, service) -> starts.put(
                name,
                service.start(recovered.stream()
                        .filter(registration -> registration.service().equals(name))
                        .<ApplicationContext>map(registration -> new Application(registration, site))
                        .toList())));
        starts.forEach((name, start) -> {
            try {
                start.join();
            } catch (CompletionException e) {
                throw new IllegalArgumentException(
                        "the auxiliary service " + name + " cannot be loaded: " + SafeFiles.describe(e)
                                + ". The account "
                                + site.account()
                                + " must find Hadoop's jars through HADOOP_HOME or HADOOP_CLASSPATH, and the"
                                + " service's there or in yarn.nodemanager.aux-services." + name + ".classpath",
                        e);
            }
        });
    }

    /** The registration is kept even if this fails, since the service may work after the next restart. */
    private void restore(Registration registration) {
        try {
            require(registration.service())
                    .startApplication(new Application(registration, site), () -> {})
                    .join();
        } catch (IOException | CompletionException e) {
            LOG.warn(
                    "Cannot restore an auxiliary service for {}, which runs on without it: {}",
                    registration.app(),
                    SafeFiles.describe(e));
        }
    }

    private static CompletableFuture<?> logged(CompletableFuture<?> stop, AppId app) {
        return stop.exceptionally(failure -> {
            LOG.warn("At the end of {}, {}", app, SafeFiles.describe(failure));
            return null;
        });
    }

    private void remember(Registration registration) {
        servicesByApp
                .computeIfAbsent(registration.app(), app -> ConcurrentHashMap.newKeySet())
                .add(registration.service());
    }

    private RunningService require(String name) throws IOException {
        RunningService service = services.get(name);
        if (service == null) {
            throw new IOException("serviceData names the auxiliary service \"" + name + "\", but " + site.host()
                    + " runs " + (services.isEmpty() ? "none" : "only " + String.join(", ", services.keySet()))
                    + "; start its agent with --aux-service " + name + ", and --plugin-path if that is not built in");
        }
        return service;
    }
}

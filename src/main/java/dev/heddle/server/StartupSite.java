package dev.heddle.server;

import dev.heddle.api.HostLists;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.node.NodeAdminService;
import dev.heddle.server.auth.Spnego;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.yarnsite.HostFiles;
import dev.heddle.server.yarnsite.NodeRacks;
import dev.heddle.server.yarnsite.SiteFinding;
import dev.heddle.server.yarnsite.SitePlan;
import dev.heddle.server.yarnsite.SiteRefresher;
import dev.heddle.site.ManagerAddresses;
import dev.heddle.site.SitePrincipals;
import dev.heddle.site.SiteSpnego;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;

/** The site of {@code --yarn-conf} at the server's start. Its settings stand below every other source. */
public final class StartupSite {
    private static final Logger LOG = LoggerFactory.getLogger(StartupSite.class);
    static final String FOLDER = "heddle.yarn-conf";
    private static final String RM_ID = "heddle.yarn.rm-id";

    private final SitePlan plan;
    private final ManagerAddresses addresses;
    private final Optional<HostLists> hosts;
    private final @Nullable Path ownQueues;

    private StartupSite(Path folder, @Nullable String rmId, @Nullable Path ownQueues) {
        this.ownQueues = ownQueues;
        plan = SitePlan.read(folder, ownQueues == null);
        refuse(plan.blockers());
        addresses = ManagerAddresses.own(plan.site(), rmId);
        hosts = HostFiles.lists(plan.site());
    }

    /**
     * Empty if the arguments name no site.
     *
     * @throws StartupException if something in its files blocks the move
     */
    public static Optional<StartupSite> read(List<String> springArgs, @Nullable Path ownQueues) {
        try {
            return argument(springArgs, FOLDER)
                    .map(folder -> new StartupSite(
                            Path.of(folder), argument(springArgs, RM_ID).orElse(null), ownQueues));
        } catch (ProblemException e) {
            throw new StartupException("--yarn-conf: " + e.problem().detail(), e);
        }
    }

    /** Where the ResourceManager's web port listens. */
    public InetSocketAddress webAddress() {
        return addresses.bindAddress(plan.web());
    }

    public boolean isKerberized() {
        return SitePrincipals.isKerberized(plan.site());
    }

    /** Empty unless the site gives the web port a principal, and callers must prove who they are. */
    Optional<Spnego> spnego(boolean authentication, Supplier<Instant> clock) {
        Optional<SiteSpnego> settings = SiteSpnego.of(plan.site());
        if (!authentication && settings.filter(SiteSpnego::required).isPresent()) {
            throw new StartupException(
                    SiteSpnego.TYPE + " is kerberos, but --insecure would let anyone use the web port; leave it out");
        }
        try {
            return settings.filter(any -> authentication)
                    .map(given -> new Spnego(given, addresses.address(plan.web()), clock));
        } catch (ProblemException | IllegalArgumentException e) {
            throw new StartupException("cannot serve Kerberos on the web port: " + e.getMessage(), e);
        }
    }

    /** What other beans take from the site. */
    Object[] beans() {
        return new Object[] {this, plan, plan.site(), plan.sizes(), addresses};
    }

    StartupQueues queues() {
        return ownQueues != null
                ? StartupQueues.read(ownQueues)
                : new StartupQueues(plan.queueFileName(), plan.queues(), null);
    }

    Map<String, String> settings(BindAddress binding) {
        Map<String, String> settings = new HashMap<>(plan.settings());
        settings.put("heddle.allowed-hosts", binding.allowedHost() + "," + String.join(",", plan.hostNames()));
        InetSocketAddress web = addresses.address(plan.web());
        String rmId = addresses.rmId();
        if (rmId != null) {
            settings.put(RM_ID, rmId);
            if (web.getPort() == binding.port()
                    && binding.address().isAnyLocalAddress()
                    && !web.getHostString().equals("0.0.0.0")) {
                settings.put(
                        "heddle.advertise-url",
                        (plan.isHttps() ? "https://" : "http://") + web.getHostString() + ":" + web.getPort());
            }
        }
        return settings;
    }

    /** The folder and the id decide the port, which is checked before Spring reads any other source. */
    static void check(Optional<StartupSite> site, Environment settings) {
        if (site.isEmpty() && settings.containsProperty(FOLDER)) {
            throw new StartupException(FOLDER + " must be given on the command line, as --yarn-conf DIR");
        }
        site.ifPresent(given -> given.check(settings));
    }

    private void check(Environment settings) {
        String rmId = addresses.rmId();
        if (rmId != null && !rmId.equals(settings.getProperty(RM_ID))) {
            throw new StartupException(RM_ID + " must be given on the command line, as --" + RM_ID + "=ID");
        }
        refuse(plan.findings().stream()
                .filter(finding -> finding.needs() != null && !isGiven(finding.needs(), settings))
                .toList());
        long ignored = plan.findings().stream()
                .filter(finding -> finding.verdict() == SiteFinding.Verdict.NO_EFFECT)
                .count();
        if (ignored > 0) {
            LOG.warn(
                    "{} of the site's settings have no effect here; `heddle yarn-check {}` lists them",
                    ignored,
                    plan.site().folder());
        }
    }

    /** Returns once the host lists are in force and durable. */
    void applyTo(ManagerEngine engine) {
        hosts.ifPresent(lists ->
                engine.call(Lane.INTERNAL, manager -> apply(manager, lists)).join());
    }

    /** Applies the host lists at a takeover, unless others have been set since this server read its files. */
    Consumer<ResourceManager> forTakeover(ResourceManager atStart) {
        HostLists known = atStart.nodeAdmin().listsInForce();
        return manager -> hosts.filter(
                        lists -> manager.nodeAdmin().listsInForce().equals(known))
                .ifPresent(lists -> {
                    var unused = apply(manager, lists);
                });
    }

    SiteRefresher refresher(ManagerEngine engine, NodeRacks racks) {
        return new SiteRefresher(plan.site().folder(), ownQueues, engine, racks);
    }

    private static CompletableFuture<HostLists> apply(ResourceManager manager, HostLists lists) {
        NodeAdminService nodes = manager.nodeAdmin();
        return nodes.listsInForce().equals(lists) ? nodes.hostLists() : nodes.setHostLists(Caller.SERVER, lists);
    }

    /** The database always has a URL, which by default is the embedded one's. */
    private static boolean isGiven(String setting, Environment settings) {
        String value = settings.getProperty(setting, "");
        return setting.equals(SitePlan.DATABASE) ? value.startsWith("jdbc:postgresql:") : !value.isEmpty();
    }

    private static void refuse(List<SiteFinding> findings) {
        if (!findings.isEmpty()) {
            throw new StartupException("--yarn-conf: the server cannot take this site's ResourceManager's place:"
                    + findings.stream()
                            .map(finding -> "\n  " + finding.sentence())
                            .collect(Collectors.joining()));
        }
    }

    private static Optional<String> argument(List<String> arguments, String name) {
        String start = "--" + name + "=";
        return arguments.stream()
                .filter(word -> word.startsWith(start))
                .map(word -> word.substring(start.length()))
                .findFirst();
    }
}

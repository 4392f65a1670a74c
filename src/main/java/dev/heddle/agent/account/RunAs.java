package dev.heddle.agent.account;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;

import dev.heddle.agent.account.UserDatabase.User;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.process.Capability;
import dev.heddle.agent.process.ShellQuoting;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which account a container runs as. Any thread may ask; an answer can take a look-up, and so block. */
public final class RunAs {
    /** The value of {@code --run-as} that stands for the machine's account with the submitter's name. */
    public static final String SUBMITTER = "submitter";

    private static final Logger LOG = LoggerFactory.getLogger(RunAs.class);
    private static final Duration KEPT = Duration.ofMinutes(1);
    private static final int MAX_KEPT = 1000;

    @FunctionalInterface
    private interface Rule {
        Account accountFor(String submitter) throws IOException;
    }

    private record Known(Account account, long sinceNanos) {}

    private final Account agent;
    private final Isolation isolation;
    private final boolean authenticated;
    private final boolean guardsNames;
    private final Rule rule;
    private final String exports;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    RunAs(
            Account agent,
            Isolation isolation,
            boolean authenticated,
            @Nullable Path yarnSite,
            AgentFiles files,
            List<URI> servers)
            throws IOException {
        this.agent = agent;
        this.isolation = isolation;
        this.authenticated = authenticated;
        this.guardsNames = authenticated || (yarnSite != null && SUBMITTER.equals(isolation.runAs()));
        this.exports = isolation.env().entrySet().stream()
                .map(variable -> ShellQuoting.export(variable.getKey(), variable.getValue()) + "\n")
                .collect(Collectors.joining());
        String choice = isolation.runAs();
        if (choice == null) {
            rule = authenticated ? ownAccounts(files, servers) : submitter -> agent;
        } else if (choice.equals(SUBMITTER)) {
            rule = sameNameAccounts(files, servers, yarnSite == null ? ExecutorRules.NONE : ExecutorRules.of(yarnSite));
        } else {
            rule = choice.equals(agent.name()) ? submitter -> agent : oneAccount(choice, files);
        }
    }

    /**
     * Throws an {@link IllegalArgumentException} that says what to change if containers cannot run as is asked.
     *
     * @param authenticated whether the cluster checks who submits; if so, users are kept apart by default
     * @param yarnSite the folder of the NodeManager that it replaces, which keeps submitters from root and the system's accounts
     * @param servers the agent's; an account that runs one of them on this machine is kept from submitters
     */
    public static RunAs of(
            Isolation isolation, boolean authenticated, @Nullable Path yarnSite, AgentFiles files, List<URI> servers)
            throws IOException {
        return new RunAs(Account.ofAgent(), isolation, authenticated, yarnSite, files, servers);
    }

    /** Results are cached for a minute. The exception's message becomes the container's diagnostics. */
    public Account accountFor(String submitter) throws IOException {
        Known last = known.get(submitter);
        if (last != null && System.nanoTime() - last.sinceNanos() < KEPT.toNanos()) {
            return last.account();
        }
        Account found = rule.accountFor(submitter);
        boolean guardsRoot = guardsNames && !"root".equals(isolation.runAs());
        if (found.isRoot() && guardsRoot && !isolation.allowRoot().contains(submitter)) {
            throw new IOException("the container would run as root, which this node does not allow for " + submitter
                    + "; start the agent without --run-as, or with --allow-root " + submitter);
        }
        // What a job writes to /tmp or /dev/shm is not for the other users.
        Account account = found.withSetup((separatesUsers() && authenticated ? "umask 077\n" : "") + exports);
        if (known.size() >= MAX_KEPT) {
            known.clear();
        }
        known.put(submitter, new Known(account, System.nanoTime()));
        return account;
    }

    /** An account with the rights that a container usually has, for trying out what this machine lets them do. */
    public Account ordinaryAccount() throws IOException {
        if (!separatesUsers()) {
            return isolation.runAs() == null ? agent : rule.accountFor(agent.name());
        }
        try {
            UserDatabase users = new UserDatabase();
            return users.accountOf(find(users, "nobody"), "/");
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /**
     * The account for a YARN site's auxiliary services. They read and delete the paths that applications name, so where
     * containers run as other users they must not have the agent's rights.
     */
    public Account accountForServices(String name) throws IOException {
        if (!separatesUsers() && (isolation.runAs() == null || isolation.runAs().equals(agent.name()))) {
            return agent;
        }
        UserDatabase users = new UserDatabase();
        User user = users.find(name)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                "this node has no user named " + name + " to run the site's"
                                        + " auxiliary services as; name the NodeManager's account in heddle.aux-services.user in yarn-site.xml"));
        return users.accountOf(user, user.home());
    }

    /** In words, for the start-up log. */
    @Override
    public String toString() {
        String choice = isolation.runAs();
        if (separatesUsers()) {
            return choice == null ? "their submitters, each under an account of their own" : "their submitters";
        }
        return (choice == null ? agent.name() : choice)
                + (authenticated ? ", so users can read each other's secrets" : "");
    }

    private boolean separatesUsers() {
        return isolation.runAs() == null ? authenticated : SUBMITTER.equals(isolation.runAs());
    }

    /** The default with authentication. If accounts cannot be made, the agent still runs --allow-root submitters. */
    private Rule ownAccounts(AgentFiles files, List<URI> servers) throws IOException {
        Rule others;
        try {
            requireRoot();
            PathPermissions.require(files.dataDir(), Set.of(OTHERS_EXECUTE));
            others = new SubmitterAccounts(new GuardedAccounts(files, servers))::accountFor;
            files.protect();
        } catch (IllegalArgumentException e) {
            String refusal = "with authentication on, the agent keeps users apart, and this one cannot: "
                    + e.getMessage() + ". The choices are to fix that, or to add --trust-users if all users may read"
                    + " each other's secrets and the node's token; see also --run-as";
            if (!agent.isRoot() || isolation.allowRoot().isEmpty()) {
                throw new IllegalArgumentException(refusal, e);
            }
            LOG.warn("Only the submitters in --allow-root can run here: {}", refusal);
            others = submitter -> {
                throw new IOException("this node runs only the submitters in its --allow-root: " + refusal);
            };
        }
        Rule unprivileged = others;
        return submitter -> isolation.allowRoot().contains(submitter) ? agent : unprivileged.accountFor(submitter);
    }

    /** For --run-as submitter. Without authentication callers are trusted, so only a YARN site guards accounts. */
    private Rule sameNameAccounts(AgentFiles files, List<URI> servers, ExecutorRules site) throws IOException {
        requireRoot();
        UserDatabase users = new UserDatabase();
        prepare(files);
        GuardedAccounts guarded = guardsNames ? new GuardedAccounts(files, servers) : null;
        return submitter -> {
            if (submitter.equals(agent.name())) {
                return agent;
            }
            User user = find(users, submitter);
            Optional<String> reason = Optional.empty();
            if (guarded != null && !isolation.allowRoot().contains(submitter)) {
                reason = site.objection(user);
                if (reason.isEmpty()) {
                    reason = site.allows(user) ? guarded.clusterPrivilege(user) : guarded.reason(user);
                }
            }
            if (reason.isPresent()) {
                throw new IOException("this node does not run containers under its account " + submitter + ", since it "
                        + reason.get() + "; start the agent without --run-as, or with --allow-root " + submitter);
            }
            return users.accountOf(user, user.home());
        };
    }

    private Rule oneAccount(String name, AgentFiles files) throws IOException {
        requireRoot();
        UserDatabase users = new UserDatabase();
        try {
            find(users, name);
        } catch (IOException e) {
            throw new IllegalArgumentException("--run-as is " + name + ", but " + SafeFiles.describe(e), e);
        }
        prepare(files);
        return submitter -> {
            User user = find(users, name);
            return users.accountOf(user, user.home());
        };
    }

    private static User find(UserDatabase users, String name) throws IOException {
        return users.find(name)
                .orElseThrow(() -> new IOException("this node has no user named " + name + " to run the"
                        + " container as; create that account, or start the agent with another --run-as"));
    }

    private void prepare(AgentFiles files) throws IOException {
        PathPermissions.require(files.dataDir(), Set.of(GROUP_EXECUTE, OTHERS_EXECUTE));
        if (authenticated) {
            files.protect();
        }
    }

    private void requireRoot() {
        if (!agent.isRoot()) {
            throw new IllegalArgumentException("running containers as other users needs root, and the agent runs as "
                    + agent.name() + "; start it as root");
        }
        Capability.requireThoseToSwitchUsers();
    }
}

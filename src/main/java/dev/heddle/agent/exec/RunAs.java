package dev.heddle.agent.exec;

import dev.heddle.agent.disk.SafeFiles;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which account a container runs as. Any thread may ask; an answer can take a look-up, and so block. */
public final class RunAs {
    /** The value of {@code --run-as} that stands for whoever submitted the application. */
    public static final String SUBMITTER = "submitter";

    private final Account agent;
    private final @Nullable String choice;
    private final @Nullable Accounts others;
    private final boolean guardsRoot;
    private final Set<String> allowedRoot;

    RunAs(Account agent, @Nullable String choice, boolean authenticated, Set<String> allowedRoot) {
        boolean switches = choice != null && (choice.equals(SUBMITTER) || !choice.equals(agent.name()));
        if (switches && !agent.isRoot()) {
            throw new IllegalArgumentException("--run-as " + choice + " needs an agent that runs as root, and this one"
                    + " runs as " + agent.name() + "; start it as root, or leave out --run-as");
        }
        this.agent = agent;
        this.choice = choice;
        this.others = switches ? new Accounts() : null;
        this.guardsRoot = authenticated && !"root".equals(choice);
        this.allowedRoot = Set.copyOf(allowedRoot);
        checkThatSomethingCanRun();
    }

    /**
     * Throws an {@link IllegalArgumentException} that names the mend if no container could run this way.
     *
     * @param choice {@link #SUBMITTER}, a user's name, or null for the agent's own user
     * @param authenticated whether the cluster checks who submits; if so, root has to be allowed by name
     * @param allowedRoot the submitters whose containers may then run as root
     */
    public static RunAs of(@Nullable String choice, boolean authenticated, Set<String> allowedRoot) {
        return new RunAs(Account.ofAgent(), choice, authenticated, allowedRoot);
    }

    /** The exception's message is meant for the container's diagnostics. */
    public Account accountFor(String submitter) throws IOException {
        String name = choice == null || choice.equals(SUBMITTER) ? submitter : choice;
        Account account = find(name)
                .orElseThrow(() -> new IOException("this node has no user named " + name + " to run the container as;"
                        + " create that account, or start the agent with another --run-as"));
        if (account.isRoot() && guardsRoot && !allowedRoot.contains(submitter)) {
            throw new IOException("the container would run as root, which this node does not allow for " + submitter
                    + "; start the agent with --run-as NAME, or with --allow-root " + submitter);
        }
        return account;
    }

    boolean switchesUser() {
        return others != null;
    }

    /** In words, for the start-up log. */
    @Override
    public String toString() {
        if (choice == null) {
            return agent.name();
        }
        return choice.equals(SUBMITTER) ? "their submitters" : choice;
    }

    private Optional<Account> find(String name) throws IOException {
        return others == null || name.equals(agent.name()) ? Optional.of(agent) : others.find(name);
    }

    private void checkThatSomethingCanRun() {
        if (SUBMITTER.equals(choice)) {
            return;
        }
        Account account;
        try {
            account = find(choice == null ? agent.name() : choice)
                    .orElseThrow(() -> new IllegalArgumentException("--run-as is " + choice + ", but this machine has"
                            + " no such user; create the account, or name another, or say " + SUBMITTER));
        } catch (IOException e) {
            throw new IllegalArgumentException("--run-as is " + choice + ", but " + SafeFiles.describe(e), e);
        }
        if (account.isRoot() && guardsRoot && allowedRoot.isEmpty()) {
            throw new IllegalArgumentException("with authentication on, containers do not run as root unless that is"
                    + " allowed by name; add --run-as submitter, --run-as NAME or --allow-root SUBMITTER");
        }
    }
}

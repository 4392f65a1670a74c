package dev.heddle.cli.serve;

import dev.heddle.agent.account.Isolation;
import dev.heddle.cli.command.NameValuePairs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The agent's flags for isolating containers: the executor, the user and the variables. */
final class IsolationFlags {
    @Option(
            names = "--executor",
            paramLabel = "auto|plain|cgroup",
            description =
                    "With cgroup the kernel limits memory and shares out CPU; with plain the agent only watches"
                            + " memory. Default: auto, which is cgroup where the machine allows it. The log says which and why.")
    Isolation.Executor executor = Isolation.Executor.AUTO;

    @Option(names = "--hard-cpu-limit", description = "Hold containers to their vcores even while cores are idle.")
    boolean hardCpuLimit;

    @Option(
            names = "--cgroup-parent",
            paramLabel = "GROUP",
            description = "The cgroup below which containers are kept, like /system.slice/heddle-containers.service."
                    + " Default: the agent's own.")
    @Nullable
    Path cgroupParent;

    @Option(
            names = "--run-as",
            paramLabel = "auto|submitter|NAME",
            description = "The user that containers run as; the agent must be root. Default: auto, which with"
                    + " authentication gives each submitter an account of their own, and without it is the agent's.")
    String runAs = "auto";

    @Option(
            names = "--trust-users",
            description = "Run all containers as the agent's user even with authentication on. They can then read"
                    + " each other's secrets and the node's token.")
    boolean trustUsers;

    @Option(
            names = "--env",
            paramLabel = "NAME[=VALUE]",
            description = "A variable for all containers and fetchers, like https_proxy. A name alone passes on the"
                    + " agent's value. Repeatable.")
    List<String> env = new ArrayList<>();

    @Option(
            names = "--allow-root",
            paramLabel = "SUBMITTER",
            split = ",",
            description = "With a token or --yarn-conf, those whose containers may run as root, or under --run-as"
                    + " submitter as a system account of their name.")
    List<String> allowRoot = new ArrayList<>();

    @Option(
            names = "--monitor-interval",
            paramLabel = "TIME",
            description = "How often containers are measured. Default: 1s.")
    Duration monitorInterval = Isolation.DEFAULT.monitorInterval();

    Isolation isolation() {
        return new Isolation(
                executor,
                hardCpuLimit,
                cgroupParent,
                user(),
                Set.copyOf(allowRoot),
                monitorInterval,
                NameValuePairs.variables("--env", env));
    }

    private @Nullable String user() {
        if (runAs.equals("auto")) {
            return trustUsers ? System.getProperty("user.name") : null;
        }
        if (trustUsers) {
            throw new IllegalArgumentException("--trust-users and --run-as both choose the user; give one of them");
        }
        return runAs;
    }
}

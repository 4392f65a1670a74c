package dev.heddle.agent.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.process.Capability;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunAsTest {
    private static final Account ROOT = new Account("root", 0, 0, "/root", List.of());
    private static final Account ADA = new Account("ada", 1000, 1000, "/home/ada", List.of());
    private static final Duration SECOND = Duration.ofSeconds(1);

    @TempDir
    Path folder;

    private AgentDataDir dataDir;
    private Path yarnSite;

    @BeforeEach
    void openADataDirectoryThatOthersCannotReach() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        dataDir = AgentDataDir.tryOpen(folder.resolve("data")).orElseThrow();
    }

    @AfterEach
    void closeIt() {
        dataDir.close();
    }

    @Test
    void onlyRootCanRunContainersAsSomeoneElse() throws IOException {
        assertThatThrownBy(() -> runAs(ADA, "submitter", false)).hasMessageContaining("start it as root");
        assertThat(runAs(ADA, null, false).accountFor("bob")).isEqualTo(ADA);
    }

    @Test
    void withAuthenticationUsersShareTheAgentsAccountOnlyIfThatIsAskedFor() throws IOException {
        assertThatThrownBy(() -> runAs(ADA, null, true, "bob"))
                .hasMessageContainingAll("start it as root", "--trust-users");
        assertThat(runAs(ADA, "ada", true).accountFor("bob")).isEqualTo(ADA);
        assertThat(runAs(ROOT, "root", true).accountFor("bob")).isEqualTo(ROOT);
    }

    @Test
    void thoseWhoMayBeRootRunEvenWhereNobodyElseCan() throws IOException {
        RunAs forAda = runAs(ROOT, null, true, "ada");

        assertThat(forAda.accountFor("ada").isRoot()).isTrue();
        assertThatThrownBy(() -> forAda.accountFor("bob"))
                .hasMessageContaining("only the submitters in its --allow-root");
    }

    @Test
    void aSubmitterIsANameAndRootIsNoExceptionToTheRule() throws IOException {
        assumeTrue(Capability.SETUID.isHeld(), "only root can become another user");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        RunAs submitter = runAs(ROOT, "submitter", true);

        assertThatThrownBy(() -> submitter.accountFor("root")).hasMessageContaining("would run as root");
        assertThatThrownBy(() -> submitter.accountFor("0")).hasMessageContaining("no user named 0");
        assertThatThrownBy(() -> runAs(ROOT, "no-such-user", false)).hasMessageContaining("no user named no-such-user");
    }

    @ParameterizedTest
    @ValueSource(strings = {"daemon", "nobody"})
    void withAuthenticationASystemAccountIsOnlyForASubmitterWhoMayBeRoot(String name) throws IOException {
        assumeTrue(Capability.SETUID.isHeld(), "only root can become another user");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));

        assertThatThrownBy(() -> runAs(ROOT, "submitter", true).accountFor(name))
                .hasMessageContainingAll("is a system account", "--allow-root " + name);
        assertThat(runAs(ROOT, "submitter", true, name).accountFor(name).name()).isEqualTo(name);
        assertThat(runAs(ROOT, "submitter", false).accountFor(name).name()).isEqualTo(name);
    }

    @Test
    void inANodeManagersPlaceABelievedNameGetsNoPrivilegedAccount() throws IOException {
        assumeTrue(Capability.SETUID.isHeld(), "only root can become another user");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        yarnSite = folder;
        RunAs submitter = runAs(ROOT, "submitter", false);

        assertThatThrownBy(() -> submitter.accountFor("root")).hasMessageContaining("would run as root");
        assertThatThrownBy(() -> submitter.accountFor("daemon")).hasMessageContaining("is a system account");
        assertThat(runAs(ROOT, "submitter", false, "daemon")
                        .accountFor("daemon")
                        .name())
                .isEqualTo("daemon");
        assertThat(runAs(ROOT, "nobody", false).accountFor("root").name()).isEqualTo("nobody");
        assertThat(runAs(ROOT, null, false).accountFor("bob")).isEqualTo(ROOT);
    }

    @Test
    void aSitesExecutorFileBansUsersAndAllowsSystemAccounts() throws IOException {
        assumeTrue(Capability.SETUID.isHeld(), "only root can become another user");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        yarnSite = folder;
        Files.writeString(folder.resolve("container-executor.cfg"), """
                banned.users = nobody, bin #comma separated
                allowed.system.users=daemon,bin,root
                [docker]
                min.user.id=x
                """.replace("\n", "\r\n"));
        RunAs submitter = runAs(ROOT, "submitter", true);

        assertThat(submitter.accountFor("daemon").name()).isEqualTo("daemon");
        assertThatThrownBy(() -> submitter.accountFor("bin")).hasMessageContaining("banned.users");
        assertThatThrownBy(() -> submitter.accountFor("sys")).hasMessageContaining("min.user.id");
        assertThatThrownBy(() -> submitter.accountFor("root")).hasMessageContaining("would run as root");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a;b", "TMPDIR", "HEDDLE_TOKEN"})
    void aVariableThatCannotBePassedOnIsRefused(String name) {
        assertThatThrownBy(() ->
                        new Isolation(Isolation.Executor.AUTO, false, null, null, Set.of(), SECOND, Map.of(name, "x")))
                .hasMessageContaining("--env names");
    }

    private RunAs runAs(Account agent, String choice, boolean authenticated, String... allowRoot) throws IOException {
        Isolation isolation =
                new Isolation(Isolation.Executor.AUTO, false, null, choice, Set.of(allowRoot), SECOND, Map.of());
        try (AgentFiles files = new AgentFiles(dataDir, List.of())) {
            return new RunAs(agent, isolation, authenticated, yarnSite, files, List.of());
        }
    }
}

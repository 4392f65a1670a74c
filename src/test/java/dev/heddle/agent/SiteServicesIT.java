package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.auxiliary.NotingSite;
import dev.heddle.agent.auxiliary.ServiceOptions;
import dev.heddle.agent.auxiliary.SiteServiceOptions;
import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.slf4j.LoggerFactory;

/** An agent with an auxiliary service of Hadoop's kind, which is a real process. */
@Tag("full")
class SiteServicesIT extends AgentScenario {
    private SiteServiceOptions site = SiteServiceOptions.NONE;
    private String runAs;

    @Override
    AgentOptions.Builder options() {
        return super.options().with(set -> {
            LocalizerOptions files = set.files;
            set.files = new LocalizerOptions(
                    List.of(folder.resolve("one"), folder.resolve("two")),
                    files.cacheBytes(),
                    files.fetchers(),
                    files.fetchTimeout(),
                    files.proxies());
            set.services = new ServiceOptions(Map.of(), List.of(), site);
            set.isolation = new Isolation(
                    Isolation.Executor.AUTO, false, null, runAs, Set.of(), Duration.ofSeconds(1), Map.of());
        });
    }

    @Test
    void itHearsOfApplicationsAndContainersAndAgainAfterARestart() throws IOException {
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        Logger logger = (Logger) LoggerFactory.getLogger("dev.heddle.agent.auxiliary");
        logger.addAppender(log);
        useService(NotingSite.CLASS, "");
        restartAgent();
        server.launch(
                FIRST,
                yarn("echo $NM_AUX_SERVICE_noting; " + gate("end"), "first secret")
                        .withEnv(Map.of("APPLICATION_WEB_PROXY_BASE", "/proxy")));
        eventually(() -> server.stdout(FIRST).equals(base64("hello") + "\n"));
        run(SECOND, yarn("true", "second secret"));
        run(THIRD, shell("true"));
        awaitNote("stop " + SECOND + " TASK");

        restartAgent();
        open("end");
        server.awaitEnd(FIRST);
        server.finish(APP);
        awaitNote("stop " + APP);

        agent.close();
        logger.detachAppender(log);
        assertThat(log.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .contains("noting: was given [service data]")
                .noneMatch(line -> line.contains("second secret"));
        String start = "start as " + System.getProperty("user.name") + " in ApplicationClassLoader";
        assertThat(NotingSite.notes(dataDir()))
                .containsExactly(
                        start,
                        "start " + FIRST + " APPLICATION_MASTER 64",
                        "start " + APP + " of ada with first secret",
                        "start " + SECOND + " TASK 64",
                        "start " + APP + " of ada with second secret",
                        "stop " + SECOND + " TASK",
                        "stop",
                        start,
                        "start " + APP + " of ada with second secret",
                        "start " + FIRST + " APPLICATION_MASTER 64",
                        "stop " + FIRST + " APPLICATION_MASTER",
                        "stop " + APP,
                        "stop");
    }

    @Test
    void containersThatWaitForAServiceThatHangsHoldUpNoOthers() {
        useService(NotingSite.CLASS, "");
        restartAgent();
        List<ContainerId> waiting =
                LongStream.range(11, 19).mapToObj(AgentScenario::container).toList();
        server.launch(waiting.stream()
                .map(id -> new NodeReply.Start(id, "ada", Resources.of(64, 0), yarn("true", "hang")))
                .toList());
        awaitNote("hang");

        assertThat(run(FIRST, shell("true").withDialect(Launch.Dialect.YARN)).succeeded())
                .isTrue();

        ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains(folder + "/site"))
                .forEach(ProcessHandle::destroyForcibly);
        assertThat(waiting.stream().map(server::awaitEnd).toList())
                .anySatisfy(end -> assertThat(end.diagnostics())
                        .contains("the auxiliary service noting could not start " + APP, "exited with 137"));
    }

    @Test
    @EnabledIfSystemProperty(
            named = "user.name",
            matches = "root",
            disabledReason = "only root can become another user")
    void whereContainersAreOtherUsersItReadsTheirFilesThroughItsGroupAndNothingOfRoots() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        runAs = "nobody";
        useService(NotingSite.CLASS, "daemon");
        restartAgent();
        String last = "cd $(printenv LOCAL_DIRS | cut -d, -f2); ";

        run(FIRST, yarn(last + "mkdir out; echo mine > out/file; stat -c '%U:%G %a' .. . out/file", "key"));
        run(SECOND, yarn(last + "ln -sf " + folder + "/closed out/file", "read"));
        Files.createFile(
                folder.resolve("closed"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        run(THIRD, yarn("true", "read"));

        assertThat(server.stdout(FIRST).lines())
                .containsExactly("root:root 755", "nobody:daemon 2750", "nobody:daemon 640");
        assertThat(NotingSite.notes(dataDir()))
                .containsSubsequence(
                        "start as daemon in ApplicationClassLoader", "read mine", "read AccessDeniedException");
    }

    @Test
    void aClassOrAHadoopThatCannotBeFoundKeepsTheAgentFromStarting() {
        agent.close();
        useService("org.example.Missing", "");
        assertThatThrownBy(this::startAgent)
                .hasMessageContainingAll(
                        "ClassNotFoundException: org.example.Missing", "aux-services.noting.classpath");

        site = new SiteServiceOptions(site.classes(), List.of(), site.javaOptions(), "");
        assertThatThrownBy(this::startAgent)
                .hasMessageContainingAll("ClassNotFoundException: org.apache.hadoop", "HADOOP_HOME");
    }

    private void useService(String className, String account) {
        site = new NotingSite(folder.resolve("site")).options(className, account);
    }

    private void awaitNote(String note) {
        eventually(() -> NotingSite.notes(dataDir()).contains(note));
    }

    private static Launch yarn(String command, String data) {
        return shell(command).withDialect(Launch.Dialect.YARN).withServiceData(Map.of("noting", base64(data)));
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}

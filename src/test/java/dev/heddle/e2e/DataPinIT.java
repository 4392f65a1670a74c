package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Headers;
import dev.heddle.api.Task;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.store.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Opens the stores and data directories that each release left when its machine lost power with {@link PinnedWork} in flight. */
@Tag("full") // The recorded master is a Python program.
@ExtendWith(RealProcesses.class)
class DataPinIT {
    private static final Path PINS = Project.ROOT.resolve("src/test/pins/data");

    private PinnedCluster cluster;
    private HeddleClient admin;
    private PinnedWork work;

    @BeforeAll
    static void aReleaseHasItsOwn() throws IOException {
        String version;
        try (JarFile jar = new JarFile(Project.JAR.toFile())) {
            version = jar.getManifest().getMainAttributes().getValue(Attributes.Name.IMPLEMENTATION_VERSION);
        }
        if (!version.endsWith("-SNAPSHOT")) {
            requireOrRecord(PINS.resolve(version + ".tar.gz"), false);
            requireOrRecord(PINS.resolve(version + "-postgresql.tar.gz"), true);
        }
    }

    private static void requireOrRecord(Path own, boolean onPostgres) throws IOException {
        if (Files.notExists(own)) {
            assertThat(Boolean.getBoolean("heddle.record"))
                    .withFailMessage("%s is missing; docs/compatibility.md says how to record it", own)
                    .isTrue();
            Files.createDirectories(PINS);
            DataRecorder.record(own, onPostgres);
        }
    }

    static List<Path> releases() throws IOException {
        try (Stream<Path> tarballs = Files.list(PINS)) {
            return tarballs.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void allIsKeptAndTheWorkFinishes(Path tarball, Sandbox sandbox) throws IOException {
        Tarball.unpack(tarball, sandbox.path(PinnedCluster.DATA));
        noProcessIsNamedIn(sandbox.path(PinnedCluster.DATA + "/agent"));
        work = Json.read(Files.readAllBytes(sandbox.path(PinnedWork.FILE)), PinnedWork.class);
        Path dump = sandbox.path(PinnedCluster.DUMP);
        cluster = new PinnedCluster(
                sandbox, Files.exists(dump) ? TestPostgres.shared().load(dump) : null);
        admin = cluster.admin();

        theAnswersAreTheSame();
        theFinishedJobKeepsItsFilesAndItsKey();
        theUsersTokenServesUntilItsEnd();
        theQueueHoldsOneJobUntilTheOtherHasFinished();
        theAgentReportsWhatEndedUnseen();
        theLaunchedMasterGetsASecondAttempt();
        theUnmanagedMasterCarriesOnWithItsToken();
        if (work.pipeline() != null) {
            work.pipeline().finish(cluster);
        }
        Patience.await("empty books").until(() -> admin.cluster().containers() == 0);
    }

    private static void noProcessIsNamedIn(Path agent) throws IOException {
        List<Path> files = Tarball.contentsOf(agent);
        assertThat(files).noneMatch(file -> file.endsWith("cgroup"));
        assertThat(files)
                .filteredOn(file -> file.endsWith("pid"))
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file).content().startsWith(PinnedWork.NO_PID + " "));
    }

    private void theAnswersAreTheSame() {
        assertThat(work.answers()).isNotEmpty().allSatisfy((route, then) -> {
            JsonNode now = cluster.http().get(route).json();
            assertThat(covers(now, then))
                    .withFailMessage("%s answered%n%s%nand now answers%n%s", route, then, now)
                    .isTrue();
        });
        assertThat(admin.queueFile().text()).contains("{name: reports, weight: 3}");
        assertThat(admin.keys().keyId()).isBetween(work.keyId(), work.keyId() + 1);
    }

    /** Objects may have gained fields, and lists items. */
    private static boolean covers(JsonNode now, JsonNode then) {
        if (then.isObject()) {
            return then.propertyStream().allMatch(field -> covers(now.path(field.getKey()), field.getValue()));
        }
        if (then.isArray()) {
            return then.valueStream().allMatch(item -> now.valueStream().anyMatch(other -> covers(other, item)));
        }
        return now.equals(then);
    }

    private void theFinishedJobKeepsItsFilesAndItsKey() {
        ContainerId container =
                admin.containers(work.finished()).toList().get(0).id();
        assertLogAndOutput(container, "warp\n", "WARP\n");

        Application again = cluster.http()
                .bearing(admin.createToken(PinnedCluster.usersToken()).secret())
                .with(Headers.IDEMPOTENCY_KEY, PinnedWork.IDEMPOTENCY_KEY)
                .yaml()
                .post("/apps", work.finishedSpec())
                .as(Application.class);
        assertThat(again.id()).isEqualTo(work.finished());
        assertThat(admin.newId()).isGreaterThan(work.unmanaged().id());
    }

    /** No token lasts longer than ten years. */
    private void theUsersTokenServesUntilItsEnd() {
        Http.Answer answer = cluster.http().bearing(work.token().secret()).get("/whoami");
        if (Instant.now().isBefore(work.token().expiresAt())) {
            assertThat(answer.json().path("user").asString()).isEqualTo(PinnedCluster.USER);
        } else {
            assertThat(answer.refusal()).isEqualTo("401 unauthenticated");
        }
    }

    private void theQueueHoldsOneJobUntilTheOtherHasFinished() {
        cluster.probe().awaitNotes(work.running(), 1);
        assertThat(admin.app(work.waiting()).state()).isEqualTo(Application.State.ACCEPTED);

        assertThat(finish(work.running())).containsExactly("1", "second");
        assertThat(admin.tasks(work.running()).toList()).extracting(Task::tries).containsExactly(1, 2, 1);
        assertThat(finish(work.waiting())).containsExactly("weft sesame");
    }

    private void theAgentReportsWhatEndedUnseen() {
        assertThat(finish(work.endedUnseen().app())).as("further runs").isEmpty();
        assertLogAndOutput(work.endedUnseen(), "unseen\n", "late\n");
    }

    private void theLaunchedMasterGetsASecondAttempt() {
        assertThat(finish(work.master())).containsExactly("ran", "ran");
        assertThat(admin.attempts(work.master()).toList()).hasSize(2);
    }

    private void theUnmanagedMasterCarriesOnWithItsToken() {
        Http master = cluster.http().bearing(work.unmanaged().attemptToken());
        String attempt = "/attempts/" + work.unmanaged().attemptId();

        JsonNode registered = master.post(attempt + "/register", "{}").json();
        assertThat(registered.path("granted").path("own").asInt()).isEqualTo(1);
        assertThat(admin.container(work.grant()).exitReason()).isEqualTo(ExitReason.NODE_LOST);
        master.post(attempt + "/finish", "{\"finalStatus\": \"SUCCEEDED\"}").json();
        assertThat(finish(work.unmanaged().id())).as("further runs").isEmpty();
    }

    /** Returns what its containers have noted under this release. */
    private List<String> finish(AppId id) {
        cluster.probe().letGo(id);
        Application app = cluster.awaitEnd(id);
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        return cluster.probe().notes(id);
    }

    private void assertLogAndOutput(ContainerId id, String log, String output) {
        String container = "/containers/" + id;
        assertThat(cluster.http().get(container + "/logs/stdout").body()).isEqualTo(log);
        assertThat(cluster.http().get(container + "/outputs?path=out.txt").body())
                .isEqualTo(output);
    }
}

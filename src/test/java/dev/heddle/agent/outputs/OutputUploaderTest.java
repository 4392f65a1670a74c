package dev.heddle.agent.outputs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileLimits;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.client.NodeClient;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputUploaderTest {
    private static final ContainerId ID = ContainerId.parse("container_e01_1_0001_01_000001");
    private static final Answer LIMITS = Answer.json(new FileLimits(1, 20, 2));
    private static final Answer KEPT = Answer.json(List.of());

    @AutoClose
    private final ScriptedServer server = new ScriptedServer();

    @TempDir
    Path folder;

    private Path work;

    @BeforeEach
    void makeWorkingFolder() throws IOException {
        work = Files.createDirectory(folder.resolve("work"));
        Files.writeString(work.resolve("small"), "its content");
    }

    @Test
    void aBusyServerIsWaitedFor() throws Exception {
        server.answer(Answer.problem(503, "unavailable", "busy"), LIMITS, KEPT);

        assertThat(keep("small").diagnostics()).isNull();
        assertThat(sent()).contains("its content");
    }

    @Test
    void noLinkIsFollowedOutOfTheWorkingFolder() throws Exception {
        Path outside = Files.createDirectory(folder.resolve("outside"));
        Files.createSymbolicLink(work.resolve("file"), Files.writeString(outside.resolve("key"), "private"));
        Files.createSymbolicLink(work.resolve("folder"), outside);
        server.answer(LIMITS, KEPT);

        ContainerStatus status = keep("file", "folder", "folder/key", "**/key");

        assertThat(status.diagnostics())
                .contains(
                        "\"file\" was not kept: it is a link", "\"folder\" was not kept", "\"folder/key\" is missing");
        assertThat(status.exitReason()).isEqualTo(ExitReason.OUTPUTS_FAILED);
        assertThat(sent()).doesNotContain("private");
    }

    @Test
    void aLinkThatLeadsInACircleIsNamed() throws Exception {
        Path out = Files.createDirectory(work.resolve("out"));
        Files.createSymbolicLink(out.resolve("again"), Path.of("."));
        server.answer(LIMITS, KEPT);

        ContainerStatus status = keep("out");

        assertThat(status.diagnostics()).contains("\"out/again\" was skipped: it is a link that leads in a circle");
        assertThat(status.succeeded()).isTrue();
    }

    @Test
    void aPatternThatMatchesOnlyLinksToNothingHasMatchedNothing() throws Exception {
        Files.createSymbolicLink(work.resolve("a.pt"), Path.of("nowhere"));
        server.answer(LIMITS, KEPT);

        ContainerStatus status = keep("*.pt");

        assertThat(status.diagnostics()).contains("\"*.pt\" is missing", "\"a.pt\" was skipped");
        assertThat(status.succeeded()).isTrue();
    }

    @Test
    void anEntryMayLeadThroughALinkInsideTheWorkingFolder() throws Exception {
        Files.writeString(Files.createDirectory(work.resolve("run7")).resolve("w.pt"), "weights");
        Files.createSymbolicLink(work.resolve("latest"), Path.of("run7"));
        server.answer(LIMITS, KEPT);

        assertThat(keep("latest/*.pt").diagnostics()).isNull();
        assertThat(sent()).contains("latest/w.pt", "weights");
    }

    @Test
    void aFileBeyondTheLimitFailsTheContainerAndTheRestIsKept() throws Exception {
        Files.writeString(work.resolve("large"), "x".repeat(21));
        server.answer(LIMITS, KEPT);

        ContainerStatus status = keep("*");

        assertThat(status.diagnostics()).contains("\"large\" was not kept", "max-output-size", "stay in " + work);
        assertThat(status.exitReason()).isEqualTo(ExitReason.OUTPUTS_FAILED);
        assertThat(sent()).contains("its content").doesNotContain("xxx");
    }

    @Test
    void aFullServerIsNotSentTheFilesAgain() throws Exception {
        server.answer(LIMITS, Answer.problem(507, "insufficient_storage", "the disk is full"));

        ContainerStatus status = keep("small");

        assertThat(status.diagnostics()).startsWith("outputs: none could be kept: the disk is full");
        assertThat(status.exitReason()).isEqualTo(ExitReason.OUTPUTS_FAILED);
        assertThat(status.exitCode()).isZero();
        assertThat(server.calls()).hasSize(2);
    }

    @Test
    void aNameCannotMakeAMissingOutputPassForALostOne() throws Exception {
        server.answer(LIMITS, KEPT);

        assertThat(keep("x\" was not kept: ", "none could be kept: ").succeeded())
                .isTrue();
    }

    @Test
    void aFileThatChangesWhileItIsReadBreaksTheArchiveOffAndIsLeftOutOfTheNext() throws IOException {
        Path growing = Files.write(work.resolve("growing"), new byte[1 << 20]);
        FileLimits limits = new FileLimits(1, 1 << 30, 9);
        OutputStream appending = new OutputStream() {
            @Override
            public void write(int value) {}

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                Files.write(growing, new byte[1], StandardOpenOption.APPEND);
            }
        };

        OutputArchiver.UnreadableException broken = catchThrowableOfType(
                OutputArchiver.UnreadableException.class,
                () -> OutputArchiver.write(work, List.of("*"), limits, Map.of(), appending));

        assertThat(OutputArchiver.write(work, List.of("*"), limits, Map.of(broken.path(), broken.why()), appending))
                .containsExactly("\"growing\" was not kept: it changed while it was read");
    }

    @Test
    void aFileThatCannotBeReadFailsTheContainer() throws Exception {
        Files.setPosixFilePermissions(work.resolve("small"), Set.of());
        assumeFalse(Files.isReadable(work.resolve("small")), "root reads every file");
        server.answer(LIMITS, KEPT);

        assertThat(keep("small").exitReason()).isEqualTo(ExitReason.OUTPUTS_FAILED);
    }

    private ContainerStatus keep(String... outputs) throws Exception {
        ContainerInfo container =
                new ContainerInfo(ID, "user", Resources.NONE, 0, List.of(outputs), null, null, null, null);
        try (UnsentOutputs unsent = new UnsentOutputs(
                        folder.resolve("notes"), Duration.ofDays(1), InstantSource.system(), gone -> {});
                OutputUploader keeper =
                        new OutputUploader(new NodeClient(server.connection()), new NodeId("n1", 1), unsent)) {
            return keeper.keep(container, work, ContainerStatus.exited(ID, 0)).get(1, TimeUnit.MINUTES);
        }
    }

    private String sent() {
        return server.lastCall().body();
    }
}

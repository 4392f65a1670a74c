package dev.heddle.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.posix.Descriptor;
import dev.heddle.agent.process.ProcessInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A container's input after its sender has gone. The test holds the pipes, as the wrapper does, and reads as the command. */
class InputPipeTest {
    private final Memory buffer = new Memory(16);
    private ContainerDirs dirs;
    private InputPipe input;
    private Descriptor stdin;
    private Descriptor end;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        dirs = new ContainerDirs(folder, folder, folder, folder);
        input = InputPipe.create(dirs, Account.ofAgent());
        ProcessInput.FromPipe pipes = new ProcessInput.FromPipe(folder);
        stdin = Descriptor.openPipe(pipes.stdin());
        end = Descriptor.openPipe(pipes.end());
    }

    @AfterEach
    void stop() {
        input.close();
        stdin.close();
        end.close();
    }

    private void outwaitTheSender() {
        input.checkSender(System.nanoTime() + InputPipe.PATIENCE.toNanos() + 1);
    }

    private int read() throws IOException {
        return stdin.read(buffer, 0, 16);
    }

    private void restartTheAgent() {
        input.close();
        input = InputPipe.find(dirs).orElseThrow();
    }

    @Test
    void aCommandThatWasSentNothingIsStarvedOnlyOnceItReadsAfterTheWait() throws IOException {
        input.checkSender(System.nanoTime());
        assertThat(read()).isEqualTo(Descriptor.EMPTY);

        outwaitTheSender();
        restartTheAgent();
        outwaitTheSender();
        assertThat(input.isStarved()).isFalse();

        assertThat(read()).isEqualTo(1);
        assertThat(input.isStarved()).isTrue();
        restartTheAgent();
        assertThat(input.isStarved()).isTrue();
    }

    @Test
    void aCommandMayReadAllThatItWasSent() throws IOException {
        stdin.write(buffer, 0, 3);
        outwaitTheSender();
        assertThat(read()).isEqualTo(3);
        outwaitTheSender();
        assertThat(input.isStarved()).isFalse();

        read();

        assertThat(input.isStarved()).isTrue();
    }

    @Test
    void aCommandThatEndedWhileTheAgentWasDownIsNotTakenForStarved() {
        outwaitTheSender();
        stop();

        restartTheAgent();

        assertThat(input.isStarved()).isFalse();
    }

    @Test
    void bytesThatWereOnTheirWayWhenTheAgentWasKilledAreNotLostInSilence() throws IOException {
        byte[] moving = {4};
        Files.write(dirs.control().resolve("input-position"), moving, StandardOpenOption.WRITE);

        restartTheAgent();

        assertThat(input.isStarved()).isTrue();
    }
}

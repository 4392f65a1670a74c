package dev.heddle.agent.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentJournalTest {
    private static final AttemptId ATTEMPT = new AppId(1, 1).attempt(1);

    @TempDir
    Path folder;

    @Test
    void compactionKeepsTheFileSmallAndLosesNoId() throws IOException {
        Path file = folder.resolve("journal");
        ContainerIdSet ids = new ContainerIdSet();
        try (AgentJournal journal = new AgentJournal(file)) {
            for (int number = 0; number < 15_000; number += 3) {
                ContainerIdSet.Block id = ContainerIdSet.Block.of(new ContainerId(1, ATTEMPT, number));
                ids.add(id);
                journal.append(JournalEntry.of(id));
                journal.flush(() -> ids.blocks().map(JournalEntry::of).toList());
            }
        }

        assertThat(Files.readAllLines(file)).hasSizeLessThan(2500);
        ContainerIdSet recovered = RecoveredNodeState.read(file).forgotten();
        assertThat(IntStream.range(0, 15_000))
                .allMatch(number -> recovered.contains(new ContainerId(1, ATTEMPT, number)) == (number % 3 == 0));
        assertThat(recovered.contains(new ContainerId(2, ATTEMPT, 0))).isFalse();
    }

    @Test
    void aContainerIsItsApplicationsOnlyOneIfNoOtherRunsOrHasRun() {
        ContainerIdSet forgotten = new ContainerIdSet();
        forgotten.add(ContainerIdSet.Block.of(record(3, 1, true).info().id()));
        List<NodeContainerRecord> records = List.of(
                record(1, 1, true), record(1, 2, false), record(2, 1, true), record(2, 2, true), record(3, 2, true));

        assertThat(new RecoveredNodeState(List.of(), records, forgotten).appsWithOneContainer())
                .containsExactly(new AppId(1, 1));
    }

    private static NodeContainerRecord record(int app, int number, boolean started) {
        ContainerInfo info = ContainerInfo.barred(new ContainerId(1, new AppId(1, app).attempt(1), number));
        return new NodeContainerRecord(info, started, null, List.of(), null, null);
    }
}

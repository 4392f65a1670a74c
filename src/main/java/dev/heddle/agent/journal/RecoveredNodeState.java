package dev.heddle.agent.journal;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state that results from replaying the journal. Containers are in order of arrival. */
public record RecoveredNodeState(
        Collection<NodeAppRecord> apps, Collection<NodeContainerRecord> containers, ContainerIdSet forgotten) {
    private static final Logger LOG = LoggerFactory.getLogger(RecoveredNodeState.class);

    /** Skips half-written lines, left by a crash or a full disk. The agent never acted on those. */
    public static RecoveredNodeState read(Path journal) throws IOException {
        Map<AppId, NodeAppRecord> apps = new LinkedHashMap<>();
        Map<ContainerId, NodeContainerRecord> containers = new LinkedHashMap<>();
        ContainerIdSet forgotten = new ContainerIdSet();
        replay(journal, entry -> {
            if (entry.app() != null) {
                apps.put(entry.app().id(), entry.app());
            }
            if (entry.container() != null) {
                containers.put(entry.container().info().id(), entry.container());
            }
            if (entry.forgotten() != null) {
                forgotten.add(entry.forgotten());
                entry.forgotten().ids().forEach(containers::remove);
            }
        });
        return new RecoveredNodeState(apps.values(), containers.values(), forgotten);
    }

    /** The applications of which exactly one container can ever have run on this node. */
    public Set<AppId> appsWithOneContainer() {
        Map<AppId, Integer> started = new HashMap<>();
        containers.stream()
                .filter(NodeContainerRecord::started)
                .forEach(record -> started.merge(record.info().id().app(), 1, Integer::sum));
        started.values().removeIf(count -> count > 1);
        forgotten.blocks().forEach(ids -> started.remove(ids.first().app()));
        return Set.copyOf(started.keySet());
    }

    private static void replay(Path journal, Consumer<JournalEntry> apply) throws IOException {
        if (!Files.exists(journal)) {
            return;
        }
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(Files.newInputStream(journal), StandardCharsets.UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                try {
                    if (!line.isEmpty()) {
                        apply.accept(Json.read(line.getBytes(StandardCharsets.UTF_8), JournalEntry.class));
                    }
                } catch (ProblemException e) {
                    LOG.warn("Skipping a damaged line of {}: {}", journal, e.getMessage());
                }
            }
        }
    }
}

package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.NodeId;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A store in memory that checks the promises a change set makes. */
public final class MemoryStore implements RMStateStore {
    public final Map<AppId, AppRecord> apps = new TreeMap<>();
    public final Map<AppId, SubmissionRecord> submissions = new HashMap<>();
    public final Map<AttemptId, AttemptRecord> attempts = new LinkedHashMap<>();

    public final Map<ContainerId, ContainerRecord> containers = new TreeMap<>();

    public final Map<List<Object>, TaskRecord> tasks = new LinkedHashMap<>();
    public final Map<List<Object>, AskRecord> asks = new LinkedHashMap<>();
    public final Map<List<Object>, EventRecord> events = new LinkedHashMap<>();
    public final Map<NodeId, NodeRecord> nodes = new TreeMap<>();
    public final Map<String, SettingRecord> settings = new TreeMap<>();
    public final List<ChargeRecord> charges = new ArrayList<>();
    public ClusterRecord cluster;
    public int epoch;
    public int commits;

    @Override
    public RecoveredState recover() {
        List<RecoveredState.App> live =
                apps.values().stream().filter(AppRecord::live).map(this::load).toList();
        return new RecoveredState(
                ++epoch, cluster, List.copyOf(settings.values()), List.copyOf(nodes.values()), live, List.of());
    }

    private RecoveredState.App load(AppRecord app) {
        AppId id = app.app().id();
        return new RecoveredState.App(
                submissions.get(id),
                app,
                attempts.values().stream()
                        .filter(each -> each.attempt().id().app().equals(id))
                        .toList(),
                asks.values().stream()
                        .filter(each -> each.attempt().app().equals(id))
                        .toList(),
                containers.values().stream()
                        .filter(each -> each.container().id().app().equals(id) && each.live())
                        .toList(),
                tasks.values().stream().filter(each -> each.app().equals(id)).toList());
    }

    @Override
    public void commit(int epoch, ChangeSet changes) {
        assertThat(epoch).isEqualTo(this.epoch);
        if (changes.size() == 0) {
            return;
        }
        commits++;
        cluster = changes.cluster() != null ? changes.cluster() : cluster;
        put(settings, changes.settings(), SettingRecord::name);
        changes.forgottenNodes().forEach(nodes::remove);
        put(nodes, changes.nodes(), each -> each.node().id());
        put(apps, changes.apps(), each -> each.app().id());
        put(attempts, changes.attempts(), each -> each.attempt().id());
        put(asks, changes.asks(), each -> List.of(each.attempt(), each.id()));
        put(containers, changes.containers(), each -> each.container().id());
        put(
                tasks,
                changes.tasks(),
                each -> List.of(each.app(), each.group(), each.task().index()));
        changes.submissions()
                .forEach(each -> assertThat(submissions.put(each.id(), each)).isNull());
        changes.events()
                .forEach(each -> assertThat(
                                events.put(List.of(each.app(), each.event().number()), each))
                        .isNull());
        charges.addAll(changes.charges());
        changes.droppedContainers().forEach(containers::remove);
        asks.values().removeIf(ask -> changes.endedAttempts().contains(ask.attempt()));
    }

    private static <K, V> void put(Map<K, V> table, List<V> rows, Function<V, K> key) {
        if (rows.size() > 1) {
            assertThat(rows.stream().map(key).distinct().count())
                    .as("rows with distinct keys")
                    .isEqualTo(rows.size());
        }
        rows.forEach(row -> table.put(key.apply(row), row));
    }

    /** What the route looks up for a spec's afterApps. */
    public static Map<AppId, FinalStatus> endedOf(AppSpec spec, Map<AppId, AppRecord> apps) {
        Map<AppId, FinalStatus> ended = new HashMap<>();
        spec.afterApps().stream()
                .map(each -> apps.get(each.id()))
                .filter(stored -> stored != null && !stored.live())
                .forEach(stored -> ended.put(stored.app().id(), stored.app().finalStatus()));
        return ended;
    }
}

package dev.heddle.store;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.GrantRunRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads all that is live. Applications that have ended cost it nothing. */
final class Recovery {
    private static final int APPS_PER_QUERY = 500;

    private final Database database;

    Recovery(Database database) {
        this.database = database;
    }

    RecoveredState read(int epoch) {
        List<ClusterRecord> cluster = database.records(Sql.of("select body from cluster"), ClusterRecord.class);
        List<SettingRecord> settings =
                database.records(Sql.of("select body from settings order by name"), SettingRecord.class);
        List<NodeRecord> nodes = database.records(Sql.of("select body from nodes"), NodeRecord.class);
        nodes.sort(Comparator.comparing(record -> record.node().id()));
        List<Integer> live = database.numbers(
                Sql.of("select app_number from app_listing where live = true order by live, app_number"));
        List<RecoveredState.App> apps = new ArrayList<>();
        for (int from = 0; from < live.size(); from += APPS_PER_QUERY) {
            apps.addAll(apps(live.subList(from, Math.min(from + APPS_PER_QUERY, live.size()))));
        }
        return new RecoveredState(epoch, cluster.isEmpty() ? null : cluster.get(0), settings, nodes, apps);
    }

    private List<RecoveredState.App> apps(List<Integer> numbers) {
        var submissions = byApp(rows("submissions", numbers), SubmissionRecord.class, SubmissionRecord::id);
        var attempts = byApp(
                rows("attempts", numbers),
                AttemptRecord.class,
                each -> each.attempt().id().app());
        var asks = byApp(
                rows("asks", numbers), AskRecord.class, each -> each.attempt().app());
        var containers = byApp(
                rows("containers", numbers).and("live = true"),
                ContainerRecord.class,
                each -> each.container().id().app());
        var grantRuns = byApp(
                rows("grant_runs", numbers),
                GrantRunRecord.class,
                each -> each.first().app());
        var tasks = byApp(rows("tasks", numbers), TaskRecord.class, TaskRecord::app);
        List<RecoveredState.App> apps = new ArrayList<>();
        for (AppRecord app : database.records(rows("apps", numbers).append(" order by app_number"), AppRecord.class)) {
            AppId id = app.app().id();
            List<SubmissionRecord> submission = submissions.get(id);
            if (submission == null) {
                throw new StoreException("the store has " + id + " without its submission; restore a backup");
            }
            apps.add(new RecoveredState.App(
                    submission.get(0),
                    app,
                    sorted(
                            attempts,
                            id,
                            Comparator.comparingInt(each -> each.attempt().id().number())),
                    sorted(
                            asks,
                            id,
                            Comparator.<AskRecord>comparingInt(
                                            each -> each.attempt().number())
                                    .thenComparing(AskRecord::id)),
                    sorted(
                            containers,
                            id,
                            Comparator.comparing(each -> each.container().id())),
                    sorted(grantRuns, id, Comparator.comparing(GrantRunRecord::first)),
                    sorted(
                            tasks,
                            id,
                            Comparator.comparingInt(TaskRecord::group)
                                    .thenComparingInt(each -> each.task().index()))));
        }
        return apps;
    }

    private static Sql rows(String table, List<Integer> apps) {
        return Sql.of("select body from " + table + " where true").andIn("app_number", apps);
    }

    private <R> Map<AppId, List<R>> byApp(Sql query, Class<R> type, Function<R, AppId> app) {
        return database.records(query, type).stream().collect(Collectors.groupingBy(app));
    }

    private static <R> List<R> sorted(Map<AppId, List<R>> byApp, AppId app, Comparator<R> order) {
        return byApp.getOrDefault(app, List.of()).stream().sorted(order).toList();
    }
}

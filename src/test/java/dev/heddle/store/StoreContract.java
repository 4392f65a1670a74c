package dev.heddle.store;

import static dev.heddle.api.Application.State.ACCEPTED;
import static dev.heddle.api.Application.State.FAILED;
import static dev.heddle.api.Application.State.FINISHED;
import static dev.heddle.api.Application.State.RUNNING;
import static dev.heddle.store.Records.CLUSTER;
import static dev.heddle.store.Records.LAUNCH;
import static dev.heddle.store.Records.NODE;
import static dev.heddle.store.Records.START;
import static dev.heddle.store.Records.app;
import static dev.heddle.store.Records.ask;
import static dev.heddle.store.Records.attempt;
import static dev.heddle.store.Records.changes;
import static dev.heddle.store.Records.container;
import static dev.heddle.store.Records.containerId;
import static dev.heddle.store.Records.event;
import static dev.heddle.store.Records.group;
import static dev.heddle.store.Records.id;
import static dev.heddle.store.Records.node;
import static dev.heddle.store.Records.submission;
import static dev.heddle.store.Records.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Indexes;
import dev.heddle.api.Launch;
import dev.heddle.api.Locality;
import dev.heddle.api.MasterKey;
import dev.heddle.api.Node;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.store.database.Schema;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.log.StateLoader;
import dev.heddle.store.state.TableReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.assertj.core.util.Lists;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the store promises on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {
    private OpenStore open;
    private HistoryReader history;
    private int epoch;
    private int commits;

    /** The JDBC URL of an empty database. */
    abstract String url();

    /** Whether a checkpoint follows a test's nth commit. Reads must give the same either way. */
    boolean checkpointsAfter(int commit) {
        return commit % 2 == 1;
    }

    @BeforeEach
    void empty() {
        open = open == null ? OpenStore.at(url()) : open;
        history = open.history();
        epoch = open.empty();
        commits = 0;
    }

    @AfterAll
    void close() {
        open.close();
    }

    @Test
    void anEmptyStoreRecoversNothingButAHigherEpoch() {
        assertThat(open.store().recover())
                .isEqualTo(new RecoveredState(epoch + 1, null, List.of(), List.of(), List.of(), List.of()));
    }

    @Test
    void aRepeatedSubmissionDoesNotFindTheFirstUntilItsApplicationCanBeRead() {
        SubmissionRecord first = submission(1, "ann", "key", submission(1).spec());
        commit(first);

        assertThat(history.submissionByKey("ann", "key")).isEmpty();
        assertThat(history.submission(id(1))).isEmpty();

        commit(app(1, RUNNING));

        assertThat(history.submissionByKey("ann", "key")).contains(first);
    }

    @Test
    void aSmallHeapRecoversEveryTaskOfAJobInPages() {
        List<TaskRecord> tasks = IntStream.range(0, 6000)
                .mapToObj(i -> task(1, i / 2000, "main", i % 2000, Task.State.SUCCEEDED))
                .toList();
        commit(submission(1), app(1, RUNNING));
        commit(tasks.toArray());

        RecoveredState state = recoverInASmallHeap();

        assertThat(StreamSupport.stream(state.apps().get(0).tasks().spliterator(), false)
                        .toList())
                .isEqualTo(tasks);
    }

    @Test
    void specsThatTheHeapCannotHoldAreRecoveredWithoutTheirLaunchesAndStayStored() {
        AppSpec large = AppSpec.builder()
                .tasks(TaskSpec.builder("main", Launch.of(Command.shell("#" + "x".repeat(1_000_000))))
                        .build())
                .build();
        commit(
                submission(1, "ada", null, large),
                app(1, ACCEPTED),
                submission(2, "ada", null, large),
                app(2, ACCEPTED));

        List<RecoveredState.App> apps = recoverInASmallHeap().apps();

        assertThat(apps.get(0).submission().spec()).isEqualTo(large);
        assertThat(apps.get(1).submission().spec().tasks().get(0).command().toString())
                .contains("too little memory");
        assertThat(history.requireSubmission(id(2)).spec()).isEqualTo(large);
    }

    @Test
    void recoversTheLastVersionOfAllThatIsLive() {
        ClusterRecord cluster = new ClusterRecord(CLUSTER, 2, List.of(new MasterKey(0, "c2VjcmV0")));
        ContainerRecord running = container(containerId(1, 1, 2, 10), Container.State.RUNNING);
        ContainerRecord undelivered = new ContainerRecord(
                container(containerId(1, 1, 2, 9), Container.State.COMPLETED).container(), 0, true, false, true, null);
        commit(
                new ClusterRecord(CLUSTER, 0, List.of()),
                new SettingRecord("queues", "old"),
                node(Node.State.NEW),
                submission(1),
                app(1, ACCEPTED),
                submission(2),
                app(2, RUNNING),
                attempt(1, 2, Attempt.State.NEW),
                ask(1, 2, "maps", 1),
                task(1, 0, "main", 0, Task.State.RUNNING),
                container(containerId(1, 1, 2, 8), Container.State.RUNNING),
                container(containerId(2, 1, 1, 1), Container.State.RUNNING));
        commit(
                cluster,
                new SettingRecord("queues", "new"),
                node(Node.State.LOST),
                app(1, RUNNING),
                app(2, FINISHED),
                attempt(1, 2, Attempt.State.RUNNING),
                attempt(1, 1, Attempt.State.FAILED),
                ask(1, 2, "maps", 3),
                task(1, 0, "main", 0, Task.State.FAILED),
                running,
                undelivered,
                container(containerId(1, 1, 2, 8), Container.State.COMPLETED));

        open.close();
        open = OpenStore.at(url());

        RecoveredState.App live = new RecoveredState.App(
                submission(1),
                app(1, RUNNING),
                List.of(attempt(1, 1, Attempt.State.FAILED), attempt(1, 2, Attempt.State.RUNNING)),
                List.of(ask(1, 2, "maps", 3)),
                List.of(undelivered, running),
                List.of(task(1, 0, "main", 0, Task.State.FAILED)));
        assertThat(open.store().recover())
                .usingRecursiveComparison()
                .withEqualsForFields(
                        (Iterable<?> a, Iterable<?> b) -> Lists.newArrayList(a).equals(Lists.newArrayList(b)),
                        "apps.tasks")
                .isEqualTo(new RecoveredState(
                        epoch + 1,
                        cluster,
                        List.of(new SettingRecord("queues", "new")),
                        List.of(node(Node.State.LOST)),
                        List.of(live),
                        List.of()));
    }

    @Test
    void containersAreListedAcrossBlocksWithoutThoseThatWereDropped() {
        List<ContainerId> ids = LongStream.of(1, 255, 256, 257, 600, 5000)
                .mapToObj(n -> containerId(1, 1, 1, n))
                .toList();
        commit(Stream.concat(
                        Stream.of(submission(1), app(1, RUNNING)),
                        ids.stream().map(id -> container(id, Container.State.ALLOCATED)))
                .toArray());
        commit(ids.get(2), ids.get(4), container(ids.get(3), Container.State.RUNNING));

        assertThat(containers(null, null)).containsExactly(ids.get(0), ids.get(1), ids.get(3), ids.get(5));
        assertThat(history.container(ids.get(3))).map(Container::state).hasValue(Container.State.RUNNING);
        assertThat(history.container(ids.get(4))).isEmpty();
    }

    @Test
    void theTriesOfATaskAreFoundAmongManyBlocks() {
        commit(submission(1), app(1, RUNNING));
        for (int from = 0; from < 9000; from += 3000) {
            commit(IntStream.range(from, from + 3000)
                    .mapToObj(n -> container(
                            containerId(1, 1, 1, n + 1), Container.State.COMPLETED, n < 8990 ? "a" : "b", n % 4000))
                    .toArray());
        }

        assertThat(containers("a", 300)).extracting(ContainerId::number).containsExactly(301L, 4301L, 8301L);
        assertThat(containers(null, 995)).extracting(ContainerId::number).containsExactly(996L, 4996L, 8996L);
        assertThat(containers("b", null)).hasSize(10);
        assertThat(history.containers(
                                id(1), "a", null, containerId(1, 1, 1, 8000).toString(), 1000)
                        .items())
                .hasSize(990);
    }

    @Test
    void everyFieldOfAContainerSurvivesAndSoDoLongDiagnostics() {
        for (int number : List.of(1, 2, 3)) {
            Container container = new Container(
                    containerId(1, 7, 2, number),
                    Container.State.STOPPING,
                    NODE,
                    Resources.of(1L << 40, 0.001).with("gpu", 2),
                    "half \uD83D",
                    Locality.RACK_LOCAL,
                    true,
                    "main",
                    0,
                    3,
                    -9,
                    ExitReason.OUTPUTS_FAILED,
                    "nul \0 \uD83D\uDE00 é".repeat(number == 1 ? 1 : 5000),
                    new ContainerUsage(1, 0.25, 3, 4.5, 5, 6, 7, 8, 9),
                    START,
                    START.minusSeconds(1),
                    START,
                    Map.of("http", 20_001));
            ContainerRecord record = new ContainerRecord(
                    container,
                    -5,
                    true,
                    true,
                    true,
                    number == 1 ? container.resources().with(Resources.MEMORY_MB, 7) : null);
            commit(number == 1 ? List.of(submission(1), app(1, RUNNING), record).toArray() : new Object[] {record});

            assertThat(history.container(container.id()).orElseThrow().equals(container))
                    .isTrue();
            RecoveredState state = open.store().recover();
            epoch = state.epoch();
            assertThat(state.apps().get(0).containers().get(number - 1).equals(record))
                    .isTrue();
        }
    }

    @Test
    void aChangeSetMayOutgrowABatch() {
        commit(IntStream.rangeClosed(1, 1001)
                .boxed()
                .flatMap(n -> Stream.of(submission(n), app(n, RUNNING)))
                .toArray());

        assertThat(open.store().recover().apps())
                .extracting(each -> each.app().app().id().number())
                .isEqualTo(IntStream.rangeClosed(1, 1001).boxed().toList());
    }

    @Test
    void aServerOfAnEarlierEpochCanCommitNothing() {
        open.store().recover();

        assertThatThrownBy(() -> commit(submission(1), app(1, RUNNING)))
                .hasMessageEndingWith("another server has taken over");
        assertThatThrownBy(this::commit).isInstanceOf(StoreException.class);
        assertThat(history.app(id(1))).isEmpty();
    }

    @Test
    void aCommitThatFailsLeavesNothing() {
        commit(submission(1), app(1, RUNNING), event(1, 1, "first"));

        assertThatThrownBy(() -> commit(app(1, FINISHED), submission(2), app(2, RUNNING), submission(1)));

        assertThat(open.store().recover().apps())
                .extracting(RecoveredState.App::app)
                .containsExactly(app(1, RUNNING));
    }

    @Test
    void deletionsFollowTheWritesAndMayFindNothing() {
        ContainerId written = containerId(1, 1, 1, 1);
        commit(submission(1), app(1, RUNNING), container(written, Container.State.ACQUIRED), ask(1, 1, "old", 1));

        commit(written, containerId(1, 1, 1, 2), ask(1, 1, "new", 1), id(1).attempt(1), ask(1, 2, "next", 1));

        assertThat(history.container(written)).isEmpty();
        assertThat(open.store().recover().apps().get(0).asks()).containsExactly(ask(1, 2, "next", 1));
    }

    @Test
    void anInterruptedThreadDoesNotCloseTheStore() {
        Thread.currentThread().interrupt();
        try {
            commit(submission(1), app(1, RUNNING));
        } finally {
            Thread.interrupted();
        }

        commit(app(1, FINISHED));
        assertThat(history.app(id(1))).contains(app(1, FINISHED));
    }

    @Test
    void anyTextSurvives() {
        EventRecord event = event(1, 1, "nul \0, half \uD83D, whole \uD83D\uDE00, 'quote' " + "x".repeat(2 << 20));
        commit(submission(1), app(1, RUNNING), event);

        assertThat(history.events(id(1), null, 1).items().equals(List.of(event.event())))
                .isTrue();
    }

    @Test
    void longNamesAreNotCut() {
        String name = "n".repeat(255);
        commit(
                submission(1),
                app(1, RUNNING, name + "u", "root." + name, name + "z"),
                ask(1, 1, name + "a", 1),
                ask(1, 1, name + "b", 2));

        assertThat(open.store().recover().apps().get(0).asks()).hasSize(2);
        assertThat(numbers(new AppFilter(Set.of(), name + "u", name, null, "nz", null, null)))
                .containsExactly(1);
    }

    @Test
    void aQueueTooLongForAnIndexIsListedAndStopsNoCheckpoint() {
        Random random = new Random(1);
        String queue = "root"
                + Stream.generate(() -> "."
                                + new String(random.ints(128, 0x4E00, 0x9FFF).toArray(), 0, 128))
                        .limit(14)
                        .collect(Collectors.joining())
                + ".leaf";
        commit(submission(1), app(1, RUNNING, "ann", queue, "job"));
        open.store().log().checkpoint();

        for (String name : List.of(queue, "leaf", "root")) {
            assertThat(history.apps(new AppFilter(Set.of(), null, name, null, null, null, null), null, 9)
                            .items())
                    .extracting(Application::queue)
                    .containsExactly(queue);
        }
    }

    @Test
    void aServerThatStandsByReadsNoHistoryUntilItHasRecovered() {
        commit(submission(1), app(1, RUNNING));

        open.store().standBy();

        assertThatThrownBy(() -> history.requireApp(id(1)))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem().status()).isEqualTo(503));
        open.store().recover();
        assertThat(history.requireApp(id(1))).isEqualTo(app(1, RUNNING));
    }

    @Test
    void anIdempotencyKeyBelongsToOneUser() {
        String key = "k".repeat(256);
        SubmissionRecord anns = submission(1, "ann", key, submission(1).spec());
        commit(anns, app(1, RUNNING));

        assertThat(history.submissionByKey("ann", key)).contains(anns);
        assertThat(history.submissionByKey("bob", key)).isEmpty();
        assertThat(history.submissionByKey("ann", "\0")).isEmpty();
    }

    @Test
    void anIdFromAnotherClusterFindsNothing() {
        commit(submission(1), app(1, RUNNING), event(1, 1, "hello"), task(1, 0, "main", 0, Task.State.SUCCEEDED));
        AppId foreign = new AppId(CLUSTER + 1, 1);

        assertThat(history.app(id(1))).contains(app(1, RUNNING));
        assertThat(history.app(foreign)).isEmpty();
        assertThat(history.events(foreign, null, 10).items()).isEmpty();
        assertThat(history.tasks(foreign, null, null, name -> false, null, 10).items())
                .isEmpty();
        assertThat(history.succeededTasks(foreign)).isEmpty();
    }

    @Test
    void listsApplicationsNewestFirstByEveryFilter() {
        commit(
                submission(1, "nightly"),
                app(1, FINISHED, "ann", "root.eng.ci", "Word Count"),
                submission(2),
                app(2, RUNNING, "bob", "root.eng.web", "100%"),
                submission(3, "nightly", "gpu"),
                app(3, FAILED, "ann", "root.engine", "train"),
                submission(4, "gpu"),
                app(4, RUNNING, "ann", "root.ops.c_", "recount"));

        assertThat(numbers(AppFilter.ALL)).containsExactly(4, 3, 2, 1);
        assertThat(numbers(new AppFilter(Set.of(RUNNING, FINISHED), null, null, null, null, null, null)))
                .containsExactly(4, 2, 1);
        assertThat(numbers(new AppFilter(Set.of(), "bob", null, null, null, null, null)))
                .containsExactly(2);
        assertThat(numbers(new AppFilter(Set.of(), null, null, "nightly", null, null, null)))
                .containsExactly(3, 1);
        assertThat(numbers(new AppFilter(Set.of(), null, null, null, "COUNT", null, null)))
                .containsExactly(4, 1);
        assertThat(numbers(new AppFilter(Set.of(), null, null, null, "%", null, null)))
                .containsExactly(2);
        assertThat(numbers(new AppFilter(Set.of(), null, null, null, null, START.plusSeconds(2), START.plusSeconds(4))))
                .containsExactly(3, 2);
        assertThat(numbers(new AppFilter(Set.of(RUNNING, FAILED), "ann", "ops", "gpu", "re", Instant.MIN, Instant.MAX)))
                .containsExactly(4);
        Map.of(
                        "root", List.of(4, 3, 2, 1),
                        "eng", List.of(2, 1),
                        "root.eng", List.of(2, 1),
                        "eng.ci", List.of(1),
                        "ci", List.of(1),
                        "c_", List.of(4),
                        "root.ci", List.of())
                .forEach((queue, expected) -> assertThat(
                                numbers(new AppFilter(Set.of(), null, queue, null, null, null, null)))
                        .as(queue)
                        .isEqualTo(expected));
    }

    @Test
    void listsAttemptsAndEventsOldestFirst() {
        commit(submission(1), app(1, RUNNING), event(2, 1, "other"), attempt(2, 1, Attempt.State.NEW));
        commit(Stream.of(10, 2, 1)
                .flatMap(n -> Stream.of(event(1, n, "line"), attempt(1, n, Attempt.State.FAILED)))
                .toArray());

        assertThat(all((after, limit) -> history.events(id(1), after, limit)))
                .extracting(AppEvent::number)
                .containsExactly(1, 2, 10);
        assertThat(all((after, limit) -> history.attempts(id(1), after, limit)))
                .extracting(attempt -> attempt.id().number())
                .containsExactly(1, 2, 10);
    }

    @Test
    void listsContainersInTheOrderOfGrantingAcrossEpochsAndAttempts() {
        List<ContainerId> ids = List.of(
                containerId(1, 1, 1, 9),
                containerId(1, 1, 1, 10),
                containerId(1, 1, 2, 1),
                containerId(1, 2, 2, 1),
                containerId(1, 10, 3, 1));
        commit(submission(1), app(1, RUNNING), container(containerId(2, 1, 1, 11), Container.State.RUNNING, "a", 0));
        for (int i = ids.size() - 1; i >= 0; i--) {
            commit(container(ids.get(i), Container.State.COMPLETED, i % 2 == 0 ? "a" : "b", i / 3));
        }

        assertThat(containers(null, null)).isEqualTo(ids);
        assertThat(containers("a", null)).containsExactly(ids.get(0), ids.get(2), ids.get(4));
        assertThat(containers("a", 0)).containsExactly(ids.get(0), ids.get(2));
        assertThat(containers(null, 1)).containsExactly(ids.get(3), ids.get(4));
        assertThat(history.container(ids.get(3)).map(Container::task)).contains("b");
        assertThat(history.containers(id(1), null, null, ids.get(4).toString(), 10)
                        .items())
                .isEmpty();
    }

    @Test
    void fillsInTheTasksThatNeverStarted() {
        TaskSpec some = TaskSpec.builder("b", LAUNCH).indexes("1,5-6").build();
        commit(
                submission(
                        1,
                        "ann",
                        null,
                        AppSpec.builder()
                                .tasks(group("a", 4), some, group("c", 2))
                                .build()),
                app(1, RUNNING),
                task(1, 0, "a", 0, Task.State.SUCCEEDED),
                task(1, 0, "a", 1, Task.State.PENDING),
                task(1, 0, "a", 2, Task.State.FAILED),
                task(1, 1, "b", 1, Task.State.SUCCEEDED));

        assertThat(tasks(null, null))
                .containsExactly(
                        "a0 SUCCEEDED",
                        "a1 PENDING",
                        "a2 FAILED",
                        "a3 PENDING",
                        "b1 SUCCEEDED",
                        "b5 PENDING",
                        "b6 PENDING",
                        "c0 SKIPPED",
                        "c1 SKIPPED");
        assertThat(tasks(null, Task.State.PENDING))
                .containsExactly("a1 PENDING", "a3 PENDING", "b5 PENDING", "b6 PENDING");
        assertThat(tasks(null, Task.State.SUCCEEDED)).containsExactly("a0 SUCCEEDED", "b1 SUCCEEDED");
        assertThat(tasks(null, Task.State.SKIPPED)).containsExactly("c0 SKIPPED", "c1 SKIPPED");
        assertThat(tasks("b", null)).containsExactly("b1 SUCCEEDED", "b5 PENDING", "b6 PENDING");
        assertThat(tasks("a", Task.State.SUCCEEDED)).containsExactly("a0 SUCCEEDED");
        assertThat(tasks("nobody", null)).isEmpty();
        assertThat(history.succeededTasks(id(1))).isEqualTo(Map.of(0, Indexes.parse("0"), 1, Indexes.parse("1")));
    }

    @Test
    void aBadCursorOrLimitIsTheCallersMistake() {
        List<BiFunction<String, Integer, Page<?>>> lists = List.of(
                (after, limit) -> history.apps(AppFilter.ALL, after, limit),
                (after, limit) -> history.attempts(id(1), after, limit),
                (after, limit) -> history.events(id(1), after, limit),
                (after, limit) -> history.containers(id(1), null, null, after, limit),
                (after, limit) -> history.tasks(id(1), null, null, name -> false, after, limit));

        for (var list : lists) {
            for (String after : List.of("x", containerId(2, 1, 1, 1).toString())) {
                assertThatThrownBy(() -> list.apply(after, 10))
                        .isInstanceOf(ProblemException.class)
                        .hasMessageStartingWith("after is \"" + after + "\"");
            }
            assertThatThrownBy(() -> list.apply(null, 0)).hasMessage("limit is 0; it must be from 1 to 1000");
        }
    }

    @Test
    void aNewerStoreIsRefusedInOneLine() {
        open.execute("update store set format = format + 1");
        try {
            assertThatThrownBy(() -> OpenStore.at(url()))
                    .hasMessage(
                            "the store has format %d, but this Heddle reads only up to %d;"
                                    + " run the newer Heddle that wrote it, or restore a backup",
                            Schema.FORMAT + 1, Schema.FORMAT);
        } finally {
            open.execute("update store set format = format - 1");
        }
    }

    private void commit(Object... records) {
        open.store().commit(epoch, changes(records));
        if (checkpointsAfter(++commits)) {
            open.store().log().checkpoint();
        }
    }

    private RecoveredState recoverInASmallHeap() {
        TableReader tables = new TableReader(open.store().database(), 16 << 20);
        return new StateLoader(tables, Backlog.replay(tables)).read(epoch);
    }

    private List<Integer> numbers(AppFilter filter) {
        return all((after, limit) -> history.apps(filter, after, limit)).stream()
                .map(app -> app.id().number())
                .toList();
    }

    private List<ContainerId> containers(String task, Integer index) {
        return all((after, limit) -> history.containers(id(1), task, index, after, limit)).stream()
                .map(Container::id)
                .toList();
    }

    private List<String> tasks(String name, Task.State state) {
        return all((after, limit) -> history.tasks(id(1), name, state, "c"::equals, after, limit)).stream()
                .map(task -> task.name() + task.index() + " " + task.state())
                .toList();
    }

    /** The whole list, having checked that small pages add up to the same. */
    private static <T> List<T> all(BiFunction<String, Integer, Page<T>> list) {
        List<T> whole = list.apply(null, Page.MAX_LIMIT).items();
        for (int limit = 1; limit <= 3; limit++) {
            Page<T> page = list.apply(null, limit);
            List<T> paged = new ArrayList<>(page.items());
            while (page.next() != null && paged.size() <= whole.size()) {
                page = list.apply(page.next(), limit);
                assertThat(page.items()).hasSizeBetween(1, limit);
                paged.addAll(page.items());
            }
            assertThat(paged).isEqualTo(whole);
        }
        return whole;
    }
}

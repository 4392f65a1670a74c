package dev.heddle.store;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Input;
import dev.heddle.api.Launch;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.history.HistoryReader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** An embedded store with applications, for the tests of what reads it. Number n ends n + 1 seconds after {@link #START}. */
public final class TestHistory implements AutoCloseable {
    public static final Instant START = Records.START;

    private final OpenStore open;
    private final int epoch;

    public TestHistory(Path folder) {
        open = OpenStore.at(StoreConfiguration.h2Url(folder));
        epoch = open.store().recover().epoch();
    }

    public HistoryReader history() {
        return open.history();
    }

    public static AppId id(int number) {
        return Records.id(number);
    }

    /** A live application whose spec names these sources. */
    public AppId submit(int number, String user, String... sources) {
        AppSpec spec = AppSpec.builder()
                .tasks(TaskSpec.builder("main", launch(sources)).build())
                .build();
        commit(Records.submission(number, user, null, spec));
        return change(number, user, Application.State.RUNNING);
    }

    /** A live job that takes the outputs of another. */
    public AppId submitAfter(int number, String user, AppId source) {
        AppSpec spec = AppSpec.builder()
                .tasks(TaskSpec.builder("main", launch())
                        .inputs(Input.of(source))
                        .build())
                .build();
        Provenance.Borrowed part = new Provenance.Borrowed(source, new Provenance.Part(source, "main", "0"));
        commit(new SubmissionRecord(
                id(number),
                user,
                List.of(),
                spec,
                null,
                "digest",
                null,
                new Provenance(List.of(), List.of(part), List.of())));
        return change(number, user, Application.State.RUNNING);
    }

    public void ask(int number, String source) {
        commit(new AskRecord(id(number).attempt(1), "ask", Records.SIZE, 0, 0, launch(source)));
    }

    public void setSettings(Collection<SettingRecord> settings) {
        settings.forEach(this::commit);
    }

    public AppId end(int number, String user) {
        return change(number, user, Application.State.FINISHED);
    }

    public void forget(int number) {
        open.store().log().checkpoint();
        open.execute("delete from app_listing where app_number = " + number);
    }

    @Override
    public void close() {
        open.close();
    }

    private AppId change(int number, String user, Application.State state) {
        commit(Records.app(number, state, user, "root.default", "job"));
        return id(number);
    }

    private static Launch launch(String... sources) {
        return Launch.of(Command.shell("true"))
                .withFiles(Stream.of(sources)
                        .map(source -> FileSpec.of(source, source.substring(7), FileSpec.Type.FILE))
                        .toList());
    }

    private void commit(Object record) {
        open.store().commit(epoch, Records.changes(record));
    }
}

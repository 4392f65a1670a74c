package dev.heddle.cli.job;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.logs.LogChoice;
import dev.heddle.cli.logs.LogFollower;
import dev.heddle.cli.logs.OutputMerger;
import dev.heddle.cli.stream.Attachment;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.OutputChannel;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.UnreachableException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A job that lives no longer than this process: Ctrl-C kills it, and so does a reader that closes the output. */
final class AttachedJob {
    private static final Duration KILL_RETRY_FOR = Duration.ofSeconds(5);
    private static final Duration LAST_OUTPUT = Duration.ofSeconds(3);

    private final Connection connection;
    private final Terminal terminal;
    private final CountDownLatch shown = new CountDownLatch(1);

    // Guarded by this, so that a signal during the submission waits to learn the id.
    private @Nullable AppId live;

    AttachedJob(Connection connection, Terminal terminal) {
        this.connection = connection;
        this.terminal = terminal;
    }

    /** Submits the job, streams its output, and returns its exit code. */
    int run(AppSpec spec, Attachment attachment, @Nullable Boolean prefix, boolean quiet) {
        Runtime.getRuntime().addShutdownHook(new Thread(this::onExit, "kill-job"));
        try {
            LogFollower follower = new LogFollower(connection, terminal, LogChoice.EVERYTHING);
            Application app = submit(follower.submitter(), spec);
            AppProgress progress = new AppProgress(connection, terminal, quiet);
            progress.submitted(app);
            attachment.attend(app, progress, this::kill);
            OutputMerger merger = OutputMerger.of(terminal, OutputMerger.hasSeveralTasks(app), prefix);
            Application ended = follower.follow(app, merger, progress);
            int exitCode = follower.exitCode(ended, progress);
            if (exitCode != ExitCodes.OK && !quiet) {
                MissingFileHint.in(spec.tasks().get(0).launch(), ended.diagnostics())
                        .ifPresent(terminal::note);
            }
            return exitCode;
        } catch (OutputChannel.ClosedException e) {
            kill("the output of `heddle run` was closed");
            throw e;
        } catch (OutputChannel.WriteException e) {
            AppId id = detach();
            throw id == null
                    ? e
                    : new CommandException(e.getMessage() + "; the job was not stopped, and "
                            + Terminal.hint("logs -f " + id.number()) + " prints its output");
        } finally {
            detach();
            shown.countDown();
        }
    }

    private synchronized Application submit(HeddleClient client, AppSpec spec) {
        Application app = client.submit(spec);
        live = app.id();
        return app;
    }

    private synchronized @Nullable AppId detach() {
        AppId id = live;
        live = null;
        return id;
    }

    private void onExit() {
        try {
            if (kill("`heddle run` was interrupted")) {
                terminal.note("interrupted, so the job is killed");
                shown.await(LAST_OUTPUT.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            terminal.endProgress();
        }
    }

    private boolean kill(String reason) {
        AppId id = detach();
        if (id == null) {
            return false;
        }
        try {
            new HeddleClient(connection.withRetryFor(KILL_RETRY_FOR).withTimeout(KILL_RETRY_FOR)).kill(id, reason);
            return true;
        } catch (UnreachableException | ProblemException e) {
            terminal.note(e.getMessage() + "; the job may still run, so try " + Terminal.hint("kill " + id.number()));
            return false;
        }
    }
}

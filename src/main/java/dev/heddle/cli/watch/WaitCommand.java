package dev.heddle.cli.watch;

import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Application;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(description = "Wait for an application's end, and exit with its code.")
public final class WaitCommand extends JsonCommand {
    /** Even the shortest timeout leaves time to learn that the application has ended already. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(3);

    @Parameters(paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Option(names = "--timeout", paramLabel = "TIME", description = "Stop waiting after this long, with exit code 124.")
    @Nullable
    Duration timeout;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show no progress.")
    boolean quiet;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        AppProgress progress = new AppProgress(connection(), terminal, quiet);
        long beganNanos = System.nanoTime();
        Supplier<@Nullable Application> watch =
                () -> new AppWatcher(connection(), terminal, find(client, id).id())
                        .until(
                                progress::updateAndCheckEnded,
                                () -> timeout != null && System.nanoTime() - beganNanos >= timeout.toNanos());
        Application ended = timeout == null ? watch.get() : within(timeout, watch);
        if (ended == null) {
            terminal.note("application " + id + " did not end within --timeout, and has not been stopped");
            return ExitCodes.TIMED_OUT;
        }
        json.printIfWanted(terminal, ended);
        return progress.ended(ended);
    }

    /** The watcher checks the time only between calls, so it runs on a thread that can be abandoned. */
    private static @Nullable Application within(Duration timeout, Supplier<@Nullable Application> watch) {
        Future<@Nullable Application> task = ThreadPools.pool("wait", 1).submit(watch::get);
        try {
            return task.get(Math.max(timeout.toMillis(), FIRST_ANSWER.toMillis()), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            task.cancel(true);
            return null;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            throw AppWatcher.interrupted();
        }
    }
}

package dev.heddle.cli.watch;

import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Application;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = "Wait until applications have ended, and exit with the code of the first that did not succeed.")
public final class WaitCommand extends JsonCommand {
    /** Even the shortest timeout leaves time to learn that the application has ended already. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(3);

    @Parameters(paramLabel = "ID", arity = "1..*", description = ID_HELP)
    List<String> ids = new ArrayList<>();

    @Option(names = "--timeout", paramLabel = "TIME", description = "Stop waiting after this long, with exit code 124.")
    @Nullable
    Duration timeout;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show no progress.")
    boolean quiet;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        long beganNanos = System.nanoTime();
        List<Application> apps = inTime(beganNanos, () -> findAll(client, ids));
        if (apps == null) {
            return timedOut(terminal, ids.get(0));
        }
        int code = ExitCodes.OK;
        for (Application app : apps) {
            AppProgress progress = new AppProgress(connection(), terminal, quiet);
            Application ended = inTime(
                    beganNanos,
                    () -> new AppWatcher(connection(), terminal, app.id())
                            .until(
                                    progress::updateAndCheckEnded,
                                    () -> timeout != null && System.nanoTime() - beganNanos >= timeout.toNanos()));
            if (ended == null) {
                return timedOut(
                        terminal, ids.size() == 1 ? ids.get(0) : app.id().toString());
            }
            json.printIfWanted(terminal, ended);
            int its = progress.ended(ended);
            code = code == ExitCodes.OK ? its : code;
        }
        return code;
    }

    private static int timedOut(Terminal terminal, String id) {
        terminal.note("application " + id + " did not end within --timeout, and has not been stopped");
        return ExitCodes.TIMED_OUT;
    }

    /** Null if the time runs out first. */
    private <T> @Nullable T inTime(long beganNanos, Supplier<@Nullable T> step) {
        return timeout == null ? step.get() : within(timeout.minusNanos(System.nanoTime() - beganNanos), step);
    }

    /** The watcher checks the time only between calls, so it runs on a thread that can be abandoned. */
    private static <T> @Nullable T within(Duration timeout, Supplier<@Nullable T> watch) {
        Future<@Nullable T> task = ThreadPools.pool("wait", 1).submit(watch::get);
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

package dev.heddle.agent.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.Durations;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;

/** One run of a site service's JVM, which is a {@code dev.heddle.hadoop.nm.services.ServiceHost}. One thread calls it. */
final class ServiceProcess {
    /** The service has thrown an exception, and runs on. */
    static final class Thrown extends IOException {
        private static final long serialVersionUID = 1;

        Thrown(String message) {
            super(message);
        }
    }

    private static final String DONE = "heddle-done ";
    private static final String FAILED = "heddle-failed ";

    /** Longer than the host gives its service to stop. */
    private static final int STOP_SECONDS = 8;

    private static final Executor READERS = ThreadPools.unbounded("service-output");

    private final Process process;
    private final CompletableFuture<String> ended;
    private volatile CompletableFuture<String> reply = new CompletableFuture<>();
    private volatile String lastWords = "";

    /** {@code log} gets each line that it prints. */
    ServiceProcess(ProcessBuilder builder, Consumer<String> log) throws IOException {
        process = builder.start();
        CompletableFuture<?> replies = read(process.getInputStream(), line -> {
            if (line.startsWith(DONE)) {
                reply.complete(URLDecoder.decode(line.substring(DONE.length()), UTF_8));
            } else if (line.startsWith(FAILED)) {
                reply.completeExceptionally(new Thrown(URLDecoder.decode(line.substring(FAILED.length()), UTF_8)));
            } else {
                log.accept(line);
            }
        });
        CompletableFuture<?> errors = read(process.getErrorStream(), line -> {
            if (!line.startsWith("\t")) {
                lastWords = line;
            }
            log.accept(line);
        });
        // A program that the service has started can keep the pipes open.
        ended = process.onExit()
                .thenCompose(
                        same -> CompletableFuture.allOf(replies, errors).completeOnTimeout(null, 1, TimeUnit.SECONDS))
                .handle((done, failure) -> "its process exited with " + process.exitValue());
        var unused = ended.thenAccept(how -> reply.completeExceptionally(new IOException(how)));
    }

    /** Blocks. If it throws anything but {@link Thrown}, the process is gone. */
    String call(Duration limit, List<String> words) throws IOException {
        CompletableFuture<String> answer = new CompletableFuture<>();
        reply = answer;
        if (ended.isDone()) {
            throw new IOException(ended.join());
        }
        // The kill also ends a write to a process that has stopped reading.
        var unused = answer.orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS).whenComplete((text, failure) -> {
            if (failure instanceof TimeoutException) {
                SystemPrograms.killTree(process);
            }
        });
        String line =
                words.stream().map(word -> URLEncoder.encode(word, UTF_8)).collect(Collectors.joining(" ", "", "\n"));
        try {
            process.getOutputStream().write(line.getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException closed) {
            SystemPrograms.killTree(process);
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException failure
                    ? failure
                    : new IOException("it did not answer within " + Durations.format(limit), e);
        }
    }

    /** Completes with how it ended. */
    CompletableFuture<String> ended() {
        return ended;
    }

    /** The last line of its standard error, other than a stack's frames. */
    String lastWords() {
        return lastWords;
    }

    /** Blocks while the service stops. Any thread may call it. */
    void stop() {
        var unused = process.onExit()
                .orTimeout(STOP_SECONDS, TimeUnit.SECONDS)
                .whenComplete((same, late) -> SystemPrograms.killTree(process));
        IOUtils.closeQuietly(process.getOutputStream());
        ended.copy().completeOnTimeout("", 2 * STOP_SECONDS, TimeUnit.SECONDS).join();
    }

    private static CompletableFuture<?> read(InputStream stream, Consumer<String> each) {
        return CompletableFuture.runAsync(
                () -> {
                    try (BufferedReader lines = new BufferedReader(new InputStreamReader(stream, UTF_8))) {
                        lines.lines().filter(line -> !line.isBlank()).forEach(each);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                READERS);
    }
}

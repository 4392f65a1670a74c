package dev.heddle.cli.stream;

import dev.heddle.agent.posix.InputPeek;
import dev.heddle.api.AppSpec;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.Stdin;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code run} for input, a terminal and ports. */
public final class StreamOptions {
    /** What a file of input is called in the working folder. */
    private static final String FILE_NAME = ".heddle-stdin";

    private static final long IDLE_LOOKS = 50;

    @Option(
            names = "--stdin",
            paramLabel = "FILE",
            description = "Give each task this file as its input; - is your own. Default: an attached single task reads"
                    + " what is piped in.")
    @Nullable
    String stdin;

    @Option(names = "--pty", description = "Run in a terminal, as a shell needs.")
    boolean pty;

    @Option(
            names = "--port",
            paramLabel = "NAME",
            description = "Give each task a free port, in HEDDLE_PORT_NAME, for `heddle forward`. Repeatable.")
    List<String> ports = new ArrayList<>();

    /** A spec, and what has to be connected to it once it is submitted. */
    public record Plan(AppSpec spec, Attachment attachment) {}

    /** {@code spec} has one group. Without {@code attached}, this process does not stay with it. */
    public Plan plan(
            AppSpec spec,
            boolean attached,
            boolean quiet,
            Connection connection,
            Terminal terminal,
            FileUploader files) {
        TaskSpec group = spec.tasks().get(0);
        boolean alone = attached && group.indexSet().cardinality() == 1;
        Launch launch = group.launch().withPorts(ports);
        Attachment attachment = Attachment.NONE;
        if (pty) {
            if (!alone || stdin != null) {
                throw new IllegalArgumentException(
                        "--pty is for one attached task, so it does not go with several tasks, --detach, --service or --stdin");
            }
            launch = launch.withStdin(Stdin.TERMINAL)
                    .withEnv(Map.of("TERM", launch.env().getOrDefault("TERM", RawTerminal.type())));
            attachment = new TaskTerminal(connection, terminal);
        } else if (stdin != null && !(alone && stdin.equals("-"))) {
            launch = readingFile(stdin, files).apply(launch);
        } else {
            StandardInput input = StandardInput.find();
            if (alone && (input != StandardInput.NOTHING || stdin != null)) {
                launch = launch.withStdin(Stdin.PIPE);
                attachment = new InputSender(connection, terminal, () -> sourceFor(input));
            } else if (input != StandardInput.NOTHING && (input != StandardInput.IDLE_PIPE || !quiet)) {
                terminal.note("standard input is not passed on to " + (attached ? "several tasks" : "a detached job")
                        + "; --stdin - sends it along, and < /dev/null says that there is none");
            }
        }
        return new Plan(
                spec.toBuilder()
                        .tasks(List.of(group.toBuilder().launch(launch).build()))
                        .build(),
                attachment);
    }

    private static InputSource sourceFor(StandardInput input) {
        return switch (input) {
            case FILE -> new RedirectedFile();
            case FILLED_PIPE, IDLE_PIPE -> new PipedInput(StandardInput.STREAM, StreamOptions::peek);
            case NOTHING, UNSIZED -> new PipedInput(StandardInput.STREAM, () -> new byte[0]);
        };
    }

    /** A short job beside an idle pipe is over before the native library would be loaded. */
    private static byte[] peek() throws IOException {
        for (int look = 0; look < IDLE_LOOKS && StandardInput.STREAM.available() == 0; look++) {
            Background.pause(10);
        }
        return InputPeek.first();
    }

    /** The input is uploaded like any file, so that every task, try and rerun reads all of it. */
    public static UnaryOperator<Launch> readingFile(String name, FileUploader files) {
        Optional<FileSpec> input = files.uploadInput(name, FILE_NAME);
        return launch -> withInput(launch, input);
    }

    private static Launch withInput(Launch launch, Optional<FileSpec> input) {
        Stream<FileSpec> others = launch.files().stream().filter(file -> !FILE_NAME.equals(file.name()));
        return launch.withFiles(Stream.concat(others, input.stream()).toList())
                .withStdin(input.isPresent() ? Stdin.ofFile(FILE_NAME) : null);
    }
}

package dev.heddle.cli.files;

import static dev.heddle.agent.process.ShellQuoting.quoteIfNeeded;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Command;
import dev.heddle.api.Env;
import dev.heddle.cli.terminal.NativeText;
import dev.heddle.cli.terminal.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code #SBATCH} lines of a script. Heddle does not read them as options, so it names those that mean the same. */
public final class SbatchLines {
    private static final Pattern LINE = Pattern.compile("(?m)^#SBATCH\\h+(.*?)(?:\\h+#.*)?$");
    private static final Pattern OPTION =
            Pattern.compile("(?:(--[\\w-]+)(?:=|\\h+(?!-))?|(-\\w)(?:\\h+(?!-))?)(\"[^\"]*\"|'[^']*'|\\S*)");
    private static final Pattern GPUS = Pattern.compile("(?:gpu:)?(?:[\\w.-]+:)?(\\d+)");
    private static final Pattern ARRAY = Pattern.compile("([\\d,-]+)(?:%(\\d+))?");
    private static final Pattern DEPENDENCY = Pattern.compile("after(ok|notok|any):(\\d+)");
    private static final Pattern VARIABLE = Pattern.compile("\\bSLURM_\\w+");
    private static final Map<String, String> SAME_VARIABLES = Map.of(
            "SLURM_ARRAY_TASK_ID", Env.TASK_INDEX,
            "SLURM_PROCID", Env.TASK_INDEX,
            "SLURM_NODEID", Env.TASK_INDEX,
            "SLURM_NTASKS", Env.TASK_COUNT,
            "SLURM_NNODES", Env.TASK_COUNT,
            "SLURM_JOB_ID", Env.APP_ID,
            "SLURM_JOB_NODELIST", Env.PEERS);
    private static final int HEAD_BYTES = 32 << 10;

    /** A script is the program, or comes soon after it, as in {@code bash -e job.sh}. */
    private static final int FIRST_WORDS = 3;

    private final List<String> flags = new ArrayList<>();
    private final List<String> others = new ArrayList<>();
    private final Set<String> variables = new TreeSet<>();

    private SbatchLines() {}

    static SbatchLines in(String script) {
        SbatchLines lines = new SbatchLines();
        LINE.matcher(script)
                .results()
                .flatMap(line -> OPTION.matcher(line.group(1)).results())
                .forEach(option -> {
                    String name = Objects.requireNonNullElse(option.group(1), option.group(2));
                    String same = translate(name, option.group(3).replaceAll("^[\"']|[\"']$", ""));
                    (same == null ? lines.others : lines.flags).add(same == null ? name : same);
                });
        VARIABLE.matcher(script).results().forEach(name -> lines.variables.add(name.group()));
        return lines;
    }

    /** What to tell someone who runs this command, if it is or names a local script with such lines. */
    public static Optional<String> noteFor(Command command) {
        Stream<String> named = Pattern.compile("\\s+")
                .splitAsStream(command.toString().strip())
                .limit(FIRST_WORDS)
                .map(SbatchLines::head);
        return Stream.concat(Stream.ofNullable(command.script()), named)
                .map(SbatchLines::in)
                .filter(lines -> !lines.isEmpty())
                .findFirst()
                .map(lines -> "#SBATCH lines have no effect here"
                        + (lines.flags.isEmpty() ? "" : "; the flags for them are " + String.join(" ", lines.flags))
                        + lines.rest());
    }

    boolean isEmpty() {
        return flags.isEmpty() && others.isEmpty();
    }

    String asCommandFor(String file) {
        String options = flags.stream().map(flag -> flag + " ").collect(Collectors.joining());
        return Terminal.hint("run --detach --here " + options + "-- bash "
                        + (file.equals("-") ? "FILE" : quoteIfNeeded(file)))
                + rest();
    }

    private String rest() {
        return (others.isEmpty() ? "" : "; no flag matches " + String.join(", ", others))
                + variables.stream()
                        .map(name -> SAME_VARIABLES.containsKey(name)
                                ? "; replace " + name + " with " + SAME_VARIABLES.get(name)
                                : "; " + name + " is not set")
                        .collect(Collectors.joining());
    }

    private static String head(String name) {
        if (name.isEmpty() || name.contains("\0") || !Files.isRegularFile(NativeText.file(name))) {
            return "";
        }
        try (InputStream in = Files.newInputStream(NativeText.file(name))) {
            return new String(in.readNBytes(HEAD_BYTES), UTF_8);
        } catch (IOException unreadable) {
            return "";
        }
    }

    private static @Nullable String translate(String name, String value) {
        return switch (name) {
            case "-J", "--job-name" -> "--name " + quoteIfNeeded(value);
            case "-p", "--partition" -> "--queue " + quoteIfNeeded(value);
            case "-c", "--cpus-per-task" -> "--vcores " + quoteIfNeeded(value);
            case "--mem" -> "--memory " + quoteIfNeeded(value);
            case "-D", "--chdir" -> "--cwd " + quoteIfNeeded(value);
            case "-t", "--time" -> "--timeout " + quoteIfNeeded(time(value));
            case "-N", "--nodes" ->
                value.equals("1") ? "--count 1" : "--count " + quoteIfNeeded(value) + " --gang --max-per-node 1";
            case "--gres" -> value.equals("gpu") ? "--gpus 1" : value.startsWith("gpu:") ? gpus(value) : null;
            case "-G", "--gpus", "--gpus-per-node", "--gpus-per-task" -> gpus(value);
            case "-a", "--array" -> array(value);
            case "-d", "--dependency" -> dependency(value);
            default -> null;
        };
    }

    /** To Slurm a bare number is minutes, two numbers are minutes and seconds, and hours follow the days. */
    private static String time(String value) {
        return value.replaceFirst("^\\d+$", "$0m")
                .replaceFirst("^(\\d+):(\\d+)$", "$1m$2s")
                .replaceFirst("^(\\d+)-(\\d+)$", "$1d$2h")
                .replaceFirst("^(\\d+)-(\\d+):(\\d+)$", "$1d$2h$3m");
    }

    private static @Nullable String gpus(String value) {
        Matcher count = GPUS.matcher(value);
        return count.matches() ? "--gpus " + count.group(1) : null;
    }

    private static @Nullable String array(String value) {
        Matcher array = ARRAY.matcher(value);
        return array.matches()
                ? "--indexes " + array.group(1) + (array.group(2) == null ? "" : " --max-parallel " + array.group(2))
                : null;
    }

    private static @Nullable String dependency(String value) {
        Matcher after = DEPENDENCY.matcher(value);
        return after.matches()
                ? "--after " + after.group(2)
                        + Map.of("notok", ":failure", "any", ":end").getOrDefault(after.group(1), "")
                : null;
    }
}

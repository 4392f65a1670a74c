package dev.heddle.cli.job;

import dev.heddle.api.Durations;
import dev.heddle.api.Input;
import dev.heddle.api.Params;
import dev.heddle.api.Signal;
import dev.heddle.api.SignalBefore;
import dev.heddle.api.TaskSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.BadInput;
import dev.heddle.client.HeddleClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for a group's inputs, checkpoint, warning and parameters. */
final class PipelineOptions {
    private static final Pattern BETWEEN_VALUES = Pattern.compile("(?<!\\\\),");

    @Option(
            names = "--input",
            paramLabel = "[NAME=]ID[:GROUP]",
            description = "Put another job's outputs in inputs/GROUP/INDEX/, or in inputs/NAME/INDEX/. Repeatable.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--checkpoint",
            paramLabel = "PATH",
            description =
                    "A file, folder or pattern that is kept when a try ends, and put back for the next. Repeatable.")
    List<String> checkpoint = new ArrayList<>();

    @Option(
            names = "--signal-before",
            paramLabel = "[SIGNAL@]TIME",
            description =
                    "Warn a task this long before a timeout, preemption or drain, like USR1@5m. Default signal: USR1.")
    @Nullable
    String signalBefore;

    @Option(
            names = "--param",
            paramLabel = "NAME=A,B,...",
            description =
                    "A task for each value, or each combination with other --param flags. \\, is a comma in a value.")
    List<String> grid = new ArrayList<>();

    @Option(
            names = "--params",
            paramLabel = "FILE",
            description = "A task for each row of a CSV file, whose first line names the variables.")
    @Nullable
    String table;

    /** Inputs and checkpoints are added to the group's. An input replaces one from another job that has its folder. */
    TaskSpec.Builder applyTo(TaskSpec group, HeddleClient client) {
        List<Input> added = inputs.stream().map(text -> input(text, client)).toList();
        Stream<Input> kept = group.inputs().stream()
                .filter(old -> old.app() == null
                        || added.stream().noneMatch(each -> folderOf(each).equals(folderOf(old))));
        TaskSpec.Builder changed = group.toBuilder()
                .inputs(Stream.concat(kept, added.stream()).toList())
                .checkpoint(Stream.concat(group.checkpoint().stream(), checkpoint.stream())
                        .distinct()
                        .toList());
        if (signalBefore != null) {
            changed.signalBefore(warning(signalBefore));
        }
        if (setsParams()) {
            Params params = table == null
                    ? grid()
                    : grid.isEmpty() ? ParamsFile.read(table) : product(ParamsFile.read(table), grid());
            changed.params(params).count(params.size());
        }
        return changed;
    }

    boolean setsParams() {
        return table != null || !grid.isEmpty();
    }

    /** Empty for all the groups of a job. */
    private static String folderOf(Input input) {
        return input.name() != null ? input.name() : Objects.toString(input.group(), "");
    }

    private static Input input(String text, HeddleClient client) {
        int equals = text.indexOf('=');
        String[] source = text.substring(equals + 1).split(":", 2);
        return new Input(
                ClientCommand.find(client, source[0]).id(),
                source.length == 1 ? null : source[1],
                false,
                equals < 0 ? null : text.substring(0, equals));
    }

    private static SignalBefore warning(String text) {
        int at = text.indexOf('@');
        String name =
                at < 0 ? "USR1" : text.substring(0, at).toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
        Signal signal = Arrays.stream(Signal.values())
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(Signal.UNKNOWN);
        return BadInput.in(
                "--signal-before, as in USR1@5m",
                () -> new SignalBefore(signal, Durations.parse(text.substring(at + 1))));
    }

    private Params grid() {
        Map<String, List<String>> values = new LinkedHashMap<>();
        for (String flag : grid) {
            String[] sides = flag.split("=", 2);
            if (sides.length == 1) {
                throw new IllegalArgumentException("--param " + flag + " has no values; write it like LR=0.1,0.01");
            }
            List<String> axis = Arrays.stream(BETWEEN_VALUES.split(sides[1], -1))
                    .map(value -> value.replace("\\,", ","))
                    .toList();
            if (values.put(sides[0], axis) != null) {
                throw new IllegalArgumentException(
                        "--param " + sides[0] + " is given twice; list its values in one, with commas between them");
            }
        }
        return BadInput.in("--param", () -> Params.grid(values));
    }

    /** Each row with each combination. The rows are made one at a time, so too many are refused early. */
    private static Params product(Params rows, Params grid) {
        List<String> names =
                Stream.concat(rows.names().stream(), grid.names().stream()).toList();
        int size = (int) Math.min((long) rows.size() * grid.size(), Integer.MAX_VALUE);
        Iterable<List<String>> all = () -> IntStream.range(0, size)
                .mapToObj(index -> Stream.concat(
                                rows.of(index / grid.size()).values().stream(),
                                grid.of(index % grid.size()).values().stream())
                        .toList())
                .iterator();
        return Params.table(names, all);
    }
}

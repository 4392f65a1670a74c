package dev.heddle.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.json.Documents;
import dev.heddle.json.Json;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParamsTest {
    private static AppSpec spec(String tasks) {
        return Documents.read(("tasks: [" + tasks + "]").getBytes(UTF_8), AppSpec.class);
    }

    private static Params sent(String params) {
        AppSpec spec = spec("{command: x, params: " + params + "}");
        AppSpec received = Documents.read(Json.write(spec), AppSpec.class);
        assertThat(received).isEqualTo(spec);
        assertThat(received.tasks().get(0).count())
                .isEqualTo(received.tasks().get(0).params().size());
        return received.tasks().get(0).params();
    }

    @Test
    void aGridVariesItsLastNameFastestAndKeepsValuesAsTheyWereTyped() {
        Params grid = sent("{SEED: [007, no], LR: [0.10, 1e-3], ONE: x}");

        assertThat(IntStream.range(0, grid.size())
                        .mapToObj(index -> String.join(" ", grid.of(index).values())))
                .containsExactly("007 0.10 x", "007 1e-3 x", "no 0.10 x", "no 1e-3 x");
    }

    @Test
    void rowsHoldAnyText() {
        Params rows = sent("[{A: \"a\\tb\\\\n\\r\\n\", B: ''}, {B: '$(x) é', A: 1.10}]");

        assertThat(List.of(rows.of(0), rows.of(1)))
                .containsExactly(Map.of("A", "a\tb\\n\r\n", "B", ""), Map.of("A", "1.10", "B", "$(x) é"));
        assertThat(sent("[{A: ''}, {A: ''}]").size()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {command: x, params: {learning rate: [1]}}      | tasks[0].params | "learning rate" is not a variable name
            {command: x, params: {HEDDLE_TASK_INDEX: [1]}}  | tasks[0].params | a name that Heddle sets
            {command: x, params: {A: []}}                   | tasks[0].params | A has no values
            {command: x, params: [{A: 1}, {B: 1}]}          | tasks[0].params | params[1] has the names "B"
            {command: x, params: runs.csv}                  | tasks[0].params | give a CSV file to --params
            {command: x, params: {A: [1, 2]}, count: 3}     | tasks[0]        | params makes 2 tasks
            {command: x, params: {A: [1]}, env: {A: 2}}     | tasks[0]        | in env or secrets too
            {command: x, inputs: [convert]}                 | tasks[0].inputs[0] | no group has that name
            {name: a, command: x}, {command: x, inputs: a}  | tasks[1].inputs[0] | which has no outputs
            {command: x, outputs: o, inputs: main}          | main -> main    | after and inputs form a cycle
            {name: a, command: x, outputs: o}, {count: 2, command: x, inputs: {group: a, sameIndex: true}} | tasks[1].inputs[0] | 1 tasks and this one 2
            {name: a, command: x, outputs: o}, {command: x, inputs: a, files: [/srv/inputs]} | tasks[1].files | where its inputs go
            {command: x, checkpoint: ../state}              | tasks[0]        | inside the working folder
            {command: x, signalBefore: {signal: KILL, time: 1m}} | tasks[0].signalBefore | must be one of HUP
            {command: x, timeout: 1m, signalBefore: {time: 5m}}  | tasks[0]   | shorter than the timeout of 1m
            """)
    void aRefusalNamesThePlace(String tasks, String place, String cause) {
        assertThatThrownBy(() -> LaunchLimits.check(spec(tasks)))
                .hasMessageContaining(place)
                .hasMessageContaining(cause);
    }

    @Test
    void aGridOfTooManyTasksIsRefusedWithoutBeingMade() {
        String hundred = IntStream.range(0, 100).boxed().toList().toString();

        assertThatThrownBy(() -> spec("{command: x, params: {A: %1$s, B: %1$s, C: %1$s, D: %1$s}}".formatted(hundred)))
                .hasMessageContaining("tasks[0].params")
                .hasMessageContaining("100 x 100 x 100 x 100");
    }

    @Test
    void indexesAreFoundInTheirText() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            BitSet set = new BitSet();
            random.ints(random.nextInt(150), 0, 120).forEach(set::set);
            String text = Indexes.format(set);

            assertThat(IntStream.range(0, 130)
                            .filter(index -> Indexes.contains(text, index))
                            .toArray())
                    .isEqualTo(set.stream().toArray());
        }
    }
}

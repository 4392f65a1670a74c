package dev.heddle.api;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.json.Json;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LaunchTest {
    private static final Launch BASE = Launch.of(Command.shell("true")).withEnv(Map.of("A", "1"));

    @Test
    void addedVariablesComeLastAndLeaveTheOriginalAsItWas() {
        Launch longer = BASE.withEnv(Map.of("C", "2")).withEnv(Map.of("B", "3"));

        assertThat(longer.env()).containsExactly(entry("A", "1"), entry("C", "2"), entry("B", "3"));
        assertThatThrownBy(() -> longer.env().remove("A")).isInstanceOf(UnsupportedOperationException.class);
        assertThat(Json.read(Json.write(longer), Launch.class))
                .isEqualTo(longer)
                .hasSameHashCodeAs(longer);
        assertThat(BASE.env()).containsExactly(entry("A", "1"));
    }

    @Test
    void anAddedVariableReplacesOneOfTheSameName() {
        assertThat(BASE.withEnv(Map.of("B", "2")).withEnv(Map.of("A", "new")).env())
                .containsExactly(entry("A", "new"), entry("B", "2"));
    }

    @Test
    void addedVariablesAreChecked() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BASE.withEnv(Map.of("B=", "")))
                .withMessageContaining("not a variable name");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BASE.withEnv(Map.of("B", "\0")))
                .withMessageContaining("NUL");
    }

    @Test
    void variablesMayBeAddedOneAtATime() {
        Launch launch = BASE;
        for (int i = 0; i < 2000; i++) {
            launch = launch.withEnv(Map.of("V" + i, ""));
        }
        for (int i = 0; i < 100_000; i++) {
            launch = launch.withEnv(Map.of());
        }

        assertThat(launch.env().keySet().stream().skip(1).toList())
                .isEqualTo(IntStream.range(0, 2000).mapToObj(i -> "V" + i).toList());
    }
}

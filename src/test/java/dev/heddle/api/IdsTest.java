package dev.heddle.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdsTest {
    private static final AppId APP = new AppId(1_700_000_000_000L, 7);

    @Test
    void idsAreSpeltAsInYarn() {
        assertThat(APP).hasToString("application_1700000000000_0007");
        assertThat(APP.attempt(2)).hasToString("appattempt_1700000000000_0007_000002");
        assertThat(new ContainerId(3, APP.attempt(2), 45)).hasToString("container_e03_1700000000000_0007_02_000045");
    }

    @Property
    void idsReadBack(
            @ForAll @LongRange(max = 999_999_999_999_999_999L) long large,
            @ForAll @IntRange(max = 999_999_999) int small) {
        ContainerId container = new ContainerId(small, new AppId(large, small).attempt(small), large);

        assertThat(ContainerId.parse(container.toString())).isEqualTo(container);
        assertThat(AttemptId.parse(container.attempt().toString())).isEqualTo(container.attempt());
        assertThat(AppId.parse(container.app().toString())).isEqualTo(container.app());
    }

    @Test
    void idsSortInTheOrderOfIssueWhereTheirTextWouldNot() {
        assertThat(new AppId(1, 9999)).isLessThan(new AppId(1, 10_000));
        assertThat(List.of(
                        new ContainerId(99, APP.attempt(1), 999_999),
                        new ContainerId(99, APP.attempt(1), 1_000_000),
                        new ContainerId(99, APP.attempt(2), 1),
                        new ContainerId(100, APP.attempt(2), 1)))
                .isSorted();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "17", "application_1", "application_1_-1", "application_1_9999999999", "application_1_1\n"})
    void aBadIdIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AppId.parse(text))
                .withMessageEndingWith("is not an id like application_1700000000000_0001");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "container_1_1_1_1",
                "container_e1_1_1_1",
                "container_e1_1_1_1_",
                "container_e1_1_1_1_1_1",
                "container_e1_1_1_1_+1",
                "container_e1_1_1_1_1234567890123456789"
            })
    void aContainerIdHasFiveNumbersThatFit(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ContainerId.parse(text))
                .withMessageContaining("is not an id like container_e01_");
    }

    @ParameterizedTest
    @ValueSource(strings = {"n1:8042", "a.b-c.example:0", "10.0.0.1:65535", "[::1]:8042"})
    void nodeIdsReadBack(String text) {
        assertThat(NodeId.parse(text)).hasToString(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n1",
                "n1:",
                "n1:+1",
                "n1:1x",
                "n1:000001",
                ":1",
                "n1:65536",
                "::1:8042",
                "a/b:1",
                "..:1",
                "a b:1"
            })
    void aNodeIdIsAHostAndAPortAndNothingElse(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> NodeId.parse(text));
    }
}

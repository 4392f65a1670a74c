package dev.heddle.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.BitSet;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexesTest {
    @Test
    void rangesMayOverlapAndComeInAnyOrder() {
        assertThat(Indexes.format(Indexes.parse("40 - 45, 3,17,44-46"))).isEqualTo("3,17,40-46");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1,", "-1", "5-3", "a", "1000000", "0-99999999999"})
    void aBadSetIsRefusedByItsFieldsName(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Indexes.parse(text))
                .withMessageContaining("indexes");
    }

    @Test
    void theWholeRangeOverAndOverIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Indexes.parse("0-999999,".repeat(11) + "0"))
                .withMessageContaining("counting repeats");
    }

    @Property
    void aWrittenSetReadsBack(
            @ForAll @IntRange(max = 999_999) int one, @ForAll Set<@IntRange(max = 100) Integer> more) {
        BitSet indexes = new BitSet();
        indexes.set(one);
        more.forEach(indexes::set);

        assertThat(Indexes.parse(Indexes.format(indexes))).isEqualTo(indexes);
    }
}

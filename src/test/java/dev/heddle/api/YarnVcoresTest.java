package dev.heddle.api;

import static dev.heddle.api.YarnVcores.ONE_EACH;
import static dev.heddle.api.YarnVcores.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YarnVcoresTest {
    @Test
    void containersThatTakeNoVcoresCountAsOneEach() {
        assertThat(YarnVcores.ofContainer(ONE_EACH.charged(Resources.of(1024, 2))))
                .isEqualTo(Resources.of(1024, 1));
        assertThat(ONE_EACH.ofContainers(Resources.of(3072, 0), 3).vcores()).isEqualTo(3);
        assertThat(ONE_EACH.ofContainers(Resources.NONE, 0)).isEqualTo(Resources.NONE);
    }

    @Test
    void aTaskAmongThemDoesNotHideTheOthers() {
        assertThat(ONE_EACH.ofContainers(Resources.of(3072, 1), 3).vcores()).isEqualTo(3);
        assertThat(ONE_EACH.ofContainers(Resources.of(3072, 6), 3).vcores()).isEqualTo(6);
    }

    @Test
    void whereVcoresAreScheduledPartsOfOneAddUp() {
        assertThat(SCHEDULED.ofContainers(Resources.of(3072, 1.5), 3).vcores()).isEqualTo(1.5);
    }
}

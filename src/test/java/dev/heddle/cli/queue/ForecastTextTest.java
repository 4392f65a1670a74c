package dev.heddle.cli.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Forecast;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForecastTextTest {
    private static final Resources SLOT = Resources.of(1024, 1);

    @Test
    void workOnExclusiveNodesIsNoPartOfTheOthers() {
        Resources ordinary = SLOT.times(4);
        Resources exclusive = SLOT.times(8);
        var partition = new QueueInfo.Partition("hardware=gpu", 1, exclusive, exclusive, exclusive, exclusive);
        QueueInfo root = new QueueInfo(
                "root",
                false,
                "drf",
                1,
                ordinary,
                ordinary,
                exclusive.plus(SLOT),
                Resources.NONE,
                SLOT,
                2,
                0,
                9,
                false,
                List.of(partition));
        var none = new Forecast.CauseCounts(0, 0, 0);
        Forecast forecast = new Forecast(
                Instant.EPOCH,
                true,
                Duration.ZERO,
                1,
                List.of(new Forecast.QueueChange("root", root, root, root)),
                none,
                List.of(),
                none,
                List.of(),
                none,
                List.of());

        assertThat(ForecastText.of(forecast)).containsPattern("root +100% +100% +25% +25% +25%");
    }
}

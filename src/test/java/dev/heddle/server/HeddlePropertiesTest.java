package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class HeddlePropertiesTest {
    @Test
    void aDurationIsWrittenAsInASpec() {
        assertThat(with("heddle.logs.retention", "1h30m").logs().retention()).isEqualTo(Duration.ofMinutes(90));
    }

    @Test
    void aBareNumberIsNotTakenForMilliseconds() {
        for (Object bare : List.of("600", 600)) {
            assertThatThrownBy(() -> with("heddle.master-expiry", bare))
                    .rootCause()
                    .hasMessageContaining("\"600\" is not a duration");
        }
    }

    private static HeddleProperties with(String name, Object value) {
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", Map.of(name, value)));
        return HeddleProperties.of(environment);
    }
}

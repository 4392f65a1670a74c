package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectionIdentityTest {
    @ParameterizedTest
    @ValueSource(strings = {"http://rm1:8088", "https://heddle_server:8088/", "http://[::1]:8088"})
    void aServerAdvertisesAnyUrlThatClientsAccept(String url) {
        assertThatNoException().isThrownBy(() -> ElectionIdentity.checkUrl(url));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rm1",
                "rm1:8088",
                "http://:8088",
                "http://0.0.0.0:1",
                "http://a:x",
                "http://a:70000",
                "http://u@a"
            })
    void aUrlThatLeadsNowhereIsRefused(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ElectionIdentity.checkUrl(url))
                .withMessageContaining("--advertise-url");
    }
}

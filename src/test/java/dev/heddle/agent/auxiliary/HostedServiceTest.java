package dev.heddle.agent.auxiliary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.plugin.AuxiliaryService;
import dev.heddle.agent.plugin.NodeContext;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class HostedServiceTest {
    @Test
    void aServiceThatHangsIsRefusedAtOnceUntilItComesBack() {
        CountDownLatch release = new CountDownLatch(1);
        AuxiliaryService slow = new AuxiliaryService() {
            @Override
            public String name() {
                return "slow";
            }

            @Override
            public byte[] start(NodeContext node) throws InterruptedException {
                release.await();
                return new byte[] {7};
            }
        };
        try (HostedService hosted = new HostedService("slow", slow, Duration.ofMillis(50))) {
            assertThatThrownBy(() -> hosted.start(null)).hasMessageEndingWith("did not answer within 50ms");
            assertThatThrownBy(() -> hosted.start(null)).hasMessageEndingWith("an earlier call to it has not returned");

            release.countDown();
            await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(() -> hosted.start(null));
            assertThat(hosted.metadata()).contains("Bw==");
        }
    }
}

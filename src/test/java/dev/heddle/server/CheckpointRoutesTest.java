package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.Application;
import dev.heddle.api.Capabilities;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;

class CheckpointRoutesTest extends RoutesTestBase {
    private static final int MORE_THAN_BODY_MEMORY = 33 << 20;

    @Test
    void aCheckpointIsStreamedAndSoMayBeLargerThanTheMemoryForBodies() throws IOException {
        Map<String, String> labels = Map.of(Capabilities.AGENT_V2, "true");
        try (FakeNode node = new FakeNode(api, new NodeId("checkpoints", 1), null, "checkpoints", labels)) {
            Application app = api.submit("tasks: [{command: x, checkpoint: [state], resources: {checkpoints: 1}}]");
            ContainerId container = await().until(node::launches, launches -> !launches.isEmpty())
                    .get(0);

            Api.Answer stored = api.begin(
                            api.request("containers/" + container + "/checkpoint", "Content-Type", "application/x-tar")
                                    .PUT(BodyPublishers.ofByteArray(archive())))
                    .join();

            assertThat(stored.status()).as(stored.body()).isEqualTo(200);
            assertThat(api.get("containers/" + container + "/inputs").body().length())
                    .isGreaterThan(MORE_THAN_BODY_MEMORY);
            api.post("apps/" + app.id() + "/kill");
        }
    }

    private static byte[] archive() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
            TarArchiveEntry file = new TarArchiveEntry("state");
            file.setSize(MORE_THAN_BODY_MEMORY);
            tar.putArchiveEntry(file);
            tar.write(new byte[MORE_THAN_BODY_MEMORY]);
            tar.closeArchiveEntry();
        }
        return bytes.toByteArray();
    }
}

package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.store.StoreConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@Tag("full")
class H2DamagedRowsTest extends DamagedRowsContract {
    @Override
    String url(Path dataDir) {
        return StoreConfiguration.h2Url(dataDir);
    }

    @Test
    void afterALostQueueFileTheStartUpFileAppliesAgainAndApplicationsKeepTheirQueues(@TempDir Path folder)
            throws IOException {
        Path queues = Files.writeString(folder.resolve("queues.yaml"), "queues: [{name: prod}]");
        ServerOptions options = new ServerOptions(0, "127.0.0.1", folder.resolve("data"), false, List.of(), queues);
        try (HeddleServer server = HeddleServer.start(options)) {
            new Api(server.url()).submit("{queue: prod, tasks: [{command: 'true'}]}");
        }
        new JdbcTemplate(new DriverManagerDataSource(url(options.dataDir())))
                .update("update settings set body = '' where name = 'queues.file'");

        assertThat(StoreTasks.salvage(options.dataDir(), List.of())).hasSize(1);

        try (HeddleServer server = HeddleServer.start(options)) {
            Api api = new Api(server.url());
            assertThat(api.get("apps/1").as(Application.class).queue()).isEqualTo("root.prod");
            assertThat(api.get("queues/config").body()).contains("{name: prod}");
        }
    }
}

package dev.heddle.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Env;
import dev.heddle.api.Identity;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.ScriptedServer;
import dev.heddle.client.ScriptedServer.Answer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SiteConnectionTest {
    private static final InetSocketAddress ADDRESS = InetSocketAddress.createUnresolved("rm", 8088);

    private final Configuration conf = new Configuration(false);

    @TempDir
    Path home;

    @Test
    void theListOfServersWinsOverYarnsOneAddress() {
        assertThat(new SiteConnection(conf, Map.of()).servers(ADDRESS)).hasToString("http://rm:8088");

        conf.set(SiteConnection.SERVERS, "https://one:1, https://two:2");
        assertThat(new SiteConnection(conf, Map.of(Env.SERVER, "other:3")).servers(ADDRESS))
                .hasToString("https://one:1,https://two:2");
    }

    @Test
    void aContainerBelievesItsAgentAndNotTheSubmittersSettings() {
        conf.set(SiteConnection.SERVERS, "outside:1");
        conf.set(SiteConnection.CA_FILE, home.resolve("absent.pem").toString());
        conf.set(SiteConnection.TOKEN_FILE, home.resolve("absent.token").toString());

        assertThat(new SiteConnection(conf, Map.of(Env.CONTAINER_ID, "c", Env.SERVER, "inside:2")).asUser(ADDRESS))
                .hasToString("http://inside:2");
        assertThatThrownBy(() -> new SiteConnection(conf, Map.of()).asUser(ADDRESS))
                .hasMessageContaining("absent.pem");
    }

    @Test
    void theTokenComesFromTheVariableOrElseTheFileAndNeverEntersTheConfiguration() throws IOException {
        conf.set(
                SiteConnection.TOKEN_FILE,
                Files.writeString(home.resolve("token"), "\uFEFFsecret1\r\n").toString());
        try (ScriptedServer server = new ScriptedServer()) {
            conf.set(SiteConnection.SERVERS, server.url().toString());
            server.otherwise(call -> Answer.json(new Identity("ana", List.of(), Identity.Role.USER)));

            new HeddleClient(new SiteConnection(conf, Map.of()).asUser(ADDRESS)).whoami();
            new HeddleClient(new SiteConnection(conf, Map.of("HEDDLE_TOKEN", "secret2")).asUser(ADDRESS)).whoami();

            assertThat(server.calls())
                    .extracting(call -> call.header("Authorization"))
                    .containsExactly("Bearer secret1", "Bearer secret2");
        }
        assertThat(conf.getPropsWithPrefix("").toString()).doesNotContain("secret");
    }

    @Test
    void aTokenFileThatSparkWouldUploadIsRefused() throws IOException {
        conf.set(
                SiteConnection.TOKEN_FILE,
                Files.writeString(home.resolve("token"), "secret").toString());

        assertThatThrownBy(() -> new SiteConnection(conf, Map.of("HADOOP_CONF_DIR", home.toString())).asUser(ADDRESS))
                .hasMessageContaining("move the token elsewhere");
    }
}

package dev.heddle.cli.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Main;
import dev.heddle.cli.Screen;
import dev.heddle.cli.terminal.ExitCodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HadoopConfCommandTest {
    private static final String SITE = """
            <?xml version="1.0"?>
            <configuration>
              <!-- ours -->
              <property><name>site.own</name><value>kept &amp; whole</value></property>
              <property><name>yarn.resourcemanager.ha.enabled</name><value>true</value><final>true</final></property>
            </configuration>
            """;

    private final Screen screen = new Screen();

    @TempDir
    Path home;

    private Path conf;

    @BeforeEach
    void makeAnAdapter() throws IOException {
        conf = home.resolve("conf");
        write("adapter.jar", "classes");
    }

    @Test
    void hadoopReadsTheServersAndThePathOfTheTokenButNeverTheToken() throws IOException {
        Path token = write("ana.token", "hdl_1_secret");

        assertThat(run("--server=https://one,https://two:8443", "--token-file=" + token))
                .isZero();

        assertThat(settings("yarn-site.xml"))
                .containsEntry("yarn.ipc.rpc.class", "dev.heddle.hadoop.HeddleRpc")
                .containsEntry("heddle.server", "https://one,https://two:8443")
                .containsEntry("yarn.resourcemanager.scheduler.address", "one:443")
                .containsEntry("heddle.token-file", token.toString());
        assertThat(settings("mapred-site.xml")).containsEntry("tmpjars", "file://" + conf + "/heddle-hadoop.jar");
        assertThat(conf.resolve("heddle-hadoop.jar")).hasContent("classes");
        assertThat(conf.toFile().listFiles())
                .hasSize(4)
                .allSatisfy(file -> assertThat(file).content().doesNotContain("secret"));
    }

    @Test
    void aHostMayHaveAnUnderscore() throws IOException {
        assertThat(run("--server=heddle_server:8088")).isZero();

        assertThat(settings("yarn-site.xml")).containsEntry("yarn.resourcemanager.address", "heddle_server:8088");
    }

    @Test
    void gpusAreDeclaredBesideTheSitesOwnTypes() throws IOException {
        write(
                "etc/resource-types.xml",
                "<configuration><property><name>yarn.resource-types</name><value>licence</value></property></configuration>");

        assertThat(run("--from=" + home.resolve("etc"))).isZero();

        assertThat(settings("yarn-site.xml")).containsEntry("yarn.resource-types", "yarn.io/gpu");
        assertThat(settings("resource-types.xml")).containsEntry("yarn.resource-types", "licence,yarn.io/gpu");
    }

    @Test
    void runningItAgainChangesNothing() {
        run();

        assertThat(run()).isZero();
        assertThat(conf.toFile().list()).hasSize(4);
    }

    @Test
    void aFolderThatWasMovedNamesOnlyItsOwnAdapter() throws IOException {
        write(
                "conf/mapred-site.xml",
                "<configuration><property><name>tmpjars</name><value>file:///own.jar</value></property></configuration>");
        run("--update");
        conf = Files.move(conf, home.resolve("moved"));

        assertThat(run("--update")).isZero();

        assertThat(settings("mapred-site.xml"))
                .containsEntry("tmpjars", "file:///own.jar,file://" + conf + "/heddle-hadoop.jar");
    }

    @Test
    void anExistingSiteIsChangedOnlyWhenAskedAndKeepsItsOtherSettings() throws IOException {
        Path site = write("conf/yarn-site.xml", SITE);

        assertThat(run()).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("would change yarn-site.xml", "--update");
        assertThat(conf.toFile().list()).containsExactly("yarn-site.xml");
        assertThat(site).hasContent(SITE);

        assertThat(run("--update")).isZero();
        assertThat(settings("yarn-site.xml"))
                .containsEntry("site.own", "kept & whole")
                .containsEntry("yarn.resourcemanager.ha.enabled", "false");
        assertThat(site).content().contains("<!-- ours -->");
        assertThat(conf.resolve("yarn-site.xml.bak")).hasContent(SITE);
    }

    @Test
    void anotherSiteIsCopiedWithItsModesAndLeftAsItWas() throws IOException {
        Path site = write("etc/yarn-site.xml", SITE);
        Files.setPosixFilePermissions(
                write("etc/ssl-client.xml", "password"), PosixFilePermissions.fromString("rw-------"));

        assertThat(run("--from=" + site.getParent())).isZero();

        assertThat(site).hasContent(SITE);
        assertThat(settings("yarn-site.xml")).containsKeys("site.own", "heddle.server");
        assertThat(Files.getPosixFilePermissions(conf.resolve("ssl-client.xml")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aTokenInTheFolderIsRefused() throws IOException {
        assertThat(run("--token-file=" + write("conf/ana.token", "hdl_1_secret")))
                .isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).contains("Spark uploads").doesNotContain("secret");
    }

    @Test
    void aBrokenSiteIsNamed() throws IOException {
        write("conf/mapred-site.xml", "<configuration>");

        assertThat(run("--update")).isEqualTo(ExitCodes.BAD_INPUT);
        assertThat(screen.err()).hasLineCount(1).contains("mapred-site.xml cannot be read as XML");
        assertThat(conf.resolve("yarn-site.xml")).doesNotExist();
    }

    @Test
    void whatSurroundsThePropertiesSurvives() throws IOException {
        write("conf/more.xml", "<configuration><property name='more' value='1'/></configuration>");
        Path site = write("conf/yarn-site.xml", """
<?xml-stylesheet href="configuration.xsl"?>
<!-- licence -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
<xi:include href="more.xml"/>
<property name="quoted" value='"a" &lt; b'/>
<property><name>list</name><value><![CDATA[ <ops> ]]></value></property>
<property name="yarn.ipc.rpc.class" value="old" final="true"/>
</configuration>
""");

        assertThat(run("--update")).isZero();

        assertThat(site).content().contains("<?xml-stylesheet href=\"configuration.xsl\"?>", "<!-- licence -->");
        assertThat(settings("yarn-site.xml"))
                .containsAllEntriesOf(Map.of(
                        "more",
                        "1",
                        "quoted",
                        "\"a\" < b",
                        "list",
                        " <ops> ",
                        "yarn.ipc.rpc.class",
                        "dev.heddle.hadoop.HeddleRpc"));
    }

    private int run(String... options) {
        Stream<String> words = Stream.of("hadoop-conf", conf.toString(), "--jar=" + home.resolve("adapter.jar"));
        return Main.run(
                screen.terminal, Stream.concat(words, Stream.of(options)).toArray(String[]::new));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        return Files.writeString(home.resolve(name), text);
    }

    private Map<String, String> settings(String file) throws IOException {
        Configuration hadoop = new Configuration(false);
        hadoop.addResource(conf.resolve(file).toUri().toURL());
        return hadoop.getPropsWithPrefix("");
    }
}

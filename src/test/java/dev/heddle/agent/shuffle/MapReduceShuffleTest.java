package dev.heddle.agent.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.plugin.ApplicationContext;
import dev.heddle.agent.plugin.NodeContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MapReduceShuffleTest {
    private record Node(Map<String, String> settings, InetAddress bindAddress, String host, Path stateDir)
            implements NodeContext {}

    @SuppressWarnings("ArrayRecordComponent")
    private record App(String id, String user, byte[] data, List<Path> localDirs) implements ApplicationContext {}

    private static final String KEY = "secret-1";
    private static final String MAP = "attempt_7_0001_m_000000_0";
    private static final String OTHER_MAP = "attempt_7_0001_m_000001_0";
    private static final String QUERY = "job=job_7_0001&reduce=0&map=" + MAP;
    private static final long HUGE = 3L << 30;

    @TempDir
    Path folder;

    private MapReduceShuffle shuffle;
    private int port;
    private Path app;

    @BeforeEach
    void startWithOneJob() throws IOException {
        app = Files.createDirectory(folder.resolve("app"));
        start(Map.of());
    }

    @AfterEach
    void stop() {
        shuffle.stop();
    }

    @Test
    void aReducerGetsItsPartitionOfEachMapAndAHashOfItsHash() throws Exception {
        String longer = "x".repeat(70_000);
        output(app, MAP, "zero", "one");
        output(app, OTHER_MAP, "", longer);
        String query = "job=job_7_0001&reduce=1&map=" + MAP + "," + OTHER_MAP;

        HttpURLConnection reply = fetch(query, KEY);

        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        expected.write(bytes("\u0019" + MAP + "\u0003\u0006\u0001one\u0019" + OTHER_MAP));
        expected.write(HexFormat.of().parseHex("8d011170" + "8d0222e0" + "01"));
        expected.write(bytes(longer));
        assertThat(reply.getInputStream()).hasBinaryContent(expected.toByteArray());
        assertThat(reply.getHeaderField("ReplyHash")).isEqualTo(hmac(KEY, hmac(KEY, port + "/mapOutput?" + query)));
        assertThat(reply.getHeaderField("name")).isEqualTo("mapreduce");
        assertThat(reply.getHeaderField("version")).isEqualTo("1.0.0");
    }

    @Test
    void aFetchNeedsTheHashOfItsOwnUrlUnderItsOwnJobsKey() throws Exception {
        output(app, MAP, "zero", "one");
        shuffle.startApplication(app("0002", "secret-2", Files.createDirectory(folder.resolve("other"))));

        assertRefused(open(QUERY), 401, "UrlHash");
        assertRefused(fetch(QUERY, "secret-2"), 401, "UrlHash");
        HttpURLConnection altered = open(QUERY.replace("reduce=0", "reduce=1"));
        altered.setRequestProperty("UrlHash", hmac(KEY, port + "/mapOutput?" + QUERY));
        assertRefused(altered, 401, "UrlHash");
        assertThat(altered.getHeaderField("ReplyHash")).isNull();
        assertRefused(fetch(QUERY.replace("job_7_0001", "job_7_0002"), "secret-2"), 500, "missing");
    }

    @Test
    void aJobThatHasEndedIsServedNoMore() throws Exception {
        output(app, MAP, "zero");
        assertServes("zero");
        shuffle.stopApplication("application_7_0001");
        assertRefused(fetch(QUERY, KEY), 401, "no outputs");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "output", "output/" + MAP, "output/" + MAP + "/file.out", "output/" + MAP + "/file.out.index"
            })
    void noLinkIsFollowed(String linked) throws Exception {
        output(app, MAP, "zero");
        assertServes("zero");
        Path outside = Files.move(app.resolve(linked), folder.resolve("outside"));
        Files.createSymbolicLink(app.resolve(linked), outside);
        assertRefused(fetch(QUERY, KEY), 500, "not a plain file");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "job=job_7_0001&reduce=0 | needs job, reduce and map",
                "job=job_7_0001&reduce=-1&map=attempt_1 | one number",
                "job=job_7_0001&reduce=0&reduce=1&map=attempt_1 | one number",
                "job=job_7_0001&reduce=0&map=attempt_1/../../other | task attempts",
                "job=job_7_0001&reduce=0&map=attempt_1%2F.. | task attempts",
                "job=job_7_0001&reduce=0&map= | task attempts"
            })
    void aBadQueryIsExplained(String query, String words) throws Exception {
        assertRefused(fetch(query, KEY), 400, words);
    }

    @Test
    void anotherVersionOfTheProtocolIsRefused() throws Exception {
        HttpURLConnection newer = fetch(QUERY, KEY);
        newer.setRequestProperty("version", "2.0.0");
        assertRefused(newer, 400, "1.0.0");
    }

    @ParameterizedTest
    @CsvSource({"-1,4,4", "0,-1,4", "0,4,-1", "1,4,4", "9223372036854775807,4,4", "1,4,9223372036854775807"})
    void anIndexThatPointsOutsideItsOutputIsRefused(long offset, long rawLength, long length) throws Exception {
        index(output(app, MAP, "zero"), offset, rawLength, length);
        assertRefused(fetch(QUERY, KEY), 500, "outside its output");
    }

    @Test
    void aPartitionThatTheMapLacksIsRefused() throws Exception {
        output(app, MAP, "zero");
        assertRefused(fetch(QUERY.replace("reduce=0", "reduce=1"), KEY), 500, "no partition 1");
    }

    @Test
    void reducersBeyondTheBoundAreToldToComeBack() throws Exception {
        restart(Map.of("streams", "1"));
        HttpURLConnection slow = beginHugeFetch();

        HttpURLConnection second = fetch(QUERY, KEY);
        assertRefused(second, 429, "as many reducers");
        assertThat(second.getHeaderFieldLong("Retry-After", 0)).isPositive();

        slow.disconnect();
        awaitFreeStream();
    }

    @Test
    void tezsFetchesBeyondTheBoundWaitAndAreAllServed() throws Exception {
        restart(Map.of("streams", "1"));
        HttpURLConnection slow = beginHugeFetch();
        List<Socket> waiting = new ArrayList<>();
        String query = QUERY.replace("&reduce", "&dag=1&reduce") + "&keepAlive=true";
        // More than the service has threads.
        for (int i = 0; i < 200; i++) {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            waiting.add(socket);
            socket.getOutputStream()
                    .write(bytes(
                            "GET /mapOutput?%s HTTP/1.1\r\nname: mapreduce\r\nversion: 1.0.0\r\nUrlHash: %s\r\n\r\n"
                                    .formatted(query, hmac(KEY, port + "/mapOutput?" + query))));
        }

        slow.disconnect();

        for (Socket socket : waiting) {
            try (socket) {
                assertThat(socket.getInputStream())
                        .asString(UTF_8)
                        .startsWith("HTTP/1.1 200")
                        .endsWith("zero");
            }
        }
    }

    @Test
    void anOutputAndItsIndexAreFoundOnDifferentDisksPastABrokenOne() throws Exception {
        Path index = output(app, MAP, "zero").resolve("file.out.index");
        Path second = folder.resolve("second");
        Files.move(
                index, Files.createDirectories(second.resolve("output/" + MAP)).resolve(index.getFileName()));
        Path broken = Files.createFile(folder.resolve("broken")).resolve("app");
        App job = app("0001", KEY, app);
        shuffle.startApplication(new App(job.id(), job.user(), job.data(), List.of(broken, second, app)));

        assertServes("zero");
    }

    @Test
    @Tag("full")
    void aReducerThatStopsReadingIsCutOff() throws Exception {
        restart(Map.of("streams", "1", "stall-timeout", "1s"));
        HttpURLConnection stalled = beginHugeFetch();
        awaitFreeStream();
        stalled.disconnect();
    }

    @Test
    void thePortIsKeptAcrossARestartWhileItIsFree() throws Exception {
        output(app, MAP, "zero");
        assertServes("zero");
        int first = port;
        restart(Map.of());
        assertThat(port).isEqualTo(first);
        assertServes("zero");

        shuffle.stop();
        try (ServerSocket taken = new ServerSocket(first, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> start(Map.of("port", "" + first))).hasMessageContaining("port " + first);
            restart(Map.of());
            assertThat(port).isNotEqualTo(taken.getLocalPort());
            assertServes("zero");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "01", "0161", "016100", "01610961", "8c7fffffff", "87ff", "ff"})
    void dataThatIsNoTokenIsRefused(String hex) {
        App bad = new App("application_7_0002", "ada", HexFormat.of().parseHex(hex), List.of(app));
        assertThatThrownBy(() -> shuffle.startApplication(bad)).hasMessageContaining("not a job's token");
    }

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(() -> ShuffleSettings.parse(Map.of("prot", "1")))
                .hasMessageContainingAll("\"prot\"", "port");
        assertThatThrownBy(() -> ShuffleSettings.parse(Map.of("port", "70000"))).hasMessageContaining("0 to 65535");
        assertThatThrownBy(() -> ShuffleSettings.parse(Map.of("streams", "many")))
                .hasMessageContaining("\"many\"");
    }

    private void start(Map<String, String> settings) throws IOException {
        shuffle = new MapReduceShuffle();
        port = ByteBuffer.wrap(shuffle.start(new Node(settings, InetAddress.getLoopbackAddress(), "localhost", folder)))
                .getInt();
        shuffle.startApplication(app("0001", KEY, app));
    }

    private void restart(Map<String, String> settings) throws IOException {
        shuffle.stop();
        start(settings);
    }

    /** Every token names job 1, which must not matter. */
    private static App app(String number, String key, Path dir) {
        byte[] token = bytes("\u000b\njob_7_0001\u0008" + key + "\rmapreduce.job\u0000");
        return new App("application_7_" + number, "ada", token, List.of(dir.resolveSibling("absent"), dir));
    }

    /** Each partition claims to be twice as long uncompressed. */
    private static Path output(Path dir, String map, String... partitions) throws IOException {
        Path output = Files.createDirectories(dir.resolve("output").resolve(map));
        long[] entries = new long[3 * partitions.length];
        long offset = 0;
        for (int i = 0; i < partitions.length; i++) {
            entries[3 * i] = offset;
            entries[3 * i + 1] = 2L * partitions[i].length();
            entries[3 * i + 2] = partitions[i].length();
            offset += partitions[i].length();
        }
        index(output, entries);
        Files.writeString(output.resolve("file.out"), String.join("", partitions));
        return output;
    }

    private static void index(Path output, long... entries) throws IOException {
        ByteBuffer index = ByteBuffer.allocate((entries.length + 1) * Long.BYTES);
        index.asLongBuffer().put(entries);
        Files.write(output.resolve("file.out.index"), index.array());
    }

    /** Of a sparse file, larger than any buffer or array. */
    private HttpURLConnection beginHugeFetch() throws Exception {
        output(app, MAP, "zero");
        Path output = output(app, OTHER_MAP, "");
        index(output, 0, HUGE, HUGE);
        try (RandomAccessFile file =
                new RandomAccessFile(output.resolve("file.out").toFile(), "rw")) {
            file.setLength(HUGE);
        }
        HttpURLConnection reply = fetch(QUERY.replace(MAP, OTHER_MAP), KEY);
        assertThat(reply.getContentLengthLong()).isGreaterThan(HUGE);
        assertThat(reply.getInputStream().readNBytes(100_000)).hasSize(100_000);
        return reply;
    }

    private void awaitFreeStream() {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> fetch(QUERY, KEY).getResponseCode() == 200);
    }

    private void assertServes(String partition) throws Exception {
        assertThat(fetch(QUERY, KEY).getInputStream()).asString(UTF_8).endsWith(partition);
    }

    private static void assertRefused(HttpURLConnection reply, int status, String words) throws IOException {
        assertThat(reply.getResponseCode()).isEqualTo(status);
        assertThat(reply.getErrorStream()).asString(UTF_8).contains(words);
    }

    private HttpURLConnection fetch(String query, String key) throws Exception {
        HttpURLConnection connection = open(query);
        connection.setRequestProperty("UrlHash", hmac(key, port + "/mapOutput?" + query));
        return connection;
    }

    private HttpURLConnection open(String query) throws IOException {
        URI url = URI.create("http://127.0.0.1:" + port + "/mapOutput?" + query);
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        connection.setRequestProperty("name", "mapreduce");
        connection.setRequestProperty("version", "1.0.0");
        return connection;
    }

    private static String hmac(String key, String message) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA1");
        mac.init(new SecretKeySpec(bytes(key), "HmacSHA1"));
        return Base64.getEncoder().encodeToString(mac.doFinal(bytes(message)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}

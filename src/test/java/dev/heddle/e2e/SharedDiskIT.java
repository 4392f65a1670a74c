package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.FileLimits;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Headers;
import dev.heddle.api.Upload;
import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;
import dev.heddle.server.space.BlobOwners;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A server with default settings on a disk of 200 MiB, a hundredth of the chart's. */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class SharedDiskIT {
    private static final int MIB = 1 << 20;
    private static final String SPEC = "tasks: [{command: echo " + "x".repeat(100_000) + "}]";

    private String url;
    private int uploads;

    @Test
    void oneUsersFloodLeavesRoomForTheStoreAndForOthers(Sandbox sandbox) throws IOException {
        serve(new CappedDisk(sandbox, 200).startServer());
        sandbox.start(Project.heddle("agent", "--server=" + url, "--port=0", "--data-dir=agent", "--memory=2Gi"));
        HeddleClient client = new HeddleClient(Connection.to(url));
        assertThat(client.fileLimits())
                .extracting(FileLimits::maxUploadBytes, FileLimits::maxOutputBytes)
                .containsOnly(65L * MIB);
        Http.Answer tasks = as("eve").yaml().post("/apps", "tasks: [{count: 1000000, command: 'false'}]");
        assertThat(tasks.refusal()).isEqualTo("413 too_large");
        assertThat(tasks.detail()).contains("room for 54613 of one user");

        List<Http.Answer> flood =
                Stream.generate(() -> upload("eve", 16)).limit(13).toList();
        assertThat(flood).filteredOn(answer -> answer.status() == 201).hasSize(6);
        assertThat(flood.get(12).refusal()).isEqualTo("507 insufficient_storage");
        assertThat(flood.get(12).detail()).contains("no room for 16 MiB", "this user holds 96 MiB");
        assertThat(as("eve").get("/files/limits?uploadSize=" + 16 * MIB).status())
                .isEqualTo(507);
        assertThat(firstAnswerTo("eve", 16 * MIB)).startsWith("HTTP/1.1 507");
        assertThat(firstAnswerTo("bob", 16)).startsWith("HTTP/1.1 100");

        AppId checkpoint = submit("bob", "tasks: [{command: head -c 50000000 /dev/zero > out, outputs: [out]}]");
        assertThat(client.awaitEnd(checkpoint, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(client.outputs(checkpoint, null, null)).hasSize(1);
        assertThat(client.upload(Content.of(new byte[50_000_000])).size()).isEqualTo(50_000_000);
        assertThatThrownBy(() -> client.upload(Content.of(new byte[60_000_000])))
                .as("a body without a length")
                .hasMessageContaining("no room");
        Files.write(sandbox.path("large"), new byte[60_000_000]);
        assertThat(sandbox.heddle("run", "--server=" + url, "--file=large", "--", "true")
                        .stderr())
                .contains("no room for 57 MiB")
                .doesNotContain("uploading");
        assertThat(sandbox.heddle("backup", "--server=" + url, "backup.zip").exitCode())
                .isZero();

        String large = "tasks: [{command: 'true', resources: {memory: 1Gi}, env: {A: " + "x".repeat(100_000) + "}}]";
        await("the end of eve's budget").pollInterval(Duration.ofMillis(1)).until(() -> {
            Http.Answer answer = as("eve").yaml().post("/apps", large);
            if (answer.status() == 201) {
                client.kill(answer.as(Application.class).id(), null);
            }
            return answer.status() == 429 && answer.detail().contains("heddle.history.max-size");
        });
        submit("bob", large);
    }

    @Test
    void aServerFreesAFullDiskByItselfWhileItRunsAndWhenItStarts(Sandbox sandbox) throws IOException {
        CappedDisk disk = new CappedDisk(sandbox, 200);
        Program server = serve(disk.startServer());
        Upload bobs = upload("bob", 1).as(Upload.class);
        Upload named = upload("eve", 20).as(Upload.class);
        Upload spare = upload("eve", 20).as(Upload.class);
        AppId live = submit("eve", "tasks: [{command: x, files: [{source: '" + named.source() + "', name: a}]}]");

        disk.fillWith("ballast");
        await("room").until(() -> as("bob").yaml().post("/apps", SPEC).status() == 201 && !has(spare));

        server.kill();
        Files.delete(disk.path("ballast"));
        // As a release without these limits would have left it.
        String flood = "f".repeat(64);
        disk.fillWith("server/blobs/kept/uploads/" + flood + "~");
        serve(disk.startServer());

        submit("bob", SPEC);
        assertThat(as("eve").get("/apps/" + live).status()).isEqualTo(200);
        assertThat(disk.path("server/blobs/kept/uploads/" + flood + "~")).doesNotExist();
        assertThat(List.of(bobs, named)).allMatch(this::has);
    }

    @Test
    void oneUsersTinyOutputsLeaveInodesForOthers(Sandbox sandbox) throws IOException {
        CappedDisk disk = new CappedDisk(sandbox, 200, 300);
        serve(disk.startServer());
        sandbox.start(Project.heddle("agent", "--server=" + url, "--port=0", "--data-dir=agent", "--memory=2Gi"));
        HeddleClient client = new HeddleClient(Connection.to(url));
        String task = "command: 'echo result | tee out', outputs: [out]";

        // Each group's outputs take six inodes.
        AppId flood = submit(
                "eve",
                IntStream.range(0, 60)
                        .mapToObj(group -> "{name: g" + group + ", " + task + "}")
                        .collect(Collectors.joining(", ", "tasks: [", "]")));
        assertThat(client.awaitEnd(flood, Patience.LIMIT).diagnostics())
                .contains("no room", "Each file and folder counts as");
        assertThat(client.outputs(flood, null, null)).hasSizeGreaterThan(20);
        assertThat(disk.freeInodes()).isGreaterThan(75);

        assertThat(upload("bob", 1).status()).isEqualTo(201);
        AppId bobs = submit("bob", "tasks: [{" + task + "}]");
        assertThat(client.awaitEnd(bobs, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(client.outputs(bobs, null, null)).hasSize(1);
        await("bob's logs on the server").until(() -> {
            try (Stream<Path> logs = Files.walk(disk.path("server/blobs/kept"))) {
                return logs.anyMatch(log -> log.toString().endsWith("@" + BlobOwners.of("bob") + "~"));
            } catch (UncheckedIOException deletedMeanwhile) {
                return false;
            }
        });

        // Another program takes the rest, so the file system itself refuses the next outputs.
        disk.useUpInodes();
        Application refused = client.awaitEnd(submit("ann", "tasks: [{" + task + "}]"), Patience.LIMIT);
        assertThat(refused.finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(refused.diagnostics()).contains("the server's disk is full");
    }

    private Program serve(Program server) {
        url = server.awaitOutput("serving at (http\\S+)\n").group(1);
        return server;
    }

    private Http as(String user) {
        return new Http(url).with(Headers.USER, user);
    }

    private AppId submit(String user, String yaml) {
        return as(user).yaml().post("/apps", yaml).as(Application.class).id();
    }

    private Http.Answer upload(String user, int mib) {
        return as(user).with("Content-Type", "application/octet-stream")
                .post("/files", Character.toString('a' + uploads++).repeat(mib * MIB));
    }

    private boolean has(Upload upload) {
        return new HeddleClient(Connection.to(url)).findUpload(upload.sha256()).isPresent();
    }

    /** Announces an upload as curl does, and sends none of it. */
    private String firstAnswerTo(String user, int length) throws IOException {
        URI server = URI.create(url);
        try (Socket socket = new Socket(server.getHost(), server.getPort())) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            String head = "POST /api/v1/files HTTP/1.1\r\nHost: " + server.getAuthority() + "\r\n" + Headers.USER + ": "
                    + user + "\r\nContent-Type: application/octet-stream\r\nExpect: 100-continue\r\nContent-Length: "
                    + length + "\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(StandardCharsets.US_ASCII));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII))
                    .readLine();
        }
    }
}

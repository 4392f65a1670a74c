package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@ExtendWith(RealProcesses.class)
class OpenFilesIT {
    private static final int LIMIT = 600;

    @Test
    void aServerWithMoreCallersThanDescriptorsGoesOnCommittingAndNamesTheLimit(Sandbox sandbox) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -n " + LIMIT + " && exec \"$@\"", "sh"));
        command.addAll(Project.heddle("server", "--port=0", "--data-dir=server"));
        Program server = sandbox.start(command);
        URI url = URI.create(server.awaitOutput("serving at (http\\S+)\n").group(1));
        List<Socket> callers = new ArrayList<>();
        try {
            for (int i = 0; i < LIMIT; i++) {
                callers.add(new Socket(url.getHost(), url.getPort()));
            }

            await("the warning").until(() -> {
                assertThat(issueAnId(callers.get(0))).startsWith("HTTP/1.1 20");
                return server.report().contains("raise the limit of " + LIMIT + " open files");
            });

            assertThat(issueAnId(callers.get(1))).startsWith("HTTP/1.1 20");
        } finally {
            for (Socket caller : callers) {
                caller.close();
            }
        }
        assertThat(new Http(url.toString()).get("/cluster").json().get("epoch").asInt())
                .isOne();
    }

    /** Returns the answer, up to the end of its JSON. */
    private static String issueAnId(Socket socket) throws IOException {
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
        socket.getOutputStream()
                .write("POST /api/v1/apps/ids HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n"
                        .getBytes(UTF_8));
        return new Scanner(socket.getInputStream(), UTF_8).findWithinHorizon("(?s)HTTP.*?}", 0);
    }
}

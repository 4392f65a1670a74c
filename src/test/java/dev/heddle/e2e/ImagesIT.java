package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@ExtendWith(RealProcesses.class)
class ImagesIT {
    @Test
    void workWithAnImageWaitsForANodeThatHasARuntimeAndRunsOnlyThere(TestCluster cluster, Sandbox sandbox)
            throws IOException {
        try (TestImage image = new TestImage(sandbox)) {
            String launch = "image: '%s', command: 'cat /etc/which'".formatted(image.archive());
            AppId job = cluster.submit("tasks: [{count: 2, " + launch + "}]");
            AppId master = cluster.submit("master: {" + launch + "}");
            for (AppId app : List.of(job, master)) {
                assertThat(cluster.client().why(app).reasons()).singleElement().satisfies(reason -> {
                    assertThat(reason.code()).isEqualTo("NO_MATCHING_NODE");
                    assertThat(reason.message()).contains("a node that can run images");
                    assertThat(reason.fix()).contains("Podman or Apptainer");
                });
            }
            cluster.client().kill(master, "it has been explained");

            Program agent = sandbox.start(Project.heddle(
                    "agent", "--server=" + cluster.url(), "--port=0", "--data-dir=agent", "--image-runtime=auto"));
            try {
                cluster.awaitSuccess(job);
                List<Container> containers = cluster.containers(job);
                assertThat(containers)
                        .hasSize(2)
                        .allMatch(each -> cluster.stdout(each.id()).equals("inside\n"));
                assertThat(cluster.heddle("nodes").output()).containsOnlyOnce("heddle/image-runtime=apptainer");
                assertThat(new Http("http://" + containers.get(0).nodeId())
                                .get("/status")
                                .body())
                        .contains("\"imageRuntime\":\"apptainer");

                String file = sandbox.write("sent", "sent\n").toString();
                assertThat(cluster.heddle(
                                        "run",
                                        "--image",
                                        image.archive(),
                                        "--shared-file",
                                        file,
                                        "--mount",
                                        file + ":/mounted",
                                        "--",
                                        "cat",
                                        "sent",
                                        "/mounted",
                                        "/etc/which")
                                .output())
                        .isEqualTo("sent\nsent\ninside\n");

                Path folder = Path.of(file).getParent();
                assertThat(cluster.heddle(
                                        "run",
                                        "--image",
                                        image.archive(),
                                        "--cwd",
                                        folder.toString(),
                                        "--",
                                        "cat",
                                        "sent",
                                        "/etc/which")
                                .output())
                        .isEqualTo("sent\ninside\n");
                assertThat(cluster.heddle(
                                        "run",
                                        "--image",
                                        image.archive(),
                                        "--mount",
                                        folder + ":/in",
                                        "--cwd",
                                        "/in",
                                        "--",
                                        "cat",
                                        "sent")
                                .output())
                        .isEqualTo("sent\n");
                assertThat(cluster.heddle("run", "--image", image.archive(), "--cwd", "/no/such", "--", "true")
                                .stderr())
                        .contains("cwd is /no/such, but that folder is not on this node");
            } finally {
                agent.signal("TERM");
                agent.awaitExit();
            }
        }
    }
}

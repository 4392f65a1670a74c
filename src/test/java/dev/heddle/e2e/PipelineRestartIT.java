package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A pipeline whose server and agent are killed with {@code kill -9}. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class PipelineRestartIT {
    @Test
    void checkpointsTwinsAndParametersSurviveBothBeingKilled(Sandbox sandbox) {
        TestCluster cluster = new TestCluster(sandbox);
        cluster.startAgents("a");
        AppId id = cluster.submit("""
                tasks:
                  - name: train
                    params: {Z: [1, 2], A: [x, y]}
                    checkpoint: [state]
                    outputs: [state]
                    retries: 1
                    command: '[ -e state ] && echo $Z$A >> state && exit; echo $Z$A > state; note $$; hold; exit 1'
                  - {name: pack, count: 4, inputs: [{group: train, sameIndex: true}], outputs: [n],
                     command: cat inputs/train/*/state > n}
                  - {name: report, inputs: [pack], command: cat inputs/pack/*/n | xargs}
                """);
        cluster.probe().awaitNotes(id, 4);

        cluster.killServer();
        cluster.probe().letGo(id);
        Probe.awaitDeath(cluster.probe().notes(id));
        cluster.agent("a").kill();
        cluster.restartServer();
        cluster.startAgents("a");

        cluster.awaitSuccess(id);
        assertThat(PipelinesIT.lastStdout(cluster, id)).isEqualTo("1x 1x 1y 1y 2x 2x 2y 2y\n");

        AppId wide = cluster.submit("""
                tasks:
                  - {name: make, count: 4, outputs: [o], command: mkdir o; cd o; seq 5000 | split -l 1 -a 4}
                  - {name: sum, inputs: [make], command: "find inputs -type f | xargs cat | awk '{n += $1} END {print n}'"}
                """);
        await("the stage's container").until(() -> cluster.containers(wide).size() == 5);
        Container sum = cluster.containers(wide).get(4);
        await("its first inputs").until(() -> Files.exists(sandbox.path("agent-a/work/" + sum.id() + "/inputs")));
        cluster.killServer();
        cluster.agent("a").kill();
        cluster.restartServer();
        cluster.startAgents("a");

        cluster.awaitSuccess(wide);
        assertThat(cluster.stdout(sum.id())).isEqualTo(4 * 5000 * 5001 / 2 + "\n");
    }
}

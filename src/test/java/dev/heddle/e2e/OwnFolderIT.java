package dev.heddle.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Output;
import dev.heddle.json.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RealProcesses.class)
class OwnFolderIT {
    @Test
    void hereTakesTheFolderAndTheVariablesButNotTheSessionOrTheToken(TestCluster cluster, Sandbox sandbox)
            throws IOException {
        Path kept = sandbox.write("mine", "kept\n");
        sandbox.write("sent", "sent\n");
        String script = """
                export LC_ALL=C MINE='caf\u00e9' OVER=old SSH_AUTH_SOCK=/agent HEDDLE_TOKEN=t0ken-t0ken COPY='Bearer t0ken-t0ken'
                mkdir "it's \u00e9" && cd "it's \u00e9" || exit
                exec "$@" -d --here -e OVER=new -f ../sent -o result -- '
                  echo "${PWD##*/} $MINE $OVER [$SSH_AUTH_SOCK$HEDDLE_TOKEN$COPY]"
                  cat ../mine "$HEDDLE_WORK_DIR/sent" > "$HEDDLE_WORK_DIR/result"; echo made > ../made'
                """;
        List<String> command = new ArrayList<>(List.of(
                "sh",
                sandbox.write("user.sh", "cd '" + kept.getParent() + "'\n" + script)
                        .toString()));
        command.addAll(Project.heddle("run"));

        Program.Result submitted = cluster.start(command).awaitExit();
        AppId id = AppId.parse(submitted.output().strip());
        cluster.awaitSuccess(id);
        cluster.awaitNothingHeld(id);

        assertThat(submitted.stderr()).contains("are in $HEDDLE_WORK_DIR");
        assertThat(cluster.stdout(cluster.containers(id).get(0).id())).isEqualTo("it's \u00e9 caf\u00e9 new []\n");
        assertThat(cluster.client().outputs(id, null, null))
                .extracting(Output::size)
                .containsExactly(10L);
        assertThat(cluster.client().spec(id).omitted()).contains("MINE", "PATH").doesNotContain("COPY", "HOME");
        assertThat(Files.readString(kept) + Files.readString(sandbox.path("made")))
                .isEqualTo("kept\nmade\n");
    }

    @Test
    void aFolderThatTheNodeLacksIsNamedAndARelativeOneIsRefused(TestCluster cluster) {
        AppId id = cluster.submit("tasks: [{cwd: /no/such/folder, command: 'true'}]");

        assertThat(cluster.awaitEnd(id).diagnostics())
                .contains("cwd is /no/such/folder, but that folder is not on this node");
        assertThatThrownBy(() -> Documents.read("tasks:\n- {cwd: ~/a, command: b}".getBytes(UTF_8), AppSpec.class))
                .hasMessageContainingAll("line 2", "tasks[0]", "it must be the full path");
    }
}

package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Sandbox;
import java.io.File;

/** Makes calls through one {@link StockCaller}, which explains how callers and calls are written. */
final class RpcCallers {
    private final Sandbox sandbox;
    private final Program program;
    private int calls;

    RpcCallers(Sandbox sandbox, YarnCluster cluster) {
        this.sandbox = sandbox;
        this.program = cluster.startStock(
                StockCaller.class.getName(),
                sandbox.path("call-").toString(),
                sandbox.path("kdc").toString());
    }

    /** Returns the answer, which must not be a refusal. */
    String answer(String who, String call) {
        String outcome = outcome(who, call);
        assertThat(outcome).as("%s: %s", who, call).startsWith("answered ");
        return outcome.substring("answered ".length());
    }

    /** The call must be refused, for a reason that matches the regular expression. */
    void refused(String who, String call, String reason) {
        assertThat(outcome(who, call))
                .as("%s: %s", who, call)
                .startsWith("refused ")
                .containsPattern(reason);
    }

    /** Begins with {@code answered} or {@code refused}. */
    String outcome(String who, String call) {
        File draft = sandbox.write("call-draft", who + "\n" + call + "\n").toFile();
        assertThat(draft.renameTo(sandbox.path("call-" + ++calls).toFile())).isTrue();
        return program.awaitOutput("(?m)^" + calls + ": (.*)\n").group(1);
    }
}

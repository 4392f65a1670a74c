package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Env;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.Sandbox;
import java.io.File;
import java.util.List;
import java.util.Map;

/** Makes calls through one {@link StockCaller}, which explains how callers and calls are written. */
final class RpcCallers {
    private final Sandbox sandbox;
    private final String prefix;
    private final Program program;
    private int calls;

    RpcCallers(Sandbox sandbox, YarnCluster cluster) {
        this(sandbox, "call-", cluster.startStock(StockCaller.class.getName(), "call-", "kdc"));
    }

    private RpcCallers(Sandbox sandbox, String prefix, Program program) {
        this.sandbox = sandbox;
        this.prefix = prefix;
        this.program = program;
    }

    /** The same calls over HTTP, with a token of Heddle's. */
    static RpcCallers throughAdapter(Sandbox sandbox, YarnCluster cluster, String token) {
        String prefix = "adapter-call-";
        String classPath = cluster.conf() + ":" + Frameworks.adapter() + ":" + Frameworks.HADOOP.stockClassPath();
        List<String> command =
                Project.java("-cp", classPath, StockCaller.class.getName(), prefix, "kdc", YarnCluster.URL);
        return new RpcCallers(sandbox, prefix, cluster.start(command, Map.of(Env.TOKEN, token)));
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
        assertThat(draft.renameTo(sandbox.path(prefix + ++calls).toFile())).isTrue();
        return program.awaitOutput("(?m)^" + calls + ": (.*)\n").group(1);
    }
}

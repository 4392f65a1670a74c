package dev.heddle.hadoop.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.rm.renewal.NodeCredentials;
import dev.heddle.manager.master.AppOwner;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;

class MasterLaunchesTest implements LaunchCalls {
    private final CompletableFuture<String> reported = new CompletableFuture<>();
    private int calls;

    @Test
    void aLaunchAndTheReportOfItsFailureOutlastABusyServer() {
        SessionServices services = new SessionServices(
                null, null, null, null, new NodeCredentials(), "http://", false, null, ForkJoinPool.commonPool());
        ContainerId master = new ContainerId(1, new AppId(1, 1).attempt(1), 1);

        new MasterLaunches(services, this, new NodeId("n1", 8041), () -> null)
                .start(new NodeReply.Start(master, "ada", Resources.of(1024, 1), Launch.of(Command.shell("true"))));

        assertThat(reported).succeedsWithin(Duration.ofMinutes(1)).asString().endsWith("failed: a lasting fault");
    }

    @Override
    public Optional<AppOwner> ownerOf(AppId app) {
        refuseTwoOfThree();
        throw ProblemException.invalid("a lasting fault");
    }

    @Override
    public void launchFailed(ContainerId master, NodeId node, String why) {
        refuseTwoOfThree();
        reported.complete(why);
    }

    private void refuseTwoOfThree() {
        if (++calls % 3 != 0) {
            throw ProblemException.unavailable("busy");
        }
    }
}

package dev.heddle.bench.load;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.bench.measure.Loops;
import dev.heddle.client.HeddleClient;
import java.time.Duration;

/** A user who submits a job again as soon as it has succeeded. */
public final class RepeatedJob implements Loops.Step {
    private static final Duration WAIT = Duration.ofSeconds(2);

    private final HeddleClient client;
    private final AppSpec spec;
    private AppId job;

    /** @param batch how many of the tasks may run at once */
    public RepeatedJob(HeddleClient client, int tasks, int batch) {
        this.client = client;
        this.spec = AppSpec.builder()
                .tasks(TaskSpec.builder("work", Launch.of(Command.shell("true")))
                        .resources(Resources.of(1024, 1))
                        .count(tasks)
                        .maxParallel(batch)
                        .build())
                .build();
    }

    @Override
    public long run() {
        if (job == null) {
            job = client.submit(spec).id();
        }
        Application app = client.awaitEnd(job, WAIT);
        if (app.finalStatus() == FinalStatus.SUCCEEDED) {
            job = null;
        } else if (app.state().ended()) {
            throw new IllegalStateException("a job has not succeeded: " + app);
        }
        return System.nanoTime();
    }
}

package dev.heddle.server.yarnrest;

import dev.heddle.api.Experimental;
import dev.heddle.api.Page;
import dev.heddle.api.QueueActivity;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The route for the counts that YARN's statistics of a queue need. */
@Experimental
@Tag(name = "Cluster", description = "Totals, nodes and queues")
@RestController
public record QueueActivityRoutes(YarnBackend backend) {

    @Operation(summary = "Count each queue's applications by how they ended, its users, and its reservations")
    @GetMapping(path = "/api/v1/queues/activity", produces = MediaType.APPLICATION_JSON_VALUE)
    public Page<QueueActivity> listQueueActivity() {
        QueueSnapshot queues = backend.queues();
        QueueActivities activities = new QueueActivities(backend, queues);
        return new Page<>(queues.all().stream().map(activities::of).toList(), null);
    }
}

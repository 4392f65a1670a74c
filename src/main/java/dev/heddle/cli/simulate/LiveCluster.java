package dev.heddle.cli.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import dev.heddle.api.Durations;
import dev.heddle.api.Node;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import dev.heddle.queuefile.QueueFile;
import dev.heddle.sim.trace.HistoryTrace;
import dev.heddle.sim.trace.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads a running cluster's nodes, queue file and history for a replay. A forbidden read gives empty. */
record LiveCluster(HeddleClient client, Terminal terminal) {

    /** The sizes of the nodes that take work. */
    Optional<List<Resources>> nodes() {
        return ProblemException.unless(
                403,
                () -> client.nodes().stream()
                        .filter(node -> node.state() == Node.State.RUNNING || node.state() == Node.State.RECONNECTING)
                        .map(Node::resources)
                        .toList());
    }

    Optional<QueueFile> queueFile() {
        return ProblemException.unless(403, client::queueFile)
                .map(file -> QueueFile.parse(file.text().getBytes(UTF_8)));
    }

    Trace history(Duration span) {
        List<Application> apps = client
                .apps(AppFilter.ALL.submittedBetween(Instant.now().minus(span), null))
                .stream()
                .sorted(Comparator.comparing(Application::id))
                .toList();
        if (apps.isEmpty()) {
            throw new IllegalArgumentException(
                    "no application that you may read was submitted in the last " + Durations.format(span));
        }
        HistoryTrace history = new HistoryTrace();
        ReplayTicker ticker = new ReplayTicker(terminal, "reading the history");
        for (int i = 0; i < apps.size(); i++) {
            add(history, apps.get(i));
            ticker.at(i + 1, apps.size());
        }
        terminal.endProgress();
        return history.build();
    }

    private void add(HistoryTrace history, Application app) {
        if (!app.state().ended()) {
            history.leaveOut(app, "still waiting or running");
            return;
        }
        try {
            history.add(
                    app,
                    client.groups(app.id()).toList(),
                    client.containers(app.id()).toList());
        } catch (ProblemException e) {
            if (e.status() != 403 && e.status() != 404 && e.status() != 410) {
                throw e;
            }
            history.leaveOut(app, "whose containers are deleted or not yours to read");
        }
    }
}

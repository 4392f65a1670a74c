package dev.heddle.hadoop.clients;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ProblemException;
import dev.heddle.hadoop.records.AmrmTokens;
import dev.heddle.hadoop.records.ClientTokens;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerReport;

/** Adds to {@link AppReports} what takes further calls: the caller's tokens, and what NodeManagers have said. */
record CallerReports(ClientCalls heddle, Configuration conf, AppReports reports) {
    ApplicationReport of(Application app) {
        ApplicationReport report = reports.of(app);
        NodeManagerCalls nodeManagers = heddle.nodeManagers();
        if (nodeManagers != null) {
            report.setLogAggregationStatus(nodeManagers.logAggregation(app));
        }
        return report;
    }

    ContainerReport of(Container container) {
        return ofContainers(container.id().app(), Stream.of(container)).get(0);
    }

    List<ContainerReport> ofContainers(AppId app, Stream<Container> containers) {
        NodeManagerCalls nodeManagers = heddle.nodeManagers();
        if (nodeManagers == null) {
            return containers.map(reports::of).toList();
        }
        String owner = URLEncoder.encode(heddle.app(app).user(), StandardCharsets.UTF_8);
        return containers
                .map(container -> {
                    ContainerReport report = reports.of(container);
                    String url = nodeManagers.webUrl(container.nodeId());
                    if (url != null) {
                        report.setNodeHttpAddress(url);
                        report.setLogUrl(url + "/node/containerlogs/" + container.id() + "/" + owner);
                    }
                    return report;
                })
                .toList();
    }

    ApplicationReport withTokens(Application app) {
        ApplicationReport report = of(app);
        if (app.state() == Application.State.FINISHED && takesFinishedForSuccess()) {
            report.setYarnApplicationState(AppReports.stateOfResult(app.finalStatus()));
        }
        String token = heddle.attemptToken(app);
        if (token != null && app.attemptId() != null) {
            report.setAMRMToken(AmrmTokens.of(app.attemptId(), token));
        }
        if (UserGroupInformation.isSecurityEnabled()
                && app.attemptId() != null
                && !app.state().ended()) {
            addClientToken(report, app.attemptId());
        }
        return report;
    }

    /** As in YARN, a caller who gets no token is not told the master's host, which keeps MapReduce's client from calling. */
    private void addClientToken(ApplicationReport report, AttemptId attempt) {
        try {
            report.setClientToAMToken(ClientTokens.of(attempt, heddle.user(), heddle.clientKey(attempt)));
        } catch (ProblemException refusal) {
            if (refusal.status() != 403) {
                throw refusal;
            }
            report.setHost("N/A");
        }
    }

    /** MapReduce's client, when it has no history server to ask, never looks at the final status. */
    private boolean takesFinishedForSuccess() {
        return "".equals(conf.get("mapreduce.jobhistory.address"));
    }
}

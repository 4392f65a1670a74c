package dev.heddle.bench.yarn;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.OptionalInt;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** An unmanaged master's side of the protocol. It asks for containers of 1 GiB and 1 vcore anywhere. */
final class YarnMasterCalls {
    private static final int LAUNCH_POLLS = 6000;
    private static final int LAUNCH_POLL_MS = 5;

    private final ApplicationMasterProtocol protocol;
    private int responseId;

    /** Submits its application and registers. */
    YarnMasterCalls(YarnClient client) throws IOException, YarnException, InterruptedException {
        ApplicationId app = submit(client);
        awaitLaunch(client, app);
        UserGroupInformation user = UserGroupInformation.createRemoteUser(app.toString());
        user.addToken(client.getAMRMToken(app));
        this.protocol = user.doAs((PrivilegedExceptionAction<ApplicationMasterProtocol>)
                () -> ClientRMProxy.createRMProxy(client.getConfig(), ApplicationMasterProtocol.class));
        protocol.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("localhost", -1, ""));
    }

    /** @param wanted how many containers are still wanted; empty leaves that as it is */
    AllocateResponse allocate(OptionalInt wanted, List<ContainerId> release) throws IOException, YarnException {
        List<ResourceRequest> asks = wanted.isEmpty()
                ? List.of()
                : List.of(ResourceRequest.newInstance(
                        Priority.newInstance(1),
                        ResourceRequest.ANY,
                        Resource.newInstance(1024, 1),
                        wanted.getAsInt()));
        AllocateResponse response =
                protocol.allocate(AllocateRequest.newInstance(responseId, 0.5f, asks, release, null));
        responseId = response.getResponseId();
        return response;
    }

    private static ApplicationId submit(YarnClient client) throws IOException, YarnException {
        ApplicationSubmissionContext context = client.createApplication().getApplicationSubmissionContext();
        context.setApplicationName("load");
        // To the fair scheduler, plain "default" means a queue named after the user.
        context.setQueue("root.default");
        context.setUnmanagedAM(true);
        context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
        return client.submitApplication(context);
    }

    private static void awaitLaunch(YarnClient client, ApplicationId app)
            throws IOException, YarnException, InterruptedException {
        for (int poll = 0; poll < LAUNCH_POLLS; poll++) {
            if (client.getApplicationAttempts(app).stream()
                    .anyMatch(a -> a.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED)) {
                return;
            }
            Thread.sleep(LAUNCH_POLL_MS);
        }
        throw new IllegalStateException(app + " was not launched");
    }
}

package dev.heddle.e2e.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Records;

/** A gateway with a ticket. It calls the web port with Hadoop's own client, and submits for users through the adapter. */
public final class StockGateway {
    private StockGateway() {}

    public static void main(String[] arguments) throws Exception {
        String server = arguments[0];
        AuthenticatedURL.Token session = new AuthenticatedURL.Token();
        byte[] answer = new AuthenticatedURL()
                .openConnection(
                        URI.create(server + "/ws/v1/cluster/userinfo?doAs=alice")
                                .toURL(),
                        session)
                .getInputStream()
                .readAllBytes();
        System.out.println(new String(answer, UTF_8) + " in a session: " + session.isSet());

        YarnConfiguration conf = new YarnConfiguration();
        conf.set(YarnConfiguration.IPC_RPC_IMPL, "dev.heddle.hadoop.HeddleRpc");
        conf.set("heddle.server", server);
        for (String user : new String[] {"alice", "bob"}) {
            String outcome = UserGroupInformation.createProxyUser(user, UserGroupInformation.getLoginUser())
                    .doAs((PrivilegedExceptionAction<String>) () -> submit(conf));
            System.out.println("for " + user + ": " + outcome);
        }
        System.exit(0);
    }

    private static String submit(YarnConfiguration conf) {
        try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(conf);
            yarn.start();
            ApplicationSubmissionContext context = yarn.createApplication().getApplicationSubmissionContext();
            context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
            context.setUnmanagedAM(true);
            return "owned by "
                    + yarn.getApplicationReport(yarn.submitApplication(context)).getUser();
        } catch (Exception e) {
            return e.toString();
        }
    }
}

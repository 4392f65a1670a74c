package dev.heddle.e2e.yarn;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.cli.LogsCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.webapp.util.WebServiceClient;

/** Calls a node and reads logs with nothing but Hadoop's client libraries. It prints what it sees, for a test to judge. */
public final class StockNodeCaller {
    static final String NEXT = "then";
    private static final Resource SIZE = Resource.newInstance(256, 1);
    private static final YarnConfiguration CONF = new YarnConfiguration();

    private StockNodeCaller() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("logs")) {
            readLogs(String.join(" ", List.of(arguments).subList(1, arguments.length)));
            return;
        }
        if (arguments[0].equals("logs-as")) {
            UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser(arguments[1]));
            // Over HTTP, Hadoop's clients give this name instead.
            System.setProperty("user.name", arguments[1]);
            readLogs(arguments[2]);
            return;
        }
        try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(CONF);
            yarn.start();
            if (arguments[0].equals("shell")) {
                submit(yarn, "shell", launch(arguments[1]));
            } else {
                callNode(yarn, Path.of(arguments[1]));
            }
        }
    }

    /** Runs {@code yarn logs} for each set of options, which saves a JVM for each. */
    private static void readLogs(String commands) throws Exception {
        WebServiceClient.initialize(CONF);
        for (String command : commands.split(" " + NEXT + " ", -1)) {
            LogsCLI logs = new LogsCLI();
            logs.setConf(CONF);
            System.out.println("exit " + logs.run(command.split(" ", -1)) + "\n" + NEXT + "?");
        }
    }

    /** Waits for the file {@code go} half way, while the agent restarts and the key rolls. */
    private static void callNode(YarnClient yarn, Path folder) throws Exception {
        AMRMClient<ContainerRequest> other = register(yarn, "other");
        Container foreign = obtain(other);
        AMRMClient<ContainerRequest> master = register(yarn, "caller");
        Container first = obtain(master);
        Token nmToken = master.getNMTokenCache().getToken(first.getNodeId().toString());
        ContainerManagementProtocol node = connect(first, nmToken);
        String waits = "trap 'exit 42' TERM; echo $NM_PORT $NM_HTTP_PORT $SITE_WORD >> " + folder.resolve("starts")
                + "; while true; do sleep 0.1; done";

        report("no token", () -> status(connect(first, null), first.getId()));
        report("damaged node token", () -> status(connect(first, damaged(nmToken)), first.getId()));
        report("damaged container token", () -> start(node, damaged(first.getContainerToken()), waits));
        report("foreign start", () -> start(node, foreign.getContainerToken(), waits));
        report(
                "foreign stop",
                () -> failures(node.stopContainers(StopContainersRequest.newInstance(List.of(foreign.getId())))
                        .getFailedRequests()));
        report("foreign signal", () -> signal(node, foreign.getId()));
        report("start", () -> start(node, first.getContainerToken(), waits));
        report(
                "update",
                () -> failures(
                        node.updateContainer(ContainerUpdateRequest.newInstance(List.of(first.getContainerToken())))
                                .getFailedRequests()));
        while (!Files.exists(folder.resolve("go"))) {
            Thread.sleep(100);
        }

        ContainerManagementProtocol again = connect(first, nmToken);
        report("start again", () -> start(again, first.getContainerToken(), waits));
        report("signal", () -> signal(again, first.getId()));
        report("exit", () -> awaitEnd(again, first.getId()));
        Container second = obtain(master);
        ContainerManagementProtocol renewed = connect(
                second, master.getNMTokenCache().getToken(second.getNodeId().toString()));
        report("start under the new key", () -> start(renewed, second.getContainerToken(), "sleep 600"));
        renewed.stopContainers(StopContainersRequest.newInstance(List.of(second.getId())));
        report("stopped", () -> awaitEnd(renewed, second.getId()));
        Container third = obtain(master);
        Path trapped = folder.resolve("trapped");
        start(
                renewed,
                third.getContainerToken(),
                "trap 'exit 42' TERM; touch " + trapped + "; while true; do sleep 0.1; done");
        while (!Files.exists(trapped)) {
            Thread.sleep(50);
        }
        report("a client's signal", () -> {
            yarn.signalToContainer(third.getId(), SignalContainerCommand.GRACEFUL_SHUTDOWN);
            return awaitEnd(renewed, third.getId());
        });
        master.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
        other.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    }

    private static ApplicationId submit(YarnClient yarn, String name, ContainerLaunchContext master) throws Exception {
        ApplicationSubmissionContext context = yarn.createApplication().getApplicationSubmissionContext();
        context.setApplicationName(name);
        context.setResource(SIZE);
        context.setUnmanagedAM(master.getCommands().isEmpty());
        context.setAMContainerSpec(master);
        return yarn.submitApplication(context);
    }

    private static AMRMClient<ContainerRequest> register(YarnClient yarn, String name) throws Exception {
        UserGroupInformation user = UserGroupInformation.createRemoteUser(name);
        user.addToken(yarn.getAMRMToken(submit(yarn, name, launch())));
        AMRMClient<ContainerRequest> master = AMRMClient.createAMRMClient();
        master.setNMTokenCache(new NMTokenCache());
        master.init(CONF);
        user.doAs((PrivilegedAction<Object>) () -> {
            master.start();
            return master;
        });
        master.registerApplicationMaster("", 0, "");
        return master;
    }

    private static Container obtain(AMRMClient<ContainerRequest> master) throws Exception {
        ContainerRequest request = new ContainerRequest(SIZE, null, null, Priority.newInstance(1));
        master.addContainerRequest(request);
        while (true) {
            List<Container> granted = master.allocate(0).getAllocatedContainers();
            if (!granted.isEmpty()) {
                master.removeContainerRequest(request);
                return granted.get(0);
            }
            Thread.sleep(50);
        }
    }

    private static ContainerManagementProtocol connect(Container container, Token nmToken) {
        InetSocketAddress address =
                NetUtils.createSocketAddr(container.getNodeId().toString());
        UserGroupInformation user = UserGroupInformation.createRemoteUser("master");
        if (nmToken != null) {
            user.addToken(ConverterUtils.convertFromYarn(nmToken, address));
        }
        return user.doAs((PrivilegedAction<ContainerManagementProtocol>) () -> (ContainerManagementProtocol)
                YarnRPC.create(CONF).getProxy(ContainerManagementProtocol.class, address, CONF));
    }

    private static Token damaged(Token token) {
        byte[] identifier = new byte[token.getIdentifier().limit()];
        token.getIdentifier().get(0, identifier);
        return Token.newInstance(identifier, token.getKind(), new byte[] {1}, token.getService());
    }

    private static ContainerLaunchContext launch(String... command) {
        return ContainerLaunchContext.newInstance(
                Map.of(), Map.of("SITE_WORD", "own"), List.of(command), null, null, null);
    }

    private static String start(ContainerManagementProtocol node, Token token, String command) throws Exception {
        return failures(node.startContainers(StartContainersRequest.newInstance(
                        List.of(StartContainerRequest.newInstance(launch(command), token))))
                .getFailedRequests());
    }

    private static String signal(ContainerManagementProtocol node, ContainerId id) throws Exception {
        node.signalToContainer(SignalContainerRequest.newInstance(id, SignalContainerCommand.GRACEFUL_SHUTDOWN));
        return "done";
    }

    private static ContainerStatus status(ContainerManagementProtocol node, ContainerId id) throws Exception {
        return node.getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(id)))
                .getContainerStatuses()
                .get(0);
    }

    private static int awaitEnd(ContainerManagementProtocol node, ContainerId id) throws Exception {
        while (status(node, id).getState() != ContainerState.COMPLETE) {
            Thread.sleep(50);
        }
        return status(node, id).getExitStatus();
    }

    private static String failures(Map<ContainerId, SerializedException> failed) {
        return failed.values().stream()
                .map(SerializedException::getMessage)
                .findAny()
                .orElse("done");
    }

    private static void report(String what, Callable<?> call) {
        try {
            System.out.println(what + ": " + call.call());
        } catch (Exception e) {
            System.out.println(what + ": "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }
}

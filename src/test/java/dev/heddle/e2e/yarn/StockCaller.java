package dev.heddle.e2e.yarn;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;

/**
 * Calls a cluster's ports with nothing but Hadoop's libraries, once for each numbered file that appears, and prints the
 * answer or the refusal. {@link RpcCallers} drives it. A file has two lines: who calls, and the call.
 */
public final class StockCaller {
    private static final YarnConfiguration CONF = new YarnConfiguration();

    private final Path keytabs;
    private final Map<String, Token<?>> tokens = new HashMap<>();
    private final Map<String, ApplicationId> apps = new HashMap<>();
    private final Map<String, Container> containers = new HashMap<>();
    private byte[] lastClientKey;

    private StockCaller(Path keytabs) {
        this.keytabs = keytabs;
    }

    public static void main(String[] arguments) throws Exception {
        // So that a port which let in a caller without proof would be found out.
        CONF.setBoolean("ipc.client.fallback-to-simple-auth-allowed", true);
        CONF.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 1000);
        if (arguments.length > 2) {
            CONF.set(YarnConfiguration.IPC_RPC_IMPL, "dev.heddle.hadoop.HeddleRpc");
            CONF.set("heddle.server", arguments[2]);
        }
        StockCaller caller = new StockCaller(Path.of(arguments[1]).toAbsolutePath());
        for (int number = 1; ; number++) {
            Path file = Path.of(arguments[0] + number);
            while (!Files.exists(file)) {
                Thread.sleep(20);
            }
            List<String> lines = Files.readAllLines(file);
            String answer;
            try {
                answer = "answered "
                        + caller.user(lines.get(0).split(" ", -1)).doAs((PrivilegedExceptionAction<Object>)
                                () -> caller.call(lines.get(1).split(" ", -1)));
            } catch (Exception e) {
                answer = "refused " + (e.getMessage() == null ? e.getCause() : e);
            }
            System.out.println(number + ": " + answer.replace('\n', ' '));
        }
    }

    /** {@code nobody}, {@code PRINCIPAL}, {@code USER via PRINCIPAL}, {@code token NAME} or {@code tokens FILE}. */
    private UserGroupInformation user(String[] words) throws IOException {
        if (words.length == 3) {
            return UserGroupInformation.createProxyUser(words[0], loggedIn(words[2]));
        }
        if (words.length == 1 && !words[0].equals("nobody")) {
            return loggedIn(words[0]);
        }
        UserGroupInformation user = UserGroupInformation.createRemoteUser("nobody");
        if (words[0].equals("token")) {
            user.addToken(tokens.get(words[1]));
        } else if (words[0].equals("tokens")) {
            user.addCredentials(Credentials.readTokenStorageFile(new File(words[1]), CONF));
        }
        return user;
    }

    private UserGroupInformation loggedIn(String principal) throws IOException {
        return UserGroupInformation.isSecurityEnabled()
                ? UserGroupInformation.loginUserFromKeytabAndReturnUGI(
                        principal,
                        keytabs.resolve(principal.replace('/', '_') + ".keytab").toString())
                : UserGroupInformation.createRemoteUser(principal);
    }

    private Object call(String[] words) throws Exception {
        String name = words.length > 1 ? words[1] : "";
        return switch (words[0]) {
            case "metrics" -> client().getClusterMetrics(GetClusterMetricsRequest.newInstance());
            case "submit" -> submit(name);
            case "print" -> print(name, words[2], words[3], words[4]);
            case "logs" -> aggregatedLogs(name);
            case "report" -> describe(report(client(), name));
            case "kill" -> client().forceKillApplication(KillApplicationRequest.newInstance(apps.get(name)));
            case "get" -> getDelegationToken(name, words[2]);
            case "renew" -> Instant.ofEpochMilli(tokens.get(name).renew(CONF));
            case "cancel" -> {
                tokens.get(name).cancel(CONF);
                yield name;
            }
            // A token for where the first is good, with the identifier of the second and the password of the third.
            case "mix" -> {
                Token<?> form = tokens.get(words[2]);
                byte[] identifier = tokens.get(words[3]).getIdentifier();
                byte[] password = tokens.get(words[4]).getPassword();
                tokens.put(name, new Token<>(identifier, password, form.getKind(), form.getService()));
                yield name;
            }
            case "register" -> register();
            case "obtain" -> obtain(name, words[2]);
            case "start", "stop", "status" -> callNode(words[0], containers.get(name));
            case "unregister-node" ->
                ServerRMProxy.createRMProxy(CONF, ResourceTracker.class)
                        .unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(NodeId.newInstance(name, 1)));
            case "rmadmin" -> rmadmin(List.of(words).subList(1, words.length));
            case "exists" -> FileSystem.get(CONF).exists(new org.apache.hadoop.fs.Path(name));
            default -> throw new AssertionError("no such call: " + words[0]);
        };
    }

    private static ApplicationClientProtocol client() throws IOException {
        return ClientRMProxy.createRMProxy(CONF, ApplicationClientProtocol.class);
    }

    private static ApplicationMasterProtocol scheduler() throws IOException {
        return ClientRMProxy.createRMProxy(CONF, ApplicationMasterProtocol.class);
    }

    /** An unmanaged application, whose AMRMToken gets the same name. */
    private String submit(String name) throws Exception {
        ApplicationClientProtocol client = client();
        ApplicationSubmissionContext context = newApplication(name);
        context.setUnmanagedAM(true);
        context.setAMContainerSpec(launch());
        client.submitApplication(SubmitApplicationRequest.newInstance(context));
        while (report(client, name).getAMRMToken() == null) {
            Thread.sleep(50);
        }
        ApplicationReport report = report(client, name);
        tokens.put(
                name, ConverterUtils.convertFromYarn(report.getAMRMToken(), ClientRMProxy.getAMRMTokenService(CONF)));
        return "owner " + report.getUser();
    }

    /** An application with no token at all, whose master prints and copies a file that the node of this label has fetched. */
    private String print(String name, String label, String path, String copy) throws Exception {
        FileStatus file = FileSystem.get(CONF).getFileStatus(new org.apache.hadoop.fs.Path(path));
        ContainerLaunchContext master = launch("cat fetched | tee " + copy + " > <LOG_DIR>/printed");
        master.setLocalResources(Map.of(
                "fetched",
                LocalResource.newInstance(
                        URL.fromPath(file.getPath()),
                        LocalResourceType.FILE,
                        LocalResourceVisibility.APPLICATION,
                        file.getLen(),
                        file.getModificationTime())));
        ApplicationSubmissionContext context = newApplication(name);
        context.setAMContainerSpec(master);
        context.setResource(Resource.newInstance(128, 1));
        context.setNodeLabelExpression(label);
        context.setMaxAppAttempts(1);
        client().submitApplication(SubmitApplicationRequest.newInstance(context));
        return name;
    }

    private String aggregatedLogs(String name) throws IOException {
        ContainerLogsRequest request = new ContainerLogsRequest();
        request.setAppId(apps.get(name));
        request.setAppOwner(UserGroupInformation.getCurrentUser().getShortUserName());
        request.setBytes(Long.MAX_VALUE);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        new LogAggregationFileControllerFactory(CONF)
                .getFileControllerForWrite()
                .readAggregatedLogs(request, text);
        return text.toString(StandardCharsets.UTF_8);
    }

    private ApplicationSubmissionContext newApplication(String name) throws Exception {
        ApplicationId app = client().getNewApplication(GetNewApplicationRequest.newInstance())
                .getApplicationId();
        apps.put(name, app);
        ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
        context.setApplicationId(app);
        context.setApplicationName(name);
        return context;
    }

    private ApplicationReport report(ApplicationClientProtocol client, String name) throws Exception {
        return client.getApplicationReport(GetApplicationReportRequest.newInstance(apps.get(name)))
                .getApplicationReport();
    }

    /** Checks a client's token as its master would. */
    private String describe(ApplicationReport report) throws IOException {
        if (report.getClientToAMToken() == null) {
            return "host " + report.getHost() + " without a client token";
        }
        Token<ClientToAMTokenIdentifier> token =
                ConverterUtils.convertFromYarn(report.getClientToAMToken(), new Text());
        ClientToAMTokenIdentifier client = token.decodeIdentifier();
        byte[] password = new ClientToAMTokenSecretManager(report.getCurrentApplicationAttemptId(), lastClientKey)
                .retrievePassword(client);
        return "host " + report.getHost() + (Arrays.equals(password, token.getPassword()) ? " takes " : " refuses ")
                + client.getClientName();
    }

    private String getDelegationToken(String name, String renewer) throws Exception {
        var token = client().getDelegationToken(GetDelegationTokenRequest.newInstance(renewer))
                .getRMDelegationToken();
        tokens.put(name, ConverterUtils.convertFromYarn(token, ClientRMProxy.getRMDelegationTokenService(CONF)));
        return token.getKind();
    }

    private String register() throws Exception {
        var reply = scheduler().registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("here", 7, ""));
        ByteBuffer key = reply.getClientToAMTokenMasterKey();
        if (key != null) {
            lastClientKey = new byte[key.remaining()];
            key.get(lastClientKey);
        }
        return reply.getQueue();
    }

    /** A newly registered master gets a container on the node of this label. The node's NMToken gets the same name. */
    private String obtain(String name, String label) throws Exception {
        register();
        List<ResourceRequest> asks = List.of(ResourceRequest.newInstance(
                Priority.newInstance(1), ResourceRequest.ANY, Resource.newInstance(128, 1), 1, true, label));
        ApplicationMasterProtocol scheduler = scheduler();
        AllocateResponse reply = scheduler.allocate(AllocateRequest.newInstance(0, 0, asks, List.of(), null));
        while (reply.getAllocatedContainers().isEmpty()) {
            Thread.sleep(50);
            reply = scheduler.allocate(
                    AllocateRequest.newInstance(reply.getResponseId(), 0, List.of(), List.of(), null));
        }
        Container container = reply.getAllocatedContainers().get(0);
        containers.put(name, container);
        Text service = SecurityUtil.buildTokenService(addressOf(container));
        tokens.put(
                name, ConverterUtils.convertFromYarn(reply.getNMTokens().get(0).getToken(), service));
        return container.getNodeId().toString();
    }

    private static Object callNode(String call, Container container) throws Exception {
        ContainerManagementProtocol node = (ContainerManagementProtocol)
                YarnRPC.create(CONF).getProxy(ContainerManagementProtocol.class, addressOf(container), CONF);
        var ids = List.of(container.getId());
        var start = StartContainerRequest.newInstance(launch("sleep 600"), container.getContainerToken());
        Map<?, SerializedException> failed = switch (call) {
            case "start" ->
                node.startContainers(StartContainersRequest.newInstance(List.of(start)))
                        .getFailedRequests();
            case "stop" ->
                node.stopContainers(StopContainersRequest.newInstance(ids)).getFailedRequests();
            default ->
                node.getContainerStatuses(GetContainerStatusesRequest.newInstance(ids))
                        .getFailedRequests();
        };
        if (!failed.isEmpty()) {
            throw new IOException(failed.values().iterator().next().getMessage());
        }
        return call;
    }

    private static String rmadmin(List<String> arguments) throws Exception {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream out = System.out;
        PrintStream err = System.err;
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        System.setErr(System.out);
        try {
            int exitCode =
                    ToolRunner.run(new RMAdminCLI(new YarnConfiguration(CONF)), arguments.toArray(String[]::new));
            if (exitCode != 0) {
                throw new IOException(printed.toString(StandardCharsets.UTF_8));
            }
            return printed.toString(StandardCharsets.UTF_8);
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
    }

    private static InetSocketAddress addressOf(Container container) {
        return NetUtils.createSocketAddr(container.getNodeId().toString());
    }

    private static ContainerLaunchContext launch(String... command) {
        return ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(command), null, null, null);
    }
}

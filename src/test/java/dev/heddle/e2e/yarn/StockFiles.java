package dev.heddle.e2e.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.PRIVATE;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.PUBLIC;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;

/**
 * Has a node fetch from a {@link MiniHdfs} and aggregate to it, with nothing but Hadoop's client libraries. Run it as alice
 * and then as bob. It prints what it sees, for {@link SiteFileChecks} to judge.
 */
public final class StockFiles {
    private static final YarnConfiguration CONF = new YarnConfiguration();
    private static final Path SECRET = new Path("/user/alice/kit/word lists/secret");
    private static final Path OPEN = new Path("/tmp/open");
    private static final long KNOWN_TIME = 1_700_000_000_000L;

    private final YarnClient yarn;
    private final ApplicationClientProtocol manager =
            ClientRMProxy.createRMProxy(CONF, ApplicationClientProtocol.class);
    private final FileSystem files = FileSystem.get(CONF);
    private final String user = UserGroupInformation.getCurrentUser().getShortUserName();

    private StockFiles(YarnClient yarn) throws IOException {
        this.yarn = yarn;
    }

    public static void main(String[] arguments) throws Exception {
        try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(CONF);
            yarn.start();
            StockFiles program = new StockFiles(yarn);
            if (program.user.equals("alice")) {
                program.asOwner(arguments[0]);
            } else {
                program.asAnother();
            }
        }
    }

    private void asOwner(String folder) throws Exception {
        write(SECRET, "for alice");
        write(OPEN, "for all");
        Path kit = SECRET.getParent().getParent();
        fetch("file", "cat f", resource(SECRET, PRIVATE, KNOWN_TIME), true);
        fetch(
                "folder",
                "cat f/*/secret",
                resource(kit, PRIVATE, files.getFileStatus(kit).getModificationTime()),
                true);
        fetch("public", "cat f", resource(OPEN, PUBLIC, KNOWN_TIME), true);
        fetch("not public", "cat f", resource(SECRET, PUBLIC, KNOWN_TIME), true);
        fetch("changed", "cat f", resource(SECRET, PRIVATE, KNOWN_TIME - 1), true);
        write(new Path("/tmp/other"), "for all");
        fetch("no token", "cat f", resource(new Path("/tmp/other"), PRIVATE, KNOWN_TIME), false);
        roll(folder);
    }

    private void asAnother() throws Exception {
        fetch("cached for alice", "cat f", resource(SECRET, PRIVATE, KNOWN_TIME), true);
        // The source is gone, so only the copy that alice's container left can serve.
        fetch("shared", "cat f", resource(OPEN, PUBLIC, KNOWN_TIME), true);
    }

    /** The master writes a second part once the first has been aggregated. */
    private void roll(String folder) throws Exception {
        files.delete(OPEN, false);
        String script = "cd <LOG_DIR>; echo part-one > rolled; echo at-the-end > kept; echo left-out > skipped;"
                + " until test -e " + folder + "/rolled-once; do sleep 0.1; done; echo part-two >> rolled";
        ApplicationSubmissionContext context = context("rolling", script, Map.of(), true);
        context.setLogAggregationContext(LogAggregationContext.newInstance("", "^skip", "roll", ""));
        context.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, "bob"));
        ApplicationId app = yarn.submitApplication(context);
        LogAggregationFileController logs = new LogAggregationFileControllerFactory(CONF).getFileControllerForWrite();
        System.out.println("while it runs: " + awaitLogs(logs, app, "part-one"));
        Files.createFile(java.nio.file.Path.of(folder, "rolled-once"));
        System.out.println("at its end: " + awaitLogs(logs, app, "at-the-end"));
        FileStatus first = files.listStatus(logs.getRemoteAppLogDir(app, user))[0];
        System.out.println("written by: " + first.getOwner());
        System.out.println("access: " + logs.getApplicationAcls(first.getPath(), app));
    }

    private List<String> awaitLogs(LogAggregationFileController logs, ApplicationId app, String word) throws Exception {
        ContainerLogsRequest request = new ContainerLogsRequest();
        request.setAppId(app);
        request.setAppOwner(user);
        request.setBytes(Long.MAX_VALUE);
        while (true) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            try {
                if (files.exists(logs.getRemoteAppLogDir(app, user))) {
                    logs.readAggregatedLogs(request, text);
                }
            } catch (IOException notYet) {
                text.reset();
            }
            List<String> words = text.toString(UTF_8)
                    .lines()
                    .filter(line -> line.matches("[a-z]+(-[a-z]+)+"))
                    .sorted()
                    .toList();
            if (words.contains(word)) {
                return words;
            }
            Thread.sleep(500);
        }
    }

    private void write(Path path, String text) throws IOException {
        try (OutputStream out = files.create(path)) {
            out.write(text.getBytes(UTF_8));
        }
        files.setTimes(path, KNOWN_TIME, -1);
    }

    private LocalResource resource(Path path, LocalResourceVisibility visibility, long modified) {
        return LocalResource.newInstance(
                URL.fromPath(files.makeQualified(path)), LocalResourceType.FILE, visibility, 0, modified);
    }

    /** The master prints to stderr and fails, so that the diagnostics tell either way what happened. */
    private void fetch(String name, String command, LocalResource file, boolean withTokens) throws Exception {
        ApplicationSubmissionContext context = context(name, command + " >&2; exit 3", Map.of("f", file), withTokens);
        ApplicationId app = context.getApplicationId();
        // YarnClient would add a token for the folder of aggregated logs.
        manager.submitApplication(SubmitApplicationRequest.newInstance(context));
        while (yarn.getApplicationReport(app).getYarnApplicationState() != YarnApplicationState.FAILED) {
            Thread.sleep(50);
        }
        System.out.println(
                name + ": " + yarn.getApplicationReport(app).getDiagnostics().replace('\n', ' '));
    }

    private ApplicationSubmissionContext context(
            String name, String command, Map<String, LocalResource> resources, boolean withTokens) throws Exception {
        Credentials tokens = new Credentials();
        if (withTokens && UserGroupInformation.isSecurityEnabled()) {
            files.addDelegationTokens("yarn", tokens);
        }
        DataOutputBuffer file = new DataOutputBuffer();
        tokens.writeTokenStorageToStream(file);
        ApplicationSubmissionContext context = yarn.createApplication().getApplicationSubmissionContext();
        context.setApplicationName(name);
        context.setResource(Resource.newInstance(256, 1));
        context.setMaxAppAttempts(1);
        context.setAMContainerSpec(ContainerLaunchContext.newInstance(
                resources,
                Map.of(),
                List.of(command),
                null,
                ByteBuffer.wrap(Arrays.copyOf(file.getData(), file.getLength())),
                null));
        return context;
    }
}

package dev.heddle.hadoop.nm.services;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.jspecify.annotations.Nullable;

/**
 * Runs one auxiliary service as a NodeManager would, in its own folder, until its input ends. Each line of input is a
 * call, in URL-encoded words. The reply is a line of {@code heddle-done} or {@code heddle-failed}, and one such word.
 */
public final class ServiceHost {
    private static final int STOP_SECONDS = 5;

    private final String name;
    private final String host;
    private final YarnConfiguration conf = new YarnConfiguration();
    private final ServicePaths paths;
    private @Nullable AuxiliaryService service;
    private @Nullable FileChannel lock;

    private ServiceHost(String name, String host, String ownFolder) {
        this.name = name;
        this.host = host;
        this.paths = new ServicePaths(ownFolder);
    }

    /** @param arguments the service's name, the node's host, and the service's own folder relative to a disk */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        PrintStream replies = System.out;
        BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.setOut(System.err);
        System.setIn(InputStream.nullInputStream());
        ServiceHost running = new ServiceHost(arguments[0], arguments[1], arguments[2]);
        // This thread only reads, so that it sees the agent go even while the service hangs.
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try {
            calls.lines().forEach(line -> thread.execute(() -> replies.println("\n" + running.answer(line))));
            thread.execute(running::stop);
            thread.shutdown();
            thread.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private String answer(String line) {
        try {
            List<String> words = Stream.of(line.split(" ", -1))
                    .map(word -> URLDecoder.decode(word, UTF_8))
                    .toList();
            return "heddle-done " + URLEncoder.encode(call(words.get(0), words.subList(1, words.size())), UTF_8);
        } catch (Throwable e) {
            e.printStackTrace();
            String cause =
                    e.getCause() == null || e.toString().contains(e.getCause().toString()) ? "" : ": " + e.getCause();
            return "heddle-failed " + URLEncoder.encode(e + cause, UTF_8);
        }
    }

    private String call(String what, List<String> words) throws IOException, ClassNotFoundException {
        switch (what) {
            case "load" -> load(words.get(0));
            case "start" -> {
                return start(words.get(0));
            }
            case "disks" -> {
                int healthy = Integer.parseInt(words.get(0));
                paths.use(words.subList(1 + healthy, words.size()), words.subList(1, 1 + healthy));
            }
            case "initializeApplication" ->
                service()
                        .initializeApplication(new ApplicationInitializationContext(
                                words.get(1),
                                ApplicationId.fromString(words.get(0)),
                                ByteBuffer.wrap(Base64.getDecoder().decode(words.get(2)))));
            case "stopApplication" ->
                service().stopApplication(new ApplicationTerminationContext(ApplicationId.fromString(words.get(0))));
            case "initializeContainer", "stopContainer" -> tellOfContainer(what.equals("stopContainer"), words);
            default -> throw new IllegalArgumentException("there is no call " + what);
        }
        return "";
    }

    private void load(String className) throws IOException, ClassNotFoundException {
        String own = conf.getTrimmed(YarnConfiguration.NM_AUX_SERVICES_CLASSPATH.formatted(name), "");
        if (!own.isEmpty()) {
            String[] system = conf.getTrimmedStrings(YarnConfiguration.NM_AUX_SERVICES_SYSTEM_CLASSES.formatted(name));
            conf.setClassLoader(new ApplicationClassLoader(own, ServiceHost.class.getClassLoader(), List.of(system)));
            Thread.currentThread().setContextClassLoader(conf.getClassLoader());
        }
        service = ReflectionUtils.newInstance(
                Class.forName(className, true, conf.getClassLoader()).asSubclass(AuxiliaryService.class), conf);
    }

    /** Returns the metadata in base64 after a plus sign, or nothing if the service has none. */
    private String start(String localDirs) throws IOException {
        // The process of an agent that was killed may still hold the service's port and database for a moment.
        lock = FileChannel.open(Paths.get("lock"), CREATE, WRITE);
        lock.lock();
        conf.set(YarnConfiguration.NM_LOCAL_DIRS, localDirs);
        UserGroupInformation.setConfiguration(conf);
        SecurityUtil.login(conf, YarnConfiguration.NM_KEYTAB, YarnConfiguration.NM_PRINCIPAL, host);
        // Under another name than a NodeManager's, whose sinks, such as files, several services could not share.
        DefaultMetricsSystem.initialize(name);
        File recovery = Files.createDirectories(Paths.get("recovery")).toFile();
        AuxiliaryService loaded = service();
        loaded.setAuxiliaryLocalPathHandler(paths);
        loaded.setRecoveryPath(new Path(recovery.getAbsolutePath()));
        loaded.init(conf);
        loaded.start();
        // Spark's service notes a failure, such as a port that is taken, and then serves nobody.
        if (loaded.getFailureCause() != null) {
            throw new IOException(loaded.getFailureCause());
        }
        ByteBuffer metadata = loaded.getMetaData();
        if (metadata == null) {
            return "";
        }
        byte[] bytes = new byte[metadata.limit()];
        metadata.get(0, bytes);
        return "+" + Base64.getEncoder().encodeToString(bytes);
    }

    private void tellOfContainer(boolean stopped, List<String> words) {
        ContainerId id = ContainerId.fromString(words.get(0));
        String user = words.get(1);
        Resource size = Resource.newInstance(Long.parseLong(words.get(2)), Integer.parseInt(words.get(3)));
        ContainerType type = ContainerType.valueOf(words.get(4));
        if (stopped) {
            service().stopContainer(new ContainerTerminationContext(user, id, size, type));
        } else {
            service().initializeContainer(new ContainerInitializationContext(user, id, size, type));
        }
    }

    private void stop() {
        if (service != null) {
            service.stop();
        }
    }

    private AuxiliaryService service() {
        return Objects.requireNonNull(service);
    }
}

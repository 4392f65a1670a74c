package dev.heddle.agent.auxiliary;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.SafeFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Makes the folders and the command of a site service's JVM. It needs nothing of Heddle's jar, which may be closed to it. */
record ServiceLauncher(SiteServiceOptions options, AgentDataDir dataDir, String host, Account account) {
    private static final String FOLDER = "aux-services";
    private static final String PACKAGE = "dev/heddle/hadoop/nm/services/";
    private static final String MAIN = "ServiceHost";
    private static final List<String> CLASSES = List.of(MAIN, "ServicePaths");
    private static final String KRB5_CONF = "java.security.krb5.conf";
    private static final List<String> JAVA_OPTIONS = List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

    ProcessBuilder prepare(String name) throws IOException {
        List<String> classPath = new ArrayList<>(List.of(copyHost().toString()));
        classPath.addAll(options.classPath());
        List<String> command = new ArrayList<>(account.prefix());
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JAVA_OPTIONS);
        Optional.ofNullable(System.getProperty(KRB5_CONF))
                .ifPresent(file -> command.add("-D" + KRB5_CONF + "=" + new File(file).getAbsolutePath()));
        command.addAll(options.javaOptions());
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
        command.addAll(List.of(PACKAGE.replace('/', '.') + MAIN, name, host, FOLDER + "/" + name));
        for (Path disk : dataDir.localDirs().good()) {
            try {
                makeOwnFolder(disk, name);
            } catch (IOException e) {
                LoggerFactory.getLogger(ServiceLauncher.class)
                        .warn("The auxiliary service {} cannot write to a disk: {}", name, SafeFiles.describe(e));
            }
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(makeOwnFolder(dataDir.root(), name).toFile());
        // These are meant for the agent, and could hold its token, or name a port or a second collector.
        builder.environment().keySet().removeIf(key -> key.matches("HEDDLE_.*|JAVA_TOOL_OPTIONS|(JDK)?_JAVA_OPTIONS"));
        builder.environment().putAll(account.variables());
        return builder;
    }

    private Path makeOwnFolder(Path parent, String name) throws IOException {
        Path own = Files.createDirectories(
                AgentDataDir.makePassable(parent.resolve(FOLDER)).resolve(name), SafeFiles.PRIVATE_FOLDER);
        account.own(own);
        return own;
    }

    /** The folder's name is one that no service can have. */
    private Path copyHost() throws IOException {
        Path classes = dataDir.root().resolve(FOLDER).resolve("host-classes");
        Path folder = AgentDataDir.makePassable(classes.resolve(PACKAGE));
        for (String name : CLASSES) {
            Path file = folder.resolve(name + ".class");
            try (InputStream in = ServiceLauncher.class.getResourceAsStream("/" + PACKAGE + file.getFileName())) {
                Files.write(file, Objects.requireNonNull(in).readAllBytes());
            }
            SafeFiles.setMode(file, "rw-r--r--");
        }
        return classes;
    }
}

package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import dev.heddle.api.OutputNote;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;

class YarnLaunchTest extends AgentScenario {
    private String dataName = "data";
    private List<Path> disks = List.of();

    @Override
    Path dataDir() {
        return folder.resolve(dataName);
    }

    @Override
    AgentOptions.Builder options() {
        return super.options().with(set -> {
            set.yarnEnv = Map.of("HADOOP_CONF_DIR", "/etc/hadoop");
            LocalizerOptions files = set.files;
            set.files = new LocalizerOptions(
                    disks, files.cacheBytes(), files.fetchers(), files.fetchTimeout(), files.proxies());
        });
    }

    @Test
    void variablesAreExpandedAfterThoseTheyReferToAndOnlyInThisDialect() {
        Map<String, String> env = new LinkedHashMap<>();
        env.put("CLASSPATH", "{{LIB}}/*<CPS>${HADOOP_CONF_DIR}<CPS>$CLASSPATH");
        env.put("LIB", "$BASE/lib");
        env.put("BASE", "/opt/{{NM_HOST}}");
        env.put("a.b", "x<CPS>y");
        env.put("CONTAINER_ID", "mine");
        Launch launch =
                shell("printenv CLASSPATH a.b CONTAINER_ID KEY").withEnv(env).withSecrets(Map.of("KEY", "$LIB"));

        assertThat(output(FIRST, launch.withDialect(Launch.Dialect.YARN)))
                .containsExactly("/opt/127.0.0.1/lib/*:/etc/hadoop:", "x:y", FIRST.toString(), "$LIB");
        assertThat(output(SECOND, launch)).containsExactly(env.get("CLASSPATH"), "x<CPS>y", "mine", "$LIB");
    }

    @Test
    void aCommandPassesThroughTwoShellsAndItsRedirectedOutputIsItsLog() {
        String command =
                "printf '%s\\n' '{{NM_PORT}}' '\\$HOME \\\"q\\\"' '{a:{b:1}}' <ADD_OPENS> 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr";

        assertThat(output(FIRST, yarn(command)))
                .startsWith(
                        "" + agent.id().port(),
                        "$HOME \"q\"",
                        "{a:{b:1}}",
                        "-XX:+IgnoreUnrecognizedVMOptions",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED");
    }

    @Test
    void containersOfAnApplicationShareLocalDirsAndEachHasATokenFile() {
        String tokens = "head -c 4 $HADOOP_TOKEN_FILE_LOCATION";
        assertThat(output(
                        FIRST, yarn("test -d $PWD/tmp -a -d $LOG_DIRS && echo $USER > $LOCAL_DIRS/kept && " + tokens)))
                .containsExactly("HDTS");
        assertThat(output(SECOND, yarn("cat $LOCAL_DIRS/kept; " + tokens).withCredentials("bWluZQ==")))
                .containsExactly("ada", "mine");
    }

    @Test
    void localDirsHasAFolderOnEachDiskThatWorksUntilTheApplicationEnds() throws IOException {
        disks = Stream.of("one", "two", "three")
                .map(folder.toRealPath()::resolve)
                .toList();
        restartAgent();
        List<Path> expected = disks.stream()
                .map(disk -> disk.resolve("heddle-local/usercache/ada/appcache/" + APP))
                .toList();
        Files.createFile(disks.get(1).resolve("heddle-local/usercache"));

        assertThat(output(FIRST, yarn("echo $LOCAL_DIRS").withEnv(Map.of("LOCAL_DIRS", "/mine"))))
                .containsExactly(expected.get(0) + "," + expected.get(2));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(expected.get(0))))
                .isEqualTo("rwx------");

        Path orphan = Files.createDirectory(expected.get(0).resolveSibling("application_1_0009"));
        restartAgent();
        FakeServer.eventually(() -> Files.notExists(orphan));
        assertThat(expected.get(2)).exists();
        server.finish(APP);
        FakeServer.eventually(() -> Files.notExists(expected.get(0)) && Files.notExists(expected.get(2)));
    }

    @Test
    void filesAreExecutableAndUnpackedByTheirExtension() throws IOException {
        String script = Files.writeString(folder.resolve("run"), "echo ran").toString();
        List<FileSpec> files = List.of(
                FileSpec.of(script, "bin/deep/run.sh", FileSpec.Type.FILE),
                FileSpec.of(zip("env.ZIP"), "env", FileSpec.Type.ARCHIVE),
                FileSpec.of(zip("code.whl"), "wheel", FileSpec.Type.ARCHIVE),
                FileSpec.of(zip("job.jar"), "job", FileSpec.Type.FILE).withPattern("(?:classes/|lib/).*"),
                FileSpec.of(zip("all.zip"), "all", FileSpec.Type.FILE).withPattern("lib/.*"));

        assertThat(output(
                        FIRST,
                        yarn("bin/deep/run.sh; env/top; find -L all job wheel -type f | sort")
                                .withFiles(files)))
                .containsExactly("ran", "top", "all/lib/a", "all/top", "job/job.jar", "job/lib/a", "wheel");
    }

    @Test
    void aBrokenCommandFailsWithTheShellsComplaint() {
        ContainerStatus end = run(FIRST, yarn("echo \"open"));

        assertThat(end.succeeded()).isFalse();
        assertThat(end.diagnostics()).contains("unexpected EOF");
    }

    @Test
    void aFailureShowsTheErrorsOfItsLogsAndNotWhatLog4jAlwaysPrints() throws IOException {
        String frames = "\tat org.example.Master.run(Master.java:1)\n".repeat(60);
        Files.writeString(
                folder.resolve("syslog"),
                "2027-01-02 10:00:00,000 ERROR [main] Master: Error starting\njava.io.IOException: no staging folder\n"
                        + frames + "Caused by: java.net.ConnectException: refused\n" + frames
                        + "2027-01-02 10:00:01,000 INFO [main] Hooks: Shutting down\n".repeat(30));
        Files.writeString(
                folder.resolve("stdout"), "Traceback (most recent call last):\noutputs: none could be kept: x\n");

        ContainerStatus end = run(
                FIRST,
                yarn("cp " + folder + "/syslog <LOG_DIR>; cat " + folder + "/stdout;"
                        + " echo log4j:WARN No appenders could be found >&2; exit 1"));

        assertThat(end.diagnostics()).isEqualTo("""
                exited with code 1
                the last error in stdout:
                  Traceback (most recent call last):
                  outputs: none could be kept: x
                the last error in syslog:
                  2027-01-02 10:00:00,000 ERROR [main] Master: Error starting
                  java.io.IOException: no staging folder
                  \tat org.example.Master.run(Master.java:1)
                  \tat org.example.Master.run(Master.java:1)
                  Caused by: java.net.ConnectException: refused
                  \tat org.example.Master.run(Master.java:1)
                  \tat org.example.Master.run(Master.java:1)""");
        assertThat(OutputNote.in(end.diagnostics())).isEmpty();
    }

    @Test
    void aLocalResourceThatHasChangedSinceItsSubmissionIsRefused() throws IOException {
        Path source = Files.writeString(folder.resolve("words"), "first");
        Files.setLastModifiedTime(source, FileTime.fromMillis(1_700_000_000_123L));
        Launch launch = yarn("cat f")
                .withFiles(List.of(
                        FileSpec.of(source.toString(), "f", FileSpec.Type.FILE).withVersion("1700000000123-5")));
        assertThat(output(FIRST, launch)).containsExactly("first");

        Files.writeString(source, "other");
        ContainerStatus end = run(SECOND, launch);

        assertThat(end.exitReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
        assertThat(end.diagnostics()).contains("changed on src filesystem", "2023-11-14T22:13:20.123Z");
    }

    @Test
    void aDataDirectoryThatAShellWouldSplitIsReachedByAPlainName() throws IOException {
        dataName = "my data";
        restartAgent();

        List<String> logs = output(
                FIRST,
                yarn("touch {{PWD}}/tmp/a $TMPDIR/b $LOCAL_DIRS/c && test -f $HADOOP_TOKEN_FILE_LOCATION"
                        + " && test -f tmp/a -a -f tmp/b && echo $LOG_DIRS 1><LOG_DIR>/stdout"));

        Path link = Path.of(logs.get(0)).getParent().getParent().getParent();
        assertThat(link.toRealPath()).isEqualTo(dataDir().toRealPath());
        assertThat(folder.resolve("my")).doesNotExist();
        Files.delete(link);
    }

    private static Launch yarn(String command) {
        return shell(command).withDialect(Launch.Dialect.YARN);
    }

    private List<String> output(ContainerId id, Launch launch) {
        ContainerStatus end = run(id, launch);
        assertThat(end.succeeded()).as(end.diagnostics()).isTrue();
        return server.stdout(id).lines().toList();
    }

    private String zip(String name) throws IOException {
        Path file = folder.resolve(name);
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String entry : List.of("top", "lib/a")) {
                out.putNextEntry(new ZipEntry(entry));
                out.write(("echo " + entry).getBytes(StandardCharsets.UTF_8));
            }
        }
        return file.toUri().toString();
    }
}

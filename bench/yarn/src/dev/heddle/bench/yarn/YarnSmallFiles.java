package dev.heddle.bench.yarn;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Submits applications whose one container has many small files on HDFS. For each visibility it prints a line with each
 * round's milliseconds from the submission to the container's first instruction.
 *
 * <p>Arguments: the numbers of files and of rounds, and a local folder.
 */
public final class YarnSmallFiles {
    private static final int FILE_BYTES = 4096;
    private static final long PATIENCE_MS = 60_000;
    private static final Path FIRST_FOLDER = new Path("/files");

    private YarnSmallFiles() {}

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        YarnConfiguration conf = new YarnConfiguration();
        conf.setInt("dfs.replication", 1);
        // Closing a file otherwise often waits 400 ms.
        conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 40);
        try (FileSystem files = FileSystem.get(conf);
                YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(conf);
            yarn.start();
            if (!files.exists(FIRST_FOLDER)) {
                IntStream.range(0, count).parallel().forEach(n -> write(files, new Path(FIRST_FOLDER, "file-" + n)));
            }
            for (LocalResourceVisibility visibility :
                    List.of(LocalResourceVisibility.APPLICATION, LocalResourceVisibility.PUBLIC)) {
                List<String> rounds = new ArrayList<>();
                for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
                    // Under a new name, no node has the files in its cache.
                    Path folder = new Path("/" + UUID.randomUUID());
                    files.rename(FIRST_FOLDER, folder);
                    var result = java.nio.file.Path.of(arguments[2], folder.getName());
                    rounds.add(Long.toString(time(yarn, files.listStatus(folder), visibility, result)));
                    files.rename(folder, FIRST_FOLDER);
                }
                System.out.println(visibility + " " + String.join(" ", rounds));
            }
        }
    }

    private static void write(FileSystem files, Path file) {
        try (OutputStream out = files.create(file)) {
            out.write(new byte[FILE_BYTES]);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long time(
            YarnClient yarn, FileStatus[] sources, LocalResourceVisibility visibility, java.nio.file.Path result)
            throws Exception {
        Map<String, LocalResource> resources = new HashMap<>();
        for (FileStatus source : sources) {
            resources.put(
                    source.getPath().getName(),
                    LocalResource.newInstance(
                            URL.fromPath(source.getPath()),
                            LocalResourceType.FILE,
                            visibility,
                            source.getLen(),
                            source.getModificationTime()));
        }
        String command = "date +%s%3N > " + result + "; cat file-* | wc -c >> " + result;
        ApplicationSubmissionContext context = yarn.createApplication().getApplicationSubmissionContext();
        context.setResource(Resource.newInstance(512, 1));
        context.setMaxAppAttempts(1);
        context.setAMContainerSpec(
                ContainerLaunchContext.newInstance(resources, Map.of(), List.of(command), null, null, null));
        long submitted = System.currentTimeMillis();
        ApplicationId app = yarn.submitApplication(context);
        while (yarn.getApplicationReport(app).getFinishTime() == 0) {
            if (System.currentTimeMillis() - submitted > PATIENCE_MS) {
                throw new IllegalStateException(app + " has not ended");
            }
            Thread.sleep(250);
        }
        List<String> lines = Files.exists(result) ? Files.readAllLines(result) : List.of();
        if (lines.size() != 2 || Long.parseLong(lines.get(1)) != (long) sources.length * FILE_BYTES) {
            throw new IllegalStateException("the container lacked files: "
                    + yarn.getApplicationReport(app).getDiagnostics());
        }
        // The node deletes the application's files meanwhile.
        Thread.sleep(1000);
        return Long.parseLong(lines.get(0)) - submitted;
    }
}

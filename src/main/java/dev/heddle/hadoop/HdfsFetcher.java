package dev.heddle.hadoop;

import dev.heddle.api.Env;
import dev.heddle.api.ResourceTimestamp;
import dev.heddle.hadoop.files.RemoteTree;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The command behind an agent's {@code --fetcher hdfs=...}. It copies a file or a folder as the application's submitter,
 * with the tokens of the launch. Hadoop's settings come from its class path.
 */
public final class HdfsFetcher {
    private static final byte[] TOKEN_FILE_MAGIC = "HDTS".getBytes(StandardCharsets.US_ASCII);

    private HdfsFetcher() {}

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length != 2) {
            System.err.println("usage: HdfsFetcher SOURCE TARGET; an agent's --fetcher appends both");
            System.exit(2);
        }
        try {
            fetch(arguments[0], Path.of(arguments[1]), System.getenv());
        } catch (IOException | RuntimeException e) {
            System.err.println(RemoteTree.describe(e));
            System.exit(1);
        }
        System.exit(0);
    }

    static void fetch(String source, Path target, Map<String, String> env) throws IOException, InterruptedException {
        var path = RemoteTree.pathOf(source);
        submitter(env).doAs((PrivilegedExceptionAction<Path>) () -> {
            try (FileSystem files = FileSystem.newInstance(path.toUri(), new Configuration())) {
                FileStatus found = files.getFileStatus(path);
                Optional<ResourceTimestamp> expected = ResourceTimestamp.in(env.get(Env.YARN_TIMESTAMP));
                if (expected.isPresent()) {
                    expected.get().require(found.getModificationTime());
                }
                new RemoteTree(files, new Plain()).copy(found, target);
            }
            return target;
        });
    }

    /** Never the account that runs this process, whose rights on HDFS may be wider than the submitter's. */
    private static UserGroupInformation submitter(Map<String, String> env) throws IOException {
        String name = env.getOrDefault(Env.SUBMITTER, "");
        if (name.isEmpty()) {
            throw new IOException(Env.SUBMITTER + " must name the user to read as; an agent sets it");
        }
        UserGroupInformation user = UserGroupInformation.createRemoteUser(name);
        String credentials = env.get(Env.CREDENTIALS_FILE);
        if (credentials != null) {
            user.addCredentials(tokensIn(Path.of(credentials)));
        }
        return user;
    }

    /** None if the file is not Hadoop's: a launch's credentials may be meant for something else. */
    private static Credentials tokensIn(Path file) throws IOException {
        Credentials tokens = new Credentials();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            in.mark(TOKEN_FILE_MAGIC.length);
            if (Arrays.equals(in.readNBytes(TOKEN_FILE_MAGIC.length), TOKEN_FILE_MAGIC)) {
                in.reset();
                tokens.readTokenStorageStream(in);
            }
        } catch (IOException | RuntimeException e) {
            throw new IOException("the launch's credentials cannot be read as Hadoop's token file: " + e, e);
        }
        return tokens;
    }

    private static final class Plain implements RemoteTree.Destination {
        @Override
        public Path entry(Path folder, String name) {
            return folder.resolve(name);
        }

        @Override
        public void write(FileStatus source, Path file, RemoteTree.Bytes bytes) throws IOException {
            try (InputStream in = bytes.open()) {
                Files.copy(in, file);
            }
        }
    }
}

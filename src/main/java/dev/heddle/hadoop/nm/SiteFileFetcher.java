package dev.heddle.hadoop.nm;

import dev.heddle.agent.localize.fetch.DownloadTarget;
import dev.heddle.agent.localize.fetch.DownloadedTree;
import dev.heddle.agent.localize.fetch.FileSource;
import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.agent.localize.fetch.SiteFiles;
import dev.heddle.api.ResourceTimestamp;
import dev.heddle.hadoop.files.RemoteTree;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/** Fetches from HDFS as an application's user, with its tokens. */
public final class SiteFileFetcher implements SiteFiles {
    private final UserFileSystems sessions;

    public SiteFileFetcher() {
        Configuration conf = new YarnConfiguration();
        conf.addResource("hdfs-site.xml");
        // A launch may name any NameNode, whose DataNode must not have the agent read a local file.
        conf.setBoolean("dfs.client.use.legacy.blockreader.local", false);
        conf.setBoolean("dfs.client.read.shortcircuit", false);
        // Only cached file systems are closed with their user.
        SCHEMES.forEach(scheme -> conf.setBoolean("fs." + scheme + ".impl.disable.cache", false));
        sessions = new UserFileSystems(conf);
    }

    @Override
    public void fetch(
            FileSource source,
            HadoopUser reader,
            @Nullable ResourceTimestamp timestamp,
            boolean mustBePublic,
            DownloadTarget target)
            throws IOException {
        // Hadoop finds file systems through the thread's class loader.
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(SiteFileFetcher.class.getClassLoader());
        try (UserFileSystems.Session session = sessions.open(reader)) {
            session.identity.doAs((PrivilegedExceptionAction<Path>) () -> {
                var path = RemoteTree.pathOf(source.text());
                FileSystem files = session.filesOf(path);
                FileStatus found = files.getFileStatus(path);
                if (timestamp != null) {
                    timestamp.require(found.getModificationTime());
                }
                if (mustBePublic && !session.isPublic(files, found)) {
                    throw new IOException("it is not publicly accessible, so it cannot have the visibility PUBLIC;"
                            + " let everyone read it and enter its folders, or make it PRIVATE");
                }
                new RemoteTree(files, new Limited(new DownloadedTree(target, found.isDirectory())))
                        .copy(found, target.file());
                return target.file();
            });
        } catch (InterruptedException | InterruptedIOException e) {
            throw new InterruptedIOException(RemoteTree.describe(e));
        } catch (IOException | RuntimeException e) {
            throw new IOException(RemoteTree.describe(e), e);
        } catch (LinkageError e) {
            throw new IOException(needsCommand("it needs a library that the agent lacks (" + e + ")"), e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Override
    public void close() {
        sessions.close();
    }

    private static String needsCommand(String why) {
        return why + "; start the agent with --fetcher hdfs=COMMAND";
    }

    private record Limited(DownloadedTree tree) implements RemoteTree.Destination {
        @Override
        public Path entry(Path folder, String name) throws IOException {
            return tree.entry(folder, name);
        }

        @Override
        public void write(FileStatus source, Path file, RemoteTree.Bytes bytes) throws IOException {
            // For a user without a token for the key server, Hadoop would ask it with the agent's own login.
            if (source.isEncrypted()) {
                throw new IOException(needsCommand("it is in an encryption zone"));
            }
            try (InputStream in = bytes.open()) {
                tree.save(in, source.getLen(), file);
            }
        }
    }
}

package dev.heddle.hadoop.nm;

import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.agent.thread.ThreadPools;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.com.google.common.cache.CacheBuilder;
import org.apache.hadoop.thirdparty.com.google.common.cache.LoadingCache;
import org.apache.hadoop.yarn.util.FSDownload;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets fetches with the same name and the same tokens share their connections, which close soon after the last. */
final class UserFileSystems implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UserFileSystems.class);
    private static final long IDLE_SECONDS = 5;

    private final Configuration conf;
    private final Map<HadoopUser, Session> sessions = new HashMap<>();
    private final ScheduledExecutorService closer = ThreadPools.timer("site-files");

    final class Session implements AutoCloseable {
        final UserGroupInformation identity;
        private final HadoopUser user;

        /** A job's public files have the same folders above them. */
        private final LoadingCache<Path, Future<FileStatus>> folders = CacheBuilder.newBuilder()
                .expireAfterWrite(IDLE_SECONDS, TimeUnit.SECONDS)
                .build(FSDownload.createStatusCacheLoader(conf));

        private int users;
        private @Nullable Future<?> closing;

        private Session(HadoopUser user) throws IOException {
            this.user = user;
            this.identity = UserTokens.identify(user);
        }

        /** Call it as {@link #identity}, under which Hadoop caches it. Racing callers would each make one. */
        synchronized FileSystem filesOf(Path path) throws IOException {
            return path.getFileSystem(conf);
        }

        boolean isPublic(FileSystem files, FileStatus source) throws IOException {
            return FSDownload.isPublic(files, source.getPath(), source, folders);
        }

        @Override
        public void close() {
            synchronized (sessions) {
                if (--users == 0) {
                    closing = closer.schedule(this::closeIfIdle, IDLE_SECONDS, TimeUnit.SECONDS);
                }
            }
        }

        private void closeIfIdle() {
            synchronized (sessions) {
                if (users > 0 || !sessions.remove(user, this)) {
                    return;
                }
            }
            try {
                FileSystem.closeAllForUGI(identity);
            } catch (IOException e) {
                LOG.warn("Cannot close the file systems of {}: {}", user, e.toString());
            }
        }
    }

    UserFileSystems(Configuration conf) {
        this.conf = conf;
    }

    Session open(HadoopUser user) throws IOException {
        synchronized (sessions) {
            Session session = sessions.get(user);
            if (session == null) {
                session = new Session(user);
                sessions.put(user, session);
            } else if (session.closing != null) {
                session.closing.cancel(false);
            }
            session.users++;
            return session;
        }
    }

    @Override
    public void close() {
        ThreadPools.finish(closer);
    }
}

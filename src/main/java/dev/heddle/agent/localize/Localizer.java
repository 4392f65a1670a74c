package dev.heddle.agent.localize;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.limit.FetchLimiter;
import dev.heddle.agent.localize.cache.CacheEntry;
import dev.heddle.agent.localize.cache.FileCache;
import dev.heddle.agent.localize.cache.TreeSummary;
import dev.heddle.agent.localize.fetch.UploadSource;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Puts a launch's files into its working folder from the cache, and pins them until the container ends. A task's
 * checkpoint and inputs follow, past the cache.
 */
public final class Localizer implements AutoCloseable {
    private static final int WORKERS = 4;
    private static final int INPUT_DOWNLOADS = 8;

    private final RunAs runAs;
    private final FileCache cache;
    private final CacheEntryLoader loader;
    private final ExecutorService workers = ThreadPools.pool("localize", WORKERS);

    /** Large copies have threads of their own, so that no short task's start waits behind them. */
    private final ExecutorService copiers = ThreadPools.pool("copy", WORKERS);

    private final ExecutorService downloaders = ThreadPools.pool("inputs", INPUT_DOWNLOADS);
    private final Function<ContainerId, InputStream> inputs;
    private final Map<ContainerId, Job> jobs = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Localizer(
            LocalizerOptions options,
            LocalDirs dirs,
            RunAs runAs,
            UploadSource uploads,
            @Nullable SiteSource site,
            Function<ContainerId, InputStream> inputs,
            FetchLimiter limiter) {
        this.inputs = inputs;
        this.runAs = runAs;
        this.cache =
                new FileCache(dirs, options.cacheBytes(), Runtime.getRuntime().maxMemory() / 3);
        this.loader = new CacheEntryLoader(options, uploads, site, limiter);
    }

    /**
     * Returns at once. The folders exist, and after a restart of the agent may hold part of an earlier try. A failure's
     * message becomes the container's diagnostics. Cancelling the future disturbs no other container.
     */
    public CompletableFuture<Void> localize(ContainerInfo container, ContainerDirs dirs, Launch launch) {
        Job job = new Job(container, dirs.work(), launch);
        jobs.put(container.id(), job);
        // The job refers to the whole launch, whose memory should be freed once the container runs.
        var unused = job.done.thenRun(() -> jobs.remove(container.id(), job));
        workers.execute(job::begin);
        return job.done;
    }

    /** Unpins an ended container's files. After this returns, nothing more is written to its folders. */
    public void release(ContainerId id) {
        Job job = jobs.remove(id);
        if (job != null) {
            job.abandon();
        }
        cache.release(id.toString());
    }

    public void finish(AppId app) {
        cache.finish(app.toString());
    }

    /** For recovery: releases everything except what these containers and applications use. */
    public void keepOnly(Set<String> ids) {
        cache.keepOnly(ids);
    }

    public void keepNothing() {
        cache.keepNothing();
    }

    public FileCache.Usage usage() {
        return cache.usage();
    }

    /** Containers that wait for files are left waiting, for the next agent. */
    @Override
    public void close() {
        closed = true;
        workers.shutdownNow();
        downloaders.shutdownNow();
        ThreadPools.finish(copiers);
        cache.close();
        loader.close();
    }

    /** Fetches one container's files in parallel. Each step takes the read lock, so none runs after a cancel. */
    private final class Job {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        private final ContainerInfo container;
        private final Path work;

        /** The container's id as one shared string, since the cache stores it with each file. */
        private final String holder;

        private final Launch launch;
        private final ReadWriteLock lock = new ReentrantReadWriteLock();
        private final AtomicInteger missing;

        Job(ContainerInfo container, Path work, Launch launch) {
            this.container = container;
            this.work = work;
            this.holder = container.id().toString();
            this.launch = launch;
            this.missing = new AtomicInteger(launch.files().size());
        }

        void begin() {
            try {
                WorkFolder.checkNames(launch.files());
                SafeFiles.setMode(work, "rwx------");
                Account account = runAs.accountFor(container.user());
                if (container.hasInputs()) {
                    whileWanted(() -> WorkFolder.clear(work));
                }
                if (launch.files().isEmpty()) {
                    filesPlaced(account);
                }
                for (FileSpec file : launch.files()) {
                    LocalizationRequest request = new LocalizationRequest(
                            file, container, account, launch.credentials(), launch.dialect() == Launch.Dialect.YARN);
                    attempt(request, () -> acquire(request, loader.keyOf(request)));
                }
            } catch (IOException | RuntimeException e) {
                fail(e);
            }
        }

        /** Cancels, and waits for a copy in progress, which stops within one chunk. */
        @SuppressWarnings("LockNotBeforeTry") // The lock is taken only to wait.
        void abandon() {
            done.cancel(false);
            lock.writeLock().lock();
            lock.writeLock().unlock();
        }

        private void acquire(LocalizationRequest request, String key) throws IOException {
            acquire(
                    request,
                    key,
                    request.mayBeStale()
                            ? cache.firstWanted(container.id().app().toString(), key)
                            : 0);
        }

        private void acquire(LocalizationRequest request, String key, long since) throws IOException {
            whileWanted(() -> {
                // One user's bad token must not fail another's container, which then fetches for itself.
                AtomicBoolean mayBeAnothers = new AtomicBoolean(loader.isSharedByUsers(request));
                CompletableFuture<Optional<CacheEntry>> copy =
                        cache.acquire(key, since, container.user(), holder, (folder, cached, cancellation) -> {
                            mayBeAnothers.set(false);
                            return loader.make(request, key, folder, cached, cancellation);
                        });
                boolean used = copy.isDone();
                var unused = copy.whenCompleteAsync(
                        (entry, failure) -> {
                            if (failure != null && (used || !mayBeAnothers.get())) {
                                fail(request, failure);
                            } else if (failure != null || entry.isEmpty()) {
                                attempt(request, () -> acquire(request, key, since));
                            } else {
                                receive(request, entry.get(), used);
                            }
                        },
                        workers);
            });
        }

        private void receive(LocalizationRequest request, CacheEntry entry, boolean used) {
            TreeSummary contents = entry.manifest().contents();
            Executor thread = contents.isSmall() || request.linksTo(contents) ? Runnable::run : copiers;
            thread.execute(() -> attempt(request, () -> {
                if (used && !entry.isIntact()) {
                    cache.discard(entry);
                    acquire(request, entry.manifest().key());
                } else {
                    whileWanted(() -> place(request, entry));
                    placed(request);
                }
            }));
        }

        private void place(LocalizationRequest request, CacheEntry entry) throws IOException {
            if (request.linksTo(entry.manifest().contents())) {
                entry.markHeld(holder);
                request.account().own(Files.createSymbolicLink(prepare(request), entry.data()));
                return;
            }
            for (boolean first = true; ; first = false) {
                try {
                    new WritableCopy(work, request.account(), this::checkWanted).copy(entry.data(), prepare(request));
                    return;
                } catch (IOException e) {
                    if (!FileCache.isFull(work, e)) {
                        throw e;
                    }
                    prepare(request);
                    if (!first || !cache.makeRoomFor(work)) {
                        throw new IOException(
                                "the disk is full, and has no room for this container's own copy; if it is only read, "
                                        + "ask for a shared one with `shared: true` or --shared-file",
                                e);
                    }
                }
            }
        }

        private Path prepare(LocalizationRequest request) throws IOException {
            return WorkFolder.prepare(work, request.spec().name(), request.account());
        }

        private void placed(LocalizationRequest request) throws IOException {
            if (missing.decrementAndGet() == 0) {
                if (request.yarn()) {
                    whileWanted(() -> WorkFolder.linkWildcards(launch.files(), work, request.account()));
                }
                filesPlaced(request.account());
            }
        }

        private void filesPlaced(Account account) {
            if (!container.hasInputs()) {
                done.complete(null);
                return;
            }
            downloaders.execute(() -> {
                try {
                    new InputDownload(work, account, this::whileWanted).run(() -> inputs.apply(container.id()));
                    done.complete(null);
                } catch (IOException | RuntimeException e) {
                    fail(new IOException("cannot fetch its inputs or its checkpoint: " + SafeFiles.describe(e)));
                }
            });
        }

        private void whileWanted(IORunnable step) throws IOException {
            lock.readLock().lock();
            try {
                checkWanted();
                step.run();
            } finally {
                lock.readLock().unlock();
            }
        }

        private void checkWanted() throws IOException {
            if (done.isDone() || closed) {
                throw new IOException("no container waits for it");
            }
        }

        private void attempt(LocalizationRequest request, IORunnable step) {
            try {
                if (!done.isDone()) {
                    step.run();
                }
            } catch (IOException | RuntimeException e) {
                fail(request, e);
            }
        }

        /** The cause is not attached, because its message may contain the source's secrets. */
        private void fail(LocalizationRequest request, Throwable failure) {
            fail(new IOException(request.source()
                    .scrub("cannot fetch \"" + request.spec().name() + "\" from " + request + ": "
                            + SafeFiles.describe(failure))));
        }

        private void fail(Exception failure) {
            if (!closed) {
                done.completeExceptionally(failure);
            }
        }
    }
}

package dev.heddle.agent.localize;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.Account;
import dev.heddle.agent.exec.RunAs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.localize.cache.CacheEntry;
import dev.heddle.agent.localize.cache.FileCache;
import dev.heddle.agent.localize.fetch.Uploads;
import dev.heddle.agent.thread.Threads;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;

/** Puts launches' files into working folders, from the node's cache, and holds them there until the containers end. */
public final class Localizer implements AutoCloseable {
    private static final int WORKERS = 4;

    private final RunAs runAs;
    private final FileCache cache;
    private final EntryMaker maker;
    private final ExecutorService workers = Threads.pool("localize", WORKERS);
    private final Map<ContainerId, Order> orders = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Localizer(LocalizerOptions options, LocalDirs dirs, RunAs runAs, Uploads uploads) {
        this.runAs = runAs;
        this.cache = new FileCache(dirs, options.cacheBytes());
        this.maker = new EntryMaker(options, uploads);
    }

    /**
     * Returns at once. The folders exist, and after a restart of the agent may hold part of an earlier try. A failure's
     * message becomes the container's diagnostics. Cancelling the future disturbs no other container.
     */
    public CompletableFuture<Void> localize(ContainerInfo container, ContainerDirs dirs, Launch launch) {
        Order order = new Order(container, dirs.work(), launch);
        orders.put(container.id(), order);
        workers.execute(order::begin);
        return order.done;
    }

    /** For a container that has ended. Once this returns, its folders are left alone. */
    public void release(ContainerId id) {
        Order order = orders.remove(id);
        if (order != null) {
            order.abandon();
        }
        cache.release(id.toString());
    }

    public void finish(AppId app) {
        cache.finish(app.toString());
    }

    /** For recovery: the ids of the containers and applications that live. */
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
        cache.close();
        maker.close();
    }

    @FunctionalInterface
    private interface Step {
        void run() throws IOException;
    }

    /** One container's files, fetched side by side. Its lock keeps holds and writes from following its end. */
    private final class Order {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        private final ContainerInfo container;
        private final Path work;
        private final Launch launch;
        private int missing;

        Order(ContainerInfo container, Path work, Launch launch) {
            this.container = container;
            this.work = work;
            this.launch = launch;
            this.missing = launch.files().size();
        }

        void begin() {
            try {
                WorkFolder.checkNames(launch.files());
                CacheEntry.setMode(work, "rwx------");
                Account account = runAs.accountFor(container.user());
                for (FileSpec file : launch.files()) {
                    Wanted wanted = new Wanted(
                            file, container, account, launch.credentials(), launch.dialect() == Launch.Dialect.YARN);
                    attempt(wanted, () -> request(wanted, maker.keyOf(wanted)));
                }
            } catch (IOException | RuntimeException e) {
                fail(e);
            }
        }

        synchronized void abandon() {
            done.cancel(false);
        }

        private synchronized void request(Wanted wanted, String key) {
            if (done.isDone()) {
                return;
            }
            CompletableFuture<CacheEntry> copy =
                    cache.acquire(key, holder(), (folder, transfer) -> maker.make(wanted, key, folder, transfer));
            boolean used = copy.isDone();
            var unused = copy.whenCompleteAsync(
                    (entry, failure) -> {
                        if (failure != null) {
                            fail(wanted, failure);
                        } else {
                            attempt(wanted, () -> receive(wanted, entry, used));
                        }
                    },
                    workers);
        }

        private void receive(Wanted wanted, CacheEntry entry, boolean used) throws IOException {
            if (used && !entry.isIntact()) {
                cache.discard(entry);
                request(wanted, entry.manifest().key());
            } else {
                place(wanted, entry);
            }
        }

        private synchronized void place(Wanted wanted, CacheEntry entry) throws IOException {
            if (done.isDone()) {
                return;
            }
            if (!entry.isSmall()) {
                entry.markHeld(holder());
            }
            WorkFolder.place(entry, work, wanted.spec().name(), wanted.account());
            if (--missing == 0) {
                if (wanted.yarn()) {
                    WorkFolder.linkWildcards(launch.files(), work, wanted.account());
                }
                done.complete(null);
            }
        }

        private void attempt(Wanted wanted, Step step) {
            try {
                if (!done.isDone()) {
                    step.run();
                }
            } catch (IOException | RuntimeException e) {
                fail(wanted, e);
            }
        }

        /** The cause is not attached, because its message has not been scrubbed. */
        private void fail(Wanted wanted, Throwable failure) {
            fail(new IOException(wanted.source()
                    .scrub("cannot fetch \"" + wanted.spec().name() + "\" from " + wanted + ": "
                            + SafeFiles.describe(failure))));
        }

        private void fail(Exception failure) {
            if (!closed) {
                done.completeExceptionally(failure);
            }
        }

        private String holder() {
            return container.id().toString();
        }
    }
}

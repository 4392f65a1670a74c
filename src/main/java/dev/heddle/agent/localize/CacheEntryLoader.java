package dev.heddle.agent.localize;

import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.limit.FetchLimiter;
import dev.heddle.agent.localize.cache.CacheEntry;
import dev.heddle.agent.localize.cache.TreeSummary;
import dev.heddle.agent.localize.fetch.CacheValidator;
import dev.heddle.agent.localize.fetch.CommandFetch;
import dev.heddle.agent.localize.fetch.DownloadTarget;
import dev.heddle.agent.localize.fetch.FetchCancellation;
import dev.heddle.agent.localize.fetch.FetchResult;
import dev.heddle.agent.localize.fetch.FileSource;
import dev.heddle.agent.localize.fetch.HttpFetch;
import dev.heddle.agent.localize.fetch.LocalFetch;
import dev.heddle.agent.localize.fetch.SiteFiles;
import dev.heddle.agent.localize.fetch.UploadSource;
import dev.heddle.agent.localize.unpack.ArchiveLimits;
import dev.heddle.agent.localize.unpack.Archives;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.Durations;
import dev.heddle.api.FileSpec;
import dev.heddle.api.ResourceTimestamp;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Computes a file's cache key, and fills its cache entry: fetches it by its scheme, and unpacks it. */
final class CacheEntryLoader implements AutoCloseable {
    private static final int MAX_ENTRIES = 1_000_000;
    private static final Set<String> HTTP = Set.of("http", "https");

    private final LocalizerOptions options;
    private final UploadSource uploads;
    private final @Nullable SiteSource site;
    private final FetchLimiter limiter;
    private final ArchiveLimits limits;
    private final TimerThread timer = new TimerThread("fetch-timeout");

    CacheEntryLoader(LocalizerOptions options, UploadSource uploads, @Nullable SiteSource site, FetchLimiter limiter) {
        this.site = site;
        this.limiter = limiter;
        this.options = options;
        this.uploads = uploads;
        this.limits = new ArchiveLimits(options.cacheBytes(), MAX_ENTRIES);
    }

    /** Equal for the requests that share a copy. It is a digest, because it is stored and a source can be secret. */
    String keyOf(LocalizationRequest request) throws IOException {
        FileSpec spec = request.spec();
        FileSource source = request.source();
        String user = request.container().user();
        List<Object> key = new ArrayList<>(List.of(
                spec.source(),
                spec.type(),
                spec.executable(),
                spec.visibility(),
                request.app(),
                String.valueOf(spec.sha256())));
        if (request.yarn() || spec.type() == FileSpec.Type.PATTERN || spec.version() != null) {
            key.add(Arrays.asList(request.yarn(), request.fileName(), spec.pattern(), spec.version()));
        }
        // Linked and copied entries are separate: a container could change a linked one during a copy.
        if (spec.shared() || !request.yarn()) {
            key.add(spec.shared() ? "linked" : "copied");
        }
        if (spec.visibility() != FileSpec.Visibility.PUBLIC) {
            key.add(List.of(user, request.account().uid()));
        }
        // A file read with one user's rights or credentials is given to another only if its source lets all read it.
        if (isSharedByUsers(request)) {
            key.add("readable by all");
        } else if (options.fetchers().containsKey(source.scheme())
                || source.scheme().equals(FileSource.UPLOAD)
                || isOnSite(source)) {
            key.add(List.of(user, request.account().uid()));
        } else if (source.scheme().equals(FileSource.FILE)) {
            key.add(request.account().uid());
            key.add(FileFingerprint.of(source.path(), request.container().id().app(), MAX_ENTRIES));
        } else if (request.account().isOther()) {
            key.add(request.account().uid());
        }
        return DigestUtils.sha256Hex(Json.write(key));
    }

    /** As in YARN, all users share a public local resource. Its fetch checks that they may. */
    boolean isSharedByUsers(LocalizationRequest request) {
        return request.spec().visibility() == FileSpec.Visibility.PUBLIC
                && request.timestamp() != null
                && isOnSite(request.source());
    }

    private boolean isOnSite(FileSource source) {
        return site != null
                && SiteFiles.SCHEMES.contains(source.scheme())
                && !options.fetchers().containsKey(source.scheme());
    }

    /** Empty if the source says that {@code cached} is current. */
    Optional<CacheEntry> make(
            LocalizationRequest request,
            String key,
            Path folder,
            @Nullable CacheEntry cached,
            FetchCancellation cancellation)
            throws IOException {
        // A fetcher may hold a file in pieces before it joins them.
        FetchLimiter.Fetch programs = limiter.begin(
                List.of(
                        folder.resolve(CommandFetch.FOLDER),
                        folder.resolve("scratch").resolve("stderr")),
                2 * (options.cacheBytes() >> 20));
        cancellation.startWith(programs::start);

        cancellation.endsIn(options.fetchTimeout());
        String late =
                "it timed out after " + Durations.format(options.fetchTimeout()) + " (the agent's --fetch-timeout)";
        TimerThread.Scheduled timeout = timer.after(options.fetchTimeout().toMillis(), () -> cancellation.abort(late));
        try {
            Path scratch = Files.createDirectory(folder.resolve("scratch"));
            Path raw = scratch.resolve("raw");
            Path data = CacheEntry.dataIn(folder);
            FetchResult fetched =
                    fetch(request, cached == null ? null : cached.manifest().validator(), folder, raw, cancellation);
            if (!fetched.written()) {
                return Optional.empty();
            }
            if (Files.isDirectory(raw)) {
                Files.move(raw, data);
            } else if (request.type() == FileSpec.Type.ARCHIVE) {
                Archives.unpack(raw, data, limits, cancellation);
            } else if (request.type() == FileSpec.Type.PATTERN) {
                Archives.unpackBeside(raw, request.fileName(), request.spec().pattern(), data, limits, cancellation);
            } else {
                boolean runs = request.spec().executable() || Files.isExecutable(raw);
                SafeFiles.setMode(Files.move(raw, data), runs ? "rwx------" : "rw-------");
            }
            TreeRemoval.remove(scratch);
            // YARN makes every file executable, and scripts and zipped programs rely on that.
            TreeSummary.makeReadOnly(data, request.yarn());
            if (request.linksTo(TreeSummary.of(data))) {
                CacheEntry.open(
                        folder, request.spec().visibility() == FileSpec.Visibility.PUBLIC ? null : request.account());
            }
            return Optional.of(CacheEntry.complete(folder, key, request.app(), fetched.validator()));
        } finally {
            timeout.cancel();
            // A limit that was passed explains more than the failure that followed, so its exception replaces that.
            programs.end();
        }
    }

    @Override
    public void close() {
        timer.close();
    }

    private FetchResult fetch(
            LocalizationRequest request,
            @Nullable CacheValidator cached,
            Path folder,
            Path raw,
            FetchCancellation cancellation)
            throws IOException {
        FileSource source = request.source();
        Path scratch = Objects.requireNonNull(raw.getParent());
        String sha256 = request.spec().sha256();
        DownloadTarget download = new DownloadTarget(raw, limits, cancellation, sha256);
        String command = options.fetchers().get(source.scheme());
        if (command != null) {
            // The entry's folder is traversable only while the command runs and its result is read.
            Path made = runFetcher(command, request, folder, cancellation);
            LocalFetch.fetch(made.toString(), request.account(), scratch, download);
            SafeFiles.setMode(folder, "rwx------");
            TreeRemoval.remove(Objects.requireNonNull(made.getParent()));
        } else if (site != null && isOnSite(source)) {
            site.fetch(request, isSharedByUsers(request), download);
        } else if (HTTP.contains(source.scheme())) {
            return new HttpFetch(source, cached, options.proxies(), request.account(), download).fetch();
        } else if (source.scheme().equals(FileSource.FILE)) {
            LocalFetch.fetch(source.path(), request.account(), scratch, download);
            // Only now, so that a user learns nothing about a file that they cannot read.
            ResourceTimestamp timestamp = request.timestamp();
            if (timestamp != null) {
                FileFingerprint.requireUnchanged(source.path(), timestamp);
            }
        } else if (source.scheme().equals(FileSource.UPLOAD)) {
            if (sha256 != null && !sha256.equals(source.sha256())) {
                throw new IOException("its sha256 checksum is " + source.sha256() + ", and not " + sha256);
            }
            DownloadTarget checked = new DownloadTarget(raw, limits, cancellation, source.sha256());
            ContainerInfo container = request.container();
            uploads.fetch(source.sha256(), container.user(), container.id(), checked);
        } else if (source.scheme().isEmpty()) {
            throw new IOException(
                    "a node cannot resolve a relative path; upload the file, as heddle submit does, or give a URL");
        } else {
            throw new IOException("this node has no fetcher for the scheme " + source.scheme()
                    + "; start its agent with --fetcher " + source.scheme() + "=COMMAND");
        }
        return FetchResult.WRITTEN;
    }

    private static Path runFetcher(
            String command, LocalizationRequest request, Path folder, FetchCancellation cancellation)
            throws IOException {
        SafeFiles.setMode(folder.resolve("scratch"), "rwx------");
        SafeFiles.setMode(folder, "rwx--x--x");
        Path errors = folder.resolve("scratch").resolve("stderr");
        return CommandFetch.fetch(
                command,
                request.source(),
                request.container().user(),
                request.credentials(),
                request.timestamp(),
                request.account(),
                folder,
                errors,
                cancellation);
    }
}

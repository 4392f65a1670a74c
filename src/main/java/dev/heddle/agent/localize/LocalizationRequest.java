package dev.heddle.agent.localize;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.localize.cache.TreeSummary;
import dev.heddle.agent.localize.fetch.FileSource;
import dev.heddle.api.FileSpec;
import dev.heddle.api.ResourceTimestamp;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request to put one file into one container's working folder.
 *
 * @param credentials the launch's, in base64
 * @param yarn whether the launch is of that dialect
 */
record LocalizationRequest(
        FileSpec spec,
        ContainerInfo container,
        Account account,
        @Nullable String credentials,
        boolean yarn) {
    private static final Pattern PACKED = Pattern.compile("(?is).*\\.(jar|zip|tar|tar\\.gz|tgz)");

    FileSource source() {
        return FileSource.of(spec.source());
    }

    /** YARN goes by the source's extension, and leaves a file whole if it does not know that. */
    FileSpec.Type type() {
        if (!yarn || source().scheme().equals(FileSource.UPLOAD) || spec.type() == FileSpec.Type.FILE) {
            return spec.type();
        }
        Matcher packed = PACKED.matcher(fileName());
        if (!packed.matches()) {
            return FileSpec.Type.FILE;
        }
        return packed.group(1).equalsIgnoreCase("jar") ? spec.type() : FileSpec.Type.ARCHIVE;
    }

    /** What the file is called at its source, or for an upload, which has no name, in the working folder. */
    String fileName() {
        String path = source().scheme().equals(FileSource.UPLOAD) ? spec.name() : source().decodedPath();
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Whether the container gets a link to the cached copy, and no copy of its own. */
    boolean linksTo(TreeSummary contents) {
        return spec.shared() || (yarn && !contents.isSmall());
    }

    /** Whether a copy that an earlier application left may be out of date. A local file's state is part of its key. */
    boolean mayBeStale() {
        String scheme = source().scheme();
        return spec.visibility() != FileSpec.Visibility.APPLICATION
                && spec.sha256() == null
                && spec.version() == null
                && !scheme.equals(FileSource.UPLOAD)
                && !scheme.equals(FileSource.FILE);
    }

    /** What the source must still have, if this is one of YARN's local resources. */
    @Nullable
    ResourceTimestamp timestamp() {
        return yarn ? ResourceTimestamp.in(spec.version()).orElse(null) : null;
    }

    /** The application at whose end the cached copy is deleted, or empty. */
    String app() {
        return spec.visibility() == FileSpec.Visibility.APPLICATION
                ? container.id().app().toString()
                : "";
    }

    @Override
    public String toString() {
        return source().toString();
    }
}

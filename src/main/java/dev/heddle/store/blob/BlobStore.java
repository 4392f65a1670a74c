package dev.heddle.store.blob;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes too bulky for the state store, by key: uploads, outputs and collected logs. Safe to share between threads.
 * Every method blocks, so none is for the dispatcher.
 *
 * <p>A key is like a relative path, but there are no folders: {@code a} and {@code a/b} may both exist. See {@link
 * #isKey}. Callers must not make keys that differ only in case, which some file systems cannot tell apart.
 */
public interface BlobStore {
    int MAX_KEY_LENGTH = 512;

    Pattern KEY_PART = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._%@+$=-]{1,240}");

    /** The time is that of the last {@link #put} or {@link #touch}, to the millisecond. */
    record Blob(String key, long size, Instant time) {}

    /** The content is longer than the limit. */
    final class TooLargeException extends IOException {
        private static final long serialVersionUID = 1;

        public TooLargeException(long maxBytes) {
            super("the content is larger than " + maxBytes + " bytes");
        }
    }

    /**
     * Reads {@code content} to its end, without closing it, and keeps it in place of what the key held. The blob is
     * durable on return. Nobody sees a part of it, and after a failure the key holds what it held before.
     */
    Blob put(String key, InputStream content, long maxBytes) throws IOException;

    /** Gives a blob another key, atomically and durably, in place of what that key held. False if there is none. */
    boolean move(String from, String to) throws IOException;

    Optional<Blob> stat(String key) throws IOException;

    /**
     * The bytes from {@code offset} on, which are none if that is beyond the end. If the blob is replaced or deleted
     * meanwhile, the stream goes on with the old bytes or fails; it never mixes two versions.
     */
    Optional<InputStream> open(String key, long offset) throws IOException;

    /** The first {@code limit} blobs whose keys start with {@code prefix} and follow {@code after}, in ASCII order. */
    List<Blob> list(String prefix, @Nullable String after, int limit) throws IOException;

    /** Visits the blobs under a prefix in ASCII order, in bounded memory. */
    default void forEach(String prefix, IOConsumer<Blob> visitor) throws IOException {
        int pageSize = 1000;
        List<Blob> page = List.of();
        do {
            page = list(
                    prefix, page.isEmpty() ? null : page.get(page.size() - 1).key(), pageSize);
            for (Blob blob : page) {
                visitor.accept(blob);
            }
        } while (page.size() == pageSize);
    }

    /** As {@link #forEach} but faster, for a prefix that ends in a slash. A replaced blob may be visited twice. */
    default void forEachInAnyOrder(String folder, IOConsumer<Blob> visitor) throws IOException {
        forEach(folder, visitor);
    }

    /** Sets a blob's time to now. False if there is none. */
    boolean touch(String key) throws IOException;

    /** False if there was none. */
    boolean delete(String key) throws IOException;

    /** Deletes a blob that was listed, unless it has been touched or replaced since. The check and the deletion are atomic. */
    boolean deleteUnlessUsed(Blob blob) throws IOException;

    /** Deletes the blobs that match under a prefix that ends in a slash. */
    default void deleteIf(String folder, Predicate<Blob> which) throws IOException {
        deleteIf(folder, which, remaining -> {});
    }

    /** Also visits the blobs that remain, in any order. Stops if the thread is interrupted. */
    default void deleteIf(String folder, Predicate<Blob> which, IOConsumer<Blob> remaining) throws IOException {
        forEachInAnyOrder(folder, blob -> {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException();
            }
            if (!which.test(blob) || !deleteUnlessUsed(blob)) {
                remaining.accept(blob);
            }
        });
    }

    /** A digest that stands in a key for a name that may have any character. */
    static String keyPart(String name) {
        return DigestUtils.sha256Hex(name).substring(0, 32);
    }

    /** Parts of up to 240 letters, digits and {@code . _ % @ + $ = -}, none of them . or .., joined by slashes. */
    static boolean isKey(String text) {
        for (String part : text.split("/", -1)) {
            if (!KEY_PART.matcher(part).matches()) {
                return false;
            }
        }
        return text.length() <= MAX_KEY_LENGTH;
    }

    static String checkKey(String text) {
        if (!isKey(text)) {
            throw new IllegalArgumentException("\"" + text + "\" is not a blob's key");
        }
        return text;
    }
}

package dev.heddle.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Internal;

/** A run of bytes from a container's log. It may begin or end in the middle of a line, or of a character. */
public final class LogChunk {
    private final byte[] bytes;
    private final long offset;
    private final boolean complete;

    @Internal
    public LogChunk(byte[] bytes, long offset, boolean complete) {
        this.bytes = bytes;
        this.offset = offset;
        this.complete = complete;
    }

    public byte[] bytes() {
        return bytes;
    }

    /** The bytes as UTF-8. */
    public String text() {
        return new String(bytes, UTF_8);
    }

    /** The position of the first byte in the log. */
    public long offset() {
        return offset;
    }

    /** Where to go on reading. */
    public long nextOffset() {
        return offset + bytes.length;
    }

    /** Whether the container has ended and nothing follows these bytes. */
    public boolean complete() {
        return complete;
    }
}

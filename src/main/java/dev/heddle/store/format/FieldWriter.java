package dev.heddle.store.format;

import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes packed records, one after another: the marks, and then the fields. A null field is left out. */
public final class FieldWriter {
    /** Enough for all the numbers of any record. */
    private static final int NUMBER_BYTES = 300;

    /** A character takes up to six bytes, as a JSON escape. */
    private static final int BYTES_PER_CHAR = 6;

    private byte[] buffer = new byte[0];
    private CodedOutputStream out = CodedOutputStream.newInstance(buffer);

    /** @param chars at least the length of all the record's texts together */
    void begin(int marks, int chars) throws IOException {
        int bytes = NUMBER_BYTES + BYTES_PER_CHAR * chars;
        buffer = bytes > buffer.length ? new byte[2 * bytes] : buffer;
        out = CodedOutputStream.newInstance(buffer);
        out.writeRawByte(marks);
    }

    void number(int field, long value) throws IOException {
        if (value != 0) {
            out.writeInt64(field, value);
        }
    }

    void optional(int field, @Nullable Integer value) throws IOException {
        if (value != null) {
            out.writeInt64(field, value);
        }
    }

    void fraction(int field, double value) throws IOException {
        if (value != 0) {
            out.writeDouble(field, value);
        }
    }

    /** Writes the milliseconds since {@code base}, which take fewer bytes than the time. */
    void time(int field, @Nullable Instant time, Instant base) throws IOException {
        if (time != null) {
            out.writeInt64(field, time.toEpochMilli() - base.toEpochMilli());
        }
    }

    /** Writes the value's place in a list that only ever grows at its end. */
    <E> void choice(int field, @Nullable E value, List<E> codes) throws IOException {
        if (value != null) {
            int code = codes.indexOf(value);
            if (code < 0) {
                throw new IllegalArgumentException(value + " has no stored form");
            }
            out.writeInt32(field, code);
        }
    }

    void text(int field, @Nullable String text) throws IOException {
        if (text != null && StoredJson.hasSurrogates(text)) {
            out.writeByteArray(field, StoredText.bytes(text));
        } else if (text != null && !text.isEmpty()) {
            out.writeString(field, text);
        }
    }

    byte[] toRecord() {
        return Arrays.copyOf(buffer, out.getTotalBytesWritten());
    }
}

package dev.heddle.store.format;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields of one packed record. A field that is missing reads as zero, empty or null. */
final class FieldReader {
    private final long[] numbers;
    private final @Nullable String[] texts;
    private long present;
    private int end = 1;

    /** Fields are written in the order of their numbers, so it stops at the first one above {@code lastField}. */
    FieldReader(byte[] record, int lastField) {
        numbers = new long[lastField + 1];
        texts = new String[lastField + 1];
        CodedInputStream in = CodedInputStream.newInstance(record, 1, record.length - 1);
        try {
            for (int tag = in.readTag();
                    tag != 0 && WireFormat.getTagFieldNumber(tag) <= lastField;
                    tag = in.readTag()) {
                int field = WireFormat.getTagFieldNumber(tag);
                switch (WireFormat.getTagWireType(tag)) {
                    case WireFormat.WIRETYPE_LENGTH_DELIMITED -> texts[field] = StoredText.read(in);
                    case WireFormat.WIRETYPE_FIXED64 -> numbers[field] = in.readFixed64();
                    default -> numbers[field] = in.readInt64();
                }
                present |= 1L << field;
                end = 1 + in.getTotalBytesRead();
            }
        } catch (IOException e) {
            throw new UnreadableRowException("the record of a container or task", e);
        }
    }

    /** Where in the record the fields that were read end. */
    int end() {
        return end;
    }

    long number(int field) {
        return numbers[field];
    }

    @Nullable
    Integer optional(int field) {
        return has(field) ? (int) numbers[field] : null;
    }

    double fraction(int field) {
        return Double.longBitsToDouble(numbers[field]);
    }

    @Nullable
    Instant time(int field, Instant base) {
        return has(field) ? base.plusMillis(numbers[field]) : null;
    }

    <E> @Nullable E choice(int field, List<E> codes) {
        return has(field) ? codes.get((int) numbers[field]) : null;
    }

    String text(int field) {
        return Objects.requireNonNullElse(texts[field], "");
    }

    @Nullable
    String optionalText(int field) {
        return texts[field];
    }

    private boolean has(int field) {
        return (present & 1L << field) != 0;
    }
}

package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.regex.Pattern;

/** An application's id, as YARN spells it: {@code application_<cluster>_0001}. Ids sort in the order of issue. */
public record AppId(long cluster, int number) implements Comparable<AppId> {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static AppId parse(String text) {
        IdText parts = new IdText(text, "application_1700000000000_0001");
        return parts.end(read(parts.skip("application")));
    }

    /** Also takes a number alone, such as {@code 17}, for an application of this cluster. */
    public static AppId parse(String text, long cluster) {
        return NUMBER.matcher(text).matches() ? new AppId(cluster, Integer.parseInt(text)) : parse(text);
    }

    public AttemptId attempt(int attempt) {
        return new AttemptId(this, attempt);
    }

    static AppId read(IdText parts) {
        return new AppId(parts.skip("_").nextLong(), parts.skip("_").nextInt());
    }

    StringBuilder appendParts(StringBuilder text) {
        return IdText.part(text.append('_').append(cluster), number, 4);
    }

    @Override
    public int compareTo(AppId other) {
        return cluster != other.cluster ? Long.compare(cluster, other.cluster) : Integer.compare(number, other.number);
    }

    @JsonValue
    @Override
    public String toString() {
        return appendParts(new StringBuilder("application")).toString();
    }
}

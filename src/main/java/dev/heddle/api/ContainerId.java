package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Comparator;

/**
 * A container's id: {@code container_e<epoch>_<cluster>_0001_01_000001}. The epoch rises at each start of the server,
 * so numbers can start again without an id being used twice. One application's ids sort in the order of granting.
 */
public record ContainerId(int epoch, AttemptId attempt, long number) implements Comparable<ContainerId> {
    private static final int USUAL_LENGTH = 48;
    private static final Comparator<ContainerId> ORDER = Comparator.comparing(ContainerId::app)
            .thenComparingInt(ContainerId::epoch)
            .thenComparingInt(id -> id.attempt.number())
            .thenComparingLong(ContainerId::number);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static ContainerId parse(String text) {
        IdText parts = new IdText(text, "container_e01_1700000000000_0001_01_000001");
        int epoch = parts.skip("container_e").nextInt();
        return parts.end(
                new ContainerId(epoch, AttemptId.read(parts), parts.skip("_").nextLong()));
    }

    public AppId app() {
        return attempt.app();
    }

    @Override
    public int compareTo(ContainerId other) {
        return ORDER.compare(this, other);
    }

    @JsonValue
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(USUAL_LENGTH).append("container_e");
        app().appendParts(IdText.padded(text, epoch, 2));
        return IdText.part(IdText.part(text, attempt.number(), 2), number, 6).toString();
    }
}

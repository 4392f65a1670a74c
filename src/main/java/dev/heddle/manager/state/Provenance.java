package dev.heddle.manager.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.api.AppId;
import dev.heddle.api.Footprint;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outputs and checkpoints of other applications that a job builds on. They are worked out at its submission, so
 * that no other spec is needed afterwards, and none is copied.
 *
 * @param inherited the outputs of the tasks that a rerun did not need to run again
 * @param borrowed the outputs that its inputs take from other jobs
 * @param resumes the earlier runs whose checkpoints it may start from, the latest first
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Provenance(List<Part> inherited, List<Borrowed> borrowed, List<AppId> resumes) {
    public static final Provenance NONE = new Provenance(List.of(), List.of(), List.of());

    /** The outputs that {@code app} keeps for some tasks of a group, with indexes as {@code Indexes.format} writes them. */
    public record Part(AppId app, String group, String indexes) {
        long footprint() {
            return Footprint.of(group) + Footprint.of(indexes);
        }
    }

    /** A part of the outputs of the job {@code from}, which may itself have inherited it. */
    public record Borrowed(AppId from, Part part) {}

    public Provenance {
        inherited = List.copyOf(Objects.requireNonNullElse(inherited, List.of()));
        borrowed = List.copyOf(Objects.requireNonNullElse(borrowed, List.of()));
        resumes = List.copyOf(Objects.requireNonNullElse(resumes, List.of()));
    }

    /** The applications that keep any of it. */
    public Set<AppId> sources() {
        return Stream.concat(parts().map(Part::app), resumes.stream()).collect(Collectors.toUnmodifiableSet());
    }

    public long footprint() {
        return parts().mapToLong(Part::footprint).sum();
    }

    /** Null stands for none in a stored submission, so that those which have one can be searched for. */
    public @Nullable Provenance orNull() {
        return equals(NONE) ? null : this;
    }

    private Stream<Part> parts() {
        return Stream.concat(inherited.stream(), borrowed.stream().map(Borrowed::part));
    }
}

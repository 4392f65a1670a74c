package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Outputs that a task finds in its working folder, as {@code inputs/GROUP/INDEX/PATH}. In a spec, a string is a group.
 *
 * @param app the job that made them; the task's own if null
 * @param group the group that made them; if null, every group of {@code app} that has outputs
 * @param sameIndex whether a task takes only those of its twin, the task of that group with its own index
 * @param name the folder below {@code inputs}; the group's name if null
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Input(
        @Nullable AppId app,
        @Nullable String group,
        boolean sameIndex,
        @Nullable String name) {
    public static final String FOLDER = "inputs";

    public Input {
        if (app == null && group == null) {
            throw new IllegalArgumentException("an input needs a group of this job, or the app of another");
        }
        if (name != null) {
            TaskChecks.checkName(name);
        }
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Input of(String group) {
        return new Input(null, group, false, null);
    }

    public static Input of(AppId app) {
        return new Input(app, null, false, null);
    }

    public static Input twinIn(String group) {
        return new Input(null, group, true, null);
    }
}

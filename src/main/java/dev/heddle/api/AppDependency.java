package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Objects;

/**
 * Another application that must have ended before this one starts.
 *
 * @param on how it must have ended; {@link On#SUCCESS} if null
 */
public record AppDependency(AppId id, On on) {
    public enum On {
        @JsonProperty("success")
        SUCCESS,
        /** Any end other than success, a kill included. */
        @JsonProperty("failure")
        FAILURE,
        @JsonProperty("end")
        END
    }

    public AppDependency {
        Checks.required("id", id);
        on = Objects.requireNonNullElse(on, On.SUCCESS);
    }

    @Internal
    public boolean isMetBy(FinalStatus ended) {
        return on == On.END || (on == On.SUCCESS) == (ended == FinalStatus.SUCCEEDED);
    }
}

package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * What a node exchanges with the server for a task, besides its files and outputs.
 *
 * @param inputs whether the server may have inputs or a checkpoint to put in the working folder
 * @param checkpoint the paths and patterns to hand over as its checkpoint
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@Internal
public record Staging(boolean inputs, List<String> checkpoint) {
    /** The name of the last entry in an archive of inputs, which shows that it is whole. */
    public static final String END_OF_INPUTS = "./";

    public Staging {
        checkpoint = Checks.list("checkpoint", checkpoint);
    }
}

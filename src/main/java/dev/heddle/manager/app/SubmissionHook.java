package dev.heddle.manager.app;

import dev.heddle.api.AppSpec;

/** A step in the acceptance of each new application. */
public interface SubmissionHook {
    /** Throws to refuse the submission. */
    void check(AppSpec spec);

    /** The application exists, and has asked for nothing yet. */
    void beforeStart(RMApp app);
}

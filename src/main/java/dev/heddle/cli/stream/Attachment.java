package dev.heddle.cli.stream;

import dev.heddle.api.Application;
import dev.heddle.cli.watch.AppProgress;
import java.util.function.Consumer;

/** What {@code run} connects to its task, between the submission and following the output. */
public interface Attachment {
    Attachment NONE = (app, progress, kill) -> {};

    /** It may return at once and go on in the background. {@code kill} ends the job, for the reason that it is given. */
    void attend(Application app, AppProgress progress, Consumer<String> kill);
}

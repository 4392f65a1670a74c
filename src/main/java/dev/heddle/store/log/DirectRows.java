package dev.heddle.store.log;

import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a commit writes straight to their tables, beside its entry in the log. Most commits have none. They
 * change seldom or never, and specs and launches are large, so these are stored only once.
 *
 * @param launches the asks whose launch is new
 */
public record DirectRows(
        @Nullable ClusterRecord cluster,
        List<SettingRecord> settings,
        List<SubmissionRecord> submissions,
        List<AskRecord> launches) {}

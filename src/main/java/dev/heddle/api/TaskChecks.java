package dev.heddle.api;

import java.util.List;
import java.util.regex.Pattern;

/** The checks of one group's name, checkpoint and parameters. {@link TaskGraph} has those between groups. */
final class TaskChecks {
    /** A name becomes a folder when outputs are fetched. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_. -]{0,127}");

    /** A node keeps the paths for as long as the container lives. */
    private static final int MAX_CHECKPOINT_BYTES = 8 << 10;

    private TaskChecks() {}

    static void checkName(String name) {
        if (!NAME.matcher(name).matches() && StoredValues.limitsApply()) {
            throw new IllegalArgumentException("name is " + Checks.quote(name)
                    + "; use up to 128 letters, digits, spaces and . _ -, starting with a letter or digit");
        }
    }

    static void checkCheckpoint(List<String> paths) {
        paths.forEach(path -> Checks.relativePath("an entry of checkpoint", path));
        if (Footprint.of(paths) > MAX_CHECKPOINT_BYTES && StoredValues.limitsApply()) {
            throw new IllegalArgumentException("checkpoint has too many entries; name a folder or a pattern");
        }
    }

    static void checkParams(Params params, int count, Launch launch) {
        if (count != params.size()) {
            throw new IllegalArgumentException(
                    "count is " + count + ", but params makes " + params.size() + " tasks; leave count out");
        }
        for (String name : params.names()) {
            if (launch.env().containsKey(name) || launch.secrets().containsKey(name)) {
                throw new IllegalArgumentException(
                        name + " is in params, and in env or secrets too; remove it from one");
            }
        }
    }
}

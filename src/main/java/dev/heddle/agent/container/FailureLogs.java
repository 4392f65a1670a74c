package dev.heddle.agent.container;

import dev.heddle.api.ContainerId;

/** What a failed container's logs add to its diagnostics. Each text is empty if there is nothing to say. */
public interface FailureLogs {
    /** The end of its stderr. For a launch of the yarn dialect, that leaves out what log4j and the JVM always print. */
    String stderrOf(ContainerId id, boolean yarn);

    /** The errors in a framework's logs. No line begins with the logs' own text. */
    String errorsOf(ContainerId id);
}

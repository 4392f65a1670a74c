package dev.heddle.agent.localize.unpack;

import dev.heddle.agent.disk.MeteredPattern;
import java.io.IOException;

/** A user's regular expression that selects the entries of a jar. It gives up if matching takes too many steps. */
final class EntryPattern {
    private final MeteredPattern pattern;

    EntryPattern(String pattern) {
        this.pattern = new MeteredPattern(pattern);
    }

    boolean matches(String name) throws IOException {
        return pattern.matches(name)
                .orElseThrow(() -> new RefusedEntryException(
                        name, "takes too long to match against the pattern; write a simpler one"));
    }
}

package dev.heddle.pins;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A file of sorted lines, each a promise to users. A promise may be added, and never goes. A line {@code OWNER needs X}
 * is the reverse, a demand on users: it may go, and never comes once {@code OWNER} is a line of the file.
 */
public final class Pin {
    public static final String NEEDS = " needs ";

    private Pin() {}

    public static void check(String name, Collection<String> offered) throws IOException {
        check(Path.of("src", "test", "pins", name + ".txt"), offered, Boolean.getBoolean("heddle.record"));
    }

    static void check(Path file, Collection<String> offered, boolean record) throws IOException {
        Set<String> pinned = new TreeSet<>(Files.readAllLines(file, UTF_8));
        Set<String> now = new TreeSet<>(offered);

        String breaks = listed("gone", minus(pinned, now).filter(line -> !line.contains(NEEDS)))
                + listed("newly required", minus(now, pinned).filter(line -> isDemandOf(pinned, line)));
        if (!breaks.isEmpty()) {
            throw new AssertionError("this breaks what " + file + " promises; see docs/compatibility.md" + breaks);
        }
        if (now.equals(pinned)) {
            return;
        }
        if (!record) {
            throw new AssertionError("nothing breaks, but " + file + " is behind; to promise these for good, run"
                    + " ./mvnw test -Dtest='*PinTest' -Dheddle.record=true"
                    + listed("new", minus(now, pinned)) + listed("no longer required", minus(pinned, now)));
        }
        Files.write(file, now, UTF_8);
    }

    private static boolean isDemandOf(Set<String> owners, String line) {
        return line.contains(NEEDS) && owners.contains(line.substring(0, line.indexOf(NEEDS)));
    }

    private static Stream<String> minus(Set<String> lines, Set<String> others) {
        return lines.stream().filter(line -> !others.contains(line));
    }

    private static String listed(String what, Stream<String> lines) {
        return lines.map(line -> "\n  " + what + ": " + line).collect(Collectors.joining());
    }
}

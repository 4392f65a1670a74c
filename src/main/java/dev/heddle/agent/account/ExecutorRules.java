package dev.heddle.agent.account;

import dev.heddle.agent.account.UserDatabase.User;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whose accounts a YARN site keeps containers from, as its {@code container-executor.cfg} says. */
record ExecutorRules(List<String> banned, int minUid, List<String> allowedSystemUsers) {
    static final ExecutorRules NONE = new ExecutorRules(List.of(), 0, List.of());
    private static final String FILE = "container-executor.cfg";

    /** Reads what precedes the file's first section. What that leaves out is Hadoop's default. */
    static ExecutorRules of(Path site) throws IOException {
        Path file = site.resolve(FILE);
        if (!Files.exists(file)) {
            return NONE;
        }
        Map<String, String> settings = new HashMap<>();
        Files.readAllLines(file, StandardCharsets.ISO_8859_1).stream()
                .map(line -> line.split("#", 2)[0].strip())
                .takeWhile(line -> !line.startsWith("["))
                .map(line -> line.split("\\s*=\\s*", 2))
                .filter(pair -> pair.length == 2 && !pair[1].isEmpty())
                .forEach(pair -> settings.putIfAbsent(pair[0], pair[1]));
        String minUid = settings.getOrDefault("min.user.id", "1000");
        if (!minUid.matches("\\d{1,9}")) {
            throw new IllegalArgumentException("min.user.id in " + file + " is \"" + minUid + "\"; it must be a uid");
        }
        return new ExecutorRules(
                names(settings.getOrDefault("banned.users", "yarn,mapred,hdfs,bin")),
                Integer.parseInt(minUid),
                names(settings.getOrDefault("allowed.system.users", "")));
    }

    /** As words that follow "it". Empty if the file lets the user run containers. */
    Optional<String> objection(User user) {
        if (banned.contains(user.name())) {
            return Optional.of("is among the banned.users of " + FILE);
        }
        return Integer.compareUnsigned(user.uid(), minUid) < 0 && !allows(user)
                ? Optional.of("has a uid below the min.user.id of " + FILE)
                : Optional.empty();
    }

    boolean allows(User user) {
        return allowedSystemUsers.contains(user.name());
    }

    private static List<String> names(String list) {
        return List.of(list.split("\\s*,\\s*"));
    }
}

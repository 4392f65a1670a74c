package dev.heddle.agent.shuffle;

import dev.heddle.api.ProblemException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a reducer asks for: its partition of the outputs of some maps.
 *
 * @param fromTez whether it names a DAG, as only Tez's tasks do
 */
record ShuffleRequest(String job, int reduce, List<String> maps, boolean fromTez) {
    /** A map's id becomes the name of a folder, so it has no dot and no slash. */
    private static final Pattern MAP = Pattern.compile("attempt_\\w{1,200}");

    private static final Pattern REDUCE = Pattern.compile("\\d{1,9}");
    private static final int MOST_MAPS = 1000;

    /** Ids need no escapes, so none is decoded. */
    static ShuffleRequest parse(String query) {
        Map<String, String> values = new HashMap<>();
        for (String pair : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            values.merge(parts[0], parts.length == 1 ? "" : parts[1], (first, second) -> first + "," + second);
        }
        String job = values.get("job");
        String reduce = values.get("reduce");
        String map = values.get("map");
        if (job == null || reduce == null || map == null) {
            throw ProblemException.invalid("the query needs job, reduce and map");
        }
        if (!REDUCE.matcher(reduce).matches()) {
            throw ProblemException.invalid("reduce must be one number, from 0");
        }
        List<String> maps = List.of(map.split(",", -1));
        if (maps.size() > MOST_MAPS || !maps.stream().allMatch(MAP.asMatchPredicate())) {
            throw ProblemException.invalid(
                    "map must list 1 to " + MOST_MAPS + " ids of task attempts, separated by commas");
        }
        return new ShuffleRequest(job, Integer.parseInt(reduce), maps, values.containsKey("dag"));
    }
}

package dev.heddle.bench.load;

import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.core.JsonParser;

/** An agent that follows the protocol and starts no process. It has no URL, so it gets no nudges. */
final class SimulatedNode implements Caller {
    private static final long RETRY_NANOS = 1_000_000_000;

    private static final int INTERVALS_PER_USAGE = 3;
    private static final int STATUS_CHARS = 240;
    private static final long USED_MB = 500;
    private static final long MILLISECOND = 1_000_000;

    /** Nodes first call at this rate, or within a second if they are fewer. */
    private static final int REGISTRATIONS_A_SECOND = 10_000;

    private final String id;
    private final String heartbeatPath;
    private final Fleet.Shape shape;
    private final Fleet.Tally tally;
    private final Consumer<String> onForgotten;
    private final long startNanos;

    /** From 0 to 1: where in every interval its turn comes, so that the fleet's calls stay spread. */
    private final double phase;

    private final Queue<String> startedByMasters = new ConcurrentLinkedQueue<>();
    private final Set<String> running = new HashSet<>();
    private final Set<String> unreported = new LinkedHashSet<>();

    /** A container gets here when it is reported running, so it cannot end before that. */
    private final Queue<Exit> exits = new PriorityQueue<>(Comparator.comparingLong(Exit::nanos));

    /** The reasons of ended containers, until the server says to forget them. */
    private final Map<String, String> ended = new LinkedHashMap<>();

    private boolean registered;
    private boolean inService;
    private long intervalMs = 1000;
    private long responseId;
    private int keyId;
    private String unanswered = "";
    private long usageDueNanos;
    private long reportedMemoryMb = -1;
    private long dueNanos;

    private record Exit(String container, long nanos) {}

    SimulatedNode(int number, Fleet.Shape shape, Fleet.Tally tally, long startNanos, Consumer<String> onForgotten) {
        this.id = "node-" + number + ":8042";
        this.heartbeatPath = "/api/v1/nodes/" + id + "/heartbeat";
        this.shape = shape;
        this.tally = tally;
        this.onForgotten = onForgotten;
        this.startNanos = startNanos;
        this.phase = (double) number / shape.nodes();
        this.dueNanos = nextTurn(startNanos, Math.max(1000, 1000L * shape.nodes() / REGISTRATIONS_A_SECOND));
        this.usageDueNanos = nextTurn(startNanos, INTERVALS_PER_USAGE * intervalMs);
    }

    String id() {
        return id;
    }

    /** From any thread. */
    void start(String container) {
        startedByMasters.add(container);
    }

    @Override
    public long dueNanos() {
        return dueNanos;
    }

    /** Registers or heartbeats once. */
    void call(Wire wire, String token) {
        Post post = next();
        long sent = System.nanoTime();
        try {
            answered(wire.post(post.path(), token, post.json()), wire, sent);
        } catch (IOException e) {
            unanswered();
        }
    }

    @Override
    public Post next() {
        if (unanswered.isEmpty()) {
            long now = System.nanoTime();
            for (String container = startedByMasters.poll(); container != null; container = startedByMasters.poll()) {
                launch(container);
            }
            endDueContainers(now);
            unanswered = registered ? heartbeatBody(now) : registrationBody();
        }
        return new Post(registered ? heartbeatPath : "/api/v1/nodes/register", unanswered);
    }

    @Override
    public void answered(int status, int retryAfterSeconds, Reply reply) {
        answered(status, reply, dueNanos);
    }

    @Override
    public void unanswered() {
        retryLater();
    }

    private void answered(int status, Reply reply, long sinceNanos) {
        boolean heartbeat = registered;
        if (status == 503 || status == 429) {
            retryLater();
            return;
        }
        if (status != 200) {
            throw new IllegalStateException(id + " got " + status + ": " + reply.text());
        }
        long now = System.nanoTime();
        unanswered = "";
        long nextMs = obey(reply);
        if (heartbeat) {
            tally.heartbeats().record(now - sinceNanos);
        }
        setInService(heartbeat && registered);
        tally.intervalMs().accumulate(nextMs);
        intervalMs = nextMs > 0 ? nextMs : intervalMs;
        dueNanos = inService ? nextHeartbeat(now, nextMs) : now;
    }

    private long nextHeartbeat(long now, long namedMs) {
        if (shape.heartbeatMs() != Fleet.Shape.AS_AGENTS) {
            return nextTurn(now, shape.heartbeatMs());
        }
        long regular = unreported.isEmpty() ? nextTurn(now, namedMs) : now;
        return exits.isEmpty()
                ? regular
                : Math.min(regular, Math.max(now, exits.element().nanos()));
    }

    private long nextTurn(long now, long intervalMs) {
        long interval = intervalMs * MILLISECOND;
        return interval == 0
                ? now
                : now + interval - Math.floorMod(now - startNanos - (long) (phase * interval), interval);
    }

    private void retryLater() {
        tally.retries().increment();
        dueNanos = System.nanoTime() + ThreadLocalRandom.current().nextLong(RETRY_NANOS);
    }

    private void setInService(boolean now) {
        if (now != inService) {
            inService = now;
            tally.inService().add(now ? 1 : -1);
        }
    }

    private void endDueContainers(long now) {
        while (!exits.isEmpty() && exits.element().nanos() <= now) {
            String container = exits.remove().container();
            if (running.contains(container)) {
                end(container, "EXITED");
            }
        }
    }

    private void end(String container, String reason) {
        if (running.remove(container)) {
            tally.running().decrement();
        }
        unreported.remove(container);
        ended.putIfAbsent(container, reason);
    }

    private String registrationBody() {
        reportedMemoryMb = -1;
        StringBuilder json = new StringBuilder("{\"nodeId\":\"" + id + "\",\"instanceId\":\"simulated\"");
        json.append(",\"resources\":{\"memoryMb\":").append(shape.slots() * 1024L);
        json.append(",\"vcores\":").append(shape.slots()).append("},\"health\":{\"healthy\":true,\"report\":\"\"}");
        appendStatuses(json, true);
        json.append(running.stream()
                .map(container -> "\"" + ContainerId.parse(container).app() + "\"")
                .distinct()
                .collect(Collectors.joining(",", ",\"apps\":[", "]")));
        return json.append('}').toString();
    }

    private String heartbeatBody(long now) {
        boolean measured = shape.reportsUsage() && now >= usageDueNanos;
        if (measured) {
            usageDueNanos = nextTurn(now, INTERVALS_PER_USAGE * intervalMs);
        }
        int statuses = ended.size() + (measured ? running : unreported).size();
        StringBuilder json = new StringBuilder(STATUS_CHARS * (1 + statuses));
        json.append("{\"responseId\":").append(responseId);
        if (statuses > 0) {
            appendStatuses(json, measured);
        }
        long memoryMb = USED_MB * (running.size() - unreported.size());
        if (memoryMb != reportedMemoryMb) {
            reportedMemoryMb = memoryMb;
            json.append(",\"utilization\":{\"memoryMb\":").append(memoryMb);
            json.append(",\"vcores\":").append(memoryMb / 1024).append(".5}");
        }
        return json.append(",\"keyId\":").append(keyId).append('}').toString();
    }

    /** As from an agent, a container that has just started has no usage yet. */
    private void appendStatuses(StringBuilder json, boolean allRunning) {
        json.append(",\"containers\":[");
        for (String container : allRunning ? running : unreported) {
            json.append("{\"containerId\":\"").append(container).append("\",\"state\":\"RUNNING\"");
            if (allRunning && !unreported.contains(container)) {
                appendUsage(json);
            }
            json.append("},");
        }
        ended.forEach((container, reason) -> {
            json.append("{\"containerId\":\"").append(container).append("\",\"state\":\"COMPLETED\",\"exitCode\":");
            json.append(reason.equals("EXITED") ? 0 : 143)
                    .append(",\"exitReason\":\"")
                    .append(reason)
                    .append('"');
            appendUsage(json);
            json.append("},");
        });
        if (json.charAt(json.length() - 1) == ',') {
            json.setLength(json.length() - 1);
        }
        json.append(']');
        long now = System.nanoTime();
        unreported.forEach(container ->
                exits.add(new Exit(container, now + shape.runNanos().getAsLong())));
        unreported.clear();
    }

    /** The figures vary, so that the server can neither skip them as unchanged nor compress them away. */
    private static void appendUsage(StringBuilder json) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int memoryMb = random.nextInt(100, 900);
        int hundredths = random.nextInt(10, 90);
        json.append(",\"usage\":{\"memoryMb\":")
                .append(memoryMb)
                .append(",\"vcores\":0.")
                .append(hundredths);
        json.append(",\"peakMemoryMb\":")
                .append(memoryMb + 50)
                .append(",\"peakVcores\":0.")
                .append(hundredths + 5);
        json.append(",\"cpuMs\":").append(random.nextInt(10_000)).append('}');
    }

    /** Returns after how many milliseconds the server wants the next heartbeat. */
    private long obey(Reply reply) {
        long nextMs = 0;
        try (JsonParser json = reply.json()) {
            for (String field = json.nextName(); field != null; field = json.nextName()) {
                json.nextToken();
                switch (field) {
                    case "action" -> act(json.getString(), reply);
                    case "responseId" -> responseId = json.getLongValue();
                    case "nextHeartbeatMs" -> nextMs = json.getLongValue();
                    case "masterKey" -> keyId = Integer.parseInt(scalars(json).get("keyId"));
                    case "launch" -> Reply.each(json, () -> launch(containerOf(json)));
                    case "stop" -> Reply.each(json, () -> stop(scalars(json)));
                    case "forget" -> Reply.each(json, () -> forget(json.getString()));
                    default -> json.skipChildren();
                }
            }
        }
        return nextMs;
    }

    private void act(String action, Reply reply) {
        switch (action) {
            case "NORMAL" -> registered = true;
            case "RESYNC" -> {
                registered = false;
                tally.resyncs().increment();
            }
            default -> throw new IllegalStateException(id + " was told " + reply.text());
        }
    }

    private void launch(String container) {
        if (!ended.containsKey(container) && running.add(container)) {
            unreported.add(container);
            tally.launched().increment();
            tally.running().increment();
        }
    }

    private void stop(Map<String, String> command) {
        tally.stopped().increment();
        String container = command.get("containerId");
        String reason = command.get("reason");
        if (running.contains(container) || !(reason.equals("RELEASED") || reason.equals("EXPIRED"))) {
            end(container, reason);
        }
    }

    private void forget(String container) {
        String reason = ended.remove(container);
        if (reason != null) {
            tally.forgotten().increment();
            if (reason.equals("EXITED")) {
                onForgotten.accept(container);
            }
        }
    }

    private static String containerOf(JsonParser command) {
        String container = "";
        for (String field = command.nextName(); field != null; field = command.nextName()) {
            command.nextToken();
            if (field.equals("containerId")) {
                container = command.getString();
            }
            command.skipChildren();
        }
        return container;
    }

    private static Map<String, String> scalars(JsonParser object) {
        Map<String, String> values = new HashMap<>();
        for (String field = object.nextName(); field != null; field = object.nextName()) {
            if (object.nextToken().isScalarValue()) {
                values.put(field, object.getString());
            }
            object.skipChildren();
        }
        return values;
    }
}

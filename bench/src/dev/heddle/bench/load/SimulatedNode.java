package dev.heddle.bench.load;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** An agent that follows the protocol and starts no process. It has no URL, so it gets no nudges. */
final class SimulatedNode implements Caller {
    private static final long RETRY_NANOS = 1_000_000_000;

    private static final long USUAL_INTERVAL_MS = 1000;

    private final String id;
    private final String heartbeatPath;
    private final Fleet.Shape shape;
    private final LongSupplier runNanos;
    private final Fleet.Tally tally;
    private final Set<String> running = new HashSet<>();
    private final Set<String> unreported = new HashSet<>();
    private final Queue<Exit> exits = new PriorityQueue<>(Comparator.comparingLong(Exit::nanos));

    /** The reasons of ended containers, until the server says to forget them. */
    private final Map<String, String> ended = new LinkedHashMap<>();

    private boolean registered;
    private boolean inService;
    private long responseId;
    private int keyId;
    private String unanswered = "";
    private long regularNanos;
    private long dueNanos;

    private record Exit(String container, long nanos) {}

    SimulatedNode(String id, Fleet.Shape shape, LongSupplier runNanos, Fleet.Tally tally, long firstNanos) {
        this.id = id;
        this.heartbeatPath = "/api/v1/nodes/" + id + "/heartbeat";
        this.shape = shape;
        this.runNanos = runNanos;
        this.tally = tally;
        this.regularNanos = firstNanos;
        this.dueNanos = firstNanos;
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
            endDueContainers();
            unanswered = registered ? heartbeatBody() : registrationBody();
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
        long nextMs = obey(reply, now);
        if (heartbeat) {
            tally.heartbeats().record(now - sinceNanos);
        }
        setInService(heartbeat && registered);
        plan(now, nextMs == 0 || !inService || !unreported.isEmpty());
        if (nextMs > USUAL_INTERVAL_MS) {
            dueNanos = Math.max(dueNanos, now + nextMs * 1_000_000);
        }
    }

    /** Regular heartbeats keep their phase, so that the fleet's stay spread over the interval. */
    private void plan(long now, boolean atOnce) {
        long interval = shape.heartbeat().toNanos();
        if (regularNanos <= now) {
            regularNanos = interval == 0 ? now : now + interval - (now - regularNanos) % interval;
        }
        dueNanos = atOnce ? now : regularNanos;
        if (!exits.isEmpty()) {
            dueNanos = Math.min(dueNanos, Math.max(now, exits.element().nanos()));
        }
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

    /** A container is reported running before it ends. */
    private void endDueContainers() {
        long now = System.nanoTime();
        while (!exits.isEmpty()
                && exits.element().nanos() <= now
                && !unreported.contains(exits.element().container())) {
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
        return "{\"nodeId\":\"" + id + "\",\"instanceId\":\"simulated\",\"resources\":{\"memoryMb\":"
                + shape.slots() * 1024L + ",\"vcores\":" + shape.slots() + "},\"containers\":" + report(running) + "}";
    }

    private String heartbeatBody() {
        String news = unreported.isEmpty() && ended.isEmpty() ? "" : ",\"containers\":" + report(unreported);
        return "{\"responseId\":" + responseId + news + ",\"keyId\":" + keyId + "}";
    }

    private String report(Set<String> live) {
        StringJoiner statuses = new StringJoiner(",", "[", "]");
        live.forEach(container -> statuses.add("{\"containerId\":\"" + container + "\",\"state\":\"RUNNING\"}"));
        ended.forEach((container, reason) -> statuses.add("{\"containerId\":\"" + container
                + "\",\"state\":\"COMPLETED\",\"exitReason\":\"" + reason + "\",\"exitCode\":"
                + (reason.equals("EXITED") ? 0 : 143) + "}"));
        unreported.clear();
        return statuses.toString();
    }

    /** Returns after how many milliseconds the server wants the next heartbeat. */
    private long obey(Reply reply, long now) {
        long nextMs = 0;
        try (JsonParser json = reply.json()) {
            for (String field = json.nextName(); field != null; field = json.nextName()) {
                json.nextToken();
                switch (field) {
                    case "action" -> act(json.getString(), reply);
                    case "responseId" -> responseId = json.getLongValue();
                    case "nextHeartbeatMs" -> nextMs = json.getLongValue();
                    case "masterKey" -> keyId = Integer.parseInt(scalars(json).get("keyId"));
                    case "launch" -> each(json, () -> launch(scalars(json).get("containerId"), now));
                    case "stop" -> each(json, () -> stop(scalars(json)));
                    case "forget" -> each(json, () -> forget(json.getString()));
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

    private void launch(String container, long now) {
        if (!ended.containsKey(container) && running.add(container)) {
            unreported.add(container);
            exits.add(new Exit(container, now + runNanos.getAsLong()));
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
        if (ended.remove(container) != null) {
            tally.forgotten().increment();
        }
    }

    private static void each(JsonParser array, Runnable readItem) {
        while (array.nextToken() != JsonToken.END_ARRAY) {
            readItem.run();
        }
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

package dev.heddle.bench.load;

import dev.heddle.bench.measure.Loops;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;

/** Carries the calls of thousands of callers on one thread. Each has its own connection, so none waits for another. */
public final class Switchboard implements AutoCloseable {
    /** Calls begun before replies are looked at again. */
    private static final int CALLS_A_TURN = 64;

    private static final long MAX_SLEEP_MS = 100;

    private final Selector selector = Selector.open();
    private final Loops loops = new Loops();
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(64 * 1024);
    private final List<Link> links = new ArrayList<>();
    private final PriorityQueue<Link> resting =
            new PriorityQueue<>(Comparator.comparingLong(link -> link.caller.dueNanos()));

    /** @param token the bearer, or empty for none */
    public Switchboard(int port, String token, List<? extends Caller> callers) throws IOException {
        callers.forEach(caller -> links.add(new Link(selector, port, token, caller, links.size())));
        resting.addAll(links);
        loops.start("switchboard", System.nanoTime(), this::turn);
    }

    private long turn() throws IOException {
        long now = System.nanoTime();
        for (int i = 0; i < CALLS_A_TURN && nextDueNanos(now) <= now; i++) {
            Link link = resting.remove();
            try {
                link.call();
            } catch (IOException e) {
                broke(link);
            }
        }
        long earlyNanos = nextDueNanos(now) - System.nanoTime();
        if (earlyNanos <= 0) {
            selector.selectNow(this::ready);
        } else {
            selector.select(this::ready, Math.min(MAX_SLEEP_MS, 1 + TimeUnit.NANOSECONDS.toMillis(earlyNanos)));
        }
        return now;
    }

    private long nextDueNanos(long now) {
        return resting.isEmpty()
                ? now + TimeUnit.MILLISECONDS.toNanos(MAX_SLEEP_MS)
                : resting.element().caller.dueNanos();
    }

    private void ready(SelectionKey key) {
        Link link = (Link) key.attachment();
        if (!link.isCalling()) {
            // Between calls, all that a server can have to say is that it has hung up.
            link.hangUp();
            return;
        }
        try {
            link.proceed(scratch);
            if (!link.isCalling()) {
                resting.add(link);
            }
        } catch (IOException e) {
            broke(link);
        }
    }

    private void broke(Link link) {
        link.hangUp();
        link.caller.unanswered();
        resting.add(link);
    }

    @Override
    public void close() throws IOException {
        loops.close();
        links.forEach(Link::hangUp);
        selector.close();
    }
}

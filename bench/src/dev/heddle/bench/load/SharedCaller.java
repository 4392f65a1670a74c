package dev.heddle.bench.load;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** Callers that take turns on one connection, in the order in which they are due. */
final class SharedCaller implements Caller {
    private final Queue<Caller> resting = new PriorityQueue<>(1, Comparator.comparingLong(Caller::dueNanos));
    private Caller calling;

    void add(Caller caller) {
        resting.add(caller);
    }

    @Override
    public long dueNanos() {
        return resting.element().dueNanos();
    }

    @Override
    public Post next() {
        calling = resting.remove();
        return calling.next();
    }

    @Override
    public void answered(int status, int retryAfterSeconds, Reply reply) {
        calling.answered(status, retryAfterSeconds, reply);
        resting.add(calling);
    }

    @Override
    public void unanswered() {
        calling.unanswered();
        resting.add(calling);
    }
}

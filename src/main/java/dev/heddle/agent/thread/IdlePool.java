package dev.heddle.agent.thread;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps things that are costly to make for a while, by the kind of user that they suit. Thread-safe. */
public final class IdlePool<K, V> implements AutoCloseable {
    private record Idle<V>(V thing, long sinceNanos) {}

    private final Duration life;
    private final int capacity;
    private final Consumer<V> discard;
    private final TimerThread thread;

    // Guarded by this. In each deque the newest is last.
    private final Map<K, Deque<Idle<V>>> idle = new HashMap<>();
    private int size;
    private boolean sweepIsDue;
    private boolean closed;

    /** {@code discard} gets those that stay unused for one to two times {@code life}, or find no room. It may block. */
    public IdlePool(String name, Duration life, int capacity, Consumer<V> discard) {
        this.life = life;
        this.capacity = capacity;
        this.discard = discard;
        this.thread = new TimerThread(name);
    }

    /** Takes the newest, so that a surplus expires. */
    public synchronized Optional<V> take(K key) {
        Deque<Idle<V>> kind = idle.get(key);
        if (kind == null || kind.isEmpty()) {
            return Optional.empty();
        }
        size--;
        return Optional.of(kind.removeLast().thing());
    }

    /** It does not block until the pool is closed. */
    public synchronized void put(K key, V thing) {
        if (closed || size == capacity) {
            discard(thing);
            return;
        }
        idle.computeIfAbsent(key, unused -> new ArrayDeque<>()).addLast(new Idle<>(thing, System.nanoTime()));
        size++;
        scheduleSweep();
    }

    /** Discards something that is of no more use, on the pool's thread while that runs. */
    public synchronized void discard(V thing) {
        if (closed) {
            discard.accept(thing);
        } else {
            thread.execute(() -> discard.accept(thing));
        }
    }

    /** Discards all. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        thread.close();
        takeOlderThan(0).forEach(discard);
    }

    private void scheduleSweep() {
        if (size > 0 && !sweepIsDue) {
            sweepIsDue = true;
            thread.after(life.toMillis(), () -> takeOlderThan(life.toNanos()).forEach(discard));
        }
    }

    private synchronized List<V> takeOlderThan(long nanos) {
        List<V> old = new ArrayList<>();
        for (Deque<Idle<V>> kind : idle.values()) {
            while (!kind.isEmpty() && System.nanoTime() - kind.getFirst().sinceNanos() >= nanos) {
                old.add(kind.removeFirst().thing());
            }
        }
        idle.values().removeIf(Deque::isEmpty);
        size -= old.size();
        sweepIsDue = false;
        scheduleSweep();
        return old;
    }
}

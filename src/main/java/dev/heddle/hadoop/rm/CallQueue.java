package dev.heddle.hadoop.rm;

import dev.heddle.api.ProblemException;
import dev.heddle.server.limits.CallLimits;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.DefaultRpcScheduler;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.ipc.Server;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Hadoop's queue between a port's readers and its handlers. It shares the handlers among callers, and
 * counts large calls against the memory for bodies. Hadoop finds it by its name, and uses only {@link #put} and the timed
 * {@link #poll(long, TimeUnit)}.
 */
public final class CallQueue extends AbstractQueue<Server.Call> implements BlockingQueue<Server.Call> {
    /** Calls that are too small to be counted then take at most 64 MiB. */
    private static final int CAPACITY = 2048;

    /** The call that this handler took last. A handler belongs to one queue. */
    private static final ThreadLocal<CallerTurns.Turn<Entry>> SERVING = new ThreadLocal<>();

    private final Settings settings;
    private final CallerTurns<Entry> turns;

    private record Entry(Server.Call call, CallLimits.@Nullable Body body) {}

    /** The settings of one server, which is the only thing that Hadoop passes to its queue. */
    static final class Settings extends Configuration {
        private final CallerIdentities identities;
        private final PortCallers callers;
        private final int handlers;
        private final Set<CallLimits.Body> bodies = ConcurrentHashMap.newKeySet();

        Settings(Configuration site, int port, CallerIdentities identities, PortCallers callers, int handlers) {
            super(site);
            this.identities = identities;
            this.callers = callers;
            this.handlers = handlers;
            String prefix = CommonConfigurationKeys.IPC_NAMESPACE + "." + port + ".";
            set(prefix + CommonConfigurationKeys.IPC_CALLQUEUE_IMPL_KEY, CallQueue.class.getName());
            set(prefix + CommonConfigurationKeys.IPC_SCHEDULER_IMPL_KEY, DefaultRpcScheduler.class.getName());
            setBoolean(prefix + CommonConfigurationKeys.IPC_BACKOFF_ENABLE, false);
        }

        /** For a server that has stopped, whose calls will never be served. */
        void releaseBodies() {
            bodies.forEach(this::release);
        }

        private void release(CallLimits.@Nullable Body body) {
            if (body != null && bodies.remove(body)) {
                body.release();
            }
        }
    }

    /** Hadoop looks for these parameters. */
    public CallQueue(int levels, int capacity, String namespace, int[] weights, boolean failOver, Configuration conf) {
        settings = (Settings) conf;
        turns = new CallerTurns<>(settings.callers.handlersEach(settings.handlers), CAPACITY);
    }

    @Override
    public void put(Server.Call call) throws InterruptedException {
        CallLimits.Body body = null;
        try {
            int bytes = CallDetails.size(call);
            if (bytes > CallLimits.FREE_BODY_BYTES) {
                body = settings.identities
                        .guard()
                        .hold(() -> settings.callers.sender(call, settings.identities), call.getHostAddress(), bytes);
                settings.bodies.add(body);
            }
            if (!turns.add(settings.callers.name(call), new Entry(call, body))) {
                throw ProblemException.tooMany("this caller has too many calls waiting; try again");
            }
        } catch (ProblemException refusal) {
            settings.release(body);
            call.setDeferredError(new RetriableException(refusal.getMessage()));
        }
    }

    /** A handler asks for its next call once it has served the last. */
    @Override
    public Server.Call take() throws InterruptedException {
        while (true) {
            CallerTurns.Turn<Entry> last = SERVING.get();
            if (last != null) {
                SERVING.remove();
                settings.release(last.call().body());
                turns.done(last);
            }
            CallerTurns.Turn<Entry> turn = turns.take();
            SERVING.set(turn);
            Entry entry = turn.call();
            try {
                if (entry.body() != null) {
                    entry.body().beforeParsing();
                }
                return entry.call();
            } catch (ProblemException refusal) {
                entry.call().setDeferredError(new RetriableException(refusal.getMessage()));
            }
        }
    }

    /** Has no timeout, since Hadoop would only ask again, and so wake every idle handler each second. */
    @Override
    public Server.Call poll(long timeout, TimeUnit unit) throws InterruptedException {
        return take();
    }

    @Override
    public Iterator<Server.Call> iterator() {
        return turns.waiting().stream().map(Entry::call).iterator();
    }

    @Override
    public int size() {
        return turns.waiting().size();
    }

    @Override
    public int remainingCapacity() {
        return CAPACITY - size();
    }

    @Override
    public boolean offer(Server.Call call) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean offer(Server.Call call, long timeout, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Server.Call poll() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Server.Call peek() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int drainTo(Collection<? super Server.Call> calls) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int drainTo(Collection<? super Server.Call> calls, int most) {
        throw new UnsupportedOperationException();
    }
}

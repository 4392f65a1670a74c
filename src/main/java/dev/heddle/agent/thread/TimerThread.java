package dev.heddle.agent.thread;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * One thread that runs work now, later, or again and again. Work that throws is logged, and repeated work goes on,
 * where the JDK's executor would end it in silence. Once it is closed, delayed and new work is dropped.
 */
public final class TimerThread implements Executor, AutoCloseable {
    /** Work that has yet to run. */
    public interface Scheduled {
        void cancel();
    }

    private final ScheduledExecutorService thread;

    public TimerThread(String name) {
        thread = ThreadPools.timer(name);
    }

    @Override
    public void execute(Runnable work) {
        thread.execute(logged(work));
    }

    public Scheduled after(long delayMs, Runnable work) {
        Future<?> task = thread.schedule(logged(work), delayMs, TimeUnit.MILLISECONDS);
        return () -> task.cancel(false);
    }

    public Scheduled repeat(long firstDelayMs, long pauseMs, Runnable work) {
        Future<?> task = thread.scheduleWithFixedDelay(logged(work), firstDelayMs, pauseMs, TimeUnit.MILLISECONDS);
        return () -> task.cancel(false);
    }

    /** Interrupts the work that runs, and drops the rest. */
    public void interrupt() {
        thread.shutdownNow();
    }

    /** Gives the work that is due some seconds to finish. */
    @Override
    public void close() {
        ThreadPools.finish(thread);
    }

    private static Runnable logged(Runnable work) {
        return () -> {
            try {
                work.run();
            } catch (RejectedExecutionException closing) {
                // It has handed work to a pool that is closed, as the agent stops.
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(TimerThread.class).error("Background work failed", e);
            }
        };
    }
}

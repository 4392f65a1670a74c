package dev.heddle.agent.thread;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Creates and shuts down thread pools. The node's containers and connections bound their queues. */
public final class ThreadPools {
    private static final long IDLE_SECONDS = 30;
    private static final long FINISH_SECONDS = 10;

    private ThreadPools() {}

    public static ExecutorService pool(String name, int size) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Starts a thread only when all are busy. When {@code most} are busy, work goes to {@code overflow}. */
    public static ExecutorService elastic(String name, int most, ExecutorService overflow) {
        return new ThreadPoolExecutor(
                0,
                most,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                named(name),
                (work, pool) -> overflow.execute(work));
    }

    /** Starts a thread whenever all are busy, so the caller must bound the work. */
    public static ExecutorService unbounded(String name) {
        return Executors.newCachedThreadPool(named(name));
    }

    /** One thread. Once it is finished, delayed and new work is dropped. */
    public static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer =
                new ScheduledThreadPoolExecutor(1, named(name), new ThreadPoolExecutor.DiscardPolicy());
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        return timer;
    }

    /** Gives accepted work some seconds to finish, then interrupts it. */
    public static void finish(ExecutorService pool) {
        pool.shutdown();
        try {
            if (!pool.awaitTermination(FINISH_SECONDS, TimeUnit.SECONDS)) {
                pool.shutdownNow();
            }
        } catch (InterruptedException e) {
            pool.shutdownNow();
            Thread.currentThread().interrupt();
        }
    }

    private static ThreadFactory named(String name) {
        return work -> {
            Thread thread = new Thread(work, "agent-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }
}

package dev.heddle.hadoop.rm.renewal;

import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.renewal.IssuerThreads;
import dev.heddle.server.engine.ManagerEngine;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Makes the calls of one term of the manager. A result that comes after that term is dropped. */
record TermThreads(ExecutorService workers, ManagerEngine engine, ResourceManager manager) implements IssuerThreads {
    @Override
    public <T> Runnable start(Callable<T> call, Consumer<T> answered, Consumer<Exception> failed) {
        Future<?> running = workers.submit(() -> {
            try {
                T result = call.call();
                onDispatcher(() -> answered.accept(result));
            } catch (Exception e) {
                onDispatcher(() -> failed.accept(e));
            }
        });
        return () -> running.cancel(true);
    }

    private void onDispatcher(Runnable result) {
        var unused = engine.call(Lane.INTERNAL, current -> {
            if (current.equals(manager)) {
                result.run();
            }
            return CompletableFuture.completedFuture(true);
        });
    }
}

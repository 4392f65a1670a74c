package dev.heddle.manager.renewal;

import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Runs the calls to {@link TokenIssuers}, which may wait long, away from the dispatcher. */
public interface IssuerThreads {
    /** Returns what interrupts the call. At most one of the consumers runs, later, on the dispatcher. */
    <T> Runnable start(Callable<T> call, Consumer<T> answered, Consumer<Exception> failed);
}

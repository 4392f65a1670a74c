package dev.heddle.agent.container;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.AgentJournal;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.DispatcherThread;
import dev.heddle.dispatch.DispatcherThread.Lane;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The services that containers' and applications' state machines use. Dispatcher thread only. */
record LifeCycleContext(
        Dispatcher dispatcher,
        DispatcherThread thread,
        AgentJournal journal,
        ContainerSteps steps,
        NodeResourcePool resourcePool,
        LaunchMemory memory,
        ContainerStatuses statuses) {
    void post(NodeEvent event) {
        dispatcher.post(event);
    }

    /**
     * Runs a slow step's callback on the dispatcher's thread. After a close, recovery repeats the step. {@code onFailure}
     * is given the error message.
     */
    <T> void after(CompletableFuture<T> step, Consumer<T> onSuccess, Consumer<String> onFailure) {
        var unused = step.whenComplete((result, failure) -> thread.offer(Lane.INTERNAL, () -> {
            if (failure == null) {
                onSuccess.accept(result);
            } else {
                onFailure.accept(SafeFiles.describe(failure));
            }
        }));
    }

    /** Goes on once what has been appended to the journal is written, or has failed to be. */
    void afterJournalWrite(Runnable next) {
        after(journal.written(), done -> next.run(), failure -> next.run());
    }
}

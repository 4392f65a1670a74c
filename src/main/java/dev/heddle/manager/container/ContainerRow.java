package dev.heddle.manager.container;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.journal.FrequentRow;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.state.ContainerRecord;

/** What is stored of one container. */
public final class ContainerRow extends FrequentRow {
    private final Journal journal;
    private final RMContainer container;
    private boolean written;
    private boolean undelivered;

    ContainerRow(Journal journal, RMContainer container) {
        this.journal = journal;
        this.container = container;
    }

    /** The change for a container that ended before a restart, once its master has acknowledged that. */
    public static Durable delivered(ContainerRecord stored) {
        Container container = stored.container();
        boolean unused = container.exitReason() == ExitReason.RELEASED
                && container.startedAt() == null
                && !stored.launchedByServer();
        return unused
                ? out -> out.droppedContainers.add(container.id())
                : out -> out.containers.add(new ContainerRecord(
                        container, stored.priority(), stored.gang(), stored.launchedByServer(), false, null));
    }

    void recovered() {
        written = true;
    }

    /** Records whether the master has yet to acknowledge the exit, so that it is delivered after a restart too. */
    public void setUndelivered(boolean undelivered) {
        this.undelivered = undelivered;
        changed();
    }

    void changed() {
        changed(journal);
    }

    /** A grant that ended unused leaves no history, unless it expired: that points to a bug in its master. */
    @Override
    protected void write(ChangeSetBuilder out) {
        if (!endedUnused() || undelivered || container.exit().reason() == ExitReason.EXPIRED) {
            out.containers.add(container.record(container.view(), undelivered, container.resizingTo()));
            written = true;
        } else if (written) {
            out.droppedContainers.add(container.id());
        }
    }

    private boolean endedUnused() {
        return container.state() == Container.State.COMPLETED && !container.mayHaveRun();
    }
}

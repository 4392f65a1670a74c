package dev.heddle.manager.container;

import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.journal.Journal;
import org.jspecify.annotations.Nullable;

/** Stores one container: as part of a {@link GrantRun} until it starts, and then in its own row. */
public final class ContainerRow implements Durable {
    private final Journal journal;
    private final RMContainer container;
    private @Nullable GrantRun run;
    private boolean written;
    private boolean undelivered;

    ContainerRow(Journal journal, RMContainer container, @Nullable GrantRun run) {
        this.journal = journal;
        this.container = container;
        this.run = run;
    }

    void granted() {
        if (run == null) {
            journal.changed(this);
        } else {
            run.add(container.node().id());
        }
    }

    void recovered() {
        written = run == null;
    }

    /** Records whether the master has yet to acknowledge the exit, so that it is delivered after a restart too. */
    public void setUndelivered(boolean undelivered) {
        this.undelivered = undelivered;
        changed();
    }

    void changed() {
        if (run != null) {
            boolean handedBack = endedUnused() && container.exit().reason() == ExitReason.RELEASED;
            run.remove(container.id(), handedBack && undelivered);
            if (handedBack) {
                return;
            }
            run = null;
        }
        journal.changed(this);
    }

    /** A grant that ended unused leaves no history, unless it expired: that points to a bug in its master. */
    @Override
    public void save(ChangeSetBuilder out) {
        if (!endedUnused() || undelivered || container.exit().reason() == ExitReason.EXPIRED) {
            out.add(container.record(container.view(), undelivered));
            written = true;
        } else if (written) {
            out.deleteContainer(container.id());
        }
    }

    private boolean endedUnused() {
        return container.state() == Container.State.COMPLETED && !container.mayHaveRun();
    }
}

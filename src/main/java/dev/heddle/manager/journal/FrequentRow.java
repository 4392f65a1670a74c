package dev.heddle.manager.journal;

/** A row of which thousands change a second. It remembers that it has changed, which spares the journal a lookup. */
public abstract class FrequentRow implements Durable {
    private boolean unsaved;

    public final void changed(Journal journal) {
        if (!unsaved) {
            unsaved = true;
            journal.changedOnce(this);
        }
    }

    @Override
    public final void save(ChangeSetBuilder out) {
        unsaved = false;
        write(out);
    }

    /** Adds the row in its current state. */
    protected abstract void write(ChangeSetBuilder out);
}

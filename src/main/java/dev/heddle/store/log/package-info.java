/**
 * The commit log and its checkpoints. A commit appends one entry to the log, and applies it to the {@code Backlog} in
 * memory. Checkpoints later write the backlog to the tables and cut the log. The tables with the backlog on top are
 * always the committed state, and a recovery rebuilds the backlog by replaying the log.
 *
 * <p>There is no SQL, thread or clock here, so the fault simulation runs this very code. Start reading at
 * {@link dev.heddle.store.log.LoggedStore}.
 */
@NullMarked
package dev.heddle.store.log;

import org.jspecify.annotations.NullMarked;

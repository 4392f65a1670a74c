/**
 * The cluster's state and history in H2 or PostgreSQL. Start at {@link dev.heddle.store.log.LoggedStore}, which commits
 * and recovers, and {@link dev.heddle.store.history.HistoryReader}, which reads without the dispatcher.
 *
 * <p>A new optional field needs no migration; one of a container or task needs a number in its codec, in {@code format}.
 * A new kind of record needs: the record in {@code manager.state}, with a place in {@code ChangeSet} and
 * {@code RecoveredState}; a {@code RowKey.Kind} and a line in {@code LogEntry}; a table, in a new migration under
 * {@code db/migration} that raises {@code Schema.FORMAT}; an entity in {@code Entities} and a case in {@code RowWriter};
 * a query in {@code TableReader} and its decoding in {@code StateLoader}; and, if it belongs to an application, its
 * table in {@code HistoryPurger} and {@code HistoryEviction}. A record that is large or seldom changes goes in
 * {@code DirectRows}, in place of {@code RowKey} and {@code LogEntry}.
 */
@NullMarked
package dev.heddle.store;

import org.jspecify.annotations.NullMarked;

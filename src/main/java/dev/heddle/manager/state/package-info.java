/**
 * The records that the manager stores, and the interface to the store.
 *
 * <p>Small state needs no new kind of record: keep it in {@code journal.StoredSettings} or a {@code SettingTable}, and
 * check it in {@code SettingFormats}.
 *
 * <p>To store a new kind of record, declare it here, and add a list to {@code ChangeSet} and its {@code size}, and one to
 * {@code journal.ChangeSetBuilder}. Its owner implements {@code Durable} and calls {@code Journal.changed}. If a
 * restart needs it, add it to {@code RecoveredState}, read it in the constructor of {@code ResourceManager}, and copy
 * it in {@code ClusterImage}. The package {@code store} lists what it needs there: a table, an entity, the writing, the
 * loading and the purging.
 */
@NullMarked
package dev.heddle.manager.state;

import org.jspecify.annotations.NullMarked;

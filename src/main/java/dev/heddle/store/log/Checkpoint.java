package dev.heddle.store.log;

import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.format.RowKey;
import java.util.Deque;
import java.util.List;

/**
 * A checkpoint that is under way. It is complete once each of its rows has been written, in whatever version is then
 * the latest. A row may thus be ahead of the checkpoint, and replaying the log takes it to the same last version.
 *
 * @param sequence the last entry that it covers
 * @param rowsLeft the rows that those entries changed, and that it has yet to write
 * @param charges the sum of those entries' charges
 * @param logBytes the size of those entries
 */
record Checkpoint(long sequence, Deque<RowKey> rowsLeft, List<ChargeRecord> charges, long logBytes) {}

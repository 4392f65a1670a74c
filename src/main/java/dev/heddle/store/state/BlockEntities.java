package dev.heddle.store.state;

import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** The entities that hold containers and tasks. */
@SuppressWarnings("NullAway.Init") // JPA demands constructors without arguments, which leave the fields unset.
final class BlockEntities {
    private BlockEntities() {}

    @Entity
    @Table(name = "blocks")
    static final class BlockRow {
        @Embeddable
        record BlockKey(int appNumber, int kind, int series, int attemptNumber, long blockNumber) {}

        @EmbeddedId
        BlockKey key;

        int marks;
        int records;
        int live;
        int bytes;

        @Column(length = Entities.MAX_CHARS)
        byte[] body;

        BlockRow() {}

        BlockRow(RowKey row, RecordBlock block) {
            key = new BlockKey(row.app(), row.kind().code(), row.series(), row.attempt(), row.number());
            marks = block.marks();
            records = block.count(RecordBlock.ANY_MARK);
            live = row.kind() == RowKey.Kind.CONTAINERS ? block.count(ContainerCodec.LIVE) : 0;
            body = block.toRow();
            bytes = body.length;
        }
    }

    @Entity
    @Table(name = "long_diagnostics")
    static final class DiagnosticsRow {
        @Embeddable
        record ContainerKey(int appNumber, int epoch, int attemptNumber, long containerNumber) {}

        @EmbeddedId
        ContainerKey key;

        int bytes;

        @Column(length = Entities.MAX_CHARS)
        byte[] body;

        DiagnosticsRow() {}

        DiagnosticsRow(RowKey block, int slot, byte[] diagnostics) {
            key = new ContainerKey(block.app(), block.series(), block.attempt(), block.numberAt(slot));
            bytes = diagnostics.length;
            body = diagnostics;
        }
    }
}

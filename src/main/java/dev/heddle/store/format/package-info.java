/**
 * How records are written as bytes. Containers and tasks are many, so they are packed in the wire format of Protocol
 * Buffers, {@link dev.heddle.store.format.RecordBlock 256 to a row}; other records are JSON. In both, a reader skips
 * the fields that it does not know, so a new optional field needs no migration. Never reuse a field's number, and add
 * an enum's new value at the end of its codec's list.
 */
@NullMarked
package dev.heddle.store.format;

import org.jspecify.annotations.NullMarked;

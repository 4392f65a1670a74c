/** Backup and restore of an embedded store, moving it to PostgreSQL, and reading one that no server has open. */
@NullMarked
package dev.heddle.store.backup;

import org.jspecify.annotations.NullMarked;

/**
 * An embedded store as a whole: backup and restore, the check for lost commits and the salvage after it, the move to
 * PostgreSQL, and reading one that no server has open.
 */
@NullMarked
package dev.heddle.store.backup;

import org.jspecify.annotations.NullMarked;

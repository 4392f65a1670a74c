/** The connection to H2 or PostgreSQL, its schema's version, the marker of its last commit, and the running of queries. */
@NullMarked
package dev.heddle.store.database;

import org.jspecify.annotations.NullMarked;

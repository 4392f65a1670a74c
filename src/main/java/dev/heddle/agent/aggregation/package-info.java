/**
 * Log aggregation as a NodeManager does it: an application's logs go to where {@code yarn logs} reads them.
 */
@NullMarked
package dev.heddle.agent.aggregation;

import org.jspecify.annotations.NullMarked;

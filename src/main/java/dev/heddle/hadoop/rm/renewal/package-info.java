/** Gives the manager's {@code TokenRenewal} Hadoop's clients for the services that issue tokens, and the site's settings. */
@NullMarked
package dev.heddle.hadoop.rm.renewal;

import org.jspecify.annotations.NullMarked;

/** Which account of this machine is at the other end of a connection, and whether to trust it. */
@NullMarked
package dev.heddle.peer;

import org.jspecify.annotations.NullMarked;

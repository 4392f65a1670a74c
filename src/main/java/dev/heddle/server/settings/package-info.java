/** What the groups of the server's settings have in common. */
@NullMarked
package dev.heddle.server.settings;

import org.jspecify.annotations.NullMarked;

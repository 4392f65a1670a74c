/** The command {@code schedules} and its subcommands. */
@NullMarked
package dev.heddle.cli.schedule;

import org.jspecify.annotations.NullMarked;

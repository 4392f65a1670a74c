/**
 * The caller's end of streams into containers: the input and the terminal of {@code run}, and the commands {@code exec}
 * and {@code forward}. Start at {@code StreamOptions}.
 */
@NullMarked
package dev.heddle.cli.stream;

import org.jspecify.annotations.NullMarked;

/** The built-in service that serves the intermediate outputs of MapReduce and Tez. Start at {@code MapReduceShuffle}. */
@NullMarked
package dev.heddle.agent.shuffle;

import org.jspecify.annotations.NullMarked;

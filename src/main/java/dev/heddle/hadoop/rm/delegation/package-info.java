/** The ResourceManager's delegation tokens in Hadoop's form. The manager stores them, and decides who may do what. */
@NullMarked
package dev.heddle.hadoop.rm.delegation;

import org.jspecify.annotations.NullMarked;

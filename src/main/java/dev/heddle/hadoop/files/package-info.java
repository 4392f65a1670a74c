/** Copies from Hadoop's file systems, both for the adapter's fetcher and inside an agent. */
@NullMarked
package dev.heddle.hadoop.files;

import org.jspecify.annotations.NullMarked;

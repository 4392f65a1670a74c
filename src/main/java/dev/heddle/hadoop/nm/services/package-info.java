/**
 * The process that runs one of a site's auxiliary services; start at {@code ServiceHost}. The agent copies these classes
 * by name onto the site's own class path, so they have no nested classes and use only the JDK and Hadoop's stable API.
 */
@NullMarked
package dev.heddle.hadoop.nm.services;

import org.jspecify.annotations.NullMarked;

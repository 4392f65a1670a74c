/** The tables under the commit log: their JPA entities, and how they are written, read and upgraded. */
@NullMarked
package dev.heddle.store.state;

import org.jspecify.annotations.NullMarked;

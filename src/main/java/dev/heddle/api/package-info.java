/**
 * Ids, resources and the JSON records of every protocol. With {@code dev.heddle.client}, this is the public Java
 * interface. Values are immutable and checked in their constructors, which throw {@link IllegalArgumentException} with
 * a message for the person who wrote the value.
 *
 * <p>Later releases keep all that is public here, except what is {@link dev.heddle.api.Internal} or {@link
 * dev.heddle.api.Experimental}, and the constructors of answers and of records with a builder, which gain parameters as
 * the JSON gains fields.
 */
@NullMarked
package dev.heddle.api;

import org.jspecify.annotations.NullMarked;

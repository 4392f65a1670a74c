/**
 * Ids, resources and the JSON records of every protocol. With {@code dev.heddle.client}, this is the public Java
 * interface. Values are immutable and checked in their constructors, which throw {@link IllegalArgumentException} with
 * a message for the person who wrote the value.
 *
 * <p>Later releases keep all that is public here, except what is {@link dev.heddle.api.Internal} or
 * {@link dev.heddle.api.Experimental}, and the constructors of answers and of records with a builder, which gain
 * parameters as the JSON gains fields.
 *
 * <p>Start at {@link dev.heddle.api.AppSpec}, which is what users submit. A new field in a spec goes in the record that
 * it describes ({@code AppSpec}, {@code TaskSpec} or {@code MasterSpec}), with its check and default in the constructor,
 * in the builder, and in {@code Footprint} if it can be large. One that a node needs goes in {@code Launch},
 * {@code TaskSpec} and {@code MasterSpec}, and in {@code Capabilities.narrow}, since older agents would ignore it. The
 * agent reads it in a {@code ContainerHook} or, for a variable, in {@code ContainerEnvironment.fixed}. Specs are stored
 * as JSON, so the field needs no migration, but must be optional. Stored values pass through the
 * constructors too, so a new check must spare them: see {@link dev.heddle.api.StoredValues}.
 */
@NullMarked
package dev.heddle.api;

import org.jspecify.annotations.NullMarked;

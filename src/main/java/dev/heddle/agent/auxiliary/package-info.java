/**
 * Loads and runs auxiliary services, such as the shuffle: plug-ins in the agent's JVM ({@code HostedService}), and those
 * of a YARN site each in its own ({@code SiteService}). Start at {@code AuxiliaryServices}.
 */
@NullMarked
package dev.heddle.agent.auxiliary;

import org.jspecify.annotations.NullMarked;

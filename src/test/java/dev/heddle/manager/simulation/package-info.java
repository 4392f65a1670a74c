/**
 * The production manager and scheduler in a world that one seed decides: a virtual clock, a faulty network and store, and
 * models of agents, masters and users that keep the protocol. docs/failover.md says what must hold.
 */
package dev.heddle.manager.simulation;

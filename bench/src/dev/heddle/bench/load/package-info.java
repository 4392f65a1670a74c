/**
 * Simulated nodes and masters that load a real server over HTTP. They share the machine with it, so they use blocking
 * sockets and a streaming parser instead of Heddle's client, and cost about what Hadoop's RPC client does.
 */
package dev.heddle.bench.load;

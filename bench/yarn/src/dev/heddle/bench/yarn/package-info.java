/** The counterpart of {@code dev.heddle.bench.load} on YARN's own RPC. It is compiled against bench/yarn/pom.xml. */
package dev.heddle.bench.yarn;

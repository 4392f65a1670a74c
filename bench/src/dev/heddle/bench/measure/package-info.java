/** Options, counters and clocks. They need only the JDK, so that the driver of YARN measures with the same code. */
package dev.heddle.bench.measure;

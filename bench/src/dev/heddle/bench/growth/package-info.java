/** A manager in this process, on a manual clock, whose operations can be timed one by one. */
package dev.heddle.bench.growth;

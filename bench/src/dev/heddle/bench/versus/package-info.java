/** Heddle and Hadoop YARN in turn, on the same work. bench/README.md has the method of each row. */
package dev.heddle.bench.versus;

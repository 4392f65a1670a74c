/** What later releases must keep, as docs/compatibility.md promises it. The pins are in {@code src/test/pins}. */
package dev.heddle.pins;

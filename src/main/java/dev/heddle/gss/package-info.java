/** Accepts Kerberos tickets with the JDK's GSS-API, and remembers who has logged in. It needs nothing of Hadoop. */
@NullMarked
package dev.heddle.gss;

import org.jspecify.annotations.NullMarked;

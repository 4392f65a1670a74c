/** What the server and the agent share on a site with Kerberos: the login from a keytab, and the site's principals. */
@NullMarked
package dev.heddle.hadoop.kerberos;

import org.jspecify.annotations.NullMarked;

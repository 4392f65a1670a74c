/**
 * Keeps alive the delegation tokens that YARN's applications bring from other services, such as HDFS. Nothing here is
 * stored: the tokens are in the submissions, and each recovery renews them all. Start at {@code TokenRenewal}.
 */
@NullMarked
package dev.heddle.manager.renewal;

import org.jspecify.annotations.NullMarked;

/**
 * Downloads one file: {@code HttpFetch} from the web, {@code UploadSource} from the server, {@code LocalFetch} from
 * this machine, {@code SiteFiles} from HDFS, and {@code CommandFetch} through an administrator's command.
 */
@NullMarked
package dev.heddle.agent.localize.fetch;

import org.jspecify.annotations.NullMarked;

package dev.heddle.agent.localize;

import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.localize.fetch.DownloadTarget;
import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.agent.localize.fetch.SiteFiles;
import dev.heddle.api.AppId;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fetches from a Hadoop site's file systems, as the user of the container that asks.
 *
 * @param systemCredentials an application's latest, if the server has sent any
 */
public record SiteSource(SiteFiles files, Function<AppId, @Nullable String> systemCredentials) {

    void fetch(LocalizationRequest request, boolean mustBePublic, DownloadTarget target) throws IOException {
        target.cancellation().interruptibly(() -> {
            TreeRemoval.remove(target.file());
            HadoopUser reader = new HadoopUser(
                    request.container().user(),
                    request.credentials(),
                    systemCredentials.apply(request.container().id().app()));
            files.fetch(request.source(), reader, request.timestamp(), mustBePublic, target);
        });
    }
}

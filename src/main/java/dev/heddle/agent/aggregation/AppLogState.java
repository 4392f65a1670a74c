package dev.heddle.agent.aggregation;

import dev.heddle.agent.localize.fetch.HadoopUser;
import dev.heddle.api.YarnOptions;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the node stores about an application whose logs it has yet to aggregate.
 *
 * @param rolled how far each log has been written while the application ran, by {@code CONTAINER/NAME}
 */
record AppLogState(
        String user,
        @Nullable String credentials,
        @Nullable String systemCredentials,
        YarnOptions yarn,
        Map<String, LogRound.Mark> rolled) {

    AppLogState {
        yarn = Objects.requireNonNullElse(yarn, YarnOptions.NONE);
        rolled = Objects.requireNonNullElse(rolled, Map.of());
    }

    HadoopUser owner() {
        return new HadoopUser(user, credentials, systemCredentials);
    }

    AppLogState withSystemCredentials(String renewed) {
        return new AppLogState(user, credentials, renewed, yarn, rolled);
    }

    AppLogState withRolled(Map<String, LogRound.Mark> marks) {
        return new AppLogState(user, credentials, systemCredentials, yarn, marks);
    }

    @Override
    public String toString() {
        return user;
    }
}

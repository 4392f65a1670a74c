package dev.heddle.server.limits;

import static dev.heddle.server.settings.SettingChecks.positive;

import dev.heddle.api.Sizes;
import dev.heddle.json.Documents;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code heddle.limits.}, which docs/settings.md explains.
 *
 * @param perCaller if null, on only with authentication; without that, a caller could just use another name
 */
public record LimitSettings(
        @Nullable Boolean perCaller,
        @DefaultValue("500") int userRate,
        @DefaultValue("256") int userCalls,
        @DefaultValue("1000") int userWaits,
        @DefaultValue("160") int userLogReads,
        @DefaultValue("64") int userLogFollows,
        @DefaultValue("64") int userTransfers,
        @DefaultValue("128") int userStreams,
        @DefaultValue("25000") int userLiveApps,
        @DefaultValue("200") int masterRate,
        @DefaultValue("16") int masterCalls,
        @DefaultValue("50") int addressRate,
        @DefaultValue("32Mi") String bodyMemory,
        @DefaultValue("60s") Duration bodyTimeout) {
    public LimitSettings {
        positive("heddle.limits.user-rate", userRate);
        positive("heddle.limits.user-calls", userCalls);
        positive("heddle.limits.user-waits", userWaits);
        positive("heddle.limits.user-log-reads", userLogReads);
        positive("heddle.limits.user-log-follows", userLogFollows);
        positive("heddle.limits.user-transfers", userTransfers);
        positive("heddle.limits.user-streams", userStreams);
        positive("heddle.limits.user-live-apps", userLiveApps);
        positive("heddle.limits.master-rate", masterRate);
        positive("heddle.limits.master-calls", masterCalls);
        positive("heddle.limits.address-rate", addressRate);
        positive("heddle.limits.body-timeout", bodyTimeout.toMillis());
        if (Sizes.parseBytes(bodyMemory) < 2L * Documents.MAX_BYTES) {
            throw new IllegalArgumentException("heddle.limits.body-memory is " + bodyMemory
                    + "; it must be 16Mi or more, to hold two bodies of the largest size");
        }
    }

    public boolean perCaller(boolean authenticated) {
        return perCaller == null ? authenticated : perCaller;
    }
}

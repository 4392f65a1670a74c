package dev.heddle.server;

import static dev.heddle.server.settings.SettingChecks.positive;

import dev.heddle.api.Durations;
import dev.heddle.json.LogFormat;
import dev.heddle.manager.app.TaskStorage;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.server.auth.AuthSettings;
import dev.heddle.server.engine.EngineSettings;
import dev.heddle.server.files.FileSettings;
import dev.heddle.server.limits.LimitSettings;
import dev.heddle.server.logs.LogSettings;
import dev.heddle.server.proxy.ProxySettings;
import dev.heddle.server.retention.HistorySettings;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.server.yarnrest.YarnRestSettings;
import dev.heddle.token.Keys;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.env.Environment;

/** The settings under {@code heddle.}, which docs/settings.md explains. */
record HeddleProperties(
        @DefaultValue("1s") Duration heartbeatInterval,
        @DefaultValue("60s") Duration nodeExpiry,
        @DefaultValue("5m") Duration masterExpiry,
        @DefaultValue("2m") Duration grantExpiry,
        @DefaultValue("30s") Duration finishGrace,
        @DefaultValue("24h") Duration keyRollover,
        @DefaultValue("100000") int maxLiveApps,
        @Nullable Integer maxLiveTasks,

        @DefaultValue("" + ManagerSettings.DEFAULT_MAX_SUSPENDED_PERCENT)
        int maxSuspendedPercent,

        @DefaultValue("4000") int maxParkedCalls,
        @DefaultValue("20000") int maxQueuedCalls,
        @DefaultValue("30s") Duration commitTimeout,
        @DefaultValue LogSettings logs,
        @DefaultValue("text") LogFormat logFormat,
        @DefaultValue HistorySettings history,
        @DefaultValue("6s") Duration leaderExpiry,
        @Nullable String advertiseUrl,
        @DefaultValue FileSettings files,
        @DefaultValue ServerTls.Settings tls,
        @DefaultValue AuthSettings auth,
        @DefaultValue LimitSettings limits,
        @DefaultValue YarnRestSettings yarnRest,
        @Nullable String yarnConf,
        @DefaultValue Yarn yarn,
        @DefaultValue ProxySettings webProxy,
        @DefaultValue List<String> allowedHosts) {
    static final String PREFIX = "heddle";

    /** @param rmId which of the site's ResourceManagers this server is; null without failover */
    record Yarn(@Nullable String rmId) {}

    HeddleProperties {
        positive("heddle.heartbeat-interval", heartbeatInterval.toMillis());
        positive("heddle.master-expiry", masterExpiry.toMillis());
        positive("heddle.grant-expiry", grantExpiry.toMillis());
        positive("heddle.finish-grace", finishGrace.toMillis());
        positive("heddle.max-live-apps", maxLiveApps);
        if (maxLiveTasks != null) {
            positive("heddle.max-live-tasks", maxLiveTasks);
        }
        if (maxSuspendedPercent < 0 || maxSuspendedPercent > 100) {
            throw new IllegalArgumentException(
                    "heddle.max-suspended-percent is " + maxSuspendedPercent + "; it must be from 0 to 100");
        }
        positive("heddle.max-parked-calls", maxParkedCalls);
        positive("heddle.max-queued-calls", maxQueuedCalls);
        positive("heddle.commit-timeout", commitTimeout.toMillis());
        if (keyRollover.toSeconds() < 1 || keyRollover.toDays() > 3650) {
            throw new IllegalArgumentException("heddle.key-rollover must be from 1s to 3650d; write it like 24h");
        }
        if (grantExpiry.compareTo(Keys.LONGEST_TOKEN_LIFE) > 0) {
            throw new IllegalArgumentException("heddle.grant-expiry must be at most "
                    + Durations.format(Keys.LONGEST_TOKEN_LIFE) + ", for which agents keep an old key");
        }
        if (leaderExpiry.toSeconds() < 2 || leaderExpiry.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException(
                    "heddle.leader-expiry is " + leaderExpiry.toMillis() + "ms; it must be from 2s to 1h");
        }
        if (advertiseUrl != null) {
            ElectionIdentity.checkUrl(advertiseUrl);
        }
        if (nodeExpiry.compareTo(heartbeatInterval) <= 0) {
            throw new IllegalArgumentException("heddle.node-expiry is " + Durations.format(nodeExpiry)
                    + "; it must be longer than heddle.heartbeat-interval, " + Durations.format(heartbeatInterval));
        }
    }

    /** Throws for a bad or unknown setting. */
    static HeddleProperties of(Environment environment) {
        // Spring's own converter reads a bare 60 as milliseconds, and cannot read 1h30m.
        ApplicationConversionService conversions = new ApplicationConversionService();
        conversions.addConverter(String.class, Duration.class, Durations::parse);
        conversions.addConverter(Integer.class, Duration.class, bare -> Durations.parse(bare.toString()));
        Binder binder = new Binder(
                ConfigurationPropertySources.get(environment),
                new PropertySourcesPlaceholdersResolver(environment),
                conversions);
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return binder.bindOrCreate(PREFIX, Bindable.of(HeddleProperties.class), strict);
    }

    EngineSettings engine(DiskBudget disk) {
        int tasksThatFit = (int) (disk.limit(DiskBudget.Part.LIVE_TASKS, null) / TaskStorage.TASK_BYTES);
        ManagerSettings manager = new ManagerSettings(
                heartbeatInterval,
                nodeExpiry,
                masterExpiry,
                grantExpiry,
                finishGrace,
                keyRollover,
                maxLiveApps,
                limits.perCaller(auth.enabled()) ? limits.userLiveApps() : maxLiveApps,
                maxLiveTasks == null ? tasksThatFit : maxLiveTasks,
                maxParkedCalls,
                ManagerSettings.appMemoryOf(Runtime.getRuntime().maxMemory()),
                maxSuspendedPercent);
        return new EngineSettings(manager, maxQueuedCalls, commitTimeout);
    }
}

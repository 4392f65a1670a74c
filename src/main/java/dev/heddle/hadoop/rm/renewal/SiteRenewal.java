package dev.heddle.hadoop.rm.renewal;

import dev.heddle.loader.HadoopLoader;
import dev.heddle.manager.renewal.RenewalSettings;
import dev.heddle.manager.renewal.TokenIssuers;
import dev.heddle.server.engine.ManagerEngine;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Starts the renewal of applications' tokens in each term of the manager. As in YARN, only a site with Kerberos has it. */
public final class SiteRenewal {
    /** The manager bounds the calls. This only bounds the threads that ignore an interrupt. */
    private static final int MAX_THREADS = 1024;

    private static final String REPLACE_BEFORE =
            YarnConfiguration.RM_PREFIX + "system-credentials.valid-time-remaining";
    private static final Duration DEFAULT_REPLACE_BEFORE = Duration.ofHours(3);

    private SiteRenewal() {}

    public static void start(ManagerEngine engine, Configuration conf, NodeCredentials forNodes) throws IOException {
        if (!UserGroupInformation.isSecurityEnabled()) {
            return;
        }
        TokenIssuers issuers = new HadoopIssuers(conf);
        RenewalSettings settings = settings(conf);
        ExecutorService workers = new ThreadPoolExecutor(
                0,
                MAX_THREADS,
                1,
                TimeUnit.MINUTES,
                new SynchronousQueue<>(),
                HadoopLoader.threads("heddle-token-renewer", SiteRenewal.class),
                new ThreadPoolExecutor.DiscardPolicy());
        engine.inEachTerm(manager -> {
            if (!manager.renewal().isStarted()) {
                forNodes.clear();
                manager.renewal().start(issuers, settings, new TermThreads(workers, engine, manager), forNodes);
            }
        });
    }

    private static RenewalSettings settings(Configuration conf) {
        Duration timeout = duration(
                conf,
                YarnConfiguration.RM_DT_RENEWER_THREAD_TIMEOUT,
                YarnConfiguration.DEFAULT_RM_DT_RENEWER_THREAD_TIMEOUT);
        Duration interval = duration(
                conf,
                YarnConfiguration.RM_DT_RENEWER_THREAD_RETRY_INTERVAL,
                YarnConfiguration.DEFAULT_RM_DT_RENEWER_THREAD_RETRY_INTERVAL);
        int retries = conf.getInt(
                YarnConfiguration.RM_DT_RENEWER_THREAD_RETRY_MAX_ATTEMPTS,
                YarnConfiguration.DEFAULT_RM_DT_RENEWER_THREAD_RETRY_MAX_ATTEMPTS);
        return new RenewalSettings(
                timeout,
                interval,
                timeout.plus(interval.multipliedBy(Math.max(0, retries))),
                conf.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false)
                        ? duration(
                                conf,
                                YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS,
                                YarnConfiguration.DEFAULT_RM_NM_EXPIRY_INTERVAL_MS)
                        : Duration.ZERO,
                conf.getBoolean(YarnConfiguration.RM_DELEGATION_TOKEN_ALWAYS_CANCEL, false),
                conf.getBoolean(YarnConfiguration.RM_PROXY_USER_PRIVILEGES_ENABLED, false)
                        ? Duration.ofMillis(conf.getLong(REPLACE_BEFORE, DEFAULT_REPLACE_BEFORE.toMillis()))
                        : null);
    }

    private static Duration duration(Configuration conf, String name, long defaultMs) {
        return Duration.ofMillis(conf.getTimeDuration(name, defaultMs, TimeUnit.MILLISECONDS));
    }
}

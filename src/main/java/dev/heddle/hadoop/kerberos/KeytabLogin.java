package dev.heddle.hadoop.kerberos;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a daemon's principal Hadoop's login user, and keeps its ticket fresh. Hadoop's own renewal is off by default, and
 * gives up for good if the KDC is down until the ticket ends.
 */
public final class KeytabLogin implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(KeytabLogin.class);
    private static final long CHECK_SECONDS = 2;

    private final ScheduledExecutorService renewer = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "heddle-kerberos-login");
        thread.setDaemon(true);
        return thread;
    });

    private KeytabLogin() {}

    /**
     * Gives Hadoop's security classes the site's settings, {@code auth_to_local} among them. It logs in only if they
     * ask for Kerberos.
     *
     * @param daemon what precedes {@code .principal} and {@code .keytab}, such as {@code yarn.nodemanager}
     * @param host what {@code _HOST} stands for; {@code 0.0.0.0} is this machine's canonical name
     */
    public static KeytabLogin open(Configuration conf, String daemon, String host) throws IOException {
        try {
            UserGroupInformation.setConfiguration(conf);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new IOException("the site's Kerberos settings, or krb5.conf, are refused: " + causes(e), e);
        }
        KeytabLogin login = new KeytabLogin();
        if (UserGroupInformation.isSecurityEnabled()) {
            UserGroupInformation user = logIn(conf, daemon, host);
            var unused = login.renewer.scheduleWithFixedDelay(
                    () -> renew(user), CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
        }
        return login;
    }

    @Override
    public void close() {
        renewer.shutdownNow();
    }

    private static UserGroupInformation logIn(Configuration conf, String daemon, String host) throws IOException {
        String principal = SecurityUtil.getServerPrincipal(required(conf, daemon + ".principal"), host);
        String keytab = required(conf, daemon + ".keytab");
        if (!Files.isReadable(Path.of(keytab))) {
            throw new IOException(daemon + ".keytab is " + keytab + ", which the account "
                    + System.getProperty("user.name") + " cannot read");
        }
        try {
            UserGroupInformation.loginUserFromKeytab(principal, keytab);
        } catch (IOException e) {
            throw new IOException(
                    "cannot log in as " + principal + " with the keytab " + keytab + " ("
                            + causes(e.getCause() == null ? e : e.getCause()) + "); `kinit -kt " + keytab + " "
                            + principal + "` must work on this machine",
                    e);
        }
        LOG.info("Logged in to Kerberos as {}", principal);
        return UserGroupInformation.getLoginUser();
    }

    /** Hadoop logs in again once 80% of the ticket's life has passed, and at most once a minute by default. */
    private static void renew(UserGroupInformation user) {
        try {
            user.checkTGTAndReloginFromKeytab();
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot log in again as {}, and will keep trying: {}", user.getUserName(), e.getMessage());
        }
    }

    private static String required(Configuration conf, String name) throws IOException {
        String value = conf.getTrimmed(name, "");
        if (value.isEmpty()) {
            throw new IOException("hadoop.security.authentication is kerberos, so the site must set " + name);
        }
        return value;
    }

    private static String causes(Throwable failure) {
        String own = String.valueOf(failure.getMessage()).strip();
        Throwable cause = failure.getCause();
        return cause == null || own.contains(String.valueOf(cause.getMessage())) ? own : own + ": " + causes(cause);
    }
}

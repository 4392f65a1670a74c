package dev.heddle.client;

import dev.heddle.api.Env;
import dev.heddle.api.ProblemException;
import java.net.URI;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;

/** Makes SPNEGO tokens with the JDK's GSS-API. It never hands the user's own ticket to a server. */
final class KerberosLogin {
    private static final String SPNEGO = "1.3.6.1.5.5.2";

    private KerberosLogin() {}

    /** @param subject null for the ticket that {@code kinit} left */
    static String tokenFor(URI server, @Nullable Subject subject) {
        String host = server.getHost() == null ? server.getRawAuthority().replaceFirst(":\\d+$", "") : server.getHost();
        try {
            return Subject.doAs(
                    subject == null ? fromCache() : subject, (PrivilegedExceptionAction<String>) () -> token(host));
        } catch (PrivilegedActionException e) {
            throw ProblemException.unauthenticated(server + " asks for Kerberos, but there is no ticket for HTTP/"
                    + host + " (" + e.getException().getMessage() + "); call the server by the name in its principal");
        } catch (LoginException e) {
            throw ProblemException.unauthenticated(
                    server + " asks for Kerberos or a token; run kinit, or set " + Env.TOKEN
                            + ". Java reads only a ticket cache that is a file, as with KRB5CCNAME=FILE:$HOME/krb5cc");
        }
    }

    private static String token(String host) throws GSSException {
        GSSManager manager = GSSManager.getInstance();
        GSSContext context = manager.createContext(
                manager.createName("HTTP@" + host, GSSName.NT_HOSTBASED_SERVICE),
                new Oid(SPNEGO),
                null,
                GSSContext.DEFAULT_LIFETIME);
        try {
            return Base64.getEncoder().encodeToString(context.initSecContext(new byte[0], 0, 0));
        } finally {
            context.dispose();
        }
    }

    /** Each time, so that a program that runs for long sees a later {@code kinit}. */
    private static Subject fromCache() throws LoginException {
        Subject subject = new Subject();
        Configuration cacheOnly = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(
                            "com.sun.security.auth.module.Krb5LoginModule",
                            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                            Map.of("useTicketCache", "true", "doNotPrompt", "true"))
                };
            }
        };
        new LoginContext("heddle", subject, null, cacheOnly).login();
        return subject;
    }
}

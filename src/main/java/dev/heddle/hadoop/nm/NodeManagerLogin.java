package dev.heddle.hadoop.nm;

import dev.heddle.agent.NodeKerberos;
import dev.heddle.api.ProblemException;
import dev.heddle.gss.KeytabAcceptor;
import dev.heddle.hadoop.kerberos.KeytabLogin;
import java.io.IOException;
import java.net.InetAddress;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.Oid;

/** Logs in as a NodeManager does, and gets tickets for the ResourceManager's principal. */
public final class NodeManagerLogin implements NodeKerberos {
    private static final String PRINCIPAL_NAME = "1.2.840.113554.1.2.2.1";

    private final String servers;
    private final KeytabLogin login;

    /** {@code host} is the node's name, which {@code _HOST} stands for. */
    public NodeManagerLogin(String host) throws IOException {
        YarnConfiguration conf = new YarnConfiguration();
        servers = conf.getTrimmed(YarnConfiguration.RM_PRINCIPAL, "");
        login = KeytabLogin.open(conf, "yarn.nodemanager", host);
    }

    @Override
    public Handshake begin(String serverHost) throws IOException {
        String server = SecurityUtil.getServerPrincipal(servers, InetAddress.getByName(serverHost));
        try {
            return UserGroupInformation.getLoginUser()
                    .doAs((PrivilegedExceptionAction<Handshake>) () -> Mutual.with(server));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the agent is stopping", e);
        }
    }

    @Override
    public String userOf(String principal) {
        try {
            return new HadoopKerberosName(principal).getShortName();
        } catch (IOException | IllegalArgumentException e) {
            throw ProblemException.forbidden("hadoop.security.auth_to_local gives " + principal + " no user name");
        }
    }

    @Override
    public void close() {
        login.close();
    }

    private record Mutual(String server, GSSContext context, String ticket) implements Handshake {
        static Mutual with(String server) throws IOException {
            try {
                GSSManager manager = GSSManager.getInstance();
                GSSContext context = manager.createContext(
                        manager.createName(server, new Oid(PRINCIPAL_NAME)),
                        new Oid(KeytabAcceptor.KERBEROS),
                        null,
                        GSSContext.DEFAULT_LIFETIME);
                context.requestMutualAuth(true);
                byte[] ticket = context.initSecContext(new byte[0], 0, 0);
                return new Mutual(server, context, Base64.getEncoder().encodeToString(ticket));
            } catch (GSSException e) {
                throw new IOException("there is no Kerberos ticket for " + server + ": " + e.getMessage(), e);
            }
        }

        @Override
        public void verify(String proof) throws IOException {
            try {
                byte[] bytes = Base64.getDecoder().decode(proof);
                context.initSecContext(bytes, 0, bytes.length);
                if (!context.isEstablished()) {
                    throw new GSSException(GSSException.DEFECTIVE_TOKEN);
                }
                context.dispose();
            } catch (GSSException | RuntimeException e) {
                throw new IOException("it has not proved to be " + server + ": " + e.getMessage(), e);
            }
        }

        @Override
        public String toString() {
            return server;
        }
    }
}

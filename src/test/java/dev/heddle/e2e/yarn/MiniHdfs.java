package dev.heddle.e2e.yarn;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A name node and a data node, until it is killed. It copies the local folder {@code home} to {@code /user/alice}, which
 * only alice can read, and writes her delegation token to {@code alice.tokens}. Anyone may write to {@code /tmp}.
 */
public final class MiniHdfs {
    static final int PORT = 8020;
    static final String URL = "hdfs://127.0.0.1:" + PORT;
    static final String READY = "HDFS is ready";

    private MiniHdfs() {}

    public static void main(String[] arguments) throws Exception {
        // The nodes' threads would keep a failed set-up alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Configuration conf = new Configuration();
        conf.set("hdfs.minidfs.basedir", "hdfs");
        conf.setBoolean("dfs.namenode.delegation.token.always-use", true);
        conf.set("hadoop.proxyuser.hdfs.hosts", "*");
        conf.set("hadoop.proxyuser.hdfs.users", "alice");
        // The mini-cluster names its data node by address.
        conf.set("dfs.datanode.kerberos.principal", "hdfs/localhost@" + Kdc.REALM);
        start(conf);

        FileSystem superuser = FileSystem.get(conf);
        superuser.mkdirs(new Path("/user/alice"));
        superuser.setPermission(new Path("/user/alice"), new FsPermission("700"));
        superuser.setOwner(new Path("/user/alice"), "alice", "alice");
        superuser.mkdirs(new Path("/tmp"));
        superuser.setPermission(new Path("/tmp"), new FsPermission("1777"));
        UserGroupInformation alice = UserGroupInformation.isSecurityEnabled()
                ? UserGroupInformation.createProxyUser("alice", UserGroupInformation.getLoginUser())
                : UserGroupInformation.createRemoteUser("alice");
        alice.doAs((PrivilegedExceptionAction<Void>) () -> {
            moveIn(conf);
            return null;
        });
        System.out.println(READY);
        Thread.currentThread().join();
    }

    /** By name, since the mini-cluster is kept off the class path of Heddle's build. */
    private static void start(Configuration conf) throws ReflectiveOperationException {
        Class<?> type = Class.forName("org.apache.hadoop.hdfs.MiniDFSCluster$Builder");
        Object builder = type.getConstructor(Configuration.class).newInstance(conf);
        type.getMethod("nameNodePort", int.class).invoke(builder, PORT);
        Object cluster = type.getMethod("build").invoke(builder);
        cluster.getClass().getMethod("waitActive").invoke(cluster);
    }

    private static void moveIn(Configuration conf) throws IOException {
        FileSystem files = FileSystem.get(conf);
        FileSystem local = FileSystem.getLocal(conf);
        for (var entry : local.listStatus(new Path("home"))) {
            files.copyFromLocalFile(entry.getPath(), new Path("/user/alice"));
        }
        for (var script : files.globStatus(new Path("/user/alice/*/*.sh"))) {
            files.setPermission(script.getPath(), new FsPermission("755"));
        }
        Credentials tokens = new Credentials();
        files.addDelegationTokens("alice", tokens);
        tokens.writeTokenStorageFile(local.makeQualified(new Path("alice.tokens")), conf);
    }
}

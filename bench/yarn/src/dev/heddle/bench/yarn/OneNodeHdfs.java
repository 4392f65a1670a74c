package dev.heddle.bench.yarn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A NameNode and a DataNode on loopback, until it is killed. It makes the file in its argument once they serve. */
public final class OneNodeHdfs {
    private OneNodeHdfs() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        // The nodes' threads would keep a failed start alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Configuration conf = new HdfsConfiguration();
        for (String port :
                List.of("namenode.http-address", "datanode.address", "datanode.ipc.address", "datanode.http.address")) {
            conf.set("dfs." + port, "127.0.0.1:0");
        }
        // Lets both nodes register their metrics in one JVM.
        DefaultMetricsSystem.setMiniClusterMode(true);
        NameNode.format(conf);
        NameNode names = new NameNode(conf);
        DataNode data = DataNode.createDataNode(null, conf);
        while (!data.isDatanodeFullyStarted() || names.isInSafeMode()) {
            Thread.sleep(50);
        }
        Files.createFile(Path.of(arguments[0]));
        names.join();
    }
}

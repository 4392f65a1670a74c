package dev.heddle.hadoop.nm;

import dev.heddle.agent.aggregation.AggregatedFiles;
import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.hadoop.records.SubmissionOptions;
import dev.heddle.hadoop.records.YarnIds;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.io.nativeio.NativeIO;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.LogAggregationUtils;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerContext;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;

/** Writes aggregated logs with the site's own file controller, as the application's user. */
public final class SiteLogFolder implements AggregatedFiles {
    private static final long NO_ROLLING = -1;

    /** Hadoop's writers ask only whether the interval is positive. */
    private static final long ROLLING = 1;

    private final NodeId node;
    private final YarnConfiguration conf = new YarnConfiguration();

    /** @throws IllegalArgumentException if the site's format cannot be written */
    public SiteLogFolder(NodeId node) {
        this.node = node;
        try {
            if (controller() instanceof LogAggregationIndexedFileController
                    && UserGroupInformation.isSecurityEnabled()
                    && !NativeIO.isAvailable()) {
                throw new IllegalStateException("with Kerberos, Hadoop writes this format only with its native library;"
                        + " put the folder of libhadoop.so on LD_LIBRARY_PATH");
            }
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalArgumentException(
                    "cannot aggregate logs by " + YarnConfiguration.LOG_AGGREGATION_FILE_FORMATS + ": " + e, e);
        }
    }

    @Override
    public void write(NodeFile file, List<ContainerId> containers, Source source, Path scratch) throws IOException {
        AppId app = file.app();
        if (file.owner().name().matches("(?s)\\.*|.*[/:].*")) {
            throw new IOException("the user's name cannot be that of a folder");
        }
        // Hadoop finds file systems through the thread's class loader. The thread does nothing but aggregate.
        Thread.currentThread().setContextClassLoader(SiteLogFolder.class.getClassLoader());
        UserGroupInformation user = UserTokens.identify(file.owner());
        try {
            LogAggregationFileController controller = controller();
            LogAggregationFileControllerContext target = prepare(controller, file, user);
            try {
                controller.initializeWriter(target);
                for (ContainerId id : containers) {
                    Path folder = scratch.resolve(app + "/" + id);
                    source.copy(id, folder);
                    controller.write(new LogKey(YarnIds.toYarn(id)), new CopiedLogs(scratch, id));
                    TreeRemoval.remove(folder);
                }
                target.setUploadedLogsInThisCycle(!containers.isEmpty());
                target.setLogUploadTimeStamp(System.currentTimeMillis());
                if (!file.rolling()) {
                    user.doAs((PrivilegedExceptionAction<Boolean>) () -> makeWay(target));
                }
                controller.postWrite(target);
            } finally {
                controller.closeWriter();
            }
            if (controller instanceof LogAggregationIndexedFileController) {
                user.doAs(
                        (PrivilegedExceptionAction<Boolean>) () -> requireClosed(target.getRemoteNodeLogFileForApp()));
            }
        } catch (IOException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            FileSystem.closeAllForUGI(user);
        }
    }

    /** The copies are the agent's own, so Hadoop's check of their owner, which needs native code, is left out. */
    private static final class CopiedLogs extends LogValue {
        CopiedLogs(Path scratch, ContainerId id) {
            super(List.of(scratch.toString()), YarnIds.toYarn(id), null);
        }

        @Override
        public FileInputStream secureOpenFile(File copy) throws IOException {
            return new FileInputStream(copy);
        }
    }

    private LogAggregationFileController controller() {
        return new LogAggregationFileControllerFactory(conf).getFileControllerForWrite();
    }

    private LogAggregationFileControllerContext prepare(
            LogAggregationFileController controller, NodeFile wanted, UserGroupInformation user) {
        ApplicationId app = YarnIds.toYarn(wanted.app());
        controller.verifyAndCreateRemoteLogDir();
        controller.createAppDir(user.getUserName(), app, user);
        org.apache.hadoop.fs.Path file =
                controller.getRemoteNodeLogFileForApp(app, user.getUserName(), YarnIds.toYarn(node));
        // A new writer of the indexed format deletes the node's earlier files if it rolls, so each round gets a name.
        boolean writerRolls = wanted.rolling() && !(controller instanceof LogAggregationIndexedFileController);
        if (wanted.rolling() && !writerRolls) {
            file = file.suffix("_" + System.currentTimeMillis());
        }
        return new LogAggregationFileControllerContext(
                file,
                file.suffix(LogAggregationUtils.TMP_FILE_SUFFIX),
                writerRolls,
                writerRolls ? ROLLING : NO_ROLLING,
                app,
                SubmissionOptions.aclsToYarn(wanted.acls()),
                YarnIds.toYarn(node),
                user);
    }

    /** The indexed format's writer hides a failure to close, after which the file may lack its end. */
    private boolean requireClosed(org.apache.hadoop.fs.Path file) throws IOException {
        if (file.getFileSystem(conf) instanceof LeaseRecoverable files && !files.isFileClosed(file)) {
            throw new IOException(file + " could not be closed");
        }
        return true;
    }

    /** A format that writes under a temporary name cannot rename over the file of an earlier try, which has less. */
    private boolean makeWay(LogAggregationFileControllerContext target) throws IOException {
        FileSystem files = target.getRemoteNodeLogFileForApp().getFileSystem(conf);
        return target.isUploadedLogsInThisCycle()
                && files.exists(target.getRemoteNodeTmpLogFileForApp())
                && files.delete(target.getRemoteNodeLogFileForApp(), false);
    }
}

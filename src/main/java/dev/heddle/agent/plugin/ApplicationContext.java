package dev.heddle.agent.plugin;

import java.nio.file.Path;
import java.util.List;

/** What a service is told of an application. Only the agent implements this, so it may gain methods. */
public interface ApplicationContext {
    /** Like {@code application_1700000000000_0001}. */
    String id();

    /** Who submitted it. */
    String user();

    /** This service's entry in the launch's {@code serviceData}, decoded. Treat it as a secret. */
    byte[] data();

    /**
     * The folders that its containers share on this node, {@code HEDDLE_APP_DIR} first, and then those of
     * {@code LOCAL_DIRS}. The list changes with the disks' health, so ask again for each use; some may not exist.
     * Containers write there, so a service that serves their files must not follow links.
     */
    List<Path> localDirs();
}

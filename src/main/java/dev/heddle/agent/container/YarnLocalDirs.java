package dev.heddle.agent.container;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.AppCaches;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a launch of the yarn dialect its application's folder on each healthy disk, as {@code LOCAL_DIRS}.
 *
 * @param services the account of the site's auxiliary services, if that is not the agent's. As on a NodeManager, they
 *     then read containers' files through its group, which new files inherit from the folder.
 */
public record YarnLocalDirs(
        AppCaches caches, RunAs runAs, @Nullable Account services) implements ContainerHook {
    private static final Logger LOG = LoggerFactory.getLogger(YarnLocalDirs.class);
    private static final int FOR_OWNER = 0700;
    private static final int FOR_OWNER_AND_GROUP = 02750;

    /** Names the folders before any auxiliary service asks for them. */
    @Override
    public void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) {
        if (launch.dialect() == Launch.Dialect.YARN) {
            caches.add(container.id().app(), container.user());
        }
    }

    @Override
    public ProcessSpec adjust(ProcessSpec spec, Launch launch) throws IOException {
        ContainerInfo container = spec.info();
        List<Path> folders = launch.dialect() == Launch.Dialect.YARN
                ? caches.forWriting(container.id().app())
                : List.of();
        if (folders.isEmpty()) {
            return spec;
        }
        Account account = runAs.accountFor(container.user());
        List<String> made = new ArrayList<>();
        String failure = "";
        for (Path folder : folders) {
            try {
                make(folder, account);
                made.add(
                        YarnLaunch.PLAIN_NAMES.of(folder, spec.dirs().control()).toString());
            } catch (IOException e) {
                failure = SafeFiles.describe(e);
                LOG.warn("{} runs without one of the disks: {}", container.id(), failure);
            }
        }
        if (made.isEmpty()) {
            throw new IOException("its application's folder cannot be made on any disk: " + failure);
        }
        return (services == null ? spec : spec.withCommand(Command.shell("umask 027\n" + spec.command())))
                .withEnv(Map.of("LOCAL_DIRS", String.join(",", made)));
    }

    private void make(Path folder, Account account) throws IOException {
        AgentDataDir.makePassable(Objects.requireNonNull(folder.getParent()));
        Files.createDirectories(folder, SafeFiles.PRIVATE_FOLDER);
        // Other containers of the application may be writing there, so the group is never anything else for a moment.
        if (account.isOther() || services != null) {
            Files.setAttribute(folder, "unix:gid", (services == null ? account : services).gid());
            Files.setAttribute(folder, "unix:uid", account.uid());
        }
        Files.setAttribute(folder, "unix:mode", services == null ? FOR_OWNER : FOR_OWNER_AND_GROUP);
    }
}

package dev.heddle.agent.inspect;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The node's live containers, and the applications that have had one here and are not over. */
public final class LiveContainers implements ContainerHook {
    public record App(AppId id, String user) {}

    private final Map<ContainerId, ContainerInfo> containers = new LinkedHashMap<>();
    private final Map<AppId, App> apps = new LinkedHashMap<>();

    @Override
    public synchronized void afterArrival(ContainerInfo container) {
        containers.put(container.id(), container);
        apps.computeIfAbsent(container.id().app(), id -> new App(id, container.user()));
    }

    /** An adopted container gets no {@link #afterArrival} call. */
    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        afterArrival(container);
    }

    @Override
    public synchronized void afterResize(ContainerInfo container) {
        containers.replace(container.id(), container);
    }

    @Override
    public synchronized ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        containers.remove(container.id());
        return status;
    }

    @Override
    public synchronized void afterApp(AppId app) {
        apps.remove(app);
    }

    public synchronized Optional<ContainerInfo> find(ContainerId id) {
        return Optional.ofNullable(containers.get(id));
    }

    public synchronized List<ContainerInfo> containers() {
        return List.copyOf(containers.values());
    }

    public synchronized List<App> apps() {
        return List.copyOf(apps.values());
    }
}

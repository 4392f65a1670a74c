package dev.heddle.agent.stream;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Launch;
import dev.heddle.api.PortNames;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the ports that launches name. They are kept in each container's control folder, for the next agent. */
public final class NamedPorts implements ContainerHook {
    private static final Logger LOG = LoggerFactory.getLogger(NamedPorts.class);
    private static final String FILE = "ports.json";

    /** Below the range from which Linux takes the ports of outgoing connections, so that none of those gets there first. */
    private static final int FIRST = 20_000;

    private static final int LAST = 29_999;

    private record Chosen(Map<String, Integer> ports) {}

    private final Map<ContainerId, Map<String, Integer>> chosen = new ConcurrentHashMap<>();

    /** Reads an earlier agent's choices, before any container can start. */
    public NamedPorts(AgentDataDir dataDir) throws IOException {
        for (Path folder : dataDir.scratchFolders()) {
            Path file = folder.resolve(FILE);
            if (folder.startsWith(dataDir.root().resolve("control")) && Files.exists(file)) {
                try {
                    chosen.put(
                            ContainerId.parse(String.valueOf(folder.getFileName())),
                            Json.read(Files.readAllBytes(file), Chosen.class).ports());
                } catch (ProblemException | IllegalArgumentException e) {
                    LOG.warn("{} is damaged, so its ports cannot be forwarded", file);
                }
            }
        }
    }

    @Override
    public ProcessSpec adjust(ProcessSpec spec, Launch launch) throws IOException {
        if (launch.ports().isEmpty()) {
            return spec;
        }
        Map<String, Integer> ports = choose(spec.info().id(), launch.ports());
        spec.dirs().writeControlFile(FILE, Json.write(new Chosen(ports)));
        Map<String, String> variables = new TreeMap<>();
        ports.forEach((name, number) -> variables.put(PortNames.variable(name), number.toString()));
        return spec.withEnv(variables);
    }

    @Override
    public ContainerStatus whenRunning(ContainerStatus status) {
        Map<String, Integer> ports = chosen.get(status.containerId());
        return ports == null ? status : status.withPorts(ports);
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        chosen.remove(container.id());
        return status;
    }

    int require(ContainerId id, String name) {
        Map<String, Integer> ports = chosen.getOrDefault(id, Map.of());
        Integer number = ports.get(name);
        if (number == null) {
            throw ProblemException.invalid(id + " has no port of that name; it has "
                    + (ports.isEmpty() ? "none" : String.join(", ", ports.keySet())));
        }
        return number;
    }

    /** From a random place, so that two agents on one machine rarely meet. */
    private synchronized Map<String, Integer> choose(ContainerId id, List<String> names) throws IOException {
        Set<Integer> taken = new HashSet<>();
        chosen.values().forEach(ports -> taken.addAll(ports.values()));
        int range = LAST - FIRST + 1;
        int start = ThreadLocalRandom.current().nextInt(range);
        Map<String, Integer> ports = new TreeMap<>();
        for (int i = 0; i < range && ports.size() < names.size(); i++) {
            int number = FIRST + (start + i) % range;
            if (!taken.contains(number) && isFree(number)) {
                ports.put(names.get(ports.size()), number);
            }
        }
        if (ports.size() < names.size()) {
            throw new IOException("the node has no free port from " + FIRST + " to " + LAST);
        }
        chosen.put(id, ports);
        return ports;
    }

    /** It binds without listening, so nobody can connect. */
    private static boolean isFree(int port) {
        try (Socket probe = new Socket()) {
            probe.bind(new InetSocketAddress(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}

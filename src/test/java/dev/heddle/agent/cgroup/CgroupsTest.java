package dev.heddle.agent.cgroup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cgroups v2, on a {@link FakeKernel}. */
class CgroupsTest {
    private static final long AGENT = ProcessHandle.current().pid();

    @TempDir
    Path folder;

    private FakeKernel kernel;
    private Path service;

    @BeforeEach
    void startInAService() throws IOException {
        kernel = new FakeKernel(folder.resolve("cgroup fs"));
        service = folder.resolve("cgroup fs/heddle.service");
        kernel.make(service);
        kernel.write(service.resolve("cgroup.procs"), AGENT);
    }

    @Test
    void theAgentStepsIntoALeafAndGivesEachContainerItsLimits() throws IOException {
        Cgroup group = create(open("/heddle.service", folder), "c1");

        assertThat(kernel.pids(service.resolve("heddle-agent"))).containsExactly(AGENT);
        assertThat(group.file("memory.max")).hasContent("536870912");
        assertThat(group.file("memory.swap.max")).hasContent("0");
        assertThat(group.file("memory.oom.group")).hasContent("1");
        assertThat(group.file("cpu.weight")).hasContent("150");
        assertThat(group.file("cpu.max")).hasContent("150000 100000");
        assertThat(open("/heddle.service/heddle-agent", folder).child("c1").address())
                .isEqualTo(group.address());
    }

    @Test
    void aResizedGroupGetsEveryNewLimitAndKeepsItsQuota() throws IOException {
        Cgroup group = create(open("/heddle.service", folder), "c1");

        group.resize(Resources.of(1024, 3), false);

        assertThat(group.file("memory.max")).hasContent("1073741824");
        assertThat(group.file("cpu.weight")).hasContent("300");
        assertThat(group.file("cpu.max")).hasContent("300000 100000");
    }

    @Test
    void aGroupThatIsSharedOrLacksControllersIsLeftAlone() throws IOException {
        kernel.write(service.resolve("cgroup.procs"), AGENT + 1);
        assertThatThrownBy(() -> open("/heddle.service", folder))
                .hasMessageContainingAll("processes other than the agent", "Delegate=yes");

        Files.writeString(service.resolve("cgroup.controllers"), "pids");
        assertThatThrownBy(() -> open("/heddle.service", folder)).hasMessageContaining("memory and cpu controllers");
        assertThat(kernel.children(service)).isEmpty();
    }

    @Test
    void processesAreLimitedOnlyWhereThePidsControllerIsDelegated() throws IOException {
        assertThat(create(open("/heddle.service", folder), "without").countsProcesses())
                .isFalse();

        Files.writeString(service.resolve("cgroup.controllers"), "cpu memory pids");
        Files.writeString(service.resolve("pids.max"), "4915");
        Cgroups cgroups = open("/heddle.service", Files.createDirectory(folder.resolve("other")));
        Cgroup group = create(cgroups, "with");

        assertThat(cgroups.processRoom()).isEqualTo(4915);
        assertThat(group.file("pids.max")).hasContent("501");
        Files.writeString(group.file("pids.current"), "7");
        assertThat(group.peakProcesses()).as("on a kernel without pids.peak").isEqualTo(7);
        Files.writeString(group.file("pids.events"), "max 2");
        Files.writeString(group.file("pids.max").getParent().resolveSibling("pids.max"), "max");
        assertThat(group.peakProcesses())
                .as("a parent may have refused the forks")
                .isEqualTo(7);
        Files.writeString(service.resolve("pids.max"), "max");
        assertThat(group.peakProcesses()).isEqualTo(501);
        Files.writeString(service.resolveSibling("pids.max"), "max");
        assertThat(group.peakProcesses()).as("below a pod's hidden groups").isEqualTo(7);
    }

    @Test
    void withAnotherParentTheAgentsOwnGroupStaysFitForTheNextAgent() throws IOException {
        Path other = service.resolveSibling("containers.service");
        Path parent = Path.of("/containers.service");
        assertThatThrownBy(() -> open("/heddle.service", folder, parent)).hasMessageContaining("there is no " + other);
        kernel.make(other);
        kernel.write(other.resolve("cgroup.procs"), AGENT + 1);

        Cgroups cgroups = open("/heddle.service", folder, parent);
        Cgroup group = create(cgroups, "c1");
        kernel.write(service.resolve("cgroup.procs"), AGENT + 2);
        cgroups.keepWithContainers(AGENT + 2);

        assertThat(group.file("memory.max")).startsWith(other).hasContent("536870912");
        assertThat(kernel.pids(other.resolve("heddle-agent"))).containsExactly(AGENT + 1, AGENT + 2);
        assertThat(kernel.pids(service)).containsExactly(AGENT);
        assertThat(service.resolve("cgroup.subtree_control")).isEmptyFile();
    }

    @Test
    void aContainersInitStepsDownWithTheAgent() throws IOException {
        kernel.write(service.resolve("cgroup.procs"), 1);
        open("/heddle.service", folder);
        assertThat(kernel.pids(service.resolve("heddle-agent"))).contains(1L, AGENT);
    }

    @Test
    void theKernelsAccountsAreReadWithoutPageCache() throws IOException {
        Cgroup group = Cgroup.at(create(open("/heddle.service", folder), "c1").address())
                .orElseThrow();
        Files.writeString(group.file("memory.stat"), "anon 1000000\nfile 5200000\nshmem 200000\n");
        Files.writeString(group.file("memory.peak"), "7000000\n");
        Files.writeString(group.file("cpu.stat"), "usage_usec 2500000\nuser_usec 2000000\n");

        assertThat(group.residentBytes()).isEqualTo(1_200_000);
        assertThat(group.remains().roughPeakBytes()).isEqualTo(2_000_000);
        assertThat(group.cpuMs()).hasValue(2500);
        assertThat(group.oomKill()).isEqualTo(Cgroup.OomKill.NONE);
        Files.writeString(group.file("memory.events"), "max 0\noom 0\noom_kill 1\n");
        assertThat(group.oomKill()).isEqualTo(Cgroup.OomKill.BELOW_ITS_LIMIT);
        Files.writeString(group.file("memory.events"), "max 31\noom 1\noom_kill 3\n");
        assertThat(group.oomKill()).isEqualTo(Cgroup.OomKill.AT_ITS_LIMIT);
        group.kill();
        assertThat(group.file("cgroup.kill")).hasContent("1");
    }

    @Test
    void onlyEmptyGroupsToWhichNoAgentWillReturnAreSweptAway() throws IOException {
        Cgroups mine = open("/heddle.service", folder);
        Cgroup known = create(mine, "known");
        Cgroup forgotten = create(mine, "forgotten");
        Cgroup neighbours = create(open("/heddle.service", Files.createDirectory(folder.resolve("a,b c"))), "c1");
        Cgroups wiped = open("/heddle.service", folder.resolve("wiped"));
        Cgroup abandoned = create(wiped, "ended");
        Cgroup busy = create(wiped, "running");
        kernel.write(busy.joinFiles().get(0), AGENT + 1);

        open("/heddle.service", folder).sweep("known"::equals);

        assertThat(known.file("")).exists();
        assertThat(neighbours.file("")).exists();
        assertThat(busy.pids()).containsExactly(AGENT + 1);
        assertThat(forgotten.file("")).doesNotExist();
        assertThat(abandoned.file("")).doesNotExist();
    }

    @Test
    void aV1HierarchyIsFoundWhereOnlyAPartOfItIsMounted() {
        OwnCgroups own = new OwnCgroups("4:cpuset:/\n3:cpu,cpuacct:/docker/7/agent\n0::/", """
                30 25 0:26 / /cg/cpuset rw - cgroup cgroup rw,cpuset
                31 25 0:27 /docker/7 /cg/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct""");

        assertThat(own.v1("cpu")).hasValue(Path.of("/cg/cpu,cpuacct/agent"));
        assertThat(own.v1("memory")).isEmpty();
        assertThat(own.v2()).isEmpty();
    }

    private Cgroups open(String own, Path dataDir) throws IOException {
        return open(own, dataDir, null);
    }

    private Cgroups open(String own, Path dataDir, Path parent) throws IOException {
        String mount = "35 24 0:30 / " + service.getParent().toString().replace(" ", "\\040") + " rw - cgroup2 none rw";
        return Cgroups.open(kernel, new OwnCgroups("0::" + own, mount), dataDir, true, parent);
    }

    private static Cgroup create(Cgroups cgroups, String name) throws IOException {
        Cgroup group = cgroups.child(name);
        cgroups.create(group, new Confinement(Resources.of(512, 1.5), 500, List.of()));
        return group;
    }
}

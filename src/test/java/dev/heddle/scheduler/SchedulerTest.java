package dev.heddle.scheduler;

import static dev.heddle.scheduler.SmallCluster.hosts;
import static dev.heddle.scheduler.SmallCluster.id;
import static dev.heddle.scheduler.SmallCluster.request;
import static dev.heddle.scheduler.SmallCluster.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.Placement;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final ResourceRequest SMALL = request(size(1, 1));

    private final SmallCluster cluster =
            new SmallCluster(QueueConfig.of("default").with(queue -> queue.policy = Policy.FIFO));
    private final Scheduler scheduler = cluster.scheduler;

    @Test
    void applicationsAreServedByPriorityAndThenInOrder() {
        AppId first = cluster.app(SMALL, 3);
        AppId second = cluster.app(SMALL, 3);
        AppId urgent = cluster.app(SMALL, 2);
        scheduler.setPriority(urgent, 1);
        cluster.node("a", size(6, 6));
        cluster.schedule();

        assertThat(cluster.counts(first, second, urgent)).containsExactly(3, 1, 2);
        assertThat(scheduler.pending(second)).isEqualTo(size(2, 2));
    }

    @Test
    void anUrgentAskGoesFirstButBlocksNothingWhenItCannotBePlaced() {
        cluster.node("a", size(3, 3));
        AppId app = cluster.app(SMALL, 5);
        scheduler.ask(
                app,
                new ResourceRequest("urgent", size(2, 2), 1, Placement.ANYWHERE, false, ResourceRequest.UNLIMITED),
                2);

        assertThat(cluster.schedule())
                .extracting(each -> each.request().askId())
                .containsExactly("urgent", "work");
    }

    @Test
    void anAskForAResourceThatNoNodeHasWaitsForANodeThatDoes() {
        Resources withGpu = size(1, 1).with("gpu", 1);
        cluster.node("a", size(8, 8));
        AppId app = cluster.app(request(withGpu), 3);
        assertThat(cluster.schedule()).isEmpty();
        assertThat(scheduler.pending(app)).isEqualTo(withGpu.times(3));

        cluster.node("g", size(4, 16).with("gpu", 2));
        assertThat(hosts(cluster.schedule())).containsExactly("g", "g");
        assertThat(scheduler.largestNode()).isEqualTo(size(8, 16).with("gpu", 2));
        assertThat(scheduler.headroom(app)).isEqualTo(size(10, 22));
    }

    @Test
    void pendingSaturatesAndStillReturnsToZero() {
        ResourceRequest huge = request(new Resources(1_000_000_000_000L, 1, Map.of("disk", 1_000_000_000_000L)));
        AppId first = cluster.app(huge, Integer.MAX_VALUE);
        AppId second = cluster.app(huge, Integer.MAX_VALUE);
        assertThat(cluster.queue("root").pending())
                .isEqualTo(new Resources(Long.MAX_VALUE, 2L * Integer.MAX_VALUE, Map.of("disk", Long.MAX_VALUE)));

        scheduler.removeApp(first);
        scheduler.ask(second, huge, 1);
        assertThat(scheduler.pending()).isEqualTo(huge.resources());
        scheduler.ask(second, huge, 0);
        assertThat(scheduler.pending()).isEqualTo(Resources.NONE);
    }

    @Test
    void aLargeJobIsPlacedInSlices() {
        cluster.node("a", size(5, 5));
        cluster.app(SMALL, 9);

        assertThat(scheduler.schedule(3)).isTrue();
        assertThat(scheduler.used()).isEqualTo(size(3, 3));
        assertThat(scheduler.schedule(2)).isFalse();
        assertThat(scheduler.used(id("a"))).isEqualTo(size(5, 5));
    }

    @Test
    void aNodeThatShrinksKeepsItsWorkAndTakesNoMoreUntilThereIsRoom() {
        cluster.node("a", size(3, 3));
        AppId app = cluster.app(SMALL, 9);
        cluster.schedule();
        cluster.node("a", size(2, 2));

        assertThat(cluster.releaseOne(app)).isEmpty();
        assertThat(cluster.releaseOne(app)).hasSize(1);
    }

    @Test
    void recoveryBooksWorkOnAClosedNodeWhateverItsSize() {
        scheduler.putNode(new NodeSpec(id("a"), "/r1", size(1, 1), Map.of(), false, "silent", NodeSpec.NO_DRAIN));
        AppId app = cluster.app(SMALL, 1);
        Allocation restored = scheduler.restore(app, request("old", size(4, 4), Placement.ANYWHERE), id("a"), 5);
        assertThat(cluster.release(restored)).isEmpty();
        assertThat(scheduler.capacity()).isEqualTo(Resources.NONE);

        cluster.node("a", size(1, 1));
        assertThat(cluster.schedule()).hasSize(1);
    }

    @Test
    void aSecondReleaseIsRefusedAndChangesNothing() {
        cluster.node("a", size(1, 1));
        cluster.app(SMALL, 1);
        Allocation only = cluster.schedule().get(0);
        cluster.release(only);

        assertThatThrownBy(() -> scheduler.release(only)).hasMessageContaining("released already");
        assertThat(InvariantChecker.of(scheduler)).isEmpty();
    }

    @Test
    void theAuditNoticesWrongAccounting() {
        cluster.node("a", size(2, 2));
        cluster.app(SMALL, 1);
        Allocation only = cluster.schedule().get(0);
        only.host().used().add(only.size(), 1);
        scheduler.core().accounting.setOutstanding(only.demand(), 1);
        only.demand().app().queue().pending().add(only.request().resources(), 1);

        assertThat(InvariantChecker.of(scheduler))
                .anyMatch(fault -> fault.startsWith("a:8042: used"))
                .anyMatch(fault -> fault.startsWith("root.default: pending"))
                .anyMatch(fault -> fault.contains("not queued"));
    }

    @Test
    void aFreedContainerGoesToTheFirstOfThousandsThatItFits() {
        cluster.node("a", size(1, 1));
        AppId holder = cluster.app(SMALL, 1);
        cluster.schedule();
        IntStream.range(0, 2_000).forEach(i -> cluster.app(request(size(2 + i % 100, 1)), 1));
        AppId fits = cluster.app(SMALL, 1);
        cluster.app(request(size(1, 0)), 1);
        assertThat(cluster.schedule()).isEmpty();

        assertThat(cluster.releaseOne(holder)).extracting(Allocation::app).containsExactly(fits);
    }
}

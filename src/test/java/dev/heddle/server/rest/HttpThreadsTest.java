package dev.heddle.server.rest;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HttpThreadsTest {
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @Test
    void requestsThatBlockHoldUpNoOthersUntilAllThreadsAreInUse() throws InterruptedException {
        try (HttpThreads threads = threads(2, 20)) {
            CountDownLatch begun = new CountDownLatch(20);
            CountDownLatch ended = new CountDownLatch(30);
            AtomicInteger beforeRelease = new AtomicInteger();
            for (int i = 0; i < 30; i++) {
                threads.execute(() -> {
                    beforeRelease.addAndGet(release.isDone() ? 0 : 1);
                    begun.countDown();
                    release.join();
                    ended.countDown();
                });
            }

            assertThat(begun.await(30, SECONDS)).isTrue();
            Thread.sleep(50);
            release.complete(null);

            assertThat(ended.await(30, SECONDS)).isTrue();
            assertThat(beforeRelease).hasValue(20);
        }
    }

    @Test
    void requestsBeginInTheirOrderEvenAfterOneHasThrown() throws Exception {
        try (HttpThreads threads = threads(1, 1)) {
            List<Integer> ran = new CopyOnWriteArrayList<>();
            threads.execute(() -> {
                release.join();
                throw new IllegalStateException("a request has failed");
            });
            IntStream.range(0, 100).forEach(number -> threads.execute(() -> ran.add(number)));
            CompletableFuture<Void> last = CompletableFuture.runAsync(() -> {}, threads);

            release.complete(null);
            last.get(30, SECONDS);

            assertThat(ran).hasSize(100).isSorted();
        }
    }

    @Test
    void aRequestThatIsAboutToBlockGivesUpItsLaneAtOnce() throws Exception {
        try (HttpThreads threads = new HttpThreads(1, 2, Thread::new, () -> 0)) {
            CompletableFuture<Void> first = CompletableFuture.runAsync(
                    () -> {
                        CompletableFuture<Void> next = CompletableFuture.runAsync(() -> {}, threads);
                        threads.aboutToBlock();
                        assertThat(next).succeedsWithin(20, SECONDS);
                    },
                    threads);

            first.get(30, SECONDS);
        }
    }

    @Test
    void inAStormEveryOtherRequestIsTheNewest() throws InterruptedException {
        int requests = HttpThreads.STORM_REQUESTS + 5;
        try (HttpThreads threads = threads(1, 1)) {
            List<Integer> ran = new CopyOnWriteArrayList<>();
            CountDownLatch ended = new CountDownLatch(requests);
            threads.execute(release::join);
            IntStream.range(0, requests)
                    .forEach(number -> threads.execute(() -> {
                        ran.add(number);
                        ended.countDown();
                    }));

            release.complete(null);

            assertThat(ended.await(30, SECONDS)).isTrue();
            assertThat(ran).startsWith(requests - 1, 0, requests - 2, 1, requests - 3);
            assertThat(ran.subList(5, requests)).as("once the storm is over").isSorted();
        }
    }

    @Test
    void aRequestForWhichTheSystemHasNoThreadWaitsForOne() throws Exception {
        AtomicInteger made = new AtomicInteger();
        try (HttpThreads threads = new HttpThreads(1, 1, work -> {
            // The first is the timer's.
            if (made.incrementAndGet() == 2) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return new Thread(work);
        })) {
            assertThat(CompletableFuture.supplyAsync(() -> "served", threads).get(30, SECONDS))
                    .isEqualTo("served");
            assertThat(made).hasValue(3);
        }
    }

    private static HttpThreads threads(int lanes, int most) {
        return new HttpThreads(lanes, most, work -> {
            Thread thread = new Thread(work);
            thread.setUncaughtExceptionHandler((failed, failure) -> {});
            return thread;
        });
    }
}

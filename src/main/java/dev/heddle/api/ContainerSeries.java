package dev.heddle.api;

/**
 * The containers that an attempt gets between two starts of the server are a series. A series is named by the id's epoch
 * and by the high bits of its number, which are 0 unless the application was restored from a backup.
 */
@Internal
public final class ContainerSeries {
    private static final int COUNT_BITS = 32;
    private static final int SERIES_BITS_IN_NUMBER = 8;

    private ContainerSeries() {}

    /** Of one application's containers, those of a later start of the server have a higher one. */
    public static long of(ContainerId id) {
        return ((long) id.epoch() << SERIES_BITS_IN_NUMBER) + (id.number() >> COUNT_BITS);
    }

    /** The container's place in its series, from 1. */
    public static long place(ContainerId id) {
        return id.number() % (1L << COUNT_BITS);
    }

    public static ContainerId id(int series, AttemptId attempt, long place) {
        long inNumber = series % (1 << SERIES_BITS_IN_NUMBER);
        return new ContainerId(series >> SERIES_BITS_IN_NUMBER, attempt, (inNumber << COUNT_BITS) + place);
    }
}

package dev.heddle.bench.versus;

/** What a round of work measures. */
enum Figure {
    CONTAINERS("/s"),
    SLOWEST_ROUND("/s"),
    FASTEST_ROUND("/s"),
    SERVER_CPU("us"),
    DATABASE_CPU("us"),
    DRIVER_CPU("us"),
    P50("ms"),
    P99("ms"),
    FIRST_INSTRUCTION("ms"),
    JOB_TIME("ms"),
    NODE_MEMORY("MB"),
    SERVER_MEMORY("MB"),
    START_TIME("s"),
    RECOVERY_TIME("s"),
    COMPILER_CORES("cores"),
    OTHER_CORES("cores");

    final String unit;

    Figure(String unit) {
        this.unit = unit;
    }
}

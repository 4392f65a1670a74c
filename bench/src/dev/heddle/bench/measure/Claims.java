package dev.heddle.bench.measure;

/** What a benchmark holds to be true, each printed with whether it is. */
public final class Claims {
    private int failed;

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    public void check(boolean holds, String format, Object... figures) {
        System.out.println((holds ? "ok      " : "FAILED  ") + format.formatted(figures));
        failed += holds ? 0 : 1;
    }

    /** Ends the program, with 1 if any has failed. */
    public void exit() {
        System.exit(failed == 0 ? 0 : 1);
    }
}

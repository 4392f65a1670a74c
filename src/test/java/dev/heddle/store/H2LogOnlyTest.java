package dev.heddle.store;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The store's promises while what was committed is still only in the log. */
class H2LogOnlyTest extends StoreContract {
    @TempDir
    static Path home;

    @Override
    String url() {
        return StoreConfiguration.h2Url(home);
    }

    @Override
    boolean checkpointsAfter(int commit) {
        return false;
    }
}

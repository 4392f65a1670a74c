package dev.heddle.store;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class H2RandomHistoryTest extends RandomHistoryContract {
    @TempDir
    static Path home;

    @Override
    String url() {
        return StoreConfiguration.h2Url(home);
    }
}

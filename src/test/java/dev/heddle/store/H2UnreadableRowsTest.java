package dev.heddle.store;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class H2UnreadableRowsTest extends UnreadableRowsContract {
    @TempDir
    static Path home;

    @Override
    String url() {
        return StoreConfiguration.h2Url(home);
    }
}

package dev.heddle.store;

import org.junit.jupiter.api.Tag;

@Tag("full")
class PostgresUnreadableRowsTest extends UnreadableRowsContract {
    private final String url = TestPostgres.shared().newDatabase(TestPostgres.ENGLISH);

    @Override
    String url() {
        return url;
    }
}

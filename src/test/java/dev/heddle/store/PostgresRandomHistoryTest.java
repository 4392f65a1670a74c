package dev.heddle.store;

import org.junit.jupiter.api.Tag;

@Tag("full")
class PostgresRandomHistoryTest extends RandomHistoryContract {
    private final String url = TestPostgres.shared().newDatabase(TestPostgres.ENGLISH);

    @Override
    String url() {
        return url;
    }
}

package dev.heddle.bench.load;

import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The body of a server's last answer on a connection. */
public interface Reply {
    /** With its first token read. */
    JsonParser json();

    String text();

    /** Runs {@code readItem} with the parser at the first token of each item of the array that it has reached. */
    static void each(JsonParser array, Runnable readItem) {
        while (array.nextToken() != JsonToken.END_ARRAY) {
            readItem.run();
        }
    }
}

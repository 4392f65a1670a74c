package dev.heddle.bench.load;

import tools.jackson.core.JsonParser;

/** The body of a server's last answer on a connection. */
public interface Reply {
    /** With its first token read. */
    JsonParser json();

    String text();
}

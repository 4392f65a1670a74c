package dev.heddle.e2e.yarn;

import dev.heddle.client.Connection;
import dev.heddle.client.Content;
import dev.heddle.client.HeddleClient;

/** A program on the Java client whose very first call has a body that is too large for a server to read and refuse. */
public final class TicketUploader {
    private TicketUploader() {}

    public static void main(String[] arguments) {
        Connection connection = Connection.to(arguments[0]);
        System.out.println("uploaded "
                + new HeddleClient(connection)
                        .upload(Content.of(new byte[32 << 20]))
                        .size());
        System.out.println("acting as "
                + new HeddleClient(connection.withDoAs("alice")).whoami().user());
    }
}

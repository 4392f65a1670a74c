package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's id, {@code host:port}. An IPv6 host is written in brackets. */
public record NodeId(String host, int port) implements Comparable<NodeId> {
    private static final Pattern HOST = Pattern.compile("\\w[\\w.-]{0,252}|\\[[0-9a-fA-F:.]{2,45}]");
    private static final Pattern TEXT = Pattern.compile("(.{1,253}):(\\d{1,5})");

    public NodeId {
        if (!HOST.matcher(host).matches()) {
            throw new IllegalArgumentException(Checks.quote(host) + " is not a host name or address");
        }
        Checks.range("a node's port", port, 0, 65_535);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static NodeId parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw IdText.unlike(text, "host:8042");
        }
        return new NodeId(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    @Override
    public int compareTo(NodeId other) {
        int byHost = host.compareTo(other.host);
        return byHost != 0 ? byHost : Integer.compare(port, other.port);
    }

    @JsonValue
    @Override
    public String toString() {
        return host + ":" + port;
    }
}

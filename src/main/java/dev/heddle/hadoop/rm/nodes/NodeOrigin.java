package dev.heddle.hadoop.rm.nodes;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.hadoop.ipc.Server;

/** Where a NodeManager's calls come from, and under which name. Only the origin that registered speaks for the node. */
public record NodeOrigin(InetAddress address, String user) {

    static NodeOrigin current() {
        return new NodeOrigin(Server.getRemoteIp(), Server.getRemoteUser().getUserName());
    }

    public boolean isHost(String host) {
        try {
            return List.of(InetAddress.getAllByName(host)).contains(address);
        } catch (UnknownHostException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return address.getHostAddress() + " as " + user;
    }
}

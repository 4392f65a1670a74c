package dev.heddle;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Makes the JDK's HTTP servers that stand in for other programs in tests. */
public final class LoopbackHttp {
    static {
        // Without this, a small reply waits 40 ms. The JDK reads it only once, when its first server is made.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private LoopbackHttp() {}

    /** On a free port of 127.0.0.1, and not yet started. */
    public static HttpServer create() throws IOException {
        return HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 256);
    }
}

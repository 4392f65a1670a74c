package dev.heddle.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An image of this machine's static busybox, without bash or nice, as a root folder, an archive, and the one image of a
 * registry on loopback. Its files have another owner, and its user and entry point would fail any command.
 */
public final class TestImage implements AutoCloseable {
    private static final int TLS_HANDSHAKE = 0x16;
    private static final String BUILD = """
            set -e
            umask 022
            mkdir -p root/bin root/usr/bin root/opt/tools root/etc oci/blobs/sha256
            cp "$(command -v busybox)" root/bin/
            for name in $(busybox --list); do [ -e root/bin/$name ] || ln -s busybox root/bin/$name; done
            rm -f root/bin/nice
            ln -s /bin/busybox root/usr/bin/env
            echo root:x:0:0::/root:/bin/sh > root/etc/passwd
            echo inside > root/etc/which
            printf '#!/bin/sh\\necho tool "$@"\\n' > root/opt/tools/tool
            chmod +x root/opt/tools/tool
            blob() {
                sum=$(sha256sum < "$1" | cut -c-64)
                cp "$1" oci/blobs/sha256/$sum
                printf '{"mediaType":"application/vnd.oci.image.%s","digest":"sha256:%s","size":%s}' $2 $sum $(wc -c < "$1")
            }
            tar -C root --owner=42 --group=42 -cf layer .
            gzip -1 < layer > layer.gz
            cat > config << END
            {"architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')", "os": "linux",
             "config": {"Env": ["PATH=/opt/tools:/bin", "KEPT=image", "REPLACED=image"], "User": "42", "Entrypoint": ["false"]},
             "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum < layer | cut -c-64)"]}}
            END
            cat > manifest << END
            {"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
             "config": $(blob config config.v1+json), "layers": [$(blob layer.gz layer.v1.tar+gzip)]}
            END
            echo "{\\"schemaVersion\\": 2, \\"manifests\\": [$(blob manifest manifest.v1+json)]}" > oci/index.json
            echo '{"imageLayoutVersion": "1.0.0"}' > oci/oci-layout
            tar -C oci -cf image.tar blobs index.json oci-layout
            """;

    private final Sandbox sandbox;
    private final ServerSocket registry;
    private final AtomicInteger requests = new AtomicInteger();

    public TestImage(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        Files.setPosixFilePermissions(sandbox.path(""), PosixFilePermissions.fromString("rwxr-xr-x"));
        var unused = sandbox.start(List.of("sh", sandbox.write("build", BUILD).toString()))
                .awaitExit()
                .output();
        registry = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        new Thread(this::serve, "registry").start();
    }

    public Path folder() {
        return sandbox.path("root");
    }

    public String archive() {
        return "oci-archive:" + sandbox.path("image.tar");
    }

    /** It has the image {@code busybox:1}, and speaks plain HTTP. */
    public String registry() {
        return "127.0.0.1:" + registry.getLocalPort();
    }

    public int registryRequests() {
        return requests.get();
    }

    /** The JDK's HTTP server would not answer the TLS handshake that runtimes try first, and they would wait 10 s. */
    private void serve() {
        while (!registry.isClosed()) {
            try (Socket client = registry.accept()) {
                client.setSoTimeout(5000);
                requests.incrementAndGet();
                BufferedReader request = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
                int first = request.read();
                if (first == TLS_HANDSHAKE) {
                    reply(client, "400 Bad Request", new byte[0], false);
                } else {
                    List<String> head =
                            request.lines().takeWhile(line -> !line.isEmpty()).toList();
                    answer(client, head.isEmpty() ? "" : head.get(0).split(" ", 3)[1], first == 'G');
                }
            } catch (IOException | UncheckedIOException e) {
                // The client has hung up, or the registry has been closed.
            }
        }
    }

    private void answer(Socket client, String path, boolean withBody) throws IOException {
        if (path.startsWith("/v2/busybox/manifests/")) {
            reply(client, "200 OK", Files.readAllBytes(sandbox.path("manifest")), withBody);
        } else if (path.matches("/v2/busybox/blobs/sha256:\\w+")) {
            Path blob = sandbox.path("oci/blobs/sha256/" + path.substring(path.indexOf(':') + 1));
            reply(client, "200 OK", Files.readAllBytes(blob), withBody);
        } else {
            String error = "{\"errors\": [{\"code\": \"MANIFEST_UNKNOWN\", \"message\": \"manifest unknown\"}]}";
            reply(client, path.equals("/v2/") ? "200 OK" : "404 Not Found", error.getBytes(ISO_8859_1), withBody);
        }
    }

    private static void reply(Socket client, String status, byte[] body, boolean withBody) throws IOException {
        String head = "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: " + body.length
                + "\r\nContent-Type: application/vnd.oci.image.manifest.v1+json\r\n\r\n";
        client.getOutputStream().write(head.getBytes(ISO_8859_1));
        client.getOutputStream().write(withBody ? body : new byte[0]);
    }

    @Override
    public void close() throws IOException {
        registry.close();
    }
}

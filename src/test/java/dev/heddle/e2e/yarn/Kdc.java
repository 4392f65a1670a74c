package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** MIT's KDC for one realm, on loopback, until its sandbox is closed. It reads and writes only the sandbox's files. */
public final class Kdc {
    public static final String REALM = "HEDDLE.TEST";

    private final Sandbox sandbox;
    private final UnaryOperator<List<String>> network;
    private final Program kdc;

    /** On a free port of the machine's own loopback. */
    public Kdc(Sandbox sandbox) {
        this(sandbox, UnaryOperator.identity(), freePort());
    }

    /** {@code network} makes a command run where the KDC listens. */
    Kdc(Sandbox sandbox, UnaryOperator<List<String>> network, int port) {
        this.sandbox = sandbox;
        this.network = network;
        String text = """
                [libdefaults]
                default_realm = REALM
                dns_lookup_kdc = false
                dns_lookup_realm = false
                dns_canonicalize_hostname = false
                qualify_shortname = ""
                rdns = false
                udp_preference_limit = 1

                [realms]
                REALM = {
                kdc = ADDRESS
                kdc_listen = ADDRESS
                kdc_tcp_listen = ADDRESS
                database_name = FOLDER/principals
                key_stash_file = FOLDER/stash
                }

                [logging]
                kdc = STDERR
                """;
        sandbox.write(
                "kdc/krb5.conf",
                text.replace("REALM", REALM)
                        .replace("ADDRESS", "127.0.0.1:" + port)
                        .replace("FOLDER", sandbox.path("kdc").toString()));
        run("kdb5_util", "create", "-s", "-P", UUID.randomUUID().toString());
        kdc = start("krb5kdc", "-n");
        await("the KDC")
                .failFast("the KDC has exited", () -> !kdc.isAlive())
                .until(kdc::stderr, log -> log.contains("commencing operation"));
    }

    public Path krb5Conf() {
        return sandbox.path("kdc/krb5.conf");
    }

    /** Java does not read {@code KRB5_CONFIG}. */
    public String javaOption() {
        return "-Djava.security.krb5.conf=" + krb5Conf();
    }

    /** The variables of a program, in Java or not, that uses this realm and has no ticket. */
    public Map<String, String> env() {
        return envWith(sandbox.path("kdc/no-ticket"));
    }

    /** The same with a ticket of this principal, such as {@code alice}. */
    public Map<String, String> env(String principal) {
        return envWith(ticketCache(principal));
    }

    /** Makes the principal, such as {@code rm/localhost}, when it is first asked for. */
    public synchronized Path keytab(String principal) {
        Path keytab = file(principal, ".keytab");
        if (Files.notExists(keytab)) {
            run("kadmin.local", "addprinc", "-nokey", principal);
            run("kadmin.local", "ktadd", "-k", keytab.toString(), principal);
        }
        return keytab;
    }

    /** As after {@code kinit}. Makes the principal and its ticket when they are first asked for. */
    public synchronized Path ticketCache(String principal) {
        Path cache = file(principal, ".ccache");
        if (Files.notExists(cache)) {
            run("kinit", "-k", "-t", keytab(principal).toString(), "-c", cache.toString(), principal);
        }
        return cache;
    }

    /** Bounds the life of the principal's later tickets, such as to {@code 30s}. */
    public void limitTickets(String principal, String life) {
        keytab(principal);
        run("kadmin.local", "modprinc", "-maxlife", life, principal);
    }

    /** How many first tickets the principal has been given. */
    public long logins(String principal) {
        return kdc.stderr()
                .lines()
                .filter(line -> line.contains("AS_REQ") && line.contains("ISSUE") && line.contains(principal + "@"))
                .count();
    }

    private Map<String, String> envWith(Path cache) {
        return Map.of(
                "KRB5_CONFIG", krb5Conf().toString(),
                "KRB5CCNAME", "FILE:" + cache,
                "KRB5RCACHEDIR", sandbox.path("kdc").toString(),
                "JAVA_TOOL_OPTIONS", javaOption());
    }

    private Path file(String principal, String suffix) {
        return sandbox.path("kdc/" + principal.replace('/', '_') + suffix);
    }

    private void run(String program, String... arguments) {
        start(program, arguments).awaitExit().output();
    }

    private Program start(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(installed(program)));
        command.addAll(List.of(arguments));
        String conf = krb5Conf().toString();
        return sandbox.start(network.apply(command), Map.of("KRB5_CONFIG", conf, "KRB5_KDC_PROFILE", conf));
    }

    private static String installed(String program) {
        List<Path> found = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .toList();
        assertThat(found)
                .as("%s, of Debian's krb5-kdc, krb5-admin-server and krb5-user", program)
                .isNotEmpty();
        return found.get(0).toString();
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

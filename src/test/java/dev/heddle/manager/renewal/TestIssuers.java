package dev.heddle.manager.renewal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.dispatch.ManualClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Services whose tokens expire a day after each renewal, and a week after their issue. A token file lists their ids. */
final class TestIssuers implements TokenIssuers {
    static final String NAME_NODE = "nn1:8020";

    final Set<String> down = new HashSet<>();
    final List<String> renewed = new ArrayList<>();
    final List<String> cancelled = new ArrayList<>();
    boolean allowsProxy = true;

    private final ManualClock clock;
    private final Map<String, RenewableToken> tokens = new HashMap<>();
    private final Map<String, Instant> expiries = new HashMap<>();

    TestIssuers(ManualClock clock) {
        this.clock = clock;
    }

    String issue(String kind, String service, boolean hasRenewer) {
        String id = "secret" + tokens.size();
        tokens.put(id, new RenewableToken(id, id, kind, service, hasRenewer, now().plus(Duration.ofDays(7))));
        expiries.put(id, now().plus(Duration.ofDays(1)));
        return id;
    }

    void revoke(String id) {
        expiries.remove(id);
    }

    boolean isGood(String id) {
        return expiries.containsKey(id) && expiries.get(id).isAfter(now());
    }

    static String file(String... ids) {
        return Base64.getEncoder().encodeToString(("tokens " + String.join(" ", ids)).getBytes(UTF_8));
    }

    @Override
    public List<RenewableToken> read(String tokenFile) {
        return Stream.of(new String(Base64.getDecoder().decode(tokenFile), UTF_8).split(" "))
                .filter(tokens::containsKey)
                .map(tokens::get)
                .toList();
    }

    @Override
    public Instant renew(RenewableToken token) throws IOException {
        reach(token.service());
        if (!isGood(token.id())) {
            throw new Refused("the token is not known");
        }
        renewed.add(token.id());
        Instant next = now().plus(Duration.ofDays(1));
        expiries.put(token.id(), next.isBefore(token.maxDate()) ? next : token.maxDate());
        return expiries.get(token.id());
    }

    @Override
    public void cancel(RenewableToken token) throws IOException {
        reach(token.service());
        cancelled.add(token.id());
        revoke(token.id());
    }

    @Override
    public String obtain(String user) throws IOException {
        reach(NAME_NODE);
        if (!allowsProxy) {
            throw new Refused("rm is not allowed to impersonate " + user);
        }
        return file(issue(RenewableToken.HDFS, NAME_NODE, true));
    }

    @Override
    public String fileSystem() {
        return NAME_NODE;
    }

    private void reach(String service) throws IOException {
        if (service.startsWith("webhdfs")) {
            throw new Unsupported("it lacks a class");
        }
        if (down.contains(service)) {
            throw new IOException("Connection refused");
        }
    }

    private Instant now() {
        return clock.instant();
    }
}

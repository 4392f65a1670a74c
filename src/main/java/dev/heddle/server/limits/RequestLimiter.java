package dev.heddle.server.limits;

import dev.heddle.api.ProblemException;
import dev.heddle.api.Sizes;
import dev.heddle.server.limits.LimitKey.Kind;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.util.ConcurrentLruCache;

/**
 * Limits the request rate, open requests, threads and body memory of each caller and of each kind of caller. A caller
 * over its own limit gets 429, and one whose kind has used up its share gets 503. Only nodes may use all threads. The
 * last quarter of each shared pool is reserved for callers that use little of it, so that a few cannot block the rest.
 */
final class RequestLimiter {
    /** This much of each body is not counted, so that large bodies never delay a heartbeat or a kill. */
    static final int FREE_BODY_BYTES = 32 << 10;

    private static final int BURST_SECONDS = 20;
    private static final int MAX_ACCOUNTS_OF_A_KIND = 50_000;
    private static final int ANONYMOUS_CALLS = 64;
    private static final int ALWAYS_ALLOWED = 4;

    private final LimitSettings settings;
    private final boolean perCaller;
    private final InstantSource clock;
    private final long bodyBytes;
    private final Map<Kind, Share> shares = new EnumMap<>(Kind.class);

    private final Pools pools;

    /** The open requests of all callers except nodes, by kind of request. */
    private final int[] allOpen = new int[RequestKind.values().length];

    /** The number of threads for requests, for log reads (followers may take half), and for file transfers. */
    record Pools(int http, int logReaders, int transfers) {}

    private final class Share {
        final ConcurrentLruCache<String, Account> accounts;
        final int maxThreads;
        int threads;
        long bodyBytes;

        Share(Kind kind, int maxThreads) {
            this.accounts =
                    new ConcurrentLruCache<>(MAX_ACCOUNTS_OF_A_KIND, name -> new Account(rate(kind), clock.millis()));
            this.maxThreads = Math.max(1, maxThreads);
        }
    }

    private static final class Account {
        final TokenBucket rate;
        final int[] open = new int[RequestKind.values().length];
        int threads;
        long bodyBytes;

        Account(int perSecond, long nowMs) {
            rate = new TokenBucket(perSecond, (double) perSecond * BURST_SECONDS, nowMs);
        }
    }

    RequestLimiter(LimitSettings settings, boolean perCaller, Pools pools, InstantSource clock) {
        int httpThreads = pools.http();
        this.pools = pools;
        this.settings = settings;
        this.perCaller = perCaller;
        this.clock = clock;
        this.bodyBytes = Sizes.parseBytes(settings.bodyMemory());
        shares.put(Kind.USER, new Share(Kind.USER, httpThreads / 2));
        shares.put(Kind.MASTER, new Share(Kind.MASTER, httpThreads * 3 / 16));
        shares.put(Kind.ANONYMOUS, new Share(Kind.ANONYMOUS, httpThreads / 16));
        shares.put(Kind.NODE, new Share(Kind.NODE, httpThreads));
    }

    /** Admits a request and counts a thread for it, or throws a 429 or a 503. */
    synchronized Permit admit(LimitKey key, RequestKind requestKind) {
        return open(key, requestKind, true);
    }

    /** As {@link #admit}, for a call that runs on none of Tomcat's threads. */
    synchronized Permit admitWithoutThread(LimitKey key) {
        return open(key, RequestKind.CALL, false);
    }

    /** Counts a body that arrived outside a request, or throws a 429 or a 503. Returns the action that releases it. */
    synchronized Runnable holdBody(LimitKey key, int bytes) {
        Account own = account(key);
        Permit permit = new Permit(key.kind(), own, own, RequestKind.CALL);
        permit.read(bytes);
        return permit::releaseBody;
    }

    private Permit open(LimitKey key, RequestKind requestKind, boolean onThread) {
        Account own = account(key);
        Account poolAccount = key.owner() == null ? own : account(new LimitKey(key.kind(), key.owner()));
        Permit permit = new Permit(key.kind(), own, poolAccount, requestKind);
        permit.open(onThread);
        return permit;
    }

    /** Counts a request that authentication has refused, and throws if the address has sent too many. */
    synchronized void countAnonymous(String address) {
        spend(Kind.ANONYMOUS, account(new LimitKey(Kind.ANONYMOUS, address)), 1);
    }

    private Account account(LimitKey key) {
        return share(key.kind()).accounts.get(key.name());
    }

    private Share share(Kind kind) {
        return Objects.requireNonNull(shares.get(kind));
    }

    private void spend(Kind kind, Account account, double cost) {
        if (perCaller && kind != Kind.NODE && !account.rate.spend(cost, clock.millis())) {
            throw ProblemException.tooMany(
                    kind.one + " sends more than " + rate(kind) + " requests a second; slow down");
        }
    }

    private int rate(Kind kind) {
        return switch (kind) {
            case USER, NODE -> settings.userRate();
            case MASTER -> settings.masterRate();
            case ANONYMOUS -> settings.addressRate();
        };
    }

    /** Masters always send a token, so their limit applies without authentication too. */
    private int maxOpen(Kind kind, RequestKind requestKind) {
        if (kind == Kind.MASTER && requestKind == RequestKind.CALL) {
            return settings.masterCalls();
        }
        if (!perCaller || kind == Kind.NODE) {
            return Integer.MAX_VALUE;
        }
        return switch (requestKind) {
            case CALL, PROBE -> kind == Kind.ANONYMOUS ? ANONYMOUS_CALLS : settings.userCalls();
            case WAIT -> settings.userWaits();
            case LOG_READ -> settings.userLogReads();
            case LOG_FOLLOW -> settings.userLogFollows();
            case TRANSFER -> settings.userTransfers();
        };
    }

    /** One request, from its admission to the end of its reply. It holds a thread only while one runs it. */
    final class Permit {
        private final Kind kind;
        private final Share share;
        private final Account account;

        /** The account for shared pools: the owner's if the caller is a master, and otherwise the caller's own. */
        private final Account poolAccount;

        private final List<Account> charged;
        private final RequestKind requestKind;
        private long readBytes;

        private Permit(Kind kind, Account account, Account poolAccount, RequestKind requestKind) {
            this.poolAccount = poolAccount;
            this.charged = poolAccount.equals(account) ? List.of(account) : List.of(account, poolAccount);
            this.kind = kind;
            this.share = share(kind);
            this.account = account;
            this.requestKind = requestKind;
        }

        private void open(boolean onThread) {
            int max = maxOpen(kind, requestKind);
            if (account.open[requestKind.ordinal()] >= max) {
                throw ProblemException.tooMany(kind.one + " has " + max + " " + requestKind.plural + " open"
                        + (kind == Kind.USER ? " (heddle.limits." + requestKind.setting + ")" : "")
                        + "; try again when some have ended");
            }
            switch (requestKind) {
                case LOG_READ -> leaveRoomIn(pools.logReaders(), RequestKind.LOG_READ, RequestKind.LOG_FOLLOW);
                case LOG_FOLLOW -> {
                    leaveRoomIn(pools.logReaders(), RequestKind.LOG_READ, RequestKind.LOG_FOLLOW);
                    leaveRoomIn(pools.logReaders() / 2, RequestKind.LOG_FOLLOW);
                }
                case TRANSFER -> leaveRoomIn(pools.transfers(), RequestKind.TRANSFER);
                default -> {}
            }
            spend(kind, account, requestKind.cost);
            if (onThread) {
                takeThread();
            }
            countOpen(1);
        }

        private void countOpen(int change) {
            charged.forEach(each -> each.open[requestKind.ordinal()] += change);
            if (kind != Kind.NODE) {
                allOpen[requestKind.ordinal()] += change;
            }
        }

        private void leaveRoomIn(int pool, RequestKind... sharing) {
            int used = 0;
            int held = 0;
            for (RequestKind each : sharing) {
                used += allOpen[each.ordinal()];
                held += poolAccount.open[each.ordinal()];
            }
            leaveRoom(requestKind.plural, pool, used, held);
        }

        private void leaveRoom(String what, int max, int used, int held) {
            if (perCaller && kind != Kind.NODE && used >= max - max / 4 && held >= ALWAYS_ALLOWED) {
                throw ProblemException.tooMany("the server is short of room for " + what + ", and "
                        + (charged.size() > 1 ? "this user's masters have " : kind.one + " has ") + held
                        + " open; try again when some have ended");
            }
        }

        void takeThread() {
            synchronized (RequestLimiter.this) {
                int ownThreads = Math.max(1, share.maxThreads / (kind == Kind.NODE ? 8 : 4));
                if (perCaller && account.threads >= ownThreads) {
                    throw ProblemException.tooMany(kind.one + " keeps " + ownThreads
                            + " of the server's threads busy; send fewer requests at once, or send and read faster");
                }
                leaveRoom("requests", share.maxThreads, share.threads, poolAccount.threads);
                if (share.threads >= share.maxThreads) {
                    throw ProblemException.unavailable("all the threads for " + kind.all + " are busy; try again");
                }
                charged.forEach(each -> each.threads++);
                share.threads++;
            }
        }

        /** True for logs and files, which have been sent by the time that a Tomcat thread resumes the request. */
        boolean repliesOnItsOwnThread() {
            return requestKind == RequestKind.LOG_READ
                    || requestKind == RequestKind.LOG_FOLLOW
                    || requestKind == RequestKind.TRANSFER;
        }

        void leaveThread() {
            synchronized (RequestLimiter.this) {
                charged.forEach(each -> each.threads--);
                share.threads--;
            }
        }

        /** Counts body bytes as they arrive, so that a large Content-Length alone reserves nothing. */
        void read(int bytes) {
            synchronized (RequestLimiter.this) {
                long more = counted(readBytes + bytes) - counted(readBytes);
                if (more > 0 && (perCaller || kind == Kind.MASTER) && poolAccount.bodyBytes + more > bodyBytes / 2) {
                    throw ProblemException.tooMany(kind.one + " sends too many large bodies at once; try again");
                }
                if (more > 0 && share.bodyBytes + more > bodyBytes) {
                    throw ProblemException.unavailable("the server is reading too many large bodies; try again");
                }
                readBytes += bytes;
                poolAccount.bodyBytes += more;
                share.bodyBytes += more;
            }
        }

        /** Call once, when the request ends. The body counts until then, since its parsed form is still in memory. */
        void close() {
            synchronized (RequestLimiter.this) {
                countOpen(-1);
                releaseBody();
            }
        }

        private void releaseBody() {
            synchronized (RequestLimiter.this) {
                poolAccount.bodyBytes -= counted(readBytes);
                share.bodyBytes -= counted(readBytes);
            }
        }

        private static long counted(long bytes) {
            return Math.max(0, bytes - FREE_BODY_BYTES);
        }
    }
}

package dev.heddle.manager.access;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.MasterKey;
import dev.heddle.api.NodeId;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.token.AttemptToken;
import dev.heddle.token.Signer;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.random.RandomGenerator;

/**
 * The cluster's id, the last application number that it issued, and its master keys. Any thread may sign
 * and derive keys with it.
 */
public final class ClusterIdentity implements Durable {
    private static final int ATTEMPT_KEY_ID = 0;

    private final Journal journal;
    private final long id;
    private final int epochBase;
    private final int lastWideApp;
    private final List<MasterKey> keys;
    private final Signer attemptSigner;
    private volatile Signer nodeKeySource;
    private long rolledAtMs;
    private int lastAppNumber;

    /** The sequence number of the commit that stores the newest key. */
    private long keyCommitSequence;

    private ClusterIdentity(Journal journal, ClusterRecord record) {
        this.journal = journal;
        this.id = record.id();
        this.epochBase = record.epochBase();
        this.lastWideApp = record.lastWideApp();
        this.keys = new CopyOnWriteArrayList<>(record.keys());
        this.rolledAtMs = record.rolledAtMs();
        this.attemptSigner = new Signer(keys.get(0));
        this.nodeKeySource = new Signer(keys.get(keys.size() - 1));
        this.lastAppNumber = record.lastAppNumber();
    }

    /** The stored identity, or a new one if the store is new. */
    public static ClusterIdentity recover(Journal journal, RecoveredState stored, long nowMs, RandomGenerator random) {
        ClusterRecord record = Objects.requireNonNullElseGet(
                        stored.cluster(), () -> new ClusterRecord(nowMs, 0, firstKeys(random)))
                .fittedTo(stored.epoch());
        ClusterIdentity identity = new ClusterIdentity(journal, record);
        if (!record.equals(stored.cluster())) {
            journal.changed(identity);
            identity.keyCommitSequence = journal.commitSequence();
        }
        return identity;
    }

    public static List<MasterKey> firstKeys(RandomGenerator random) {
        return List.of(Signer.newKey(ATTEMPT_KEY_ID, random), Signer.newKey(ATTEMPT_KEY_ID + 1, random));
    }

    public long id() {
        return id;
    }

    public AppId issueAppId() {
        journal.changed(this);
        return new AppId(id, ++lastAppNumber);
    }

    public boolean hasIssued(AppId app) {
        return app.cluster() == id && app.number() >= 1 && app.number() <= lastAppNumber;
    }

    public String attemptToken(AttemptId attempt) {
        return new AttemptToken(attempt).sign(attemptSigner);
    }

    public AttemptId verifyAttemptToken(String token) {
        return AttemptToken.verify(token, keyId -> keyId == ATTEMPT_KEY_ID ? attemptSigner : null)
                .attempt();
    }

    /** The bytes of a key for another purpose, which does not roll. */
    public byte[] lastingSecret(String purpose) {
        return attemptSigner.deriveSecret(purpose);
    }

    /** The key of the tokens with which Hadoop's clients call the attempt's master. */
    public byte[] clientKey(AttemptId attempt) {
        return lastingSecret("ClientToAM\n" + attempt);
    }

    public int newestKeyId() {
        return nodeKeySource.keyId();
    }

    public boolean isNewestKeyDurable() {
        return journal.isDurable(keyCommitSequence);
    }

    public long rolledAtMs() {
        return rolledAtMs;
    }

    public MasterKey keyFor(NodeId node) {
        return nodeKeySource.deriveFor(node, id);
    }

    /** Uses the newest key if {@code keyId} has been dropped. */
    public MasterKey keyFor(NodeId node, int keyId) {
        return keys.stream()
                .filter(key -> key.keyId() == keyId && keyId != ATTEMPT_KEY_ID)
                .findAny()
                .map(key -> new Signer(key).deriveFor(node, id))
                .orElseGet(() -> keyFor(node));
    }

    /** Adds a key, and drops those that no node uses. That is safe because only agents verify what they signed. */
    public void roll(long nowMs, RandomGenerator random, Set<Integer> stillSigning) {
        MasterKey fresh = Signer.newKey(newestKeyId() + 1, random);
        keys.removeIf(key -> key.keyId() != ATTEMPT_KEY_ID && !stillSigning.contains(key.keyId()));
        keys.add(fresh);
        nodeKeySource = new Signer(fresh);
        rolledAtMs = nowMs;
        journal.changed(this);
        keyCommitSequence = journal.commitSequence();
    }

    public ClusterRecord record() {
        return new ClusterRecord(id, lastAppNumber, List.copyOf(keys), rolledAtMs, epochBase, lastWideApp);
    }

    @Override
    public void save(ChangeSetBuilder out) {
        out.cluster = record();
    }
}

package dev.heddle.agent.posix;

import dev.heddle.agent.posix.Libc.Linux;

/** Makes the calling thread, and no other, reach files as another user until it is closed. Linux only. */
public final class FileSystemUser implements AutoCloseable {
    private final int formerUid;
    private final int formerGid;

    /** Without the capabilities to switch users, nothing changes. */
    public FileSystemUser(int uid, int gid) {
        formerGid = Linux.setfsgid(gid);
        formerUid = Linux.setfsuid(uid);
    }

    @Override
    public void close() {
        Linux.setfsuid(formerUid);
        Linux.setfsgid(formerGid);
    }
}

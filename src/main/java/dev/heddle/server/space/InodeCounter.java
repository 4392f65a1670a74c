package dev.heddle.server.space;

/** Counts the inodes that blobs take. Given keys folder by folder, as a scan lists them, it counts each folder once. */
public final class InodeCounter {
    private String previous = "";

    /** The most that one blob can take: its file, and each of its folders but the top one, which all users share. */
    public static int atMost(String key) {
        return new InodeCounter().next(key);
    }

    /** Counts the blob's file, and those of its folders that the previous blob was not in. */
    public int next(String key) {
        int inodes = 1;
        for (int end = key.indexOf('/', key.indexOf('/') + 1); end >= 0; end = key.indexOf('/', end + 1)) {
            if (!key.regionMatches(0, previous, 0, end + 1)) {
                inodes++;
            }
        }
        previous = key;
        return inodes;
    }
}

package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.store.blob.BlobStore;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/**
 * Each bundle of outputs has a receipt: an empty blob that outlives the bundle, to show that outputs expired. Such
 * receipts may be evicted in turn. Their application then keeps one summary, which shows only that some outputs expired.
 */
final class OutputReceipts {
    static final String PREFIX = "output-receipts/";

    private OutputReceipts() {}

    static String of(String bundle) {
        return PREFIX + bundle.substring(OutputStore.PREFIX.length());
    }

    static String bundleOf(String receipt) {
        return OutputStore.PREFIX + receipt.substring(PREFIX.length());
    }

    static String summaryOf(AppId app) {
        return PREFIX + app;
    }

    /** The first receipt to go becomes the summary, which needs no new inode. Returns whether the receipt is gone. */
    static boolean evict(BlobStore blobs, AppId app, String receipt) {
        try {
            if (blobs.stat(summaryOf(app)).isPresent()) {
                blobs.delete(receipt);
            } else {
                blobs.move(receipt, summaryOf(app));
            }
            return true;
        } catch (IOException e) {
            // A full disk may refuse even a rename, and that must not stop other evictions.
            LoggerFactory.getLogger(OutputReceipts.class).warn("Cannot evict {}: {}", receipt, e.toString());
            return false;
        }
    }
}

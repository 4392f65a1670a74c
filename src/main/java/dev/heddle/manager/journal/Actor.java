package dev.heddle.manager.journal;

import org.jspecify.annotations.Nullable;

/** Whom an entry of the audit log is about. */
public interface Actor {
    String user();

    /** The gateway that acts for the user, as Hadoop's proxy users do; null if users act themselves. */
    @Nullable
    String realUser();

    /** An entry's detail, which begins with the gateway if there is one. */
    default String withRealUser(String detail) {
        return realUser() == null ? detail : "via " + realUser() + (detail.isEmpty() ? "" : "; " + detail);
    }
}

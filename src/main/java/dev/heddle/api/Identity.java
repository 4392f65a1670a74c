package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.List;
import java.util.regex.Pattern;

/** Who the server takes a caller to be. */
public record Identity(String user, List<String> groups, Role role) {
    /** A name ends up in logs, and in folder names on nodes. */
    private static final Pattern NAME = Pattern.compile("\\w[\\w.@+$-]{0,127}");

    public enum Role {
        USER,
        ADMIN,
        /** Reads what every user may read, and changes nothing. */
        VIEWER,
        NODE,
        /** The bearer of an attempt token. */
        MASTER,
        @JsonEnumDefaultValue
        UNKNOWN
    }

    public Identity {
        groups = Checks.list("groups", groups);
    }

    /** Whether a user or a group may be called so. */
    @Internal
    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** Gives the name back, or throws an {@link IllegalArgumentException} that calls it {@code what}. */
    @Internal
    public static String checkName(String what, String name) {
        if (!isName(name)) {
            throw new IllegalArgumentException(what + " is " + Checks.quote(name)
                    + "; use up to 128 letters, digits and _ . @ + $ -, starting with a letter or digit");
        }
        return name;
    }
}

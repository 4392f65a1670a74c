package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** A signal for a running container, by its name without {@code SIG}. */
public enum Signal {
    @JsonAlias("SIGHUP")
    HUP,
    @JsonAlias("SIGINT")
    INT,
    @JsonAlias("SIGQUIT")
    QUIT,
    @JsonAlias("SIGUSR1")
    USR1,
    @JsonAlias("SIGUSR2")
    USR2,
    @JsonAlias("SIGTERM")
    TERM,
    @JsonAlias("SIGKILL")
    KILL,
    @JsonEnumDefaultValue
    UNKNOWN
}

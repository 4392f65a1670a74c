package dev.heddle.server;

import dev.heddle.api.Redaction;
import dev.heddle.store.database.StoreException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.core.NestedExceptionUtils;

/** The server cannot start. The message is one line that says why and what to do. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StartupException(String message) {
        super(Redaction.ofUrls(message));
    }

    StartupException(String message, Throwable cause) {
        super(Redaction.ofUrls(message), cause);
    }

    /** Turns Spring's chain of causes into one line for the operator. */
    static StartupException explaining(RuntimeException failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String why = root.getMessage() == null
                ? root.toString()
                : root.getMessage().lines().findFirst().orElse("");
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StartupException explained) {
                return explained;
            }
            if (cause instanceof StoreException store) {
                return new StartupException("the server cannot start: " + store.getMessage(), failure);
            }
            if (cause instanceof PortInUseException inUse) {
                return portInUse(inUse.getPort(), "--port", failure);
            }
            if (cause instanceof BindException bind) {
                return new StartupException(badSetting(bind, why), failure);
            }
        }
        return new StartupException("the server cannot start: " + why, failure);
    }

    static StartupException portInUse(int port, String flag, Throwable cause) {
        return new StartupException(
                "port " + port + " is in use; stop what listens there, or choose another with " + flag, cause);
    }

    private static String badSetting(BindException failure, String why) {
        if (failure.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
            return "there is no setting "
                    + unbound.getUnboundProperties().iterator().next().getName()
                    + "; docs/settings.md lists those that exist";
        }
        ConfigurationProperty property = failure.getProperty();
        return property != null && property.getName().equals(failure.getName())
                ? "bad setting " + property.getName() + ": " + why
                : "bad setting: " + why;
    }
}

package dev.heddle.manager.master;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Placement;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.ContainerWork;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Builds the resource request and the launch for the container of an application's master. */
record MasterLaunch(RMApp app, ClusterIdentity identity, YarnCredentials credentials) {
    /** No master's ask can have this id, since ids may not be blank. */
    private static final String ASK_ID = "";

    /** The application types, as their clients write them, of frameworks whose masters always register. */
    private static final Set<String> FRAMEWORKS = Set.of("MAPREDUCE", "SPARK", "TEZ", "Apache Flink");

    ResourceRequest request() {
        MasterSpec master = spec();
        return new ResourceRequest(
                        ASK_ID,
                        master.size(),
                        0,
                        Capabilities.narrow(Placement.ANYWHERE.withLabels(master.labels()), master.launch()),
                        true,
                        ResourceRequest.UNLIMITED)
                .needingAgent(!suitsNodeManagers());
    }

    /** Limits keep it off them too, as off any node without that capability. */
    private boolean suitsNodeManagers() {
        MasterSpec master = spec();
        return master.labels().containsKey(Capabilities.RPC)
                && isYarn()
                && master.image() == null
                && master.outputs().isEmpty()
                && master.secrets().isEmpty();
    }

    ContainerWork work(AttemptId attempt) {
        return ContainerWork.launching(() -> (isYarn() ? credentials.addTo(spec().launch(), attempt) : spec().launch())
                .withEnv(Map.of(Env.ATTEMPT_ID, attempt.toString()))
                .withEnv(isYarn() ? yarnVariables() : Map.of())
                .withSecrets(Map.of(Env.ATTEMPT_TOKEN, identity.attemptToken(attempt))));
    }

    boolean isYarn() {
        MasterSpec master = app.spec().master();
        return master != null && master.dialect() == Launch.Dialect.YARN;
    }

    /** YARN's clients submit plain commands as masters, and those never register. */
    boolean mustRegister() {
        String type = app.spec().type();
        return !isYarn() || (type != null && FRAMEWORKS.contains(type));
    }

    private Map<String, String> yarnVariables() {
        return Map.of(
                "APP_SUBMIT_TIME_ENV",
                Long.toString(app.submittedAt().toEpochMilli()),
                "APPLICATION_WEB_PROXY_BASE",
                "/proxy/" + app.id());
    }

    /** An unmanaged application has none. */
    private MasterSpec spec() {
        return Objects.requireNonNull(app.spec().master());
    }
}

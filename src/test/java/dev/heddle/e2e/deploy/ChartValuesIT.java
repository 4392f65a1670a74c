package dev.heddle.e2e.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.e2e.Program;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("full")
@ExtendWith(RealProcesses.class)
class ChartValuesIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server.replica=2                                     | replica
            agent.kind=Deployment                                | DaemonSet
            agent.memory=4GB                                     | memory
            agent.sharedMemory=1GB                               | sharedMemory
            agent.vcores=0                                       | vcores
            server.port=80                                       | port
            postgresql.url=postgres://db/heddle                  | jdbc:postgresql
            server.replicas=2                                    | several servers need PostgreSQL
            postgresql.existingSecret=db                         | would use H2
            postgresql.url=jdbc:postgresql://db/h?password=x     | holds a password
            auth.enabled=false,auth.existingSecret=mine          | has no effect
            auth.enabled=false,server.service.type=NodePort      | turn auth on
            auth.enabled=false,ingress.enabled=true              | turn auth on
            ingress.enabled=true                                 | needs ingress.host
            ingress.trustedProxies={10.1.2.3}                    | trustedProxies
            tls.enabled=true,tls.serverSecret=s                  | tls.agentSecret
            tls.serverSecret=s                                   | set tls.enabled=true
            agent.kind=DaemonSet,agent.persistence.enabled=true  | cannot claim volumes
            agent.kind=DaemonSet,tls.enabled=true,tls.serverSecret=s,tls.agentSecret=a             | no names
            ingress.enabled=true,ingress.host=h,server.replicas=2,postgresql.url=jdbc:postgresql:h | checksLeader
            """)
    void valuesThatCannotWorkAreRefused(String values, String message, Sandbox sandbox) {
        Program.Result result = render(values, sandbox);

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.stderr()).contains(message);
    }

    @Test
    void sharedMemoryIsRequestedAndGivesWayToAMountOfTheUsers(Sandbox sandbox) {
        assertThat(render("agent.sharedMemory=2Gi", sandbox).output())
                .contains("sizeLimit: 2048Mi", "memory: 6400Mi", "memory: 12800Mi");
        assertThat(render("agent.volumeMounts[0].name=mine,agent.volumeMounts[0].mountPath=/dev/shm", sandbox)
                        .output())
                .containsOnlyOnce("mountPath: /dev/shm")
                .doesNotContain("heddle-shm");
    }

    @Test
    void anIngressMakesTheServerBelieveForwardedAddressesOnlyFromTheProxiesThatAreNamed(Sandbox sandbox) {
        String ingress = "ingress.enabled=true,ingress.host=h";

        assertThat(render(ingress, sandbox).output()).contains("remoteip.remote-ip-header: (none)");
        assertThat(render(ingress + ",ingress.trustedProxies={10.1.2.0/24,10.1.3.4/32}", sandbox)
                        .output())
                .contains("remoteip.internal-proxies: 10.1.2.0/24,10.1.3.4/32")
                .doesNotContain("remote-ip-header");
    }

    private static Program.Result render(String values, Sandbox sandbox) {
        return sandbox.start(List.of(Host.program("helm"), "template", ApiServer.CHART, "--set", values))
                .awaitExit();
    }
}

package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.json.Json;
import dev.heddle.manager.ClusterViews;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.Type;

/** A server into which a Java agent has put a bug: its read of the racks throws. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class FailingReadIT {
    @Test
    void anExceptionInAReadIsA500AndNothingMore(Sandbox sandbox) throws IOException {
        List<String> command = Project.heddle("server", "--port=0", "--data-dir=server");
        command.add(1, breakRacks(sandbox));
        String url =
                sandbox.start(command).awaitOutput("serving at (http\\S+)\n").group(1);
        sandbox.start(Project.heddle(
                "agent", "--server=" + url, "--port=0", "--data-dir=agent", "--memory=4Gi", "--vcores=2"));
        HeddleClient client = new HeddleClient(Connection.to(url));
        Http http = new Http(url);
        String wait = "until [ -e " + sandbox.path("go") + " ]; do sleep 0.1; done";
        AppId id = http.post("/apps", Json.text(Map.of("tasks", Map.of("command", wait))))
                .as(Application.class)
                .id();
        await("the task")
                .until(() -> client.containers(id).stream().anyMatch(each -> each.state() == Container.State.RUNNING));
        int epoch = client.cluster().epoch();

        assertThat(http.get("/cluster/racks").status()).isEqualTo(500);

        assertThat(http.get("/cluster").json().get("epoch").asInt()).isEqualTo(epoch);
        sandbox.write("go", "");
        assertThat(client.awaitEnd(id, Patience.LIMIT).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(client.containers(id).toList()).hasSize(1);
        assertThat(client.cluster().epoch()).isEqualTo(epoch);
    }

    /** Returns the JVM's option. */
    private static String breakRacks(Sandbox sandbox) throws IOException {
        Files.write(sandbox.path("views.class"), viewsWithFailingRacks());
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", ClassSwap.class.getName());
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(sandbox.path("swap.jar")), manifest);
                InputStream agent = ClassSwap.class.getResourceAsStream("ClassSwap.class")) {
            jar.putNextEntry(new JarEntry(Type.getInternalName(ClassSwap.class) + ".class"));
            agent.transferTo(jar);
        }
        return "-javaagent:swap.jar=" + Type.getInternalName(ClusterViews.class) + "=views.class";
    }

    private static byte[] viewsWithFailingRacks() throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor breaker = new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                if (!name.equals("nodeSummaries")) {
                    return method;
                }
                // The new body is `throw null`, which raises a NullPointerException.
                method.visitCode();
                method.visitInsn(Opcodes.ACONST_NULL);
                method.visitInsn(Opcodes.ATHROW);
                method.visitMaxs(0, 0);
                method.visitEnd();
                return null;
            }
        };
        new ClassReader(ClusterViews.class.getName()).accept(breaker, 0);
        return writer.toByteArray();
    }
}

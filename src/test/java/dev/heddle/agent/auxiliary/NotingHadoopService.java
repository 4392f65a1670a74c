package dev.heddle.agent.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;

/**
 * A service of Hadoop's kind that writes down what it is told, in {@code notes} in its recovery path. It does not start
 * while {@code broken} is there. An application's data can make it throw, exit, hang once or read one of its files.
 */
public final class NotingHadoopService extends AuxiliaryService {
    public NotingHadoopService() {
        super("noting");
    }

    @Override
    protected void serviceStart() {
        if (Files.exists(own("broken"))) {
            noteFailure(new IOException("its port is taken"));
        } else {
            note("start as " + System.getProperty("user.name") + " in "
                    + getClass().getClassLoader().getClass().getSimpleName());
        }
    }

    @Override
    public ByteBuffer getMetaData() {
        return UTF_8.encode(getConfig().get("noting.word"));
    }

    @Override
    public void initializeApplication(ApplicationInitializationContext app) {
        String data = UTF_8.decode(app.getApplicationDataForService()).toString();
        System.out.println("was given " + data);
        switch (data) {
            case "throw" -> throw new IllegalStateException("as it was told to");
            case "exit" -> Runtime.getRuntime().halt(9);
            case "hang" -> hangOnce();
            case "read" ->
                note("read "
                        + read("usercache/" + app.getUser() + "/appcache/" + app.getApplicationId() + "/out/file"));
            default -> note("start " + app.getApplicationId() + " of " + app.getUser() + " with " + data);
        }
    }

    @Override
    public void stopApplication(ApplicationTerminationContext app) {
        note("stop " + app.getApplicationId());
    }

    @Override
    public void initializeContainer(ContainerInitializationContext container) {
        note("start " + container.getContainerId() + " " + container.getContainerType() + " "
                + container.getResource().getMemorySize());
    }

    @Override
    public void stopContainer(ContainerTerminationContext container) {
        note("stop " + container.getContainerId() + " " + container.getContainerType());
    }

    @Override
    protected void serviceStop() {
        note("stop");
    }

    private void hangOnce() {
        if (own("hung").toFile().mkdir()) {
            note("hang");
            new Semaphore(0).acquireUninterruptibly();
        }
    }

    private String read(String file) {
        try {
            return Files.readString(Path.of(getAuxiliaryLocalPathHandler()
                            .getLocalPathForRead(file)
                            .toString()))
                    .strip();
        } catch (IOException e) {
            return e.getClass().getSimpleName();
        }
    }

    private void note(String line) {
        try {
            Files.writeString(own("notes"), line + "\n", CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path own(String name) {
        return Path.of(getRecoveryPath().toString(), name);
    }
}

package dev.heddle.cli.stream;

import dev.heddle.api.Application;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.watch.AppProgress;
import dev.heddle.client.Connection;
import dev.heddle.client.ContainerStream;
import java.io.IOException;
import java.util.function.Consumer;

/** Connects the caller's terminal to that of a job's task, until the task has ended. */
record TaskTerminal(Connection connection, Terminal terminal) implements Attachment {

    /** What to say when a stream breaks. The caller cannot tell which of the causes it was. */
    static String lost(String what, IOException e) {
        return what + " is lost (" + e.getMessage() + "): the server or the node's agent has stopped or cannot be"
                + " reached, or the token is no longer valid";
    }

    @Override
    public void attend(Application app, AppProgress progress, Consumer<String> kill) {
        TaskTries tries = new TaskTries(connection, terminal, app.id());
        while (true) {
            try (ContainerStream stream = tries.open(
                    (client, id) -> client.streams().openTerminal(id, RawTerminal.size()),
                    client -> progress.update(client.app(app.id())))) {
                if (stream == null) {
                    return;
                }
                String error = RawTerminal.attach(stream, terminal).error();
                if (error != null) {
                    throw new CommandException(error);
                }
                tries.finish();
            } catch (IOException e) {
                terminal.note(lost("the terminal", e));
                kill.accept("its terminal was lost");
                throw new StreamLostException("the task's terminal has been hung up", e);
            } catch (CommandException | ProblemException e) {
                kill.accept("its terminal could not be attached");
                throw e;
            }
        }
    }
}

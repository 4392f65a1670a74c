package dev.heddle.cli.stream;

import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.StreamEnd;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.terminal.CommandException;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.ContainerStream;
import dev.heddle.client.HeddleClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.ProxyInputStream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Run a command inside a running task.",
            "It runs as the task's user, in its folder, variables, limits and image, and ends with the task. One word"
                    + " after -- is a shell script; several are a program and its arguments."
        },
        customSynopsis = "heddle exec ID [OPTIONS] -- COMMAND...")
public final class ExecCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "ID", description = ID_HELP)
    String id = "";

    @Mixin
    TaskChoice choice = new TaskChoice();

    @Option(names = "--pty", description = "Run in a terminal, as a shell needs.")
    boolean pty;

    @Parameters(index = "1..*", paramLabel = "COMMAND", arity = "1..*", hidden = true)
    List<String> words = new ArrayList<>();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        Command command = words.size() == 1 ? Command.shell(words.get(0)) : Command.exec(words);
        Container container = choice.require(client, find(client, id), any -> true);
        ExecRequest request =
                pty ? new ExecRequest(command, RawTerminal.size(), RawTerminal.type()) : ExecRequest.of(command);
        try (ContainerStream stream = client.streams().exec(container.id(), request)) {
            StreamEnd end = pty ? RawTerminal.attach(stream, terminal) : relayPipes(stream, terminal);
            if (end.exitCode() == null) {
                throw new CommandException(String.valueOf(end.error()));
            }
            return end.exitCode();
        } catch (IOException e) {
            throw new StreamLostException(TaskTerminal.lost(pty ? "the terminal" : "the command", e), e);
        }
    }

    private StreamEnd relayPipes(ContainerStream stream, Terminal terminal) throws IOException {
        boolean hasInput = StandardInput.find() != StandardInput.NOTHING;
        Background.start("send-input", () -> {
            try {
                stream.sendAll(
                        hasInput
                                ? new ProxyInputStream(StandardInput.STREAM) {
                                    @Override
                                    protected void handleIOException(IOException e) throws IOException {
                                        terminal.note("cannot read the input: " + e.getMessage());
                                        stream.close();
                                        throw e;
                                    }
                                }
                                : InputStream.nullInputStream());
            } catch (IOException lost) {
                // The thread that receives meets the same, and reports it.
            }
        });
        return stream.receive(new ContainerStream.Receiver() {
            @Override
            public void data(byte[] bytes, int count) {
                terminal.out().write(this, bytes, count);
            }

            @Override
            public void errors(byte[] bytes, int count) {
                terminal.err().write(this, bytes, count);
            }
        });
    }
}

package dev.heddle.cli.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.ShownSpec;
import dev.heddle.cli.command.ClientCommand;
import dev.heddle.cli.files.FileUploader;
import dev.heddle.cli.files.IgnoreOption;
import dev.heddle.cli.files.SpecFile;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        description = {
            "Submit a spec in YAML or JSON, and print its id.",
            "The files and folders that it names by relative paths are uploaded from the spec's folder."
        })
public final class SubmitCommand extends ClientCommand {
    @Parameters(paramLabel = "FILE", description = "The spec; - reads it from stdin.")
    String file = "";

    @Mixin
    SpecOptions changes = new SpecOptions();

    @Option(
            names = "--dry-run",
            description = "Check the spec and print it without its secrets. Nothing is uploaded or submitted.")
    boolean dryRun;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "Submitting again with this key gives the same application.")
    @Nullable
    String key;

    @Mixin
    IgnoreOption ignore = new IgnoreOption();

    @Mixin
    WaitOptions then = new WaitOptions();

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        SpecFile source = new SpecFile(file);
        FileUploader local = new FileUploader(client, source.folder(), ignore, terminal, false);
        AppSpec wanted = changes.applyTo(source.read(), client);
        if (dryRun) {
            LaunchLimits.check(wanted);
            local.checkReadable(wanted);
            SpecCommand.print(terminal, then.json, ShownSpec.of(wanted), "");
            return ExitCodes.OK;
        }
        AppSpec spec = local.upload(wanted);
        return then.submit(terminal, connection(), via -> key == null ? via.submit(spec) : via.submit(spec, key));
    }
}

package dev.heddle.cli.serve;

import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.agent.localize.fetch.ProxyRules;
import dev.heddle.api.Sizes;
import dev.heddle.cli.command.NameValuePairs;
import dev.heddle.cli.terminal.BadInput;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The agent's flags for fetching and caching containers' files. */
final class FileFlags {
    @Option(
            names = "--local-dir",
            paramLabel = "DIR",
            description = "A disk for working folders and cached files. Repeatable. Default: the data directory.")
    List<Path> localDirs = new ArrayList<>();

    @Option(
            names = "--cache-size",
            paramLabel = "SIZE",
            description = "The size limit of the file cache. Default: 10Gi.")
    String cacheSize = LocalizerOptions.DEFAULT.cacheBytes() + "B";

    @Option(
            names = "--fetcher",
            paramLabel = "SCHEME=COMMAND",
            description = "A command that is given a source of that scheme and a path to write. Repeatable.")
    List<String> fetchers = new ArrayList<>();

    @Option(
            names = "--fetch-timeout",
            paramLabel = "TIME",
            description = "The time limit for fetching one file. Default: 30m.")
    Duration fetchTimeout = LocalizerOptions.DEFAULT.fetchTimeout();

    LocalizerOptions options() {
        long cacheBytes = BadInput.in("--cache-size", () -> Sizes.parseBytes(cacheSize));
        return new LocalizerOptions(
                localDirs,
                cacheBytes,
                NameValuePairs.parse("--fetcher", fetchers),
                fetchTimeout,
                new ProxyRules(System.getenv()));
    }
}

package dev.heddle.agent.image;

import static dev.heddle.agent.process.ShellQuoting.quote;

import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.Image;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The shell script that gets an image and then becomes its runtime. It runs as the container's account, so the agent
 * never opens a path that a launch names. Its arguments are the command.
 */
final class RuntimeScript {
    private static final String PROLOGUE = """
            fail() { printf 'heddle: %s\\n' "$1" >&2; exit 125; }
            """;

    /**
     * An entry is the folder {@code $cache/$key}, complete once it has the file {@code done}. Its users hold a shared
     * lock on {@code $key.use} until they end. Whoever adds an entry first removes those unused for a week. The lock
     * files stay, since a process that waits on a deleted one would exclude nobody. The pull fills a folder in the
     * container's scratch folder, where its growth is watched, and which is removed even if the container is killed.
     */
    private static final String CACHE = """
            entry=$cache/$key
            touch "$entry.use" && exec 8< "$entry.use" && flock -s 8 || fail "cannot write to $cache"
            erase() { [ ! -e "$1" ] || { rm -f "$1/done"; chmod -R u+rwX "$1"; rm -rf "$1"; }; }
            [ -e "$entry/done" ] || (
            flock 9 || exit
            [ ! -e "$entry/done" ] || exit 0
            for old in "$cache"/*/; do
                old=${old%/}
                [ -z "$(find "$old.use" -mtime +6 2> /dev/null)" ] || (flock -n 7 && erase "$old") 7< "$old.use"
            done
            new=$scratch/pull
            erase "$entry" && mkdir "$new" && pull || exit
            mv "$new" "$entry" || { erase "$entry"; exit 1; }
            : > "$entry/done"
            ) 9>> "$entry.pull" || fail "cannot get the image $image"
            """;

    private final ImageRun run;
    private final StringBuilder text = new StringBuilder(PROLOGUE);

    RuntimeScript(ImageRun run) {
        this.run = run;
        set("image", run.image().name());
        set("scratch", run.scratch());
        add("[ -d \"$HOME\" ] || export HOME=\"$scratch\"\n");
        String unreachable = " is not on this node, or " + run.account().name() + " cannot read it";
        run.image().path().ifPresent(path -> require("-r", path, "the image " + path + unreachable));
        if (run.cwdOnNode() != null) {
            add("(" + ShellQuoting.enter(run.cwdOnNode(), run.account().name()) + ") || exit\n");
        }
        for (Image.Mount mount : run.image().mounts()) {
            require("-e", mount.source(), "the mount " + mount.source() + unreachable);
        }
    }

    RuntimeScript set(String name, Object value) {
        return add(name + "=" + quote(value) + "\n");
    }

    RuntimeScript add(String lines) {
        text.append(lines);
        return this;
    }

    /**
     * Sets {@code $entry} to the image's folder in the cache. If it is missing, the commands {@code pull} fill {@code
     * $new} from {@code $source}. An archive that has changed gets a new entry.
     */
    RuntimeScript cached(String runtime, String pull) {
        Image image = run.image();
        String source = image.kind() == Image.Kind.REGISTRY ? "docker://" + image.qualifiedName() : image.name();
        set("source", source);
        set("cache", run.cache());
        set("key", runtime + "-" + UUID.nameUUIDFromBytes(source.getBytes(StandardCharsets.UTF_8)));
        image.path()
                .map(path -> image.name().startsWith("oci:") ? path + "/index.json" : path)
                .ifPresent(file -> add("key=$key-$(stat -L -c %i-%s-%.9Z " + quote(file)
                        + ") || fail \"cannot get the image $image\"\n"));
        return add("pull() {\n" + pull + "}\n" + CACHE);
    }

    static String words(List<String> words) {
        return words.stream().map(ShellQuoting::quote).collect(Collectors.joining(" "));
    }

    /** Returns the path of the script. */
    String save() throws IOException {
        return run.write("start", text.toString()).toString();
    }

    private void require(String test, String path, String otherwise) {
        add("[ " + test + " " + quote(path) + " ] || fail " + quote(otherwise) + "\n");
    }
}

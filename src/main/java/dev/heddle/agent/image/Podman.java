package dev.heddle.agent.image;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.process.SystemPrograms;
import dev.heddle.api.Env;
import dev.heddle.api.Image;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Runs rootless Podman in a user namespace that maps only the account. That needs no {@code newuidmap}, which {@code
 * no_new_privs} disables, and no process that outlives the container to hold the namespace. Each container has a store
 * of its own, which borrows the image from the cache, so a killed Podman leaves no container and no mount behind.
 *
 * @param ociRuntime crun or runc
 */
record Podman(String program, String unshare, String ociRuntime) implements ImageRuntime {
    /** Podman reads a line of an env file of up to 64 KiB. */
    private static final int MAX_LINE_BYTES = 60_000;

    private static final Pattern VARIABLE_NAME = Pattern.compile("[^\\s#,][^\\s,]*");

    /**
     * With cgroups read-only, neither Podman nor its OCI runtime can move the command out of the container's. Podman
     * refuses a run folder whose path has over 50 characters, so it gets a private {@code /run/lock}.
     */
    private static final String NAMESPACE = """
            while read -r _ folder type _; do
                case $type in cgroup*) mount -n -o remount,bind,ro "$folder" || fail "cannot protect $folder";; esac
            done < /proc/self/mounts
            mount -n -t tmpfs -o mode=700 podman /run/lock || fail "Podman needs the folder /run/lock"
            export XDG_RUNTIME_DIR=/run/lock TMPDIR="$scratch" CONTAINERS_CONF="$scratch/containers.conf"
            export CONTAINERS_STORAGE_CONF="$scratch/storage.conf" _CONTAINERS_USERNS_CONFIGURED=done
            store() { echo --log-level=error --runroot=/run/lock/$1 --tmpdir=/run/lock/$1-tmp --storage-driver=overlay; }
            """;

    /** Read-only folders would keep an agent's owner from deleting its data directory. */
    private static final String PULL = """
            TMPDIR=$new "$podman" $(store pull) --root="$new/store" --storage-opt=overlay.ignore_chown_errors=true \\
                pull --quiet "$source" > "$new/id" && find "$new" -type d ! -perm -700 -exec chmod u+rwx {} \\;
            """;

    /** The store is named by a link, because an option's value is split at commas. */
    private static final String BORROW = """
            ln -s "$entry/store" /run/lock/image && read -r root < "$entry/id" || fail "cannot get the image $image"
            borrow=--storage-opt=overlay.imagestore=/run/lock/image
            """;

    /**
     * Keeps Podman from making its mount points in the user's folder. The kernel cannot copy up a folder whose owner is
     * not in the namespace, so those that get a mount point are made in the upper layer beforehand.
     */
    private static final String OVERLAY = """
            cd /run/lock && ln -s "$image" image && mkdir upper work root || exit 125
            for folder in %s; do
                [ ! -d "image$folder" ] || [ -L "image$folder" ] || mkdir "upper$folder" 2> /dev/null
            done
            mount -n -t overlay -o userxattr,lowerdir=image/,upperdir=upper,workdir=work overlay root ||
                fail "the image $image is not a folder that Podman can mount"
            root='--rootfs /run/lock/root'
            borrow=
            """;

    private static final String SETTINGS = """
            [containers]
            default_sysctls = []
            pids_limit = 0
            keyring = false
            [engine]
            cgroup_manager = "cgroupfs"
            events_logger = "none"
            lock_type = "file"
            runtime = %s
            conmon_env_vars = ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", %s]
            """;

    private static final String STORAGE = """
            [storage]
            driver = "overlay"
            runroot = "/run/lock/run"
            graphroot = %1$s
            rootless_storage_path = %1$s
            """;

    /**
     * Podman refuses to pass a terminal through, and instead connects it to one of its own. The OCI runtime opens {@code
     * /dev/console} for writing before it mounts that terminal there, so the node's is covered with a file of the account.
     */
    private static final String STDIO = """
            stdio='--interactive --log-driver=passthrough'
            if [ -t 0 ]; then
                stdio='--interactive --tty --detach-keys= --log-driver=none'
                : > /run/lock/console && mount -n --bind /run/lock/console /dev/console ||
                    fail "for a terminal, Podman needs the file /dev/console"
            fi
            """;

    private static final String RUN = "run --pull=never --cgroups=no-conmon --cgroupns=host --network=host --pid=host"
            + " --ipc=host --uts=host --user=0:0 --cap-drop=all --security-opt=no-new-privileges"
            + " --security-opt=label=disable --read-only --image-volume=ignore --no-healthcheck --http-proxy=false"
            + " --systemd=false $stdio --entrypoint= --umask=$(umask) --volume=/dev:/dev";

    @Override
    public String name() {
        return "podman";
    }

    @Override
    public String describe() {
        return program + " with " + ociRuntime;
    }

    @Override
    public Invocation prepare(ImageRun run) throws IOException {
        Account account = run.account();
        // conmon leaves the session and its parent, so without cgroups only this variable ties it to the container.
        String mark = Env.LOG_DIR + "=" + run.env().getOrDefault(Env.LOG_DIR, "");
        run.write("containers.conf", SETTINGS.formatted(Json.text(ociRuntime), Json.text(mark)));
        run.write(
                "storage.conf",
                STORAGE.formatted(Json.text(run.scratch().resolve("store").toString())));
        RuntimeScript script = new RuntimeScript(run).set("podman", program).add(NAMESPACE);
        if (run.image().kind() == Image.Kind.FOLDER) {
            script.add(OVERLAY.formatted(RuntimeScript.words(parentsOfMounts(run))));
        } else {
            script.cached(name(), PULL).add(BORROW);
        }
        String podman = "\"$podman\" $(store run) --root=\"$scratch/store\" $borrow ";
        List<String> options = new ArrayList<>(List.of("--workdir=" + run.folder()));
        addVariables(run, options, script, podman);
        addMounts(run, options);
        if (run.gpus() && Files.exists(Path.of("/dev/nvidiactl"))) {
            // As outside an image, CUDA_VISIBLE_DEVICES chooses among them.
            options.add("--device=nvidia.com/gpu=all");
        }
        script.add(STDIO);
        script.add("exec " + podman + RUN + " " + RuntimeScript.words(options) + " $root \"$@\"\n");

        List<String> argv = new ArrayList<>(List.of(unshare, "--map-root-user", "--mount", "--propagation=slave"));
        argv.addAll(List.of(SystemPrograms.SH, script.save()));
        argv.addAll(run.argv());
        return new Invocation(
                argv,
                Map.of(
                        "_CONTAINERS_ROOTLESS_UID", Integer.toUnsignedString(account.uid()),
                        "_CONTAINERS_ROOTLESS_GID", Integer.toUnsignedString(account.gid())));
    }

    /** Parents come before their children. */
    private static List<String> parentsOfMounts(ImageRun run) {
        Set<String> folders = new TreeSet<>(List.of("/etc", "/run", "/var"));
        for (Image.Mount mount : run.image().mounts()) {
            String target = mount.target();
            for (int end = target.indexOf('/', 1); end > 0; end = target.indexOf('/', end + 1)) {
                folders.add(target.substring(0, end));
            }
        }
        return List.copyOf(folders);
    }

    /** A value that does not fit on one line of an env file becomes one of Podman's secrets. */
    private static void addVariables(ImageRun run, List<String> options, RuntimeScript script, String podman)
            throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Map.Entry<String, String> variable : run.env().entrySet()) {
            String name = variable.getKey();
            if (!VARIABLE_NAME.matcher(name).matches()) {
                throw new IOException("Podman cannot set the variable \"" + name + "\"; choose a name of letters,"
                        + " digits and underscores");
            }
            String line = name + "=" + variable.getValue();
            if (line.contains("\n")
                    || line.contains("\r")
                    || line.getBytes(StandardCharsets.UTF_8).length > MAX_LINE_BYTES) {
                String secret = "value" + options.size();
                run.write(secret, variable.getValue());
                script.add(
                        podman + "secret create " + secret + " \"$scratch/" + secret + "\" > /dev/null || exit 125\n");
                options.add("--secret=" + secret + ",type=env,target=" + name);
            } else {
                lines.append(line).append('\n');
            }
        }
        options.add("--env-file=" + run.write("variables", lines.toString()));
    }

    /** The account has uid 0 in the namespace, so that uid gets the account's name. */
    private static void addMounts(ImageRun run, List<String> options) throws IOException {
        Account account = run.account();
        Path users = run.write("passwd", account.name() + ":x:0:0::" + account.home() + ":/bin/sh\n");
        options.add(ImageRun.mountOption(new Image.Mount(users.toString(), "/etc/passwd", true)));
        run.image().mounts().stream()
                .filter(mount ->
                        !mount.target().equals("/etc/passwd") && !mount.target().equals("/dev"))
                .forEach(mount -> options.add(ImageRun.mountOption(mount)));
    }
}

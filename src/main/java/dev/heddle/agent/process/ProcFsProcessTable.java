package dev.heddle.agent.process;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.posix.KernelFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Linux's processes, from {@code /proc}. Start times are clock ticks since boot, which no clock change disturbs. */
final class ProcFsProcessTable implements ProcessTable {
    private static final int MAX_STAT_BYTES = 1024;
    private static final int MAX_ENVIRONMENT_BYTES = 2 * 1024 * 1024;

    private static final int MAX_STATUS_BYTES = 64 * 1024;

    /** The unit of times in {@code /proc}, whatever the kernel's own tick. */
    private static final long MS_PER_TICK = 10;

    /** If all processes but the largest use less than this, counting shared pages twice does no harm. */
    private static final long NEGLIGIBLE_KB = 2048;

    // Places among the fields that follow the command's name; see proc(5).
    private static final int STATE = 0;
    private static final int PARENT = 1;
    private static final int GROUP = 2;
    private static final int SESSION = 3;
    private static final int FIRST_TIME = 11;
    private static final int LAST_TIME = 14;
    private static final int THREADS = 17;
    private static final int START_TIME = 19;

    private static final int MAX_REMEMBERED = 10_000;

    private final Optional<ProcOwnerReader> owners = ProcOwnerReader.ifNeeded();

    /** Caches the variables read through {@link #owners}, since each such read starts a process. */
    private final Map<String, String> remembered = new ConcurrentHashMap<>();

    @Override
    public Optional<Row> find(long pid) {
        return parse(pid, read(pid, "stat", MAX_STAT_BYTES));
    }

    @Override
    public List<Row> all() {
        List<Row> rows = new ArrayList<>();
        for (String name : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
            if (Character.isDigit(name.charAt(0))) {
                find(Long.parseLong(name)).ifPresent(rows::add);
            }
        }
        return rows;
    }

    @Override
    public Optional<Row> findWriterOf(Path pidFile) throws IOException {
        String[] words = SafeFiles.readLine(pidFile).orElse("").split(" ", 2);
        long pid = Long.parseLong(words[0]);
        return find(pid)
                .filter(row -> words.length == 2
                        && read(pid, "cmdline", MAX_STAT_BYTES).endsWith('\0' + words[1] + '\0'));
    }

    @Override
    public String variable(long pid, String name) {
        String environment = read(pid, "environ", MAX_ENVIRONMENT_BYTES);
        if (!environment.isEmpty() || owners.isEmpty()) {
            return valueIn(environment, name);
        }
        String key = pid + " " + find(pid).map(Row::started).orElse(0L) + " " + name;
        String value = remembered.get(key);
        if (value == null) {
            value = valueIn(owners.get().read(pid, "environ"), name);
            if (remembered.size() >= MAX_REMEMBERED) {
                remembered.clear();
            }
            // A missing variable is not cached: the process may be about to exec the command, which has it.
            if (!value.isEmpty()) {
                remembered.put(key, value);
            }
        }
        return value;
    }

    @Override
    public Map<String, String> variables(long pid) {
        return Arrays.stream(
                        readEvenIfHidden(pid, "environ", MAX_ENVIRONMENT_BYTES).split("\0"))
                .filter(entry -> entry.indexOf('=') > 0)
                .map(entry -> entry.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> first));
    }

    private static String valueIn(String environment, String name) {
        String all = '\0' + environment + '\0';
        int at = all.indexOf('\0' + name + '=');
        return at < 0 ? "" : all.substring(at + name.length() + 2, all.indexOf('\0', at + 1));
    }

    /** Dividing shared pages among their users makes the kernel walk page tables, so it is done only if it matters. */
    @Override
    public long residentBytes(List<Row> processes) {
        long[] wholeKb = processes.stream().mapToLong(row -> wholeKb(row.pid())).toArray();
        long sumKb = Arrays.stream(wholeKb).sum();
        if (sumKb - Arrays.stream(wholeKb).max().orElse(0) < NEGLIGIBLE_KB) {
            return sumKb * 1024;
        }
        long sharedOutKb = 0;
        for (Row process : processes) {
            long pid = process.pid();
            String maps = readEvenIfHidden(pid, "smaps_rollup", MAX_STATUS_BYTES);
            sharedOutKb += kilobytes(maps, "Pss_Anon", "Pss_Shmem").orElseGet(() -> wholeKb(pid));
        }
        return sharedOutKb * 1024;
    }

    @Override
    public long mappedSharedBytes(List<Row> processes) {
        return 1024
                * processes.stream()
                        .mapToLong(row -> kilobytes(read(row.pid(), "status", MAX_STATUS_BYTES), "RssShmem")
                                .orElse(0))
                        .sum();
    }

    private static long wholeKb(long pid) {
        return kilobytes(read(pid, "status", MAX_STATUS_BYTES), "RssAnon", "RssShmem")
                .orElse(0);
    }

    @Override
    public boolean handles(long pid, int signal) {
        return KernelFiles.hasBit(read(pid, "status", MAX_STATUS_BYTES), "SigCgt", signal - 1);
    }

    /** The sum of the named lines, like {@code RssAnon: 120 kB}. */
    private static OptionalLong kilobytes(String text, String... names) {
        return Arrays.stream(names)
                .map(name -> KernelFiles.field(text, name))
                .filter(value -> !value.isEmpty())
                .mapToLong(value -> Long.parseLong(value.replace(" kB", "")))
                .reduce(Long::sum);
    }

    /** A command's name may hold spaces and parentheses, so the fields are counted from the last parenthesis. */
    private static Optional<Row> parse(long pid, String stat) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", START_TIME + 2);
        if (fields.length <= START_TIME || isZombie(fields)) {
            return Optional.empty();
        }
        long ticks = 0;
        for (int field = FIRST_TIME; field <= LAST_TIME; field++) {
            ticks += Long.parseLong(fields[field]);
        }
        return Optional.of(new Row(
                pid,
                Long.parseLong(fields[PARENT]),
                Long.parseLong(fields[GROUP]),
                Long.parseLong(fields[SESSION]),
                Long.parseLong(fields[START_TIME]),
                ticks * MS_PER_TICK,
                Long.parseLong(fields[THREADS])));
    }

    /** A process whose first thread has exited looks like a zombie while its other threads run on. */
    private static boolean isZombie(String[] fields) {
        return (fields[STATE].equals("Z") || fields[STATE].equals("X")) && Long.parseLong(fields[THREADS]) <= 1;
    }

    private String readEvenIfHidden(long pid, String file, int maxBytes) {
        String text = read(pid, file, maxBytes);
        return text.isEmpty() && owners.isPresent() ? owners.get().read(pid, file) : text;
    }

    /** Empty if the process is gone or is another user's. */
    private static String read(long pid, String file, int maxBytes) {
        return KernelFiles.read("/proc/" + pid + "/" + file, maxBytes);
    }
}

package dev.heddle.bench.measure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** What Linux tells of processes and of the machine. */
public final class Proc {
    private static final double TICKS_PER_SECOND = 100;

    /** Where user time stands in a stat file, counted from the field after the name. System time follows it. */
    private static final int OWN_TIMES = 11;

    private static final int ENDED_CHILDREN_TIMES = 13;

    private Proc() {}

    /** User and system time. */
    public static double cpuSeconds(long pid) {
        return cpuSeconds(read(pid + "/stat"));
    }

    /** With that of its children, those that have ended too. A child that ends during the call may be left out. */
    public static double familyCpuSeconds(long pid) {
        String parent = read(pid + "/stat");
        return cpuSeconds(parent)
                + ticksAsSeconds(parent, ENDED_CHILDREN_TIMES)
                + ProcessHandle.of(pid)
                        .orElseThrow()
                        .children()
                        .map(child -> statOf(Path.of("/proc/" + child.pid())))
                        .filter(stat -> !stat.isEmpty())
                        .mapToDouble(Proc::cpuSeconds)
                        .sum();
    }

    /** That of a JVM's compiler threads since {@code before}. They come and go, so each is counted by itself. */
    public static double compilerCpuSecondsSince(Map<Path, Double> before, long pid) {
        return compilerCpuSeconds(pid).entrySet().stream()
                .mapToDouble(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0.0))
                .sum();
    }

    public static Map<Path, Double> compilerCpuSeconds(long pid) {
        Map<Path, Double> seconds = new HashMap<>();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/" + pid, "task"))) {
            for (Path thread : threads) {
                String stat = statOf(thread);
                if (stat.contains(" CompilerThre")) {
                    seconds.put(thread, cpuSeconds(stat));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return seconds;
    }

    /** Empty if the process or thread has just ended. */
    private static String statOf(Path folder) {
        try {
            return Files.readString(folder.resolve("stat"));
        } catch (IOException e) {
            return "";
        }
    }

    private static double cpuSeconds(String stat) {
        return ticksAsSeconds(stat, OWN_TIMES);
    }

    private static double ticksAsSeconds(String stat, int first) {
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[first]) + Long.parseLong(fields[first + 1])) / TICKS_PER_SECOND;
    }

    /** User, nice, system and interrupt time of all cores. */
    public static double machineCpuSeconds() {
        String[] fields = read("stat").split("\\s+", 9);
        return IntStream.of(1, 2, 3, 6, 7)
                        .mapToLong(i -> Long.parseLong(fields[i]))
                        .sum()
                / TICKS_PER_SECOND;
    }

    /** In millions of bytes, with the pages that it shares. */
    public static double residentMb(long pid) {
        return kib(pid + "/status", "VmRSS") * 1024 / 1e6;
    }

    public static String name(long pid) {
        return field(pid + "/status", "Name");
    }

    public static double memoryGib() {
        return kib("meminfo", "MemTotal") / (1024.0 * 1024);
    }

    public static String processor() {
        return field("cpuinfo", "model name");
    }

    private static long kib(String file, String name) {
        return Long.parseLong(field(file, name).replace(" kB", ""));
    }

    private static String field(String file, String name) {
        return read(file)
                .lines()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("unknown");
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of("/proc", file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

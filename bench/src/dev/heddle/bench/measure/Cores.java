package dev.heddle.bench.measure;

/** How many cores were busy over a span: the server's, this process's, and those of everything else. */
public record Cores(double seconds, double server, double driver, double others) {

    /** The clocks at the start of a span. */
    public record Mark(long serverPid, long nanos, double server, double driver, double machine) {
        public Cores since() {
            Mark now = mark(serverPid);
            double seconds = (now.nanos - nanos) / 1e9;
            double ofServer = (now.server - server) / seconds;
            double ofDriver = (now.driver - driver) / seconds;
            double ofAll = (now.machine - machine) / seconds;
            return new Cores(seconds, ofServer, ofDriver, Math.max(0, ofAll - ofServer - ofDriver));
        }
    }

    public static Mark mark(long serverPid) {
        return new Mark(
                serverPid,
                System.nanoTime(),
                Proc.cpuSeconds(serverPid),
                Proc.cpuSeconds(ProcessHandle.current().pid()),
                Proc.machineCpuSeconds());
    }
}

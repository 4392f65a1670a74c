package dev.heddle.bench.measure;

/** How many cores were busy over a span: the server's, its database's, this process's, and those of everything else. */
public record Cores(double seconds, double server, double database, double driver, double others) {
    /** In place of the pid of a database that runs inside the server. */
    public static final long EMBEDDED = 0;

    /** The clocks at the start of a span. */
    public record Mark(
            long serverPid,
            long databasePid,
            long nanos,
            double server,
            double database,
            double driver,
            double machine) {
        public Cores since() {
            Mark now = mark(serverPid, databasePid);
            double seconds = (now.nanos - nanos) / 1e9;
            double ofServer = (now.server - server) / seconds;
            double ofDatabase = (now.database - database) / seconds;
            double ofDriver = (now.driver - driver) / seconds;
            double ofOthers = (now.machine - machine) / seconds - ofServer - ofDatabase - ofDriver;
            return new Cores(seconds, ofServer, ofDatabase, ofDriver, Math.max(0, ofOthers));
        }
    }

    public static Mark mark(long serverPid) {
        return mark(serverPid, EMBEDDED);
    }

    /** @param databasePid the parent of all the database's processes */
    public static Mark mark(long serverPid, long databasePid) {
        return new Mark(
                serverPid,
                databasePid,
                System.nanoTime(),
                Proc.cpuSeconds(serverPid),
                databasePid == EMBEDDED ? 0 : Proc.familyCpuSeconds(databasePid),
                Proc.cpuSeconds(ProcessHandle.current().pid()),
                Proc.machineCpuSeconds());
    }
}

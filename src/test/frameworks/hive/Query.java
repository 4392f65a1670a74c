import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs each argument as a statement, as Hive's command line does, and prints the rows. */
public class Query {
    public static void main(String[] statements) {
        int exitCode = 1;
        try {
            HiveConf conf = new HiveConf();
            SessionState session = SessionState.start(conf);
            for (String statement : statements) {
                try (IDriver driver = DriverFactory.newDriver(conf)) {
                    driver.run(statement);
                    List<Object> rows = new ArrayList<>();
                    while (driver.getResults(rows)) {
                        rows.forEach(row -> System.out.println("row " + row));
                        rows.clear();
                    }
                }
            }
            session.close();
            exitCode = 0;
        } catch (Throwable e) {
            e.printStackTrace();
        }
        // Hive leaves threads behind.
        System.exit(exitCode);
    }
}

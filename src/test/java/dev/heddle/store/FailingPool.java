package dev.heddle.store;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.IntPredicate;

/** A pool that counts its writes and commits from 1, and fails the chosen ones before they reach the database. */
final class FailingPool extends HikariDataSource {
    private final IntPredicate fails;
    private int writes;
    private String firstFailure = "";

    FailingPool(String url, IntPredicate fails) {
        this.fails = fails;
        setJdbcUrl(url);
        setMinimumIdle(1);
    }

    /** Empty if nothing has failed. */
    String firstFailure() {
        return firstFailure;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return (Connection) watch(super.getConnection(), Connection.class, "commit");
    }

    private Object watch(Object target, Class<?> type, String prepared) {
        return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            String sql = args != null && args[0] instanceof String given ? given : prepared;
            if (method.getName().matches("commit|execute.*") && !sql.matches("(?is)\\W*(select|call|set) .*")) {
                count(sql);
            }
            try {
                Object result = method.invoke(target, args);
                return result instanceof Statement ? watch(result, method.getReturnType(), sql) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private void count(String sql) throws SQLException {
        if (fails.test(++writes)) {
            firstFailure = firstFailure.isEmpty() ? sql : firstFailure;
            throw new SQLException("the test fails this write");
        }
    }
}

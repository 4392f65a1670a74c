package dev.heddle.bench.growth;

import java.util.List;

/** A state of some size, and what can be done to it again and again. */
public interface Scene extends AutoCloseable {
    List<Operation> operations();

    /** Throws if the operations have left it unsound. */
    @Override
    void close();
}

package dev.heddle.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.Test;

class PipedInputTest {
    private final byte[] buffer = new byte[16];

    @Test
    void nothingIsTakenFromThePipeUntilTheTaskReads() {
        ByteArrayInputStream pipe = new ByteArrayInputStream("one\ntwo\n".getBytes(UTF_8));
        PipedInput input = new PipedInput(pipe, () -> "one\n".getBytes(UTF_8));
        await().until(() -> input.read(0, buffer) == 4);

        input.progress(4, false);
        assertThat(input.read(4, buffer)).isZero();
        assertThat(pipe.available()).isEqualTo(8);

        input.progress(4, true);
        await().until(() -> input.read(8, buffer) == -1);
        assertThat(new String(buffer, 0, input.read(0, buffer), UTF_8)).isEqualTo("one\ntwo\n");
    }

    @Test
    void aFailedReadIsNotTheEnd() {
        PipedInput input = new PipedInput(new BrokenInputStream(new IOException("it broke")), () -> new byte[0]);
        await().until(input::hasBegun);

        assertThatThrownBy(() -> input.read(0, buffer)).hasMessage("cannot read the input: it broke");
    }
}

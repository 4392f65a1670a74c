package dev.heddle.agent.posix;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KernelFilesTest {
    @Test
    void aProcessNameIsNeverTakenForAField() {
        String status = "Name:\t\rRssAnon: 0 kB\nRssAnon:\t  120 kB\nSigCgt:\t0000000000004002\n";

        assertThat(KernelFiles.field(status, "RssAnon")).isEqualTo("120 kB");
        assertThat(KernelFiles.hasBit(status, "SigCgt", 14)).isTrue();
        assertThat(KernelFiles.hasBit(status, "SigIgn", 14)).isFalse();
    }
}

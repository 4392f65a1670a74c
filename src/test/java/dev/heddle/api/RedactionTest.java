package dev.heddle.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedactionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "cannot fetch https://ada:MARK@example.org/a",
                "cannot fetch https://ada:p/MARK@x@example.org/a",
                "cannot fetch https://MARK@example.org/a",
                "cannot fetch https://example.org/a?signature=MARK",
                "cannot fetch wasbs://example.org/a?sig=MARK",
                "jdbc:postgresql://db/heddle?user=heddle&password=MARK&ssl=true",
                "jdbc:h2:file:state;PASSWORD=MARK",
                "Authorization: Bearer MARK.MARK",
                "Batch entry 0 insert into submissions values (('{\"secrets\":{\"K\":\"MARK\"}}')) was aborted",
                "Failing row contains (1, {\"keys\":[{\"keyId\":0,\"secret\":\"MARK...",
                "Value too long for column \"BODY\": \"'{\"\"credentials\"\":\"\"MARK\"\"}'\"",
                "{\"message\":\"row {\\\"serviceData\\\":{\\\"shuffle\\\":\\\"MARK\\\"}}\"}"
            })
    void aSecretIsTakenOutOfALogEntryAndItsOtherLinesStay(String line) {
        assertThat(Redaction.ofLog(line + "\n\tat next.Line"))
                .doesNotContain("MARK")
                .endsWith("\n\tat next.Line");
    }

    @Test
    void ordinaryTextIsLeftAlone() {
        String line = "ada@example.org cannot reach http://n1:8042/api/v1/nudge: the node token expired";

        assertThat(Redaction.ofLog(line)).isEqualTo(line);
    }

    @Test
    void aFileIsNeitherShownNorNamedWithItsPassword() {
        assertThat(FileSpec.of("https://ada:MARK@example.org").toString()).doesNotContain("MARK");
    }

    @Test
    void aFileLosesTheWholeQueryOfAnySchemeButNotPartOfALocalName() {
        assertThat(FileSpec.of("s3://bucket/my data?a='b' MARK").toString()).doesNotContain("MARK");
        assertThat(Redaction.ofUrl("file:///data/why?.txt")).isEqualTo("file:///data/why?.txt");
    }

    /** Spring logs each request's and reply's body at the level DEBUG. */
    @Test
    void aSignInIsPrintedWithoutItsSecrets() {
        assertThat(new SignInPage("https://example.org/?state=MARK", "MARK", "MARK") + " "
                        + new SignInProof("MARK", "MARK", "https://example.org/", "MARK") + " "
                        + new SignInCredentials("MARK", 1, "MARK"))
                .doesNotContain("MARK");
    }
}
